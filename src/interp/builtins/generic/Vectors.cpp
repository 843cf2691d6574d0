// LLVM's intrinsics that work across the lanes of a vector.
#include "builtins/Families.h"

using namespace llvm;

namespace culprit::interp {

namespace {

constexpr std::pair<Intrinsic::ID, IntOp> IntegerReductions[] = {
    {Intrinsic::vector_reduce_add, IntOp::Add},   {Intrinsic::vector_reduce_mul, IntOp::Mul},
    {Intrinsic::vector_reduce_and, IntOp::And},   {Intrinsic::vector_reduce_or, IntOp::Or},
    {Intrinsic::vector_reduce_xor, IntOp::Xor},   {Intrinsic::vector_reduce_smax, IntOp::SMax},
    {Intrinsic::vector_reduce_smin, IntOp::SMin}, {Intrinsic::vector_reduce_umax, IntOp::UMax},
    {Intrinsic::vector_reduce_umin, IntOp::UMin}};

constexpr std::pair<Intrinsic::ID, FloatOp> FloatReductions[] = {
    {Intrinsic::vector_reduce_fadd, FloatOp::Add},
    {Intrinsic::vector_reduce_fmul, FloatOp::Mul},
    {Intrinsic::vector_reduce_fmax, FloatOp::MaxNum},
    {Intrinsic::vector_reduce_fmin, FloatOp::MinNum},
    {Intrinsic::vector_reduce_fmaximum, FloatOp::Maximum},
    {Intrinsic::vector_reduce_fminimum, FloatOp::Minimum}};

/// The first argument, if it is a scalar, is where the reduction starts.
void reduce(Site &S, function_ref<void(Reg)> Combine) {
  Reg To = S.result(), Lanes = S.args().back();
  S.emitter().move(To.First, S.arg(0).First, slotCount(To.Type));
  for (unsigned I = S.args().size() == 1; I < laneCount(Lanes.Type); ++I)
    Combine(Lanes.lane(I));
}

/// Fills each lane of `To` from the register that `Source` names for it.
void gather(Site &S, Reg To, function_ref<Reg(unsigned)> Source) {
  for (unsigned I = 0; I < laneCount(To.Type); ++I)
    S.emitter().move(To.lane(I).First, Source(I).First, slotCount(To.Type->getScalarType()));
}

/// The number of the first lane that is not zero, or else the last lane that a mask selects.
void findLane(Site &S, bool First) {
  Emitter &E = S.emitter();
  Reg To = S.result(), From = S.arg(0);
  unsigned Lanes = laneCount(From.Type);
  auto Number = [&](unsigned I) { return E.reg(ConstantInt::get(To.Type, I, false, true)); };
  Reg Otherwise = !First           ? S.arg(2)
                  : S.immediate(1) ? E.reg(PoisonValue::get(To.Type))
                                   : Number(Lanes);
  Reg Set = First ? E.scratch(CmpInst::makeCmpResultType(From.Type)) : S.arg(1);
  if (First)
    emitCompare(E, CmpInst::ICMP_NE, Set, From, E.reg(Constant::getNullValue(From.Type)));
  E.move(To.First, Otherwise.First, slotCount(To.Type));
  for (unsigned Step = 0; Step < Lanes; ++Step) {
    unsigned I = First ? Lanes - 1 - Step : Step;
    emitSelect(E, To, Set.lane(I), First ? Number(I) : From.lane(I), To);
  }
}

} // namespace

bool bindVectorIntrinsic(Site &S, StringRef Name) {
  Intrinsic::ID Id = S.call().getIntrinsicID();
  Emitter &E = S.emitter();
  Reg To = S.result();
  for (auto [Known, Op] : IntegerReductions) {
    if (Known == Id) {
      reduce(S, [&](Reg Next) { emitInteger(E, Op, To, To, Next); });
      return true;
    }
  }
  for (auto [Known, Op] : FloatReductions) {
    if (Known == Id) {
      FloatRules Rules = S.floats().rules(requireFormat(To), S.call(), Op);
      reduce(S, [&](Reg Next) { emitFloat(E, Op, To, {To, Next}, Rules); });
      return true;
    }
  }
  unsigned Lanes = laneCount(To.Type);
  Type *Element = To.Type->getScalarType();
  if (Id && Name.starts_with("vector.interleave")) {
    gather(S, To, [&](unsigned I) { return S.arg(I % S.args().size()).lane(I / S.args().size()); });
    return true;
  }
  if (Id && Name.starts_with("vector.deinterleave")) {
    unsigned Ways = To.Type->getStructNumElements();
    for (unsigned Way = 0; Way < Ways; ++Way)
      gather(S, To.field(Way), [&](unsigned I) { return S.arg(0).lane(I * Ways + Way); });
    return true;
  }
  switch (Id) {
  case Intrinsic::vector_reverse:
    gather(S, To, [&](unsigned I) { return S.arg(0).lane(Lanes - 1 - I); });
    break;
  case Intrinsic::vector_extract:
    gather(S, To, [&](unsigned I) { return S.arg(0).lane(S.immediate(1) + I); });
    break;
  case Intrinsic::vector_insert:
    gather(S, To, [&](unsigned I) {
      uint64_t Inside = I - S.immediate(2);
      return Inside < laneCount(S.arg(1).Type) ? S.arg(1).lane(Inside) : S.arg(0).lane(I);
    });
    break;
  case Intrinsic::vector_splice_left:
  case Intrinsic::vector_splice_right:
    gather(S, To, [&](unsigned I) {
      uint64_t At =
          I + (Id == Intrinsic::vector_splice_left ? S.immediate(2) : Lanes - S.immediate(2));
      return S.immediate(2) > Lanes ? E.reg(PoisonValue::get(Element))
                                    : S.arg(At / Lanes).lane(At % Lanes);
    });
    break;
  case Intrinsic::stepvector:
    gather(S, To, [&](unsigned I) { return E.reg(ConstantInt::get(Element, I, false, true)); });
    break;
  case Intrinsic::get_active_lane_mask:
    for (unsigned I = 0; I < Lanes; ++I)
      S.bitwise(To.lane(I), S.args(),
                [I](ArrayRef<uint64_t> X) { return X[0] < X[1] && I < X[1] - X[0]; });
    break;
  case Intrinsic::experimental_cttz_elts:
  case Intrinsic::experimental_vector_extract_last_active:
    findLane(S, Id == Intrinsic::experimental_cttz_elts);
    break;
  case Intrinsic::experimental_vector_match: {
    Reg Equal = E.scratch(To.Type);
    E.move(To.First, E.reg(Constant::getNullValue(To.Type)).First, Lanes);
    for (unsigned I = 0; I < laneCount(S.arg(1).Type); ++I) {
      emitCompare(E, CmpInst::ICMP_EQ, Equal, S.arg(0), S.arg(1).lane(I));
      emitInteger(E, IntOp::Or, To, To, Equal);
    }
    emitSelect(E, To, S.arg(2), To, S.arg(2));
    break;
  }
  case Intrinsic::experimental_vector_histogram_add:
    S.step([Buckets = S.arg(0), Amount = S.arg(1), Mask = S.arg(2),
            Width = S.width(S.arg(1))](Lane &L) {
      for (unsigned I = 0; I < laneCount(Mask.Type); ++I) {
        if (!L.number(Mask.lane(I)))
          continue;
        SmallVector<Value, 2> Count(slotsFor(Width));
        Context &C = L.context();
        L.memory().load(L.address(Buckets.lane(I)), Amount.Type, Count.data());
        intOp(C, IntOp::Add, Integer(C, Count.data(), Width), Integer(C, &L[Amount], Width))
            .store(C, Count.data());
        L.memory().store(L.address(Buckets.lane(I)), Amount.Type, Count.data());
      }
    });
    break;
  case Intrinsic::experimental_vector_compress:
    E.move(To.First, S.arg(2).First, slotCount(To.Type));
    S.step([=, From = S.arg(0), Mask = S.arg(1)](Lane &L) {
      for (unsigned I = 0, Taken = 0; I < Lanes; ++I)
        if (L.number(Mask.lane(I)))
          std::copy_n(&L[From.lane(I)], slotCount(Element), &L[To.lane(Taken++)]);
    });
    break;
  default:
    return false;
  }
  return true;
}

} // namespace culprit::interp
