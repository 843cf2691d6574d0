#include "culprit/ir/Case.h"
#include "Errors.h"
#include "Paths.h"
#include "culprit/ir/Bind.h"
#include "culprit/ir/Module.h"
#include "culprit/launch/LaunchFile.h"
#include "culprit/launch/Wire.h"
#include "culprit/support/Files.h"
#include "culprit/support/Random.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

using namespace culprit;
using test::errorOf;
using testing::HasSubstr;
using testing::StartsWith;

namespace {

std::string kernelTaking(const std::string &Parameters) {
  return fmt::format("target triple = \"nvptx64-nvidia-cuda\"\n"
                     "define ptx_kernel void @k({}) {{\n  ret void\n}}\n",
                     Parameters);
}

launch::BoundArg bindOne(const std::string &Parameter, const std::string &Argument) {
  ir::Case C = ir::makeCase(kernelTaking(Parameter),
                            R"({"buffers": {"b": {"type": "u8", "values": [0]}}, "args": [)" +
                                Argument + "]}");
  return ir::bind(*ir::parse(C.Ir), C.Launch).Dispatches[0].Args[0];
}

std::string bitcodeOf(const std::string &Text) {
  std::string Bytes;
  llvm::raw_string_ostream Out(Bytes);
  WriteBitcodeToFile(*ir::parse(Text), Out);
  return Bytes;
}

} // namespace

TEST(Corpus, EveryCaseLoadsAndItsLaunchIsWrittenBackExactly) {
  TempDir Dir;
  unsigned Count = 0;
  for (const auto &Entry : fs::recursive_directory_iterator(test::sourceDir() / "corpus")) {
    if (Entry.path().filename() != "kernel.ll" && Entry.path().filename() != "kernel.md")
      continue;
    ++Count;
    auto RoundTrip = [&] {
      ir::Case C = ir::loadCase(Entry.path());
      EXPECT_TRUE(encode(decode<ir::Case>(encode(C))) == encode(C)) << Entry.path();
      launch::writeLaunch(C.Launch, Dir / "k.json");
      EXPECT_TRUE(encode(launch::readLaunch(Dir / "k.json")) == encode(C.Launch)) << Entry.path();
    };
    EXPECT_EQ(errorOf(RoundTrip), "no error");
  }
  EXPECT_GE(Count, 40U);
}

TEST(Case, TheLaunchLiesBesideTheKernelUnlessToldOtherwise) {
  TempDir Dir;
  fs::path Kernel = Dir / "ядро ü/k.ll";
  writeFile(Kernel, kernelTaking(""));
  EXPECT_FALSE(ir::loadCase(Kernel).HasLaunch);
  writeFile(Dir / "ядро ü/k.json", R"({"grid": [2]})");
  writeFile(Dir / "other.json", R"({"grid": [3]})");
  EXPECT_EQ(ir::loadCase(Kernel).Launch.Main.Grid[0], 2U);
  EXPECT_EQ(ir::loadCase(Kernel).Launch.Main.Kernel, "k");
  EXPECT_EQ(ir::loadCase(Kernel, {.Launch = Dir / "other.json"}).Launch.Main.Grid[0], 3U);
  EXPECT_FALSE(ir::loadCase(Kernel, {.WithoutLaunch = true}).HasLaunch);
  EXPECT_THAT(errorOf([&] { ir::loadCase(Dir / "other.json"); }), HasSubstr("is a launch file"));
  EXPECT_THAT(errorOf([&] { ir::loadCase(Dir / "no.ll"); }), HasSubstr("no.ll: No such file"));
}

