// LLVM's float intrinsics.
#include "builtins/Families.h"
#include "value/FloatInputs.h"

#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;

namespace culprit::interp {

namespace {

using Numbers = ArrayRef<long double>;

struct LibraryFunction {
  Intrinsic::ID Id;
  Curve Shape;
  long double (*Compute)(Numbers);
};

constexpr LibraryFunction LibraryFunctions[] = {
    {Intrinsic::sin, Curve::Smooth, [](Numbers X) { return std::sin(X[0]); }},
    {Intrinsic::cos, Curve::Smooth, [](Numbers X) { return std::cos(X[0]); }},
    {Intrinsic::tan, Curve::Smooth, [](Numbers X) { return std::tan(X[0]); }},
    {Intrinsic::asin, Curve::Monotonic, [](Numbers X) { return std::asin(X[0]); }},
    {Intrinsic::acos, Curve::Monotonic, [](Numbers X) { return std::acos(X[0]); }},
    {Intrinsic::atan, Curve::Monotonic, [](Numbers X) { return std::atan(X[0]); }},
    {Intrinsic::atan2, Curve::Monotonic, [](Numbers X) { return std::atan2(X[0], X[1]); }},
    {Intrinsic::sinh, Curve::Monotonic, [](Numbers X) { return std::sinh(X[0]); }},
    {Intrinsic::cosh, Curve::Monotonic, [](Numbers X) { return std::cosh(X[0]); }},
    {Intrinsic::tanh, Curve::Monotonic, [](Numbers X) { return std::tanh(X[0]); }},
    {Intrinsic::exp, Curve::Monotonic, [](Numbers X) { return std::exp(X[0]); }},
    {Intrinsic::exp2, Curve::Monotonic, [](Numbers X) { return std::exp2(X[0]); }},
    {Intrinsic::exp10, Curve::Monotonic, [](Numbers X) { return std::pow(10.0L, X[0]); }},
    {Intrinsic::log, Curve::Monotonic, [](Numbers X) { return std::log(X[0]); }},
    {Intrinsic::log2, Curve::Monotonic, [](Numbers X) { return std::log2(X[0]); }},
    {Intrinsic::log10, Curve::Monotonic, [](Numbers X) { return std::log10(X[0]); }},
    {Intrinsic::pow, Curve::Monotonic, [](Numbers X) { return std::pow(X[0], X[1]); }},
};

/// AMDGPU's back end has no library. It multiplies an angle by a rounded 1/(2 pi) for instructions
/// that are good to an absolute error only, and takes `pow(x, y)` to be `exp2(y * log2(x))` in
/// single precision. Gives the rules that allow for this, or nothing if no bound holds.
std::optional<FloatRules> expandedOnAmdgpu(Context &C, const LibraryFunction &Row, Format F,
                                           ArrayRef<Value> X, FloatRules Rules) {
  constexpr double Margin = 4, InstructionError = 0x1p-10, MostUlps = 0x1p16;
  std::optional<Bounds> First = boundsOf(C, F, X.front()), Last = boundsOf(C, F, X.back());
  if (!First || !Last)
    return Rules;
  double Size = std::max(std::abs(Last->Low), std::abs(Last->High));
  if (Row.Shape == Curve::Smooth && std::isfinite(Size)) {
    Rules.AbsoluteError = std::max(Rules.AbsoluteError, InstructionError) + Margin * ulpAt(F, Size);
    Rules.Loose = true;
    return Rules.AbsoluteError < 1 ? std::optional(Rules) : std::nullopt;
  }
  if (Row.Id != Intrinsic::pow)
    return Rules;
  double Digits = 1 + std::max(std::abs(std::log2(First->Low)), std::abs(std::log2(First->High)));
  double Ulps = Margin * Size * Digits * ulpAt(Format::Single, 1) / ulpAt(F, 1);
  // Also taken for a base that is not positive, whose logarithm is not finite.
  if (!(First->Low > 0 && Ulps < MostUlps))
    return std::nullopt;
  Rules.Ulps += static_cast<float>(Ulps);
  if (F != Format::Half)
    Rules.Tiny = Denormals::Either;
  return Rules;
}

void callLibrary(Site &S, Intrinsic::ID Id, Reg To) {
  const LibraryFunction *Row =
      find_if(LibraryFunctions, [&](const LibraryFunction &F) { return F.Id == Id; });
  Format F = requireFormat(To);
  FloatRules Rules = S.floats().libraryRules(F, S.call());
  bool Expanded = S.target().Id == target::Family::Amdgpu;
  S.lanewise(To, S.args(), [=](Context &C, ArrayRef<Value> X) {
    std::optional<FloatRules> Own =
        Expanded && !C.Concrete ? expandedOnAmdgpu(C, *Row, F, X, Rules) : Rules;
    Value Result = floatFunction(C, F, X, Own.value_or(Rules), Row->Shape, Row->Compute);
    return Own || Result.isPoison() ? Result : unbounded(C, F, Result.Bits);
  });
}

/// A function of a float and an integer, which `Compute` gets as a plain number.
void withExponent(Site &S, std::function<Value(Context &, Format, Value, int64_t)> Compute) {
  S.lanewise([F = requireFormat(S.result()), Width = S.width(S.arg(1)),
              Compute = std::move(Compute)](Context &C, ArrayRef<Value> X) {
    Value N = C.flatten(X[1], Width);
    if (N.isPoison())
      return N;
    Value Result =
        Compute(C, F, X[0], std::clamp<int64_t>(signExtend(N.Bits, Width), INT32_MIN, INT32_MAX));
    return N.isExact() || Result.isPoison()
               ? Result
               : C.unknown(N.state(), Result.Bits, lowBits(widthOf(F)), C.originOf(N));
  });
}

void toInteger(Site &S, ToInteger How, bool AnyIfUnfit) {
  Reg To = S.result(), From = S.arg(0);
  How.Width = S.width(To);
  S.step([=, F = requireFormat(From)](Lane &L) {
    Context &C = L.context();
    for (unsigned I = 0; I < laneCount(To.Type); ++I) {
      Value X = L[From.First + I];
      floatToInt(C, F, X, How).store(C, &L[To.lane(I)]);
      for (unsigned Word = 0; AnyIfUnfit && !X.isPoison() && Word < slotsFor(How.Width); ++Word) {
        Value &V = L[To.lane(I).First + Word];
        V = C.freeze(V, std::min(64U, How.Width - Word * 64));
      }
    }
  });
}

/// The exponent that `frexp` gives.
Value exponentOf(Context &C, Format F, Value X, unsigned Width, const FloatRules &Rules) {
  std::optional<Bounds> B = boundsOf(C, F, X);
  if (!B)
    return intFunction(C, Width, {{X, widthOf(F)}}, [](ArrayRef<uint64_t>) { return 0; });
  int Low = 0, High = 0;
  std::frexp(B->Low, &Low);
  std::frexp(B->High, &High);
  if (!std::isfinite(B->Sample))
    return C.anything(Width, "the exponent of an infinity or a NaN is open");
  if (Low == High && (B->Low == B->High || B->Low > 0 || B->High < 0) &&
      (Rules.Tiny == Denormals::Keep || !isDenormal(F, X.Bits)))
    return exact(Low, Width);
  std::frexp(B->Sample, &Low);
  return C.free(exact(Low, Width), Width,
                C.origin(Cause::Rounding, "rounding decides the exponent"));
}

void bindFrexp(Site &S) {
  Reg Fraction = S.result().field(0), Exponent = S.result().field(1);
  Format F = requireFormat(Fraction);
  FloatRules Rules = S.floats().rules(F);
  S.lanewise(Exponent, S.args(), [=, Width = S.width(Exponent)](Context &C, ArrayRef<Value> X) {
    return exponentOf(C, F, X[0], Width, Rules);
  });
  S.lanewise(Fraction, {S.arg(0), Exponent}, [=](Context &C, ArrayRef<Value> X) {
    return floatFunction(C, F, X[0], Rules, X[1].isExact() ? Curve::Monotonic : Curve::Jumpy,
                         [](Numbers N) {
                           int Ignored = 0;
                           return std::frexp(N[0], &Ignored);
                         });
  });
}

void bindModf(Site &S) {
  Reg Fraction = S.result().field(0), Whole = S.result().field(1);
  Format F = requireFormat(Whole);
  FloatRules Rules = S.floats().rules(F);
  emitFloat(S.emitter(), FloatOp::Trunc, Whole, S.args(), Rules);
  S.lanewise(Fraction, {S.arg(0), Whole}, [=](Context &C, ArrayRef<Value> X) {
    return floatFunction(C, F, X[0], Rules, X[1].isExact() ? Curve::Monotonic : Curve::Jumpy,
                         [](Numbers N) {
                           long double Ignored = 0;
                           return std::modf(N[0], &Ignored);
                         });
  });
}

void convert(Site &S, Format From, Format To, FloatRules Rules) {
  Rules.Tiny = std::max(S.floats().rules(From).Tiny, S.floats().rules(To).Tiny);
  S.lanewise(S.result(), S.arg(0),
             [=](Context &C, ArrayRef<Value> X) { return floatConvert(C, From, To, X[0], Rules); });
}

RoundingMode roundingOf(Site &S) {
  const auto *Text =
      dyn_cast<MDString>(cast<MetadataAsValue>(S.call().getArgOperand(1))->getMetadata());
  std::optional<RoundingMode> Mode =
      Text ? convertStrToRoundingMode(Text->getString()) : std::nullopt;
  if (!Mode || Mode == RoundingMode::Dynamic)
    throw unsupportedOperation("a dynamic rounding mode");
  return *Mode;
}

std::optional<FloatOp> floatOpOf(Intrinsic::ID Id) {
  static constexpr std::pair<Intrinsic::ID, FloatOp> Ops[] = {
      {Intrinsic::fma, FloatOp::Fma},
      {Intrinsic::fmuladd, FloatOp::MulAdd},
      {Intrinsic::sqrt, FloatOp::Sqrt},
      {Intrinsic::minnum, FloatOp::MinNum},
      {Intrinsic::maxnum, FloatOp::MaxNum},
      {Intrinsic::minimum, FloatOp::Minimum},
      {Intrinsic::maximum, FloatOp::Maximum},
      {Intrinsic::minimumnum, FloatOp::MinimumNum},
      {Intrinsic::maximumnum, FloatOp::MaximumNum},
      {Intrinsic::floor, FloatOp::Floor},
      {Intrinsic::ceil, FloatOp::Ceil},
      {Intrinsic::trunc, FloatOp::Trunc},
      {Intrinsic::round, FloatOp::Round},
      {Intrinsic::roundeven, FloatOp::RoundEven},
      {Intrinsic::rint, FloatOp::RoundEven},
      {Intrinsic::nearbyint, FloatOp::RoundEven},
      {Intrinsic::canonicalize, FloatOp::Canonicalize},
      {Intrinsic::fabs, FloatOp::Abs},
      {Intrinsic::copysign, FloatOp::CopySign}};
  for (auto [Known, Op] : Ops)
    if (Known == Id)
      return Op;
  return std::nullopt;
}

/// Exceptions are not modelled, and a dynamic rounding mode is the one that every kernel starts
/// with.
bool bindConstrained(Site &S, const ConstrainedFPIntrinsic &Call, StringRef Name) {
  static constexpr std::pair<StringLiteral, FloatOp> Ops[] = {{"fadd", FloatOp::Add},
                                                              {"fsub", FloatOp::Sub},
                                                              {"fmul", FloatOp::Mul},
                                                              {"fdiv", FloatOp::Div},
                                                              {"frem", FloatOp::Rem},
                                                              {"fma", FloatOp::Fma},
                                                              {"fmuladd", FloatOp::MulAdd},
                                                              {"sqrt", FloatOp::Sqrt},
                                                              {"minnum", FloatOp::MinNum},
                                                              {"maxnum", FloatOp::MaxNum},
                                                              {"minimum", FloatOp::Minimum},
                                                              {"maximum", FloatOp::Maximum},
                                                              {"floor", FloatOp::Floor},
                                                              {"ceil", FloatOp::Ceil},
                                                              {"trunc", FloatOp::Trunc},
                                                              {"round", FloatOp::Round},
                                                              {"roundeven", FloatOp::RoundEven},
                                                              {"rint", FloatOp::RoundEven},
                                                              {"nearbyint", FloatOp::RoundEven}};
  // The argument only says what the mode is, and nothing that we run can change it.
  if (!is_contained({RoundingMode::Dynamic, RoundingMode::NearestTiesToEven},
                    Call.getRoundingMode().value_or(RoundingMode::Dynamic)))
    return false;
  Reg To = S.result();
  ArrayRef<Reg> From = S.args().take_front(Call.getNonMetadataArgCount());
  for (auto [Known, Op] : Ops) {
    if (Known == Name) {
      emitFloat(S.emitter(), Op, To, From, S.floats().rules(requireFormat(To), Call, Op));
      return true;
    }
  }
  if (const auto *Compare = dyn_cast<ConstrainedFPCmpIntrinsic>(&Call)) {
    Format F = requireFormat(From[0]);
    S.lanewise(To, From,
               [F, P = Compare->getPredicate(), Rules = S.floats().rules(F)](Context &C,
                                                                             ArrayRef<Value> X) {
                 return floatCompare(C, P, F, X[0], X[1], Rules);
               });
  } else if (Name == "fpext" || Name == "fptrunc") {
    convert(S, requireFormat(From[0]), requireFormat(To), {});
  } else if (Name == "fptosi" || Name == "fptoui") {
    toInteger(S, {.Signed = Name == "fptosi"}, false);
  } else if (Name == "sitofp" || Name == "uitofp") {
    S.lanewise(To, From,
               [F = requireFormat(To), Width = S.width(From[0]),
                Signed = Name == "sitofp"](Context &C, ArrayRef<Value> X) {
                 return intToFloat(C, F, Integer(C, X.data(), Width), Signed);
               });
  } else {
    return false;
  }
  return true;
}

} // namespace

bool bindFloatIntrinsic(Site &S, StringRef Name) {
  if (const auto *Call = dyn_cast<ConstrainedFPIntrinsic>(&S.call()))
    return Name.consume_front("experimental.constrained.") &&
           bindConstrained(S, *Call, Name.split('.').first);
  Intrinsic::ID Id = S.call().getIntrinsicID();
  if (std::optional<FloatOp> Op = floatOpOf(Id)) {
    emitFloat(S.emitter(), *Op, S.result(), S.args(),
              S.floats().rules(requireFormat(S.result()), S.call(), *Op));
    return true;
  }
  if (any_of(LibraryFunctions, [&](const LibraryFunction &F) { return F.Id == Id; })) {
    callLibrary(S, Id, S.result());
    return true;
  }
  switch (Id) {
  case Intrinsic::sincos:
    callLibrary(S, Intrinsic::sin, S.result().field(0));
    callLibrary(S, Intrinsic::cos, S.result().field(1));
    break;
  case Intrinsic::ldexp:
    withExponent(S, [Rules = S.floats().rules(requireFormat(S.result()), S.call())](
                        Context &C, Format F, Value X, int64_t N) {
      return floatFunction(C, F, X, Rules, Curve::Monotonic,
                           [&](Numbers V) { return std::ldexp(V[0], static_cast<int>(N)); });
    });
    break;
  case Intrinsic::powi:
    // The order of the multiplications is open, and each rounds.
    withExponent(S, [Each = S.floats().libraryRules(requireFormat(S.result()), S.call())](
                        Context &C, Format F, Value X, int64_t N) {
      FloatRules Rules = Each;
      Rules.Ulps += 2 * static_cast<float>(std::abs(N));
      Rules.Loose = true;
      return floatFunction(C, F, X, Rules, Curve::Monotonic,
                           [&](Numbers V) { return std::pow(V[0], static_cast<long double>(N)); });
    });
    break;
  case Intrinsic::frexp:
    bindFrexp(S);
    break;
  case Intrinsic::modf:
    bindModf(S);
    break;
  case Intrinsic::lround:
  case Intrinsic::llround:
    toInteger(S, {.Rounding = RoundingMode::NearestTiesToAway}, true);
    break;
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    toInteger(S, {.Rounding = RoundingMode::NearestTiesToEven}, true);
    break;
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    toInteger(S, {.Signed = Id == Intrinsic::fptosi_sat, .Saturate = true}, false);
    break;
  case Intrinsic::is_fpclass:
    S.lanewise(S.result(), S.arg(0),
               [F = requireFormat(S.arg(0)), Classes = static_cast<FPClassTest>(S.immediate(1))](
                   Context &C, ArrayRef<Value> X) { return floatIsClass(C, F, X[0], Classes); });
    break;
  case Intrinsic::fptrunc_round:
    convert(S, requireFormat(S.arg(0)), requireFormat(S.result()), {.Rounding = roundingOf(S)});
    break;
  case Intrinsic::arithmetic_fence:
    S.lanewise(
        [](Context &, ArrayRef<Value> X) { return isProduct(X[0]) ? exact(X[0].Bits) : X[0]; });
    break;
  case Intrinsic::get_rounding:
    S.bitwise(
        [](ArrayRef<uint64_t>) { return static_cast<uint64_t>(RoundingMode::NearestTiesToEven); });
    break;
  default:
    return false;
  }
  return true;
}

} // namespace culprit::interp
