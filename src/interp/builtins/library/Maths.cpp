// The maths libraries. A function has one bound for all of them: the widest that OpenCL's
// specification, CUDA's programming guide and Metal's specification give it.
#include "builtins/library/Library.h"
#include "builtins/library/Numbers.h"
#include "builtins/library/Special.h"
#include "value/Ieee.h"

#include <cmath>

using namespace llvm;

namespace culprit::interp {

namespace {

using namespace special;
using enum Curve;
using Operands = ArrayRef<Value>;

struct Function {
  StringRef Name;
  float Ulps;
  Curve Shape;
  Real (*OfOne)(Real) = nullptr;
  Real (*OfTwo)(Real, Real) = nullptr;
};
/// For a function that some library gives no bound, or only an absolute one near its zeros.
constexpr float NoBound = -1, MostUnboundedUlps = 0x1p16F;
constexpr float HalfUlps = 8192;

constexpr Function Functions[] = {
    {"acos", 4, Monotonic, acosl},
    {"acosh", 4, Monotonic, acoshl},
    {"acospi", 5, Monotonic, [](Real X) { return acosl(X) / Pi; }},
    {"asin", 4, Monotonic, asinl},
    {"asinh", 4, Monotonic, asinhl},
    {"asinpi", 5, Monotonic, [](Real X) { return asinl(X) / Pi; }},
    {"atan", 5, Monotonic, atanl},
    {"atan2", 6, Monotonic, nullptr, atan2l},
    {"atan2pi", 6, Monotonic, nullptr, [](Real Y, Real X) { return atan2l(Y, X) / Pi; }},
    {"atanh", 5, Monotonic, atanhl},
    {"atanpi", 5, Monotonic, [](Real X) { return atanl(X) / Pi; }},
    {"cbrt", 2, Monotonic, cbrtl},
    {"cos", 4, Smooth, cosl},
    {"cosh", 4, Monotonic, coshl},
    {"cospi", 4, Smooth, cosPi},
    {"degrees", 2, Monotonic, [](Real X) { return X * 180 / Pi; }},
    {"divide", 2.5, Monotonic, nullptr, [](Real X, Real Y) { return X / Y; }},
    {"erf", 16, Monotonic, erfl},
    {"erfc", 16, Monotonic, erfcl},
    {"erfcinv", 16, Monotonic, inverseErfc},
    {"erfcx", 16, Monotonic, scaledErfc},
    {"erfinv", 16, Monotonic, inverseErf},
    {"exp", 4, Monotonic, expl},
    {"exp10", 4, Monotonic, [](Real X) { return powl(10, X); }},
    {"exp2", 4, Monotonic, exp2l},
    {"expm1", 3, Monotonic, expm1l},
    {"hypot", 4, Monotonic, nullptr, hypotl},
    {"i0", 16, Monotonic, [](Real X) { return besselI(0, X); }},
    {"i1", 16, Monotonic, [](Real X) { return besselI(1, X); }},
    {"j0", NoBound, Smooth, [](Real X) -> Real { return j0(double(X)); }},
    {"j1", NoBound, Smooth, [](Real X) -> Real { return j1(double(X)); }},
    {"ldexp", 0, Monotonic, nullptr, [](Real X, Real N) { return ldexpl(X, int(N)); }},
    {"lgamma", NoBound, Smooth, lgammal},
    {"log", 4, Monotonic, logl},
    {"log10", 4, Monotonic, log10l},
    {"log1p", 2, Monotonic, log1pl},
    {"log2", 4, Monotonic, log2l},
    {"logb", 0, Monotonic, logbl},
    {"normcdf", 16, Monotonic, [](Real X) { return erfcl(-X / RootOfTwo) / 2; }},
    {"normcdfinv", 16, Monotonic, [](Real X) { return 0 - RootOfTwo * inverseErfc(2 * X); }},
    {"pow", 16, Monotonic, nullptr, powl},
    {"pown", 16, Monotonic, nullptr, powl},
    {"powr", 16, Monotonic, nullptr, positivePower},
    {"radians", 2, Monotonic, [](Real X) { return X * Pi / 180; }},
    {"rcbrt", 2, Monotonic, [](Real X) { return 1 / cbrtl(X); }},
    {"recip", 2.5, Monotonic, [](Real X) { return 1 / X; }},
    {"remainder", 0, Jumpy, nullptr, remainderl},
    {"rhypot", 4, Monotonic, nullptr, [](Real X, Real Y) { return 1 / hypotl(X, Y); }},
    {"rootn", 16, Monotonic, nullptr, root},
    {"rsqrt", 2, Monotonic, [](Real X) { return 1 / sqrtl(X); }},
    {"sign", 0, Monotonic, [](Real X) -> Real { return X > 0    ? 1
                                                       : X < 0  ? -1
                                                       : X == 0 ? X
                                                                : 0; }},
    {"sin", 4, Smooth, sinl},
    {"sinh", 4, Monotonic, sinhl},
    {"sinpi", 4, Smooth, sinPi},
    {"sqrt", 3, Monotonic, sqrtl},
    {"step", 0, Monotonic, nullptr, [](Real Edge, Real X) -> Real { return X < Edge ? 0 : 1; }},
    {"tan", 6, Smooth, tanl},
    {"tanh", 5, Monotonic, tanhl},
    {"tanpi", 6, Smooth, tanPi},
    {"tgamma", 16, Smooth, tgammal},
    {"y0", NoBound, Smooth, [](Real X) -> Real { return y0(double(X)); }},
    {"y1", NoBound, Smooth, [](Real X) -> Real { return y1(double(X)); }},
};

constexpr Named<FloatOp> Operations[] = {
    {"ceil", FloatOp::Ceil},           {"copysign", FloatOp::CopySign}, {"fabs", FloatOp::Abs},
    {"floor", FloatOp::Floor},         {"fma", FloatOp::Fma},           {"fmax", FloatOp::MaxNum},
    {"fmin", FloatOp::MinNum},         {"fmod", FloatOp::Rem},          {"mad", FloatOp::MulAdd},
    {"nearbyint", FloatOp::RoundEven}, {"rint", FloatOp::RoundEven},    {"round", FloatOp::Round},
    {"trunc", FloatOp::Trunc}};

/// One call of a function whose first argument is a float.
class MathsCall {
public:
  MathsCall(Site &S, MathsStyle Style)
      : S(S), Style(Style), F(requireFormat(S.arg(0))), Exact(S.floats().rules(F, S.call())) {
    Exact.Fuse = false;
    if (F == Format::Single && (Style.MayFlush || Style.Within != Accuracy::Full))
      Exact.Tiny = Denormals::Either;
  }

