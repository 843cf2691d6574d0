#include "value/IntRules.h"

using namespace llvm;

namespace culprit::interp {

namespace {

Computed unless(bool Broken, const char *Reason, APInt Bits) {
  return {std::move(Bits), Broken ? Reason : nullptr};
}

using Checked = APInt (APInt::*)(const APInt &, bool &) const;

Computed wrapping(const APInt &A, const APInt &B, IntFlags Flags, Checked Unsigned,
                  Checked Signed) {
  bool Wrapped = false;
  APInt Result = (A.*Unsigned)(B, Wrapped);
  if (Wrapped && Flags.NoUnsignedWrap)
    return {Result, "it overflowed despite nuw"};
  if (Flags.NoSignedWrap)
    (void)(A.*Signed)(B, Wrapped);
  return unless(Flags.NoSignedWrap && Wrapped, "it overflowed despite nsw", Result);
}

} // namespace

Computed compute(IntOp Op, const APInt &A, const APInt &B, IntFlags Flags) {
  const char *Inexact = "it dropped bits despite exact";
  bool IsShift = Op == IntOp::Shl || Op == IntOp::LShr || Op == IntOp::AShr;
  if (IsShift && B.uge(A.getBitWidth()))
    return {A, "the shift amount is not less than the width"};
  switch (Op) {
  case IntOp::Add:
    return wrapping(A, B, Flags, &APInt::uadd_ov, &APInt::sadd_ov);
  case IntOp::Sub:
    return wrapping(A, B, Flags, &APInt::usub_ov, &APInt::ssub_ov);
  case IntOp::Mul:
    return wrapping(A, B, Flags, &APInt::umul_ov, &APInt::smul_ov);
  case IntOp::Shl:
    return wrapping(A, B, Flags, &APInt::ushl_ov, &APInt::sshl_ov);
  case IntOp::UDiv:
    return unless(Flags.Exact && !A.urem(B).isZero(), Inexact, A.udiv(B));
  case IntOp::SDiv:
    return unless(Flags.Exact && !A.srem(B).isZero(), Inexact, A.sdiv(B));
  case IntOp::URem:
    return {A.urem(B)};
  case IntOp::SRem:
    return {A.srem(B)};
  case IntOp::LShr:
    return unless(Flags.Exact && B.ugt(A.countr_zero()), Inexact, A.lshr(B));
  case IntOp::AShr:
    return unless(Flags.Exact && B.ugt(A.countr_zero()), Inexact, A.ashr(B));
  case IntOp::And:
    return {A & B};
  case IntOp::Or:
    return unless(Flags.Disjoint && A.intersects(B), "the operands are not disjoint", A | B);
  case IntOp::Xor:
    return {A ^ B};
  case IntOp::UMin:
    return {APIntOps::umin(A, B)};
  case IntOp::UMax:
    return {APIntOps::umax(A, B)};
  case IntOp::SMin:
    return {APIntOps::smin(A, B)};
  case IntOp::SMax:
    return {APIntOps::smax(A, B)};
  case IntOp::UAddSat:
    return {A.uadd_sat(B)};
  case IntOp::SAddSat:
    return {A.sadd_sat(B)};
  case IntOp::USubSat:
    return {A.usub_sat(B)};
  case IntOp::SSubSat:
    return {A.ssub_sat(B)};
  case IntOp::UMulHigh:
    return {APIntOps::mulhu(A, B)};
  case IntOp::SMulHigh:
    break;
  }
  return {APIntOps::mulhs(A, B)};
}

KnownBits propagate(IntOp Op, const KnownBits &A, const KnownBits &B) {
  switch (Op) {
  case IntOp::Add:
    return KnownBits::add(A, B);
  case IntOp::Sub:
    return KnownBits::sub(A, B);
  case IntOp::Mul:
    return KnownBits::mul(A, B);
  case IntOp::Shl:
    return KnownBits::shl(A, B);
  case IntOp::UDiv:
    return KnownBits::udiv(A, B);
  case IntOp::SDiv:
    return KnownBits::sdiv(A, B);
  case IntOp::URem:
    return KnownBits::urem(A, B);
  case IntOp::SRem:
    return KnownBits::srem(A, B);
  case IntOp::LShr:
    return KnownBits::lshr(A, B);
  case IntOp::AShr:
    return KnownBits::ashr(A, B);
  case IntOp::And:
    return A & B;
  case IntOp::Or:
    return A | B;
  case IntOp::Xor:
    return A ^ B;
  case IntOp::UMin:
    return KnownBits::umin(A, B);
  case IntOp::UMax:
    return KnownBits::umax(A, B);
  case IntOp::SMin:
    return KnownBits::smin(A, B);
  case IntOp::SMax:
    return KnownBits::smax(A, B);
  case IntOp::UAddSat:
    return KnownBits::uadd_sat(A, B);
  case IntOp::SAddSat:
    return KnownBits::sadd_sat(A, B);
  case IntOp::USubSat:
    return KnownBits::usub_sat(A, B);
  case IntOp::SSubSat:
    return KnownBits::ssub_sat(A, B);
  case IntOp::UMulHigh:
    return KnownBits::mulhu(A, B);
  case IntOp::SMulHigh:
    break;
  }
  return KnownBits::mulhs(A, B);
}

} // namespace culprit::interp
