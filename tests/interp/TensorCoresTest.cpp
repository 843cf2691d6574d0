// The model of Hopper's tensor cores, against sums that an H200 made.
#include "Harness.h"
#include "Paths.h"
#include "builtins/library/Matrices.h"
#include "culprit/support/Files.h"
#include "culprit/support/Text.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>

namespace culprit::interp::test {
namespace {

using llvm::APFloat, llvm::StringRef;

/// Every row of the left factor is the first 32 bytes of `in`, and every column of the right one
/// the next 32. The word after them is the addend.
constexpr char DotProduct[] = R"(target triple = "nvptx64-nvidia-cuda"
@tile = internal addrspace(3) global [128 x i32] undef, align 128
define ptx_kernel void @k(ptr %out, ptr %in) "target-cpu"="sm_90a" {{
  call void asm sideeffect "{{ .reg .b32 t, u, a<2>, b<2>, d<4>; .reg .b64 p, q;
    mov.u32 t, %tid.x; and.b32 u, t, 3; mad.wide.u32 p, u, 4, $1;
    ld.b32 a0, [p]; ld.b32 a1, [p+16]; ld.b32 b0, [p+32]; ld.b32 b1, [p+48];
    ld.b32 d0, [$1+64]; mov.b32 d1, d0; mov.b32 d2, d0; mov.b32 d3, d0;
    and.b32 u, t, 31; mad.wide.u32 p, u, 4, $2; st.shared.b32 [p], b0; st.shared.b32 [p+128], b1;
    bar.sync 0; shr.u64 q, $2, 4; and.b64 q, q, 16383; or.b64 q, q, 0x80000;
    {} st.b32 [$0], d0; }}", "l,l,l,~{{memory}}"(ptr %out, ptr %in, ptr addrspace(3) @tile)
  ret void
}})";

std::string dotProductOf(StringRef Instruction) {
  std::string Sums = Instruction.contains(".f32") ? "{d0,d1,d2,d3}" : "{d0,d1}";
  std::string Rest = Instruction.starts_with("mma")
                         ? "{b0,b1}, " + Sums
                         : "q, 1, 1, 1; wgmma.commit_group.sync.aligned; "
                           "wgmma.wait_group.sync.aligned 0";
  return fmt::format(DotProduct,
                     fmt::format("{} {}, {{a0,a0,a1,a1}}, {};", Instruction.str(), Sums, Rest));
}

const llvm::fltSemantics &factorType(StringRef Instruction) {
  return Instruction.contains("e4m3")   ? APFloat::Float8E4M3FN()
         : Instruction.contains("e5m2") ? APFloat::Float8E5M2()
         : Instruction.contains("bf16") ? APFloat::BFloat()
         : Instruction.contains("tf32") ? APFloat::IEEEsingle()
                                        : APFloat::IEEEhalf();
}

double numberAt(StringRef Data, size_t Offset, const llvm::fltSemantics &Type) {
  uint64_t Bits = 0;
  unsigned Width = APFloat::getSizeInBits(Type);
  std::memcpy(&Bits, Data.data() + Offset, Width / 8);
  return APFloat(Type, llvm::APInt(Width, Bits)).convertToDouble();
}

void checkRecord(StringRef Instruction, const std::string &Data) {
  bool IsSingle = Instruction.contains(".f32");
  const llvm::fltSemantics &Factor = factorType(Instruction),
                           &Sum = IsSingle ? APFloat::IEEEsingle() : APFloat::IEEEhalf();
  double Exact = numberAt(Data, 64, Sum), Size = std::abs(Exact), Chip = numberAt(Data, 68, Sum);
  unsigned Width = APFloat::getSizeInBits(Factor);
  for (size_t At = 0; At < 32; At += Width / 8) {
    double Term = numberAt(Data, At, Factor) * numberAt(Data, 32 + At, Factor);
    Exact += Term;
    Size += std::abs(Term);
  }
  Kernel K(dotProductOf(Instruction),
           fmt::format(R"({{"block": [{}], "args": ["out", "in"], "buffers": {{
             "out": {{"type": "{}", "count": 2, "fill": 0}}, "in": {{"type": "u8", "values": [{}]}}}}}})",
                       Instruction.starts_with("mma") ? 32 : 128, IsSingle ? "f32" : "f16",
                       fmt::join(llvm::arrayRefFromStringRef(Data), ",")));
  Reference R = K.run();
  ASSERT_EQ(R.Result, Verdict::Ok) << R.Reason.str();
  EXPECT_FALSE(R.ModelUnchecked);
  Element Got = R.Buffers.front().at(0);
  if (Got.How == Element::Kind::Exact)
    Got.Low = Got.High = launch::toDouble(R.Buffers.front().type(), Got.Bits);
  else
    ASSERT_EQ(Got.How, Element::Kind::Bounded);
  // A chain of such products is bounded by the chip's result alone, so the model must not be off.
  if (Instruction.starts_with("wgmma") && Width == 8)
    EXPECT_EQ(launch::toDouble(R.Buffers.front().type(), Got.Bits), Chip);
  EXPECT_LE(Got.Low, std::min(Chip, Exact));
  EXPECT_GE(Got.High, std::max(Chip, Exact));
  // No wider than it takes to hold both, but for a few roundings of the sum.
  double Least = APFloat::getSmallest(Sum).convertToDouble();
  EXPECT_LE(Got.High - Got.Low,
            std::abs(Chip - Exact) + Size * (IsSingle ? 4e-5 : 4e-3) + 80 * Least);
}

