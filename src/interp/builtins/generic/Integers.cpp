// LLVM's integer intrinsics, at any width.
#include "builtins/Families.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace culprit::interp {

namespace {

using Result = std::optional<APInt>;
using Function = std::function<Result(ArrayRef<APInt>)>;

/// Lane by lane, on the first `Count` arguments.
void apply(Site &S, Reg To, unsigned Count, Function F) {
  SmallVector<Reg, 3> From(S.args().take_front(Count));
  S.step([=, Width = S.width(To), F = std::move(F)](Lane &L) {
    Context &C = L.context();
    for (unsigned I = 0; I < laneCount(To.Type); ++I) {
      SmallVector<Integer, 3> Operands;
      for (Reg Operand : From)
        Operands.emplace_back(C, &L[Operand.lane(I)], Operand.Type->getScalarSizeInBits());
      intFunction(C, Width, Operands, F).store(C, &L[To.lane(I)]);
    }
  });
}

/// A function that only moves the bits of its first `Count` arguments, so undef stays in its bits.
void permute(Site &S, unsigned Count, std::function<APInt(ArrayRef<APInt>)> F) {
  SmallVector<Reg, 3> From(S.args());
  S.step([=, To = S.result(), Width = S.width(S.result()), F = std::move(F)](Lane &L) {
    Context &C = L.context();
    for (unsigned I = 0; I < laneCount(To.Type); ++I) {
      SmallVector<Integer, 3> Operands;
      SmallVector<APInt, 3> Masks;
      for (auto [Index, Operand] : enumerate(From)) {
        const Integer &X = Operands.emplace_back(C, &L[Operand.lane(I)], Width);
        Masks.push_back(Index < Count ? X.Unknown : X.Bits);
      }
      Integer Moved =
          intFunction(C, Width, Operands, [&](ArrayRef<APInt> X) -> Result { return F(X); });
      if (!Moved.isExact() && !Moved.isPoison() &&
          (From.size() == Count || Operands.back().isExact()))
        Moved.Unknown = F(Masks);
      Moved.store(C, &L[To.lane(I)]);
    }
  });
}

void bindOverflow(Site &S, const WithOverflowInst &Call) {
  using Checked = APInt (APInt::*)(const APInt &, bool &) const;
  struct Row {
    IntOp Op;
    Checked Unsigned, Signed;
  };
  Instruction::BinaryOps Opcode = Call.getBinaryOp();
  Row R = Opcode == Instruction::Add   ? Row{IntOp::Add, &APInt::uadd_ov, &APInt::sadd_ov}
          : Opcode == Instruction::Sub ? Row{IntOp::Sub, &APInt::usub_ov, &APInt::ssub_ov}
                                       : Row{IntOp::Mul, &APInt::umul_ov, &APInt::smul_ov};
  emitInteger(S.emitter(), R.Op, S.result().field(0), S.arg(0), S.arg(1));
  apply(S, S.result().field(1), 2,
        [Check = Call.isSigned() ? R.Signed : R.Unsigned](ArrayRef<APInt> X) {
          bool Overflows = false;
          (void)(X[0].*Check)(X[1], Overflows);
          return APInt(1, Overflows);
        });
}

/// The LangRef leaves the direction of rounding open, so an inexact result is one of two.
void bindFixedPoint(Site &S, bool Divides, bool Signed, bool Saturates) {
  auto Scale = static_cast<unsigned>(S.immediate(2));
  S.step([=, To = S.result(), A = S.arg(0), B = S.arg(1), Width = S.width(S.result())](Lane &L) {
    Context &C = L.context();
    for (unsigned I = 0; I < laneCount(To.Type); ++I) {
      Integer X(C, &L[A.lane(I)], Width), Y(C, &L[B.lane(I)], Width);
      if (Divides)
        intOp(C, IntOp::UDiv, X, Y);
      bool Inexact = false;
      Integer Fixed = intFunction(C, Width, {X, Y}, [&](ArrayRef<APInt> V) -> Result {
        auto Widen = [&](const APInt &Bits) {
          return Signed ? Bits.sext(2 * Width + 2) : Bits.zext(2 * Width + 2);
        };
        APInt Top = Divides ? Widen(V[0]) << Scale : Widen(V[0]) * Widen(V[1]);
        APInt Bottom = Divides ? Widen(V[1]) : APInt::getOneBitSet(2 * Width + 2, Scale);
        if (Bottom.isZero())
          return APInt(Width, 0);
        Inexact |= !Top.srem(Bottom).isZero();
        APInt Whole = APIntOps::RoundingSDiv(Top, Bottom, APInt::Rounding::DOWN);
        if (!Saturates && !(Signed ? Whole.isSignedIntN(Width) : Whole.isIntN(Width)))
          return std::nullopt;
        return Signed ? Whole.truncSSat(Width) : Whole.truncUSat(Width);
      });
      if (Inexact && Fixed.isExact()) {
        Fixed.Unknown = Fixed.Bits ^ (Fixed.Bits + 1);
        Fixed.How = State::Free;
        Fixed.From = C.origin(Cause::Choice, "the direction of rounding is open");
      }
      Fixed.store(C, &L[To.lane(I)]);
    }
  });
}

APInt funnelLeft(const APInt &High, const APInt &Low, unsigned Amount) {
  return High.concat(Low).shl(Amount).extractBits(High.getBitWidth(), High.getBitWidth());
}

std::optional<IntOp> integerOpOf(Intrinsic::ID Id) {
  static constexpr std::pair<Intrinsic::ID, IntOp> Ops[] = {
      {Intrinsic::umin, IntOp::UMin},        {Intrinsic::umax, IntOp::UMax},
      {Intrinsic::smin, IntOp::SMin},        {Intrinsic::smax, IntOp::SMax},
      {Intrinsic::uadd_sat, IntOp::UAddSat}, {Intrinsic::sadd_sat, IntOp::SAddSat},
      {Intrinsic::usub_sat, IntOp::USubSat}, {Intrinsic::ssub_sat, IntOp::SSubSat}};
  for (auto [Known, Op] : Ops)
    if (Known == Id)
      return Op;
  return std::nullopt;
}

} // namespace