TEST(Bind, ArgumentsBecomeTheBytesOfTheirParameters) {
  for (const auto &[Parameter, Argument, Hex] : std::vector<std::array<std::string, 3>>{
           {"i16", "-2", "FEFF"},
           {"i8", "255", "FF"},
           {"i1", "true", "01"},
           {"float", "1", "0000803F"},
           {"float", "-3", "000040C0"},
           {"double", "18446744073709551615", "000000000000F043"},
           {"half", R"("-inf")", "00FC"},
           {"i128", R"("0x10000000000000002")", "02000000000000000100000000000000"},
           {"{i8, i32}", "[1, 2]", "0100000002000000"},
           {"<2 x i16>", "[1, null]", "01000000"},
           {"ptr byval([2 x i8])", "[3, 4]", "0304"},
       })
    EXPECT_EQ(llvm::toHex(bindOne(Parameter, Argument).Data), Hex) << Parameter;

  launch::BoundArg Pair = bindOne("{i32, ptr}", R"([0, {"buffer": "b", "offset": 1}])");
  ASSERT_EQ(Pair.Pointers.size(), 1U);
  EXPECT_EQ(encode(Pair.Pointers[0]), encode(launch::Pointer{8, "b", 1}));
  EXPECT_EQ(bindOne("ptr addrspace(3)", R"({"local": 64})").LocalBytes, 64U);
}

TEST(Bind, AMisfitNamesTheArgumentAndTheParameter) {
  for (const auto &[Parameter, Argument, Message] : std::vector<std::array<std::string, 3>>{
           {"i8 %n", "256", "args[0]: 256 does not fit i8 (parameter n of @k)"},
           {"i32", "1.5", "args[0]: i32 takes"},
           {"i32", R"("b")", "args[0]: i32 takes"},
           {"{i8, half}", "[1, 1e9]", "args[0][1]: 1000000000 does not fit half"},
           {"i8, i8", "1", "args: 1 argument given"},
           {"ptr", R"({"type": "nonsense", "value": 1})", "args[0].type: 'nonsense' is not"},
       })
    EXPECT_THAT(errorOf([&] { bindOne(Parameter, Argument); }), StartsWith("<launch>: " + Message));
  EXPECT_THAT(errorOf([] { ir::makeCase(kernelTaking(""), R"({"kernel": "kk"})"); }),
              HasSubstr("defines no kernel 'kk'"));
}

TEST(Limits, NestingIsReadUpToItsLimitAndRefusedBeyond) {
  auto Nested = [](size_t Depth) {
    return kernelTaking(std::string(Depth, '{') + "i8" + std::string(Depth, '}'));
  };
  std::string Deep = std::string(256, '[') + "5" + std::string(256, ']');
  ir::Case C = ir::makeCase(Nested(256), R"({"args": [)" + Deep + "]}");
  EXPECT_EQ(ir::bind(*ir::parse(C.Ir), C.Launch).Dispatches[0].Args[0].Data, "\5");
  EXPECT_THAT(errorOf([&] { ir::makeCase(Nested(100000), ""); }),
              StartsWith("<ir>:2:538: brackets are nested deeper than the limit of 512"));
}

TEST(Limits, AnOversizedFileIsRefusedUnread) {
  TempDir Dir;
  writeFile(Dir / "k.ll", "");
  fs::resize_file(Dir / "k.ll", uint64_t(1) << 30);
  EXPECT_THAT(errorOf([&] { ir::loadCase(Dir / "k.ll"); }), HasSubstr("limit of 512 MiB"));
}

TEST(Limits, DamagedBitcodeIsAnErrorOrElseValid) {
  std::string Good = bitcodeOf(ir::makeCase(kernelTaking("i32 %a, ptr %b"), "").Ir);
  EXPECT_EQ(ir::makeCase(Good, "").Ir, Good);
  EXPECT_THAT(errorOf([&] { ir::makeCase(Good.substr(0, 100), ""); }),
              StartsWith("<ir>: cannot read this bitcode"));
  Random Draws(1);
  for (int I = 0; I < 60; ++I) {
    std::string Bad = Good;
    Bad[4 + Draws.below(Bad.size() - 4)] ^= char(1 + Draws.below(255));
    std::string Result =
        errorOf([&] { EXPECT_EQ(ir::verify(*ir::parse(ir::makeCase(Bad, "").Ir)), std::nullopt); });
    EXPECT_THAT(Result, testing::AnyOf("no error", StartsWith("<ir>: ")));
  }
}
