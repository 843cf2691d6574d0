#include "ops/Ops.h"

#include "ops/FastPaths.h"
#include "value/QuickFloats.h"

using namespace llvm;

namespace culprit::interp {

namespace {

struct Arithmetic {
  FloatOp Kind;
  Format F;
  unsigned Operands;
  FloatRules Rules;
};

[[gnu::noinline]] const Op *slowArithmetic(const Op *O, Value *R, Machine &M) {
  const auto &A = O->extra<Arithmetic>();
  M.C.At = O->I;
  std::array<Value, 3> Operands{R[O->A], R[O->B], R[O->C]};
  R[O->D] = floatOp(M.C, A.Kind, A.F, ArrayRef(Operands).take_front(A.Operands), A.Rules);
  return O + 1;
}

using quick::isOrdinary;
using quick::toFloat;

template <FloatOp Kind, class Float>
[[gnu::noinline]] const Op *boundedArithmetic(const Op *O, Value *R, Machine &M) {
  std::optional<Value> Result;
  if constexpr (Kind != FloatOp::Div)
    if (!M.C.Concrete)
      Result =
          quick::boundedOp<Kind, Float>(R[O->A], R[O->B], R[O->C], O->extra<Arithmetic>().Rules);
  if (!Result)
    return slowArithmetic(O, R, M);
  R[O->D] = *Result;
  return O + 1;
}

template <FloatOp Kind, class Float> Float compute(Float A, Float B, Float C) {
  switch (Kind) {
  case FloatOp::Add:
    return A + B;
  case FloatOp::Sub:
    return A - B;
  case FloatOp::Mul:
    return A * B;
  case FloatOp::Div:
    return A / B;
  default:
    return std::fma(A, B, C);
  }
}

/// For correctly rounded operations. `Code` says that zeros keep their signs.
template <FloatOp Kind, class Float> const Op *arithmetic(const Op *O, Value *R, Machine &M) {
  const Value &A = R[O->A], &B = R[O->B], &C = R[O->C];
  if (A.Tag | B.Tag | C.Tag)
    CULPRIT_TAIL boundedArithmetic<Kind, Float>(O, R, M);
  auto X = toFloat<Float>(A.Bits), Y = toFloat<Float>(B.Bits), Z = toFloat<Float>(C.Bits);
  Float Result = compute<Kind>(X, Y, Z);
  auto IsPlain = [&](Float Number) { return isOrdinary(Number) || (Number == 0 && O->Code); };
  if (!IsPlain(X) || !IsPlain(Y) || !IsPlain(Z) || !IsPlain(Result)) [[unlikely]]
    CULPRIT_TAIL slowArithmetic(O, R, M);
  R[O->D] = {quick::toBits(Result), 0, 0};
  CULPRIT_GO(O + 1);
}

template <class Float>
Handler arithmeticHandler(FloatOp Kind, const FloatRules &Rules, bool Concrete) {
  if (Rules.Rounding != RoundingMode::NearestTiesToEven || (Rules.isInexact() && !Concrete))
    return slowArithmetic;
  switch (Kind) {
  case FloatOp::Add:
    return arithmetic<FloatOp::Add, Float>;
  case FloatOp::Sub:
    return arithmetic<FloatOp::Sub, Float>;
  case FloatOp::Mul:
    return Rules.Fuse && !Concrete ? boundedArithmetic<FloatOp::Mul, Float>
                                   : arithmetic<FloatOp::Mul, Float>;
  case FloatOp::Div:
    return arithmetic<FloatOp::Div, Float>;
  case FloatOp::Fma:
    return arithmetic<FloatOp::Fma, Float>;
  case FloatOp::MulAdd:
    return Concrete ? arithmetic<FloatOp::Fma, Float> : boundedArithmetic<FloatOp::MulAdd, Float>;
  default:
    return slowArithmetic;
  }
}

[[gnu::noinline]] const Op *slowCompare(const Op *O, Value *R, Machine &M) {
  const auto &A = O->extra<Arithmetic>();
  M.C.At = O->I;
  R[O->D] = floatCompare(M.C, static_cast<CmpInst::Predicate>(O->Code), A.F, R[O->A], R[O->B],
                         A.Rules, O->A == O->B);
  return O + 1;
}

template <class Float> const Op *compare(const Op *O, Value *R, Machine &M) {
  const Value &A = R[O->A], &B = R[O->B];
  auto X = toFloat<Float>(A.Bits), Y = toFloat<Float>(B.Bits);
  if ((A.Tag | B.Tag) || !(isOrdinary(X) || X == 0) || !(isOrdinary(Y) || Y == 0)) [[unlikely]]
    CULPRIT_TAIL slowCompare(O, R, M);
  unsigned Relation = X < Y ? CmpInst::FCMP_OLT : X > Y ? CmpInst::FCMP_OGT : CmpInst::FCMP_OEQ;
  R[O->D] = {(O->Code & Relation) != 0, 0, 0};
  CULPRIT_GO(O + 1);
}

/// NVPTX and AMDGPU compute `x - trunc(x / y) * y`, which is wrong unless every step is exact.
Value expandedRemainder(Context &C, Format F, Value X, Value Y, const FloatRules &Rules) {
  Value True = floatOp(C, FloatOp::Rem, F, {X, Y}, Rules);
  if (C.Concrete || (!True.isExact() && !isRangeOf(True, F)) || isNaN(F, True.Bits))
    return True;
  FloatRules Steps{.Tiny = Rules.Tiny, .Fuse = true};
  FloatRules Division{.Tiny = Rules.Tiny, .Ulps = std::max(Rules.Ulps, 2.5F)};
  Value Quotient = floatOp(C, FloatOp::Trunc, F, floatOp(C, FloatOp::Div, F, {X, Y}, Division));
  Value Expanded =
      floatOp(C, FloatOp::Sub, F, {X, floatOp(C, FloatOp::Mul, F, {Quotient, Y}, Steps)}, Steps);
  return select(
      C,
      C.unknown(State::Free, 1, 1, C.origin(Cause::Rounding, "the target expands frem inexactly")),
      widthOf(F), True, Expanded, F);
}

void eachLane(Emitter &E, Reg Result, Reg A,
              std::function<void(Context &, Value *, const Value *)> Convert) {
  E.step([Lanes = laneCount(Result.Type), D = Result.First, X = A.First,
          DSlots = slotCount(Result.Type->getScalarType()),
          XSlots = slotCount(A.Type->getScalarType()), Convert = std::move(Convert)](Lane &L) {
    for (unsigned I = 0; I < Lanes; ++I)
      Convert(L.context(), &L[D + I * DSlots], &L[X + I * XSlots]);
  });
}

void decodeConversion(Emitter &E, const Instruction &I, Reg Result, Reg A) {
  bool Signed = isa<FPToSIInst, SIToFPInst>(I);
  if (isa<FPToSIInst, FPToUIInst>(I)) {
    Format F = requireFormat(A);
    ToInteger How{.Width = E.width(Result), .Signed = Signed};
    return eachLane(E, Result, A, [=](Context &C, Value *D, const Value *X) {
      floatToInt(C, F, *X, How).store(C, D);
    });
  }
  Format To = requireFormat(Result);
  FloatRules Rules = E.Floats->rules(To, I);
  if (isa<SIToFPInst, UIToFPInst>(I)) {
    IntFlags Flags{.NonNegative = !Signed && I.hasNonNeg()};
    Rules.AnyZeroSign = false;
    return eachLane(E, Result, A, [=, Width = E.width(A)](Context &C, Value *D, const Value *X) {
      Integer Number(C, X, Width);
      *D = intToFloat(C, To, Flags.NonNegative ? intResize(C, Number, Width, false, Flags) : Number,
                      Signed, Rules);
    });
  }
  Format From = requireFormat(A);
  Rules.Tiny = std::max(Rules.Tiny, E.Floats->rules(From).Tiny);
  eachLane(E, Result, A, [=](Context &C, Value *D, const Value *X) {
    *D = floatConvert(C, From, To, *X, Rules);
  });
}

FloatOp arithmeticOp(unsigned Opcode) {
  switch (Opcode) {
  case Instruction::FNeg:
    return FloatOp::Neg;
  case Instruction::FAdd:
    return FloatOp::Add;
  case Instruction::FSub:
    return FloatOp::Sub;
  case Instruction::FMul:
    return FloatOp::Mul;
  case Instruction::FDiv:
    return FloatOp::Div;
  default:
    return FloatOp::Rem;
  }
}

} // namespace

Format requireFormat(Reg Of) {
  if (std::optional<Format> F = formatOf(Of.Type))
    return *F;
  throw unsupportedOperation("arithmetic on " + toString(*Of.Type));
}

void emitFloat(Emitter &E, FloatOp Kind, Reg Result, ArrayRef<Reg> Operands,
               const FloatRules &Rules) {
  Format F = requireFormat(Result);
  const auto *Info = E.keep(Arithmetic{Kind, F, static_cast<unsigned>(Operands.size()), Rules});
  Handler Run = E.M.C.Precise         ? slowArithmetic
                : F == Format::Single ? arithmeticHandler<float>(Kind, Rules, E.M.C.Concrete)
                : F == Format::Double ? arithmeticHandler<double>(Kind, Rules, E.M.C.Concrete)
                                      : slowArithmetic;
  for (unsigned I = 0; I < laneCount(Result.Type); ++I) {
    auto At = [&](size_t Index) {
      return Operands[std::min(Index, Operands.size() - 1)].lane(I).First;
    };
    Op &O = E.emit(Run, Result.lane(I).First, At(0), At(1), At(2));
    O.Extra = Info;
    O.Code = !Rules.AnyZeroSign || E.M.C.Concrete;
  }
  E.Newton.follow(E, Kind, Result, Operands, Rules);
}

void emitFloatCompare(Emitter &E, CmpInst::Predicate P, Reg Result, Reg A, Reg B,
                      const FloatRules &Rules) {
  Format F = requireFormat(A);
  const auto *Info = E.keep(Arithmetic{.F = F, .Rules = Rules});
  Handler Run = F == Format::Single   ? compare<float>
                : F == Format::Double ? compare<double>
                                      : slowCompare;
  for (unsigned Index = 0; Index < laneCount(Result.Type); ++Index) {
    Op &O = E.emit(Run, Result.First + Index, A.First + Index, B.First + Index);
    O.Extra = Info;
    O.Code = P;
  }
}

void applyFloatFlags(Emitter &E, const Instruction &I, Reg Result) {
  std::optional<Format> F = formatOf(Result.Type);
  if (!F || !isa<FPMathOperator>(I) || !(I.hasNoNaNs() || I.hasNoInfs() || I.hasNoSignedZeros()))
    return;
  FloatRules Rules{
      .NoNaN = I.hasNoNaNs(), .NoInfinity = I.hasNoInfs(), .AnyZeroSign = I.hasNoSignedZeros()};
  eachLane(E, Result, Result,
           [=](Context &C, Value *D, const Value *X) { *D = applyFlags(C, *F, *X, Rules); });
}

void decodeFloat(Emitter &E, const Instruction &I, Reg Result) {
  if (decodeWideFloat(E, I, Result))
    return;
  Reg A = E.operand(I, 0);
  if (I.isCast())
    return decodeConversion(E, I, Result, A);
  Format F = requireFormat(A);
  if (isa<UnaryOperator>(I))
    return emitFloat(E, FloatOp::Neg, Result, A, E.Floats->rules(F, I));
  Reg B = E.operand(I, 1);
  if (const auto *Compare = dyn_cast<FCmpInst>(&I))
    return emitFloatCompare(E, Compare->getPredicate(), Result, A, B, E.Floats->rules(F, I));
  FloatOp Kind = arithmeticOp(I.getOpcode());
  FloatRules Rules = E.Floats->rules(F, I, Kind);
  if (Kind != FloatOp::Rem || !E.Floats->expandsRemainder())
    return emitFloat(E, Kind, Result, {A, B}, Rules);
  E.step([=](Lane &L) {
    for (unsigned Index = 0; Index < laneCount(Result.Type); ++Index)
      L[Result.First + Index] =
          expandedRemainder(L.context(), F, L[A.First + Index], L[B.First + Index], Rules);
  });
}

} // namespace culprit::interp
