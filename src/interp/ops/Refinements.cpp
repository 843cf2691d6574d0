#include "ops/Refinements.h"

#include "code/Emitter.h"
#include "run/Machine.h"
#include "value/IntBounds.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstrTypes.h>

#include <cfloat>

using namespace llvm;

namespace culprit::interp {

namespace {

/// Enough for two steps towards a reciprocal, or one of the third order towards a root.
constexpr size_t MaxRefiningOperations = 8;

/// In the approximation's error, which is scaled to lie between -1 and 1.
struct Polynomial {
  std::array<long double, 4> Coefficients{};
  long double Remainder = 0; ///< How far the value may be from the polynomial's.

  /// How far the value may be from the constant term.
  long double reach() const {
    return std::abs(Coefficients[1]) + std::abs(Coefficients[2]) + std::abs(Coefficients[3]) +
           Remainder;
  }
  long double size() const { return std::abs(Coefficients[0]) + reach(); }
};

/// What our own arithmetic may lose, relative to the size of its operands.
constexpr long double OwnError = 8 * LDBL_EPSILON;

Polynomial operator-(Polynomial A) {
  for (long double &Each : A.Coefficients)
    Each = -Each;
  return A;
}

Polynomial operator+(const Polynomial &A, const Polynomial &B) {
  Polynomial Sum{.Remainder = A.Remainder + B.Remainder + OwnError * (A.size() + B.size())};
  for (auto [To, X, Y] : zip(Sum.Coefficients, A.Coefficients, B.Coefficients))
    To = X + Y;
  return Sum;
}

Polynomial operator*(const Polynomial &A, const Polynomial &B) {
  Polynomial Result{.Remainder = A.size() * B.Remainder + B.size() * A.Remainder +
                                 OwnError * A.size() * B.size()};
  for (auto [I, X] : enumerate(A.Coefficients)) {
    for (auto [J, Y] : enumerate(B.Coefficients)) {
      if (I + J < Result.Coefficients.size())
        Result.Coefficients[I + J] += X * Y;
      else
        Result.Remainder += std::abs(X * Y);
    }
  }
  return Result;
}

/// It holds the result whether that is rounded in any direction, flushed, or fused into the next.
Polynomial roundedResult(FloatOp Kind, ArrayRef<Polynomial> X) {
  if (Kind == FloatOp::Neg)
    return -X[0];
  Polynomial Result = Kind == FloatOp::Add   ? X[0] + X[1]
                      : Kind == FloatOp::Sub ? X[0] + -X[1]
                      : Kind == FloatOp::Mul ? X[0] * X[1]
                                             : X[0] * X[1] + X[2];
  Result.Remainder += DBL_EPSILON * Result.size() + DBL_MIN;
  return Result;
}

/// Nothing unless the double has true bounds. It holds a denormal that is flushed too.
std::optional<Polynomial> polynomialOf(Context &C, Value V, bool IsApproximation) {
  constexpr Format F = Format::Double;
  V = asFloat(C, F, V);
  if (!V.isExact() && (!isRangeOf(V, F) || (V.Tag & (range::LooseFlag | range::NaNFlag))))
    return std::nullopt;
  Span S = toSpan(F, V);
  long double Low = toDouble(F, fromOrdinal(F, S.Low)), High = toDouble(F, fromOrdinal(F, S.High));
  Polynomial Made{{(Low + High) / 2}};
  Made.Remainder = OwnError * Made.size() + DBL_MIN;
  (IsApproximation ? Made.Coefficients[1] : Made.Remainder) += (High - Low) / 2;
  return Made;
}

std::optional<Polynomial> evaluate(Lane &L, const Refinements::Formula &Whole) {
  SmallDenseMap<Slot, Polynomial, 2 * MaxRefiningOperations> Results;
  for (const auto &[Kind, Result, Operands] : Whole.Operations) {
    SmallVector<Polynomial, 3> X;
    for (Slot Operand : Operands) {
      std::optional<Polynomial> Given =
          Results.contains(Operand)
              ? Results.at(Operand)
              : polynomialOf(L.context(), L[Operand], Operand == Whole.Approximation);
      if (!Given)
        return std::nullopt;
      X.push_back(*Given);
    }
    if (!((Results[Result] = roundedResult(Kind, X)).size() < DBL_MAX / 2))
      return std::nullopt;
  }
  return Results.at(Whole.Operations.back().Result);
}

void narrowResult(Lane &L, const Refinements::Formula &Whole) {
  constexpr Format F = Format::Double;
  Value &Result = L[Whole.Operations.back().Result];
  if (!isRangeOf(Result, F) || (Result.Tag & (range::ProductFlag | range::NaNFlag)))
    return;
  std::optional<Polynomial> Range = evaluate(L, Whole);
  if (!Range)
    return;
  auto End = [&](long double Distance) {
    return toOrdinal(F, fromDouble(F, static_cast<double>(Range->Coefficients[0] + Distance)));
  };
  Span S = toSpan(F, Result);
  S.Low = std::clamp(End(-Range->reach()) - 1, S.Low, S.Sample);
  S.High = std::clamp(End(Range->reach()) + 1, S.Sample, S.High);
  Result = fromSpan(F, S);
}

/// Such assembly may write a register twice, or not at all.
bool hasGuardOrSeveralStatements(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  return Asm && Asm->getAsmString().trim().rtrim(';').find_first_of("@;\n") != StringRef::npos;
}

/// Only such a slot keeps its value for as long as the instructions that use it can run.
bool isDoubleOfInstruction(Emitter &E, Reg Result) {
  return !E.M.C.Concrete && Result.Type->isDoubleTy() && E.At && !E.At->getType()->isVoidTy() &&
         !hasGuardOrSeveralStatements(*E.At) && E.reg(E.At).First == Result.First;
}

} // namespace

void Refinements::start(Emitter &E, Reg Result) {
  if (isDoubleOfInstruction(E, Result))
    Formulas[Result.First] = {Result.First, {}};
}

void Refinements::follow(Emitter &E, FloatOp Kind, Reg Result, ArrayRef<Reg> Operands,
                         const FloatRules &Rules) {
  Formulas.erase(Result.First);
  if (Formulas.empty() || Rules.isInexact() || !isDoubleOfInstruction(E, Result) ||
      !is_contained({FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Fma, FloatOp::Neg}, Kind))
    return;
  std::optional<Formula> Whole;
  Operation Last{Kind, Result.First, {}};
  unsigned Correlated = 0;
  for (Reg Operand : Operands) {
    if (Operand.First == Result.First)
      return;
    Last.Operands.push_back(Operand.First);
    auto Known = Formulas.find(Operand.First);
    if (Known == Formulas.end() || (Whole && Whole->Approximation != Known->second.Approximation))
      continue;
    if (!Correlated++)
      Whole = {Known->second.Approximation, {}};
    for (const Operation &Earlier : Known->second.Operations)
      if (none_of(Whole->Operations,
                  [&](const Operation &O) { return O.Result == Earlier.Result; }))
        Whole->Operations.push_back(Earlier);
  }
  if (!Whole || Whole->Operations.size() >= MaxRefiningOperations)
    return;
  Whole->Operations.push_back(std::move(Last));
  if (Correlated > 1)
    E.step([Whole = *Whole](Lane &L) { narrowResult(L, Whole); });
  Formulas[Result.First] = std::move(*Whole);
}

} // namespace culprit::interp