TEST(TensorCores, HoldTheChipsSumAndTheExactOneAndLittleElse) {
  std::string Instruction;
  unsigned Records = 0;
  for (const std::string &Line : split(
           readFile(culprit::test::sourceDir() / "tests/interp/operations/h200-sums.txt"), '\n')) {
    if (StringRef(Line).contains("mma")) {
      Instruction = Line;
    } else if (!Line.empty() && !Line.starts_with('#')) {
      SCOPED_TRACE(fmt::format("{} {}", Instruction, Line));
      checkRecord(Instruction, llvm::fromHex(Line));
      ++Records;
    }
  }
  EXPECT_GT(Records, 200U);
}

/// Zeros, small integers, or numbers of many sizes, which may be intervals.
Matrix randomMatrix(Random &Rng, Format F, unsigned Rows, unsigned Columns) {
  Matrix Made(Rows, Columns);
  uint64_t Sort = Rng.below(6);
  for (Value &V : Made.Values) {
    double Number = Sort == 0   ? -0.0
                    : Sort == 1 ? static_cast<double>(Rng.below(9)) - 4
                                : std::ldexp(static_cast<double>(Rng.below(1 << 24)) - 0x1p23,
                                             -20 - static_cast<int>(Rng.below(Sort * Sort)));
    Span S = Span::point(toOrdinal(F, fromDouble(F, Number)));
    if (Sort == 2) {
      S.Low -= static_cast<int64_t>(Rng.below(3));
      S.High += static_cast<int64_t>(Rng.below(3));
    }
    V = fromSpan(F, S);
  }
  return Made;
}

// One entry that has no bounds makes the whole tile go cell by cell, and spoils only its own row.
TEST(TensorCores, WholeTilesGiveWhatSingleCellsDo) {
  constexpr unsigned Rows = 8, Depth = 8, Columns = 16;
  const std::array<Entry, 4> Factors{Entry::of(Format::Half), Entry::of(Format::BFloat),
                                     Entry::of(Format::Single),
                                     Entry{Entry::Kind::TensorFloat, 32}};
  Random Rng(1);
  for (int Trial = 0; Trial < 400; ++Trial) {
    Context C({}, Trial % 8 == 0);
    Entry Factor = Factors[Rng.below(Factors.size())], Sum = Entry::of(Format::Single);
    Product How{Sum, Factor, Factor, Sum};
    if (Rng.below(3))
      How.Unit = MatrixUnit{Rng.below(2) ? 4U : 8U, 25, 23};
    Matrix Left = randomMatrix(Rng, Factor.Float, Rows, Depth),
           Right = randomMatrix(Rng, Factor.Float, Depth, Columns),
           Addend = randomMatrix(Rng, Sum.Float, Rows, Columns);
    Matrix Whole = How(C, Left, Right, Addend);
    Left.Values.back() = C.anything(Factor.Width, "open");
    Matrix ByCells = How(C, Left, Right, Addend);
    for (unsigned Index = 0; Index < (Rows - 1) * Columns; ++Index)
      ASSERT_EQ(Whole.Values[Index], ByCells.Values[Index]) << Trial << ", cell " << Index;
  }
}

} // namespace
} // namespace culprit::interp::test
