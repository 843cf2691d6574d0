// AMDGPU's operations across the lanes of a wave.
#include "builtins/library/Collectives.h"
#include "builtins/targets/Amdgcn.h"

using namespace llvm;

namespace culprit::interp {

namespace {

using Bits = ArrayRef<uint64_t>;

constexpr uint64_t RowSize = 16, HalfWave = 32, FullWave = 64;

/// The lane that a DPP control reads; one beyond the wave if there is none, and nothing if the
/// manuals leave it open.
std::optional<uint64_t> dppSource(uint64_t Control, uint64_t Own) {
  uint64_t Column = Own % RowSize, Row = Own - Column, By = Control % RowSize;
  if (Control <= 0xff)
    return (Own & ~3) + (Control >> 2 * (Own & 3) & 3);
  switch (Control - By) {
  case 0x100:
    return Column + By < RowSize ? Own + By : FullWave;
  case 0x110:
    return Column >= By ? Own - By : FullWave;
  case 0x120:
    return Row + (Column - By) % RowSize;
  case 0x150:
    return Row + By;
  case 0x160:
    return Own ^ By;
  default:
    break;
  }
  switch (Control) {
  case 0x130:
    return Own + 1;
  case 0x134:
    return (Own + 1) % FullWave;
  case 0x138:
    return Own ? Own - 1 : FullWave;
  case 0x13c:
    return (Own - 1) % FullWave;
  case 0x140:
    return Own ^ 15;
  case 0x141:
    return Own ^ 7;
  case 0x142:
    return Row ? std::optional(Row - 1) : std::nullopt;
  case 0x143:
    return Own >= HalfWave ? std::optional(HalfWave - 1) : std::nullopt;
  default:
    return std::nullopt;
  }
}

Reg zeroLike(Site &S, Reg Like) { return S.emitter().reg(Constant::getNullValue(Like.Type)); }

void bindDpp(Site &S, bool HasOld) {
  Reg From = S.arg(HasOld), Old = HasOld ? S.arg(0) : S.emitter().scratch(From.Type);
  if (!HasOld)
    emitAnything(S, Old, "mov.dpp leaves this lane unwritten");
  uint64_t Control = S.immediate(HasOld + 1), Rows = S.immediate(HasOld + 2),
           Banks = S.immediate(HasOld + 3);
  enum : unsigned { KeepOld = 1, GiveZero };
  emitShuffle(
      S, Company::active(), S.result(), {From, Old, zeroLike(S, From)}, {},
      [=, Otherwise = S.immediate(HasOld + 4) ? GiveZero : KeepOld](Lane &, uint64_t Own, Bits) {
        if (!(Rows >> Own / RowSize & 1) || !(Banks >> Own % RowSize / 4 & 1))
          return Source{std::nullopt, KeepOld};
        std::optional<uint64_t> Lane = dppSource(Control, Own);
        return Lane ? Source{Lane, Otherwise} : Source{};
      });
}

bool bindSwizzle(Site &S) {
  uint64_t Pattern = S.immediate(1);
  bool Quads = Pattern >> 8 == 0x80;
  if (Pattern >> 15 && !Quads)
    return false;
  emitShuffle(S, Company::active(), S.result(), S.arg(0), {}, [=](Lane &, uint64_t Own, Bits) {
    if (Quads)
      return Source{dppSource(Pattern & 0xff, Own)};
    return Source{(Own & HalfWave) | (((Own & Pattern) | Pattern >> 5) ^ Pattern >> 10) % HalfWave};
  });
  return true;
}

bool bindPermutation(Site &S, StringRef Name) {
  Company Who = Company::active();
  Reg To = S.result();
  if (Name == "ds.bpermute" || Name == "ds.bpermute.fi.b32") {
    // From RDNA on it may not reach across the halves of a wide wave.
    emitShuffle(S, Who, To, S.arg(1), S.arg(0),
                [Halved = cpuOf(S).starts_with("gfx1")](Lane &L, uint64_t Own, Bits X) {
                  uint64_t From = X[0] / 4 % L.query(Query::SubgroupSize);
                  return Halved && (From ^ Own) & HalfWave ? Source{} : Source{From};
                });
  } else if (Name == "ds.permute") {
    Who.meet(S, To, S.args(), [Halved = cpuOf(S).starts_with("gfx1")](Participants &All) {
      for (Lane &L : All)
        L[L.out()] = exact(0);
      uint64_t Open = 0;
      for (Lane &L : All) {
        uint64_t Target = L.number(L.in(0)) / 4 % L.query(Query::SubgroupSize);
        if (Halved && (Target ^ L.query(Query::LaneId)) & HalfWave)
          Open |= uint64_t(1) << Target | uint64_t(1) << (Target ^ HalfWave);
        if (Lane *Other = All.lane(Target))
          (*Other)[Other->out()] = L[L.in(1)];
      }
      for (Lane &L : All)
        if (Open >> L.query(Query::LaneId) & 1)
          L[L.out()] = L.context().anything(32, "a lane sends across the halves of a wide wave");
    });
  } else if (Name == "wave.shuffle") {
    return emitNamedShuffle(S, Who, "");
  } else if (Name == "mov.dpp8") {
    emitShuffle(S, Who, To, S.arg(0), S.arg(1), [](Lane &, uint64_t Own, Bits X) {
      return Source{(Own & ~7) + (X[0] >> 3 * (Own & 7) & 7)};
    });
  } else if (Name == "permlane64") {
    emitShuffle(S, Who, To, S.arg(0), {}, [](Lane &L, uint64_t Own, Bits) {
      return Source{(Own ^ HalfWave) % L.query(Query::SubgroupSize)};
    });
  } else if (Name == "permlane16" || Name == "permlanex16") {
    emitShuffle(S, Who, To, S.arg(1), {uniformOperand(S, 2), uniformOperand(S, 3)},
                [Crosses = Name.contains('x')](Lane &, uint64_t Own, Bits X) {
                  uint64_t Column = Own % RowSize;
                  return Source{((Own - Column) ^ Crosses * RowSize) +
                                (X[Column / 8] >> 4 * (Column % 8) & 15)};
                });
  } else if (Name == "permlane16.var" || Name == "permlanex16.var") {
    emitShuffle(S, Who, To, S.arg(1), S.arg(2),
                [Crosses = Name.contains('x')](Lane &, uint64_t Own, Bits X) {
                  return Source{((Own - Own % RowSize) ^ Crosses * RowSize) + X[0] % RowSize};
                });
  } else {
    return false;
  }
  return true;
}

/// Swaps the odd runs of `Length` lanes in the first operand with the even runs in the second.
void bindRunSwap(Site &S, uint64_t Length) {
  for (unsigned Side = 0; Side < 2; ++Side)
    emitShuffle(S, Company::active(), S.result().field(Side), S.args().take_front(2), {},
                [=](Lane &, uint64_t Own, Bits) {
                  bool Swapped = Own / Length % 2 != Side;
                  return Source{Swapped ? Own ^ Length : Own, std::nullopt, Side ^ Swapped};
                });
}

bool bindComparison(Site &S, bool OfFloats) {
  auto Holds = static_cast<CmpInst::Predicate>(S.immediate(2));
  if (!(OfFloats ? CmpInst::isFPPredicate(Holds) : CmpInst::isIntPredicate(Holds)))
    return false;
  Reg Truth = integerScratch(S, 1);
  if (!OfFloats)
    emitCompare(S.emitter(), Holds, Truth, S.arg(0), S.arg(1));
  else
    S.lanewise(Truth, S.args().take_front(2),
               [Holds, F = requireFormat(S.arg(0)),
                Rules = S.floats().rules(requireFormat(S.arg(0)))](Context &C, ArrayRef<Value> X) {
                 return floatCompare(C, Holds, F, X[0], X[1], Rules);
               });
  emitBallot(S, Company::active(), S.result(), Truth);
  return true;
}

Reg laneId(Site &S) {
  Reg Own = integerScratch(S, 32);
  S.query(Own, Query::LaneId);
  return Own;
}

} // namespace

Reg uniformOperand(Site &S, unsigned Index) {
  Reg Given = S.arg(Index);
  if (isa<Constant>(S.call().getArgOperand(Index)))
    return Given;
  Reg Same = integerScratch(S, 1), Open = S.emitter().scratch(Given.Type),
      Result = S.emitter().scratch(Given.Type);
  emitAllEqual(S, Company::active(), Same, Given);
  emitAnything(S, Open, "an operand that has to be uniform differs between the lanes of a wave");
  emitSelect(S.emitter(), Result, Same, Given, Open);
  return Result;
}

bool bindAmdgcnWave(Site &S, StringRef Name) {
  Company Who = Company::active();
  Reg To = S.result();
  if (Name == "mbcnt.lo" || Name == "mbcnt.hi") {
    S.bitwise(To, {S.arg(0), S.arg(1), laneId(S)},
              [Shift = Name == "mbcnt.hi" ? HalfWave : 0](Bits X) {
                return std::popcount(X[0] << Shift & lowBits(X[2])) + X[1];
              });
  } else if (Name == "ballot") {
    emitBallot(S, Who, To, S.arg(0));
  } else if (Name == "inverse.ballot") {
    S.bitwise(To, {uniformOperand(S, 0), laneId(S)}, [](Bits X) { return X[0] >> X[1]; });
  } else if (Name == "readfirstlane") {
    emitBroadcastFirst(S, Who, To, S.arg(0));
  } else if (Name == "readlane") {
    emitBroadcast(S, Who, To, S.arg(0), S.arg(1));
  } else if (Name == "writelane") {
    Reg Chosen = integerScratch(S, 1), Lane = integerScratch(S, 32);
    emitInteger(S.emitter(), IntOp::And, Lane, uniformOperand(S, 1),
                integerConstant(S, waveSizeOf(S) - 1));
    emitCompare(S.emitter(), CmpInst::ICMP_EQ, Chosen, Lane, laneId(S));
    emitSelect(S.emitter(), To, Chosen, uniformOperand(S, 0), S.arg(2));
  } else if (Name == "update.dpp" || Name == "mov.dpp") {
    bindDpp(S, Name == "update.dpp");
  } else if (Name == "wave.barrier") {
    S.meet({.Who = Rendezvous::Of::ActiveLanes, .Orders = AllMemory});
  } else if (Name == "wave.reduce.sub") {
    Reg Negated = S.emitter().scratch(To.Type);
    emitInteger(S.emitter(), IntOp::Sub, Negated, zeroLike(S, To), S.arg(0));
    return emitFold(S, Who, To, Negated, {"add"});
  } else if (Name.consume_front("wave.reduce.")) {
    bool Signed = !Name.consume_front("u");
    return emitFold(S, Who, To, S.arg(0), {Name.ltrim('f'), Signed});
  } else if (Name == "icmp" || Name == "fcmp") {
    return bindComparison(S, Name == "fcmp");
  } else if (Name == "ds.swizzle") {
    return bindSwizzle(S);
  } else if (Name == "permlane16.swap" || Name == "permlane32.swap") {
    bindRunSwap(S, Name.contains("16") ? RowSize : HalfWave);
  } else {
    return bindPermutation(S, Name);
  }
  return true;
}

} // namespace culprit::interp
