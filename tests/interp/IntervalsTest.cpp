// An interval must hold whatever the host computes from numbers within its operands' intervals.
#include "value/FloatInputs.h"
#include "value/Ieee.h"
#include "value/IntBounds.h"
#include "value/QuickFloats.h"

#include <gmock/gmock.h>

namespace culprit::interp {
namespace {

constexpr int Trials = 20'000;

/// Mostly of similar size, so that sums cancel; sometimes anywhere, or at an edge.
Value randomOperand(Random &Rng, Format F) {
  auto Infinity = static_cast<int64_t>(infinityBits(F));
  int64_t Normal = int64_t(1) << fractionBits(F), One = toOrdinal(F, fromDouble(F, 1));
  const std::array<int64_t, 6> Sizes{0,
                                     Normal + int64_t(Rng.below(5)) - 2,
                                     Infinity - int64_t(Rng.below(3)),
                                     int64_t(Rng.below(Infinity)),
                                     One + int64_t(Rng.below(4)),
                                     One + int64_t(Rng.below(2 * Normal))};
  int64_t Size = Sizes[std::min<uint64_t>(Rng.below(12), 5)];
  Span S = Span::point(Rng.below(2) ? Size : ~Size);
  if (Rng.below(2)) {
    uint64_t Reach = Rng.below(8) ? 4 : Infinity / 2;
    S.Low -=
        int64_t(Rng.below(std::min<uint64_t>(Reach, uint64_t(S.Low) - uint64_t(~Infinity) + 1)));
    S.High +=
        int64_t(Rng.below(std::min<uint64_t>(Reach, uint64_t(Infinity) - uint64_t(S.High) + 1)));
  }
  return fromSpan(F, S);
}

uint64_t pick(Random &Rng, Format F, Value V) {
  Span S = toSpan(F, V);
  uint64_t Inside = uint64_t(S.Low) + Rng.below(uint64_t(S.High) - uint64_t(S.Low) + 1);
  return fromOrdinal(F, std::array{S.Low, S.High, int64_t(Inside)}[Rng.below(3)]);
}

bool holds(Format F, Value V, uint64_t Bits) {
  if (!V.isExact() && !isRangeOf(V, F))
    return V.state() == State::Free;
  if (isNaN(F, V.Bits) || isNaN(F, Bits))
    return isNaN(F, V.Bits) && isNaN(F, Bits);
  Span S = toSpan(F, V);
  return S.Low <= toOrdinal(F, Bits) && toOrdinal(F, Bits) <= S.High;
}

uint64_t software(FloatOp Op, Format F, std::array<uint64_t, 3> Operands) {
  return softwareFloatOp(Op, F, Operands.data(), llvm::RoundingMode::NearestTiesToEven);
}

TEST(Intervals, HoldEveryResultFusedOrNot) {
  Random Rng(1);
  Context C({}, false);
  int Bounded = 0;
  for (int Trial = 0; Trial < Trials * 5; ++Trial) {
    auto F = static_cast<Format>(Rng.below(4));
    auto Op = static_cast<FloatOp>(Rng.below(static_cast<unsigned>(FloatOp::Abs) + 1));
    std::array<Value, 3> X{randomOperand(Rng, F), randomOperand(Rng, F), randomOperand(Rng, F)};
    std::array<uint64_t, 3> Bits{pick(Rng, F, X[0]), pick(Rng, F, X[1]), pick(Rng, F, X[2])};
    Value Result = floatOp(C, Op, F, llvm::ArrayRef(X).take_front(operandCount(Op)));
    Bounded += isRangeOf(Result, F);
    ASSERT_TRUE(holds(F, Result, software(Op, F, Bits)))
        << "trial " << Trial << ", operation " << int(Op);

    Value Product = floatOp(C, FloatOp::Mul, F, {X[0], X[1]}, {.Fuse = true});
    for (Value Sum : {floatOp(C, FloatOp::Add, F, {Product, X[2]}, {.Fuse = true}),
                      floatOp(C, FloatOp::MulAdd, F, X)}) {
      ASSERT_TRUE(holds(F, Sum, software(FloatOp::Fma, F, Bits))) << "trial " << Trial;
      ASSERT_TRUE(
          holds(F, Sum, software(FloatOp::Add, F, {software(FloatOp::Mul, F, Bits), Bits[2]})))
          << "trial " << Trial;
    }
  }
  EXPECT_GT(Bounded, Trials);
}

TEST(Intervals, HoldTheResultsOfFunctions) {
  using Function = long double (*)(long double);
  const std::pair<Curve, Function> Functions[] = {
      {Curve::Smooth, sinl},    {Curve::Smooth, cosl},    {Curve::Smooth, tanl},
      {Curve::Monotonic, expl}, {Curve::Monotonic, logl}, {Curve::Monotonic, coshl}};
  Random Rng(2);
  Context C({}, false);
  for (int Trial = 0; Trial < Trials; ++Trial) {
    auto F = static_cast<Format>(Rng.below(4));
    auto [Shape, Compute] = Functions[Rng.below(std::size(Functions))];
    Value X = randomOperand(Rng, F);
    Value Result = floatFunction(C, F, X, {.Ulps = 1}, Shape,
                                 [&](llvm::ArrayRef<long double> N) { return Compute(N[0]); });
    ASSERT_TRUE(holds(F, Result, fromDouble(F, double(Compute(toDouble(F, pick(Rng, F, X)))))))
        << "trial " << Trial;
  }
}

TEST(Intervals, HoldWhatIsComputedOnTheirBits) {
  constexpr std::array<uint64_t, 8> Constants{1,          23,         0x8000,     0x7fffff,
                                              0x3f2aaaab, 0x7f800000, 0x80000000, 0xff800000};
  Random Rng(4);
  Context C({}, false);
  int Bounded = 0;
  for (int Trial = 0; Trial < Trials; ++Trial) {
    constexpr Format F = Format::Single;
    std::vector<Value> Open{randomOperand(Rng, F), randomOperand(Rng, F)};
    std::vector<uint64_t> Bits{pick(Rng, F, Open[0]), pick(Rng, F, Open[1])};
    for (int Step = 0; Step < 3; ++Step) {
      auto Op = static_cast<IntOp>(Rng.below(static_cast<unsigned>(IntOp::SMulHigh) + 1));
      bool Shifts = IntOp::Shl <= Op && Op <= IntOp::AShr;
      uint64_t Constant = Shifts ? Rng.below(32) : Constants[Rng.below(Constants.size())];
      size_t Other = Rng.below(Open.size());
      bool Both = !Shifts && !(IntOp::UDiv <= Op && Op <= IntOp::SRem) && Rng.below(3) == 0;
      Open.push_back(intOp(C, Op, 32, Open.back(), Both ? Open[Other] : exact(Constant)));
      Bits.push_back(
          intOp(C, Op, 32, exact(Bits.back()), exact(Both ? Bits[Other] : Constant)).Bits);
      Integer Result(C, &Open.back(), 32);
      llvm::APInt Wanted(32, Bits.back());
      ASSERT_TRUE((Result.Bits ^ Wanted).isSubsetOf(Result.Unknown)) << "trial " << Trial;
      std::optional<IntBounds> Allowed = intBoundsOf(C, Result);
      ASSERT_TRUE(!Allowed || Allowed->hull().contains(Wanted)) << "trial " << Trial;
    }
    Value Back = asFloat(C, F, Open.back());
    Bounded += isRangeOf(Back, F);
    ASSERT_TRUE(!isRangeOf(Back, F) || holds(F, Back, Bits.back())) << "trial " << Trial;
  }
  EXPECT_GT(Bounded, Trials / 20);
}

TEST(Intervals, HoldADoubleThatIsScaledThroughItsUpperWord) {
  constexpr Format F = Format::Double;
  constexpr uint64_t Twice = 1 << 20;
  Random Rng(6);
  Context C({}, false);
  int AcrossZero = 0;
  for (int Trial = 0; Trial < Trials; ++Trial) {
    Value X = floatOp(C, FloatOp::Sub, F, {randomOperand(Rng, F), randomOperand(Rng, F)});
    if (!isRangeOf(X, F) || isNaN(F, X.Bits))
      continue;
    Value Upper = intOp(C, IntOp::Add, 32, C.slice({X, 64}, 32, 32), exact(Twice));
    Value Scaled = asFloat(C, F, C.concat({{C.slice({X, 64}, 0, 32), 32}, {Upper, 32}}));
    if (!isRangeOf(Scaled, F))
      continue;
    AcrossZero += toSpan(F, X).holdsZero();
    ASSERT_TRUE(holds(F, Scaled, pick(Rng, F, X) + (Twice << 32))) << "trial " << Trial;
  }
  EXPECT_GT(AcrossZero, Trials / 100);
}

TEST(Intervals, HoldTheResultsOfDirectedRounding) {
  Random Rng(5);
  Context C({}, false);
  for (int Trial = 0; Trial < Trials; ++Trial) {
    constexpr Format F = Format::Single;
    FloatOp Op = std::array{FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Fma}[Rng.below(4)];
    auto Mode = static_cast<llvm::RoundingMode>(Rng.below(4));
    std::array<Value, 3> X{randomOperand(Rng, F), randomOperand(Rng, F), randomOperand(Rng, F)};
    std::array<uint64_t, 3> Bits{pick(Rng, F, X[0]), pick(Rng, F, X[1]), pick(Rng, F, X[2])};
    Value Result = floatOp(C, Op, F, llvm::ArrayRef(X).take_front(operandCount(Op)), {Mode});
    ASSERT_TRUE(holds(F, Result, softwareFloatOp(Op, F, Bits.data(), Mode))) << "trial " << Trial;
  }
}

template <FloatOp Op, class Float> void compareQuickPath() {
  constexpr Format F = quick::FormatOf<Float>;
  Random Rng(3);
  Context C({}, false);
  int Taken = 0;
  for (int Trial = 0; Trial < Trials; ++Trial) {
    FloatRules Rules{.Tiny = static_cast<Denormals>(Rng.below(3)),
                     .Fuse = Rng.below(2) == 0,
                     .NoInfinity = Rng.below(2) == 0,
                     .AnyZeroSign = Rng.below(2) == 0};
    std::array<Value, 3> X{randomOperand(Rng, F), randomOperand(Rng, F), randomOperand(Rng, F)};
    if (Value &Product = X[Rng.below(3)]; Rng.below(3) == 0)
      Product = floatOp(C, FloatOp::Mul, F, {Product, randomOperand(Rng, F)}, {.Fuse = true});
    if (std::optional<Value> Quick = quick::boundedOp<Op, Float>(X[0], X[1], X[2], Rules)) {
      ++Taken;
      ASSERT_EQ(*Quick,
                generalFloatOp(C, Op, F, llvm::ArrayRef(X).take_front(operandCount(Op)), Rules))
          << "trial " << Trial << ", operation " << int(Op);
    }
  }
  EXPECT_GT(Taken, Trials / 8);
}

TEST(Intervals, TheQuickPathGivesWhatTheDefinitionDoes) {
  auto Each = []<FloatOp... Op>() {
    ((compareQuickPath<Op, float>(), compareQuickPath<Op, double>()), ...);
  };
  Each.operator()<FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Fma, FloatOp::MulAdd>();
}

TEST(Intervals, QuotientsFunctionsAndConversionsAreAsDefined) {
  constexpr Format F = Format::Single;
  using Function = long double (*)(long double);
  const std::array<Function, 3> Functions{exp2l, logl, coshl};
  Random Rng(6);
  Context C({}, false);
  for (int Trial = 0; Trial < Trials; ++Trial) {
    FloatRules Rules{.Tiny = static_cast<Denormals>(Rng.below(3)),
                     .AnyZeroSign = Rng.below(2) == 0,
                     .Ulps = static_cast<float>(Rng.below(3)),
                     .AbsoluteError = Rng.below(4) ? 0 : 0x1p-20};
    std::array<Value, 2> X{randomOperand(Rng, F), randomOperand(Rng, F)};
    if (Rng.below(3) == 0)
      X[0] = floatOp(C, FloatOp::Mul, F, X, {.Fuse = true});
    ASSERT_EQ(floatOp(C, FloatOp::Div, F, X, Rules), generalFloatOp(C, FloatOp::Div, F, X, Rules))
        << "trial " << Trial;

    auto Compute = [Chosen = Functions[Rng.below(3)]](llvm::ArrayRef<long double> N) {
      return Chosen(N[0]);
    };
    ASSERT_EQ(floatFunction(C, F, X[0], Rules, Curve::Monotonic, Compute),
              generalFloatFunction(C, F, X[0], Rules, Curve::Monotonic, Compute))
        << "trial " << Trial;

    auto From = static_cast<Format>(Rng.below(4)), To = static_cast<Format>(Rng.below(4));
    Value Number = From == F ? X[0] : randomOperand(Rng, From);
    Rules = {static_cast<llvm::RoundingMode>(Rng.below(4)), Rules.Tiny};
    ASSERT_EQ(floatConvert(C, From, To, Number, Rules),
              generalFloatConvert(C, From, To, Number, Rules))
        << "trial " << Trial;
  }
}

} // namespace
} // namespace culprit::interp
