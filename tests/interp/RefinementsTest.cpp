// Newton's method on a rough double is tight, and still holds whatever the approximation gives.
#include "Harness.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

namespace culprit::interp::test {
namespace {

/// `%r` is about the reciprocal of `%x`, and the step is of the third order.
constexpr char Reciprocal[] = R"(
  %minus = fneg double %x
  %e = call double @llvm.nvvm.fma.rn.d(double %minus, double %r, double 1.0)
  %series = call double @llvm.nvvm.fma.rn.d(double %e, double %e, double %e)
  %result = call double @llvm.nvvm.fma.rn.d(double %series, double %r, double %r))";

/// One step of the second order, which leaves an error that rounding does not hide.
constexpr char RoughReciprocal[] = R"(
  %product = fmul contract double %x, %r
  %factor = fsub contract double 2.0, %product
  %result = fmul contract double %r, %factor)";

/// `%r` is about the reciprocal of the root, and is halved through its upper word.
constexpr char Root[] = R"(
  %low = call i32 @llvm.nvvm.d2i.lo(double %r)
  %high = call i32 @llvm.nvvm.d2i.hi(double %r)
  %lowered = sub i32 %high, u0x100000
  %half = call double @llvm.nvvm.lohi.i2d(i32 %low, i32 %lowered)
  %g = fmul double %x, %r
  %minus = fneg double %g
  %rest = call double @llvm.fma.f64(double %g, double %minus, double %x)
  %result = call double @llvm.fma.f64(double %rest, double %half, double %g))";

Element resultOf(const std::string &Approximation, const char *Steps, double X) {
  Kernel K(
      fmt::format(R"(target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %out, double %x) {{
  %r = {}{}
  store double %result, ptr %out
  ret void
}})",
                  Approximation, Steps),
      fmt::format(
          R"({{"args": ["out", {}], "buffers": {{"out": {{"type": "f64", "values": [0]}}}}}})", X));
  Reference R = K.run();
  EXPECT_EQ(R.Result, Verdict::Ok) << R.Reason.str();
  return R.Buffers.at(0).at(0);
}

void checkSteps(const char *Steps, std::string_view Opcode, double Power, double MostWidth) {
  for (double X : {0.3, 1.9, 7e100, 3e-200}) {
    Element Allowed = resultOf(
        fmt::format(R"(call double asm "{}.approx.ftz.f64 $0, $1;", "=d,d"(double %x))", Opcode),
        Steps, X);
    ASSERT_EQ(Allowed.How, Element::Kind::Bounded) << X;
    EXPECT_LT(Allowed.High - Allowed.Low, MostWidth * Allowed.High) << X;
    for (int64_t Error : {-(1LL << 35), -(1LL << 33), 0LL, 12345LL, 1LL << 35}) {
      auto Rough = std::bit_cast<int64_t>(std::pow(X, Power)) + Error;
      auto Got = std::bit_cast<double>(
          resultOf(fmt::format("bitcast i64 {} to double", Rough), Steps, X).Bits);
      EXPECT_TRUE(Allowed.Low <= Got && Got <= Allowed.High) << X << ", off by " << Error;
    }
  }
}

TEST(Refinements, GiveAReciprocalAllItsDigits) { checkSteps(Reciprocal, "rcp", -1, 4e-15); }
TEST(Refinements, KeepTheErrorThatAStepLeaves) { checkSteps(RoughReciprocal, "rcp", -1, 2e-10); }
TEST(Refinements, GiveARootTwiceItsDigits) { checkSteps(Root, "rsqrt", -0.5, 1e-9); }

} // namespace
} // namespace culprit::interp::test
