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