  bool bind(StringRef Name) {
    return bindSimple(Name) || bindComposed(Name) || bindTwoResults(Name);
  }

private:
  FloatRules rulesFor(float Ulps) const;
  void emitFunction(const Function &Row);
  bool bindSimple(StringRef Name);
  bool bindComposed(StringRef Name);
  bool bindTwoResults(StringRef Name);
  void apply(StringRef Name, Reg To, ArrayRef<Reg> From) {
    bindMaths(recast(S, To, From), Name, Style);
  }
  void emitSteps(Reg To, uint64_t (*Function)(double));
  void emitFraction(Reg Floor);

  Site &S;
  MathsStyle Style;
  Format F;
  FloatRules Exact;
};

FloatRules MathsCall::rulesFor(float Ulps) const {
  if (Ulps == 0)
    return Exact;
  FloatRules Rules = S.floats().libraryRules(F, S.call());
  Rules.Tiny = std::max(Rules.Tiny, Exact.Tiny);
  if (Style.Within == Accuracy::Native || Ulps == NoBound) {
    Rules.Loose = true;
    Rules.Ulps = std::ldexp(1.0F, static_cast<int>(fractionBits(F) + 1) / 2);
    if (Style.Within != Accuracy::Native)
      Rules.Ulps = std::min(Rules.Ulps, MostUnboundedUlps);
    Rules.AbsoluteError = Rules.Ulps * ulpAt(F, 1);
  } else if (!Rules.Loose) {
    Rules.Ulps = Style.Within == Accuracy::Half ? HalfUlps : Ulps;
  }
  return Rules;
}

void MathsCall::emitFunction(const Function &Row) {
  requireArguments(S, Row.OfOne ? 1 : 2);
  unsigned IntegerWidth = Row.OfTwo && S.arg(1).Type->isIntOrIntVectorTy() ? S.width(S.arg(1)) : 0;
  FloatRules Rules = rulesFor(Row.Ulps);
  auto Evaluate = [=, F = F](Context &C, Operands X) {
    if (!IntegerWidth)
      return floatFunction(C, F, X, Rules, Row.Shape, [&](ArrayRef<Real> R) {
        return Row.OfOne ? Row.OfOne(R[0]) : Row.OfTwo(R[0], R[1]);
      });
    Real N = signExtend(X[1].Bits, IntegerWidth);
    Value Result = floatFunction(C, F, X[0], Rules, Row.Shape,
                                 [&](ArrayRef<Real> R) { return Row.OfTwo(R[0], N); });
    return dependingOn(C, {Result, widthOf(F)}, {X[1], IntegerWidth});
  };
  S.lanewise([Evaluate, F = F, Inexact = Row.Ulps != 0](Context &C, Operands X) {
    Value Result = Evaluate(C, X);
    // A zero of either sign is within any error of a result that may be zero.
    return Inexact ? applyFlags(C, F, Result, {.AnyZeroSign = true}) : Result;
  });
}

bool MathsCall::bindSimple(StringRef Name) {
  const auto *Operation = findRow(Operations, Name);
  const Function *Row = findRow(Functions, Name == "scalbn" ? "ldexp" : Name);
  if ((!Operation && !Row) || formatOf(S.result().Type) != F)
    return false;
  if (Name == "sqrt" && F == Format::Double && !rulesFor(Row->Ulps).Loose) {
    emitFloat(S.emitter(), FloatOp::Sqrt, S.result(), S.arg(0), Exact);
  } else if (Row) {
    emitFunction(*Row);
  } else {
    requireArguments(S, operandCount(Operation->Is));
    // With fast maths, the remainder is found by an inexact division.
    if (Operation->Is == FloatOp::Rem && rulesFor(1).Loose)
      emitAnything(S, S.result(), "a fast remainder has no bound");
    else
      S.lanewise([Op = Operation->Is, F = F, Rules = Exact](Context &C, Operands X) {
        return floatOp(C, Op, F, X, Rules);
      });
  }
  return true;
}

void MathsCall::emitSteps(Reg To, uint64_t (*Function)(double)) {
  S.lanewise(To, S.arg(0),
             [=, F = F, Tiny = Exact.Tiny, Width = S.width(To)](Context &C, Operands X) {
               return stepFunction(C, F, X[0], Tiny, Width, Function);
             });
}

void MathsCall::emitFraction(Reg Floor) {
  apply("floor", Floor, S.arg(0));
  S.lanewise(S.result(), {S.arg(0), Floor}, [F = F, Rules = Exact](Context &C, Operands X) {
    FloatRules Open = Rules;
    Open.AnyZeroSign = true;
    if (X[0].isExact() && isInfinite(F, X[0].Bits))
      return C.anything(widthOf(F), "libraries disagree on the fraction of an infinity");
    Value Part = floatOp(C, FloatOp::Sub, F, X, Rules), BelowOne = exact(fromDouble(F, 1) - 1);
    return floatOp(C, FloatOp::Minimum, F, {Part, BelowOne}, Open);
  });
}

bool MathsCall::bindComposed(StringRef Name) {
  Reg Result = S.result(), X = S.arg(0);
  Emitter &E = S.emitter();
  if (Name == "fdim") {
    S.lanewise(Result, {X, S.arg(1)}, [F = F, Rules = Exact](Context &C, Operands A) {
      if (A[0].isExact() && A[0] == A[1] && isInfinite(F, A[0].Bits))
        return floatOf(F, 0);
      return floatOp(C, FloatOp::Maximum, F,
                     {floatOp(C, FloatOp::Sub, F, A, Rules), floatOf(F, 0)});
    });
  } else if (Name == "maxmag" || Name == "minmag") {
    S.lanewise(Result, {X, S.arg(1)},
               [F = F, Rules = Exact, Max = Name == "maxmag"](Context &C, Operands A) {
                 Value Chosen = floatOp(C, Max ? FloatOp::MaxNum : FloatOp::MinNum, F, A, Rules);
                 for (unsigned I = 0; I < 2; ++I) {
                   Value Wins = floatCompare(C, Max ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT, F,
                                             floatOp(C, FloatOp::Abs, F, A[I]),
                                             floatOp(C, FloatOp::Abs, F, A[1 - I]), Rules);
                   Chosen = select(C, Wins, widthOf(F),
                                   floatOp(C, FloatOp::Canonicalize, F, A[I], Rules), Chosen, F);
                 }
                 return Chosen;
               });
  } else if (Name == "nextafter") {
    S.lanewise(Result, {X, S.arg(1)}, [F = F, Rules = Exact](Context &C, Operands A) {
      Value Next = floatFunction(C, F, A, Rules, Jumpy, [F](ArrayRef<Real> R) -> Real {
        if (!(R[0] < R[1] || R[0] > R[1]))
          return R[0] == R[1] ? R[1] : R[0] + R[1];
        bool Up = R[0] < R[1];
        int64_t From = R[0] == 0 ? (Up ? 0 : -1) : toOrdinal(F, fromDouble(F, double(R[0])));
        return toDouble(F, fromOrdinal(F, From + (Up ? 1 : -1)));
      });
      return applyFlags(C, F, Next, {.AnyZeroSign = true});
    });
  } else if (Name == "ilogb") {
    Reg Exponent = E.scratch(X.Type);
    apply("logb", Exponent, X);
    // Each library has its own numbers for zero and NaN, which do not fit here.
    emitConversion(S, Result, Exponent, {});
  } else if (Name == "frexp.exponent") {
    emitSteps(Result, [](double Number) -> uint64_t {
      return Number == 0 || !std::isfinite(Number) ? 0 : std::ilogb(Number) + 1;
    });
  } else if (Name == "frexp.mantissa") {
    Reg Exponent = integerScratch(S, 32, X);
    apply("frexp.exponent", Exponent, X);
    S.bitwise(Exponent, Exponent, [](ArrayRef<uint64_t> N) { return -N[0]; });
    apply("ldexp", Result, {X, Exponent});
  } else if (Name == "lrint" || Name == "llrint" || Name == "lround" || Name == "llround") {
    emitConversion(S, Result, X,
                   {.Rounding = Name.ends_with("rint") ? RoundingMode::NearestTiesToEven
                                                       : RoundingMode::NearestTiesToAway});
  } else if (Name == "saturate") {
    S.lanewise(Result, X, [F = F, Rules = Exact](Context &C, Operands A) {
      return floatOp(C, FloatOp::Canonicalize, F, saturate(C, F, A[0]),
                     {.Tiny = Rules.Tiny, .AnyZeroSign = true});
    });
  } else if (Name == "fract" && S.args().size() == 1) {
    emitFraction(E.scratch(X.Type));
  } else {
    return false;
  }
  return true;
}

/// The second result goes to the address in the last argument.
bool MathsCall::bindTwoResults(StringRef Name) {
  if (!S.args().back().Type->isPointerTy() || S.result().Type != S.arg(0).Type)
    return false;
  Reg Result = S.result(), X = S.arg(0), Second = S.emitter().scratch(X.Type);
  if (Name == "sincos" || Name == "sincospi") {
    apply(Name == "sincos" ? "sin" : "sinpi", Result, X);
    apply(Name.drop_front(3), Second, X);
  } else if (Name == "fract") {
    emitFraction(Second);
  } else if (Name == "modf") {
    apply("trunc", Second, X);
    S.lanewise(Result, {X, Second}, [F = F, Rules = Exact](Context &C, Operands A) {
      bool Infinite = A[0].isExact() && isInfinite(F, A[0].Bits);
      Value Part = Infinite ? floatOf(F, 0) : floatOp(C, FloatOp::Sub, F, A, Rules);
      return floatOp(C, FloatOp::Canonicalize, F, floatOp(C, FloatOp::CopySign, F, {Part, A[0]}),
                     Rules);
    });
  } else if (Name == "frexp") {
    apply("frexp.mantissa", Result, X);
    apply("frexp.exponent", Second = integerScratch(S, 32, X), X);
  } else if (Name == "lgamma_r") {
    apply("lgamma", Result, X);
    Reg Gamma = S.emitter().scratch(X.Type);
    apply("tgamma", Gamma, X);
    S.lanewise(Second = integerScratch(S, 32, X), Gamma, [F = F](Context &C, Operands A) {
      if (finiteMagnitude(C, F, A[0]) == 0)
        return C.anything(32, "libraries disagree on the sign at a pole");
      return stepFunction(C, F, A[0], Denormals::Keep, 32,
                          [](double G) { return G < 0 ? -1ULL : 1; });
    });
  } else if (Name == "remquo") {
    apply("remainder", Result, {X, S.arg(1)});
    S.lanewise(
        Second = integerScratch(S, 32, X), {X, S.arg(1), Result}, [F = F](Context &C, Operands A) {
          int Quotient = 0;
          std::remquo(toDouble(F, A[0].Bits), toDouble(F, A[1].Bits), &Quotient);
          // All libraries give its lowest three bits, and some more.
          uint64_t Open = A[2].isExact() && !isNaN(F, A[2].Bits) ? lowBits(32) - 7 : lowBits(32);
          return C.unknown(
              State::Free, (Quotient ^ (C.Choose.bits() & Open)) & lowBits(32), Open,
              C.origin(Cause::Choice, "the library decides how much of the quotient it gives"));
        });
  } else {
    return false;
  }
  emitStore(S, Spot::of(S.args().back()), Second);
  return true;
}

} // namespace

bool bindMaths(Site S, StringRef Name, MathsStyle Style) {
  if (Name == "nan" && formatOf(S.result().Type)) {
    S.lanewise(S.result(), {}, [F = requireFormat(S.result())](Context &C, Operands) {
      return floatOp(C, FloatOp::Canonicalize, F, exact(infinityBits(F) | quietBit(F)));
    });
    return true;
  }
  return !S.args().empty() && formatOf(S.arg(0).Type) && MathsCall(S, Style).bind(Name);
}

bool bindCMaths(Site S, StringRef Name, MathsStyle Style) {
  if (!Name.starts_with("sincos") || S.args().size() != 3)
    return bindMaths(S, Name, Style);
  Reg Sine = S.emitter().scratch(S.arg(0).Type);
  if (!bindMaths(recast(S, Sine, {S.arg(0), S.arg(2)}), Name, Style))
    return false;
  emitStore(S, Spot::of(S.arg(1)), Sine);
  return true;
}

bool bindRelation(Site S, StringRef Name, bool AsMask) {
  static constexpr Named<CmpInst::Predicate> Comparisons[] = {
      {"isequal", CmpInst::FCMP_OEQ},       {"isnotequal", CmpInst::FCMP_UNE},
      {"isgreater", CmpInst::FCMP_OGT},     {"isgreaterequal", CmpInst::FCMP_OGE},
      {"isless", CmpInst::FCMP_OLT},        {"islessequal", CmpInst::FCMP_OLE},
      {"islessgreater", CmpInst::FCMP_ONE}, {"isordered", CmpInst::FCMP_ORD},
      {"isunordered", CmpInst::FCMP_UNO}};
  static constexpr Named<FPClassTest> Classes[] = {
      {"isfinite", fcFinite}, {"isinf", fcInf}, {"isnan", fcNan}, {"isnormal", fcNormal}};
  const auto *Comparison = findRow(Comparisons, Name);
  const auto *Class = findRow(Classes, Name);
  if (!Comparison && !Class && Name != "signbit")
    return false;
  requireArguments(S, Comparison ? 2 : 1);
  Format F = requireFormat(S.arg(0));
  S.lanewise([=, Rules = S.floats().rules(F), Width = S.width(S.result())](Context &C, Operands X) {
    Value Truth = Comparison ? floatCompare(C, Comparison->Is, F, X[0], X[1], Rules)
                  : Class    ? floatIsClass(C, F, X[0], Class->Is)
                             : C.slice({X[0], widthOf(F)}, widthOf(F) - 1, 1);
    return intResize(C, Truth, 1, Width, AsMask);
  });
  return true;
}

} // namespace culprit::interp
