// PTX's float arithmetic. The errors of the approximate instructions are those of the PTX manual,
// rounded up.
#include "builtins/library/Numbers.h"
#include "builtins/ptx/Operation.h"
#include "value/Ieee.h"

#include <cmath>

using namespace llvm;

namespace culprit::interp::ptx {

namespace {

using Operands = ArrayRef<Value>;
using Real = long double;

struct Approximation {
  StringRef Name;
  Real (*Evaluate)(Real);
  Curve Shape;
  float Ulps; ///< Of a single.
  double AbsoluteError = 0;
};
constexpr Approximation Approximations[] = {
    {"rcp", [](Real X) { return 1 / X; }, Curve::Monotonic, 1},
    {"sqrt", sqrtl, Curve::Monotonic, 2},
    {"rsqrt", [](Real X) { return 1 / sqrtl(X); }, Curve::Monotonic, 3},
    {"ex2", [](Real X) -> Real { return std::exp2(static_cast<double>(X)); }, Curve::Monotonic, 3},
    {"lg2", log2l, Curve::Monotonic, 4, 0x1p-22},
    {"sin", sinl, Curve::Smooth, 0, 0x1p-20},
    {"cos", cosl, Curve::Smooth, 0, 0x1p-20},
    {"tanh", tanhl, Curve::Monotonic, 0x1p13F}};
/// A double is approximated from its upper word alone.
constexpr float DoubleUlps = 0x1p35F, HalfUlps = 3, DivisionUlps = 2;

/// The manual promises `ex2` no exact result but that for zero. Yet libdevice takes powers of two
/// from it for results of double precision, so no chip can get them wrong.
std::optional<Value> exactPowerOfTwo(Value Exponent) {
  double Number = toDouble(Format::Single, Exponent.Bits);
  if (!Exponent.isExact() || !(std::abs(Number) < 126) || Number != std::trunc(Number))
    return std::nullopt;
  return floatOf(Format::Single, std::exp2(Number));
}

void bindApproximation(Operation &Op, const Approximation &Row, DataType T) {
  Format F = *T.Float;
  FloatRules Rules{.Tiny = Denormals::Either,
                   .Ulps = F == Format::Single   ? Row.Ulps
                           : F == Format::Double ? DoubleUlps
                                                 : HalfUlps,
                   .AbsoluteError = Row.AbsoluteError};
  Op.take("ftz");
  if (Row.Name == "tanh" && T.Width == 16)
    Rules.AbsoluteError = ulpAt(F, 1);
  Reg To = Op.out(0, T);
  Op.S.emitter().Newton.start(Op.S.emitter(), To);
  bool RaisesTwo = Row.Name == "ex2" && F == Format::Single;
  Op.S.lanewise(To, Op.ins(1, 1, T), [=](Context &C, Operands X) {
    if (std::optional<Value> Power = RaisesTwo ? exactPowerOfTwo(X[0]) : std::nullopt)
      return *Power;
    FloatRules Here = Rules;
    // The angle is first scaled to turns, whose rounding grows with it.
    if (Row.Shape == Curve::Smooth)
      Here.AbsoluteError *= std::max(1.0, finiteMagnitude(C, F, X[0]) / 3);
    return floatFunction(C, F, X, Here, Row.Shape,
                         [&](ArrayRef<Real> R) { return Row.Evaluate(R[0]); });
  });
}

void bindApproximateDivision(Operation &Op, DataType T, bool FullRange) {
  Op.take("ftz");
  Op.S.lanewise(Op.out(0, T), Op.ins(1, 2, T), [FullRange, F = *T.Float](Context &C, Operands X) {
    Value Quotient =
        floatOp(C, FloatOp::Div, F, X, {.Tiny = Denormals::Either, .Ulps = DivisionUlps});
    if (FullRange || finiteMagnitude(C, F, X[1]) <= 0x1p126)
      return Quotient;
    return C.free(Quotient, widthOf(F),
                  C.origin(Cause::Rounding, "the divisor is beyond div.approx"));
  });
}

void bindRounded(Operation &Op, FloatOp Kind, DataType T) {
  Format F = *T.Float;
  std::optional<RoundingMode> Rounding = Op.takeRounding();
  FloatRules Rules{.Rounding = Rounding.value_or(RoundingMode::NearestTiesToEven),
                   .Tiny = Op.takeFlushing(F),
                   .Fuse = !Rounding};
  bool Reciprocal = Op.Opcode == "rcp";
  SmallVector<Reg, 4> From = Op.ins(1, operandCount(Kind) - Reciprocal, T);
  if (Reciprocal)
    From.insert(From.begin(), floatConstant(Op.S, 1, From[0]));
  Reg To = Op.out(0, T);
  emitFloat(Op.S.emitter(), Kind, To, From, Rules);
  if (Finishing Finish(Op, F, Rules.Tiny); !Finish.doesNothing())
    Op.S.lanewise(To, To, [Finish](Context &C, Operands X) { return Finish(C, X[0]); });
}

void bindFloatExtreme(Operation &Op, DataType T) {
  Format F = *T.Float;
  bool Max = Op.Opcode == "max", XorSign = Op.take("xorsign"), Magnitudes = Op.take("abs");
  FloatOp Kind = !Op.takeOneOf({"NaN", "nan"}).empty()
                     ? (Max ? FloatOp::Maximum : FloatOp::Minimum)
                     : (Max ? FloatOp::MaximumNum : FloatOp::MinimumNum);
  FloatRules Rules{.Tiny = Op.takeFlushing(F)};
  Op.S.lanewise(Op.out(0, T), Op.ins(1, Op.count() == 4 ? 3 : 2, T), [=](Context &C, Operands X) {
    auto Size = [&](Value V) { return Magnitudes ? floatOp(C, FloatOp::Abs, F, V) : V; };
    Value Result = Size(X[0]);
    for (Value Other : X.drop_front())
      Result = floatOp(C, Kind, F, {Result, Size(Other)}, Rules);
    if (!XorSign || isNaN(F, Result.Bits))
      return Result;
    return floatOp(C, FloatOp::CopySign, F, {Result, intOp(C, IntOp::Xor, T.Width, X[0], X[1])});
  });
}

/// Unlike LLVM's, these may change a NaN.
void bindSign(Operation &Op, FloatOp Kind, DataType T) {
  Format F = *T.Float;
  FloatRules Rules{.Tiny = Op.takeFlushing(F)};
  SmallVector<Reg, 4> From = Op.ins(1, operandCount(Kind), T);
  std::ranges::reverse(From);
  Reg To = Op.out(0, T);
  Op.S.lanewise(To, From, [=](Context &C, Operands X) {
    Value Result = floatOp(C, Kind, F, X);
    bool Changes = isNaN(F, Result.Bits) || Rules.Tiny != Denormals::Keep;
    return Changes ? floatOp(C, FloatOp::Canonicalize, F, Result, Rules) : Result;
  });
  Op.S.emitter().Newton.follow(Op.S.emitter(), Kind, To, From, Rules);
}

void bindTest(Operation &Op, DataType T) {
  static constexpr Named<FPClassTest> Classes[] = {{"finite", fcFinite},
                                                   {"infinite", fcInf},
                                                   {"number", FPClassTest(fcFinite | fcInf)},
                                                   {"notanumber", fcNan},
                                                   {"subnormal", fcSubnormal},
                                                   {"normal", FPClassTest(fcNormal | fcZero)}};
  const auto *Row = find_if(Classes, [&](const auto &Each) { return Op.take(Each.Name); });
  if (Row == std::end(Classes))
    Op.refuse();
  Op.S.lanewise(Op.out(0, Pred), Op.ins(1, 1, T),
                [F = *T.Float, Test = Row->Is](Context &C, Operands X) {
                  return floatIsClass(C, F, X[0], Test);
                });
}

} // namespace

bool bindFloat(Operation &Op) {
  static constexpr Named<FloatOp> Kinds[] = {
      {"add", FloatOp::Add}, {"sub", FloatOp::Sub},          {"mul", FloatOp::Mul},
      {"fma", FloatOp::Fma}, {"mad", FloatOp::Fma},          {"div", FloatOp::Div},
      {"rcp", FloatOp::Div}, {"sqrt", FloatOp::Sqrt},        {"neg", FloatOp::Neg},
      {"abs", FloatOp::Abs}, {"copysign", FloatOp::CopySign}};
  StringRef Name = Op.Opcode;
  const auto *Kind = findRow(Kinds, Name);
  const Approximation *Row = findRow(Approximations, Name);
  if ((!Kind && !Row && Name != "min" && Name != "max" && Name != "testp") || !Op.hasFloatType())
    return false;
  DataType T = Op.takeType();
  if (!T.Float)
    Op.refuse();
  if (StringRef How = Name == "div" ? Op.takeOneOf({"approx", "full"}) : ""; !How.empty())
    bindApproximateDivision(Op, T, How == "full");
  else if (Row && (Op.take("approx") || !Kind))
    bindApproximation(Op, *Row, T);
  else if (Kind)
    (Kind->Is >= FloatOp::Neg ? bindSign : bindRounded)(Op, Kind->Is, T);
  else
    (Name == "testp" ? bindTest : bindFloatExtreme)(Op, T);
  return true;
}

} // namespace culprit::interp::ptx
