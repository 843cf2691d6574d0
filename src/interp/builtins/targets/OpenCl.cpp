// The built-in functions of OpenCL C that one work-item computes alone.
#include "builtins/targets/OpenCl.h"

#include "builtins/Families.h"
#include "builtins/library/Numbers.h"

#include <llvm/Demangle/Demangle.h>

using namespace llvm;

namespace culprit::interp {

namespace {

using Operands = ArrayRef<Value>;

Value topBit(Context &C, Value V, unsigned Width) { return C.slice({V, Width}, Width - 1, 1); }

/// `convert_uchar4_sat_rte` and the like.
bool bindConvert(Site &S, StringRef Name, bool Signed) {
  requireArguments(S, 1);
  emitConversion(S, S.result(), S.arg(0),
                 {Signed, !Name.starts_with("u"), Name.contains("_sat"),
                  roundingNamed(Name.rsplit('_').second)});
  return true;
}

/// `vload4`, `vstorea_half3_rtz` and the like, from after the verb.
bool bindVectorAccess(Site &S, StringRef Name, bool Stores) {
  bool Padded = Name.consume_front("a"), Halves = Name.consume_front("_half");
  Reg Data = Stores ? S.arg(0) : S.result(), Held = Data;
  if (Halves)
    Held = S.emitter().scratch(Data.Type->getWithNewType(Type::getHalfTy(S.call().getContext())));
  Conversion How{.Rounding = roundingNamed(Name.rsplit('_').second)};
  if (Halves && Stores)
    emitConversion(S, Held, Data, How);
  unsigned Lanes = laneCount(Data.Type), Bytes = S.width(Held) / 8;
  uint64_t Stride = (Padded ? PowerOf2Ceil(Lanes) : Lanes) * Bytes;
  S.step([=, Index = S.arg(Stores), IndexWidth = S.width(S.arg(Stores)),
          Base = Spot::of(S.arg(Stores + 1))](Lane &L) {
    Address At = Base.in(L, Padded ? Stride : Bytes);
    At.Offset =
        signExtend(L.context().decide(L[Index], IndexWidth, Demand::Address), IndexWidth) * Stride;
    if (Stores)
      L.memory().store(At, Held.Type, &L[Held]);
    else
      L.memory().load(At, Held.Type, &L[Held]);
  });
  if (Halves && !Stores)
    emitConversion(S, Data, Held, How);
  return true;
}

void bindShuffle(Site &S) {
  S.step([To = S.result(), Mask = S.args().back(),
          Sources = SmallVector<Reg, 2>(S.args().drop_back()),
          Width = S.width(S.result())](Lane &L) {
    unsigned Lanes = laneCount(Sources[0].Type);
    for (unsigned I = 0; I < laneCount(To.Type); ++I) {
      Value Index = L[Mask.First + I];
      Value Chosen = L[Sources[Index.Bits / Lanes % Sources.size()].First + Index.Bits % Lanes];
      L[To.First + I] = dependingOn(L.context(), {Chosen, Width}, {Index, Width});
    }
  });
}

bool bindSelection(Site &S, StringRef Name) {
  if (S.args().empty() || S.result().Type->isVoidTy())
    return false;
  unsigned Width = S.width(S.args().back());
  bool OfVectors = S.arg(0).Type->isVectorTy();
  if (Name == "select" && S.args().size() == 3) {
    S.lanewise([=, F = formatOf(S.result().Type)](Context &C, Operands X) {
      Value Chooses = OfVectors ? topBit(C, X[2], Width)
                                : intCompare(C, CmpInst::ICMP_NE, Width, X[2], exact(0));
      return select(C, Chooses, Width, X[1], X[0], F);
    });
  } else if (Name == "bitselect" && S.args().size() == 3) {
    S.lanewise([Width](Context &C, Operands X) {
      Value Others = intOp(C, IntOp::Xor, Width, X[2], exact(lowBits(Width)));
      return intOp(C, IntOp::Or, Width, intOp(C, IntOp::And, Width, X[0], Others),
                   intOp(C, IntOp::And, Width, X[1], X[2]));
    });
  } else if (Name == "any" || Name == "all") {
    S.step([=, To = S.result(), From = S.arg(0), All = Name == "all",
            ToWidth = S.width(S.result())](Lane &L) {
      Context &C = L.context();
      Value Truth = exact(All);
      for (unsigned I = 0; I < laneCount(From.Type); ++I)
        Truth =
            intOp(C, All ? IntOp::And : IntOp::Or, 1, Truth, topBit(C, L[From.First + I], Width));
      L[To] = intResize(C, Truth, 1, ToWidth, false);
    });
  } else if ((Name == "shuffle" || Name == "shuffle2") &&
             S.args().size() == 2U + Name.ends_with("2") &&
             laneCount(S.args().back().Type) == laneCount(S.result().Type)) {
    bindShuffle(S);
  } else {
    return false;
  }
  return true;
}

/// `dot_4x8packed_su_int` and the like, from after `dot`.
bool bindIntegerDot(Site &S, StringRef Name) {
  bool Saturates = Name.consume_front("_acc_sat");
  if (!Name.consume_front("_4x8packed_") || Name.size() < 2)
    return false;
  emitPackedDot(S, S.result(), S.arg(0), S.arg(1), Saturates ? S.arg(2) : integerConstant(S, 0),
                {4, 8, 8, Name[0] == 's', Name[1] == 's', Saturates});
  return true;
}

std::optional<Overload> demangleOverload(StringRef Mangled) {
  size_t Length = 0;
  StringRef Rest = Mangled.drop_front(2);
  if (Rest.consumeInteger(10, Length) || Length > Rest.size())
    return std::nullopt;
  // Ids are the commonest calls, and have no overloads.
  if (Rest.starts_with("get_"))
    return Overload{Rest.take_front(Length).str()};
  std::string Text = demangle(Mangled);
  if (Text == Mangled)
    return std::nullopt;
  StringRef Parameters = StringRef(Text).split('(').second;
  // SPIR-V's scopes and modes come first and are plain `int`s.
  if (Rest.starts_with("__spirv_Group"))
    while (Parameters.consume_front("int, ") || Parameters.consume_front("unsigned int, ")) {
    }
  return Overload{Rest.take_front(Length).str(), Parameters.split(',').first.str()};
}

} // namespace

bool bindWorkItemQuery(Site &S, StringRef Name) {
  static constexpr Named<Query> ByDimension[] = {
      {"get_global_id", Query::GlobalId},   {"get_local_id", Query::LocalId},
      {"get_group_id", Query::GroupId},     {"get_global_size", Query::GlobalSize},
      {"get_local_size", Query::GroupSize}, {"get_enqueued_local_size", Query::GroupSize},
      {"get_num_groups", Query::GroupCount}};
  static constexpr Named<Query> OfSubGroups[] = {
      {"get_sub_group_local_id", Query::LaneId},
      {"get_sub_group_id", Query::SubgroupId},
      {"get_max_sub_group_size", Query::SubgroupSize},
      {"get_num_sub_groups", Query::SubgroupCount},
      {"get_enqueued_num_sub_groups", Query::SubgroupCount}};
  Reg To = S.result();
  if (!Name.starts_with("get_") || !To.Type->isIntegerTy())
    return false;
  if (Name.contains("sub_group"))
    subGroup(S, false);
  if (const auto *Row = findRow(ByDimension, Name)) {
    emitQuery(S, Row->Is, S.arg(0));
  } else if (const auto *Scalar = findRow(OfSubGroups, Name)) {
    S.query(To, Scalar->Is);
  } else if (Name == "get_local_linear_id") {
    S.query(To, Query::LocalIndex);
  } else if (Name == "get_global_offset") {
    S.emitter().move(To.First, integerConstant(S, 0).First);
  } else if (Name == "get_work_dim") {
    emitAnything(S, To, "a launch does not say how many dimensions it has");
  } else if (Name == "get_global_linear_id") {
    S.step([To, Width = S.width(To)](Lane &L) {
      uint64_t Index = 0;
      for (unsigned Dimension : {2, 1, 0})
        Index = Index * L.query(Query::GlobalSize, Dimension) + L.query(Query::GlobalId, Dimension);
      L[To] = exact(Index, Width);
    });
  } else if (Name == "get_sub_group_size") {
    S.step([To](Lane &L) {
      uint64_t First = L.query(Query::LocalIndex) - L.query(Query::LaneId);
      L[To] = exact(std::min(L.query(Query::SubgroupSize), L.thread().Of->Threads.size() - First));
    });
  } else {
    return false;
  }
  return true;
}

bool bindOpenClFunction(Site &S, StringRef Name, bool Signed) {
  if (Name == "prefetch" || bindWorkItemQuery(S, Name))
    return true;
  if (Name == "printf")
    return bindRuntime(S, Name);
  if (Name.consume_front("convert_"))
    return bindConvert(S, Name, Signed);
  if (bool Stores = Name.consume_front("vstore"); Stores || Name.consume_front("vload"))
    return bindVectorAccess(S, Name, Stores);
  if (Name.consume_front("native_"))
    return bindMaths(S, Name, {Accuracy::Native});
  if (Name.consume_front("half_"))
    return bindMaths(S, Name, {Accuracy::Half});
  if (Name.starts_with("dot_"))
    return bindIntegerDot(S, Name.drop_front(3));
  if (bindSelection(S, Name) || bindInteger(S, Name, Signed))
    return true;
  return bindRelation(S, Name, S.result().Type->isVectorTy()) || bindGeometry(S, Name) ||
         bindMaths(S, Name);
}

bool bindMangled(Site &S, StringRef /*Name*/) {
  // Older HIP headers reach OpenCL's fence by this name.
  if (S.name() == "__atomic_work_item_fence")
    return bindOpenClCooperation(S, {"atomic_work_item_fence"});
  std::optional<Overload> Callee = demangleOverload(S.name());
  if (!Callee || S.target().Id == target::Family::Host)
    return false;
  if (StringRef(Callee->Name).starts_with("__spirv_"))
    return bindSpirv(S, *Callee);
  return bindOpenClFunction(S, Callee->Name, Callee->isSigned()) ||
         bindOpenClCooperation(S, *Callee);
}

} // namespace culprit::interp