bool bindIntegerIntrinsic(Site &S, StringRef) {
  Intrinsic::ID Id = S.call().getIntrinsicID();
  Reg To = S.result();
  if (std::optional<IntOp> Op = integerOpOf(Id)) {
    emitInteger(S.emitter(), *Op, To, S.arg(0), S.arg(1));
    return true;
  }
  if (const auto *Checked = dyn_cast<WithOverflowInst>(&S.call())) {
    bindOverflow(S, *Checked);
    return true;
  }
  unsigned Width = To.Type->getScalarSizeInBits();
  switch (Id) {
  case Intrinsic::abs:
    apply(S, To, 1, [Strict = S.immediate(1)](ArrayRef<APInt> X) {
      return Strict && X[0].isMinSignedValue() ? Result() : X[0].abs();
    });
    break;
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    apply(S, To, 1, [=, Strict = S.immediate(1)](ArrayRef<APInt> X) {
      return Strict && X[0].isZero()
                 ? Result()
                 : APInt(Width, Id == Intrinsic::ctlz ? X[0].countl_zero() : X[0].countr_zero());
    });
    break;
  case Intrinsic::ctpop:
    apply(S, To, 1, [=](ArrayRef<APInt> X) { return APInt(Width, X[0].popcount()); });
    break;
  case Intrinsic::bswap:
    permute(S, 1, [](ArrayRef<APInt> X) { return X[0].byteSwap(); });
    break;
  case Intrinsic::bitreverse:
    permute(S, 1, [](ArrayRef<APInt> X) { return X[0].reverseBits(); });
    break;
  case Intrinsic::fshl:
    permute(S, 2, [=](ArrayRef<APInt> X) { return funnelLeft(X[0], X[1], X[2].urem(Width)); });
    break;
  case Intrinsic::fshr:
    permute(S, 2,
            [=](ArrayRef<APInt> X) { return funnelLeft(X[0], X[1], Width - X[2].urem(Width)); });
    break;
  case Intrinsic::scmp:
  case Intrinsic::ucmp:
    apply(S, To, 2, [=](ArrayRef<APInt> X) {
      bool Less = Id == Intrinsic::scmp ? X[0].slt(X[1]) : X[0].ult(X[1]);
      return Less ? APInt::getAllOnes(Width) : APInt(Width, X[0] != X[1]);
    });
    break;
  case Intrinsic::sshl_sat:
  case Intrinsic::ushl_sat:
    apply(S, To, 2, [=](ArrayRef<APInt> X) {
      return X[1].uge(Width)             ? Result()
             : Id == Intrinsic::sshl_sat ? X[0].sshl_sat(X[1])
                                         : X[0].ushl_sat(X[1]);
    });
    break;
  case Intrinsic::clmul:
    apply(S, To, 2, [](ArrayRef<APInt> X) { return APIntOps::clmul(X[0], X[1]); });
    break;
  case Intrinsic::smul_fix:
  case Intrinsic::umul_fix:
  case Intrinsic::smul_fix_sat:
  case Intrinsic::umul_fix_sat:
  case Intrinsic::sdiv_fix:
  case Intrinsic::udiv_fix:
  case Intrinsic::sdiv_fix_sat:
  case Intrinsic::udiv_fix_sat:
    bindFixedPoint(S, S.name().contains("div"), S.name().starts_with("llvm.s"),
                   S.name().contains(".sat"));
    break;
  default:
    return false;
  }
  return true;
}

} // namespace culprit::interp
