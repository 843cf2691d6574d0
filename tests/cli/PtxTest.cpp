// The commands on PTX.
#include "Program.h"
#include "culprit/support/Json.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace culprit::cli {
namespace {

using test::runCulprit;
using testing::HasSubstr;

class Ptx : public testing::Test {
protected:
  /// The PTX that llc makes of a generated kernel, with its launch.
  fs::path generated(const std::string &Seed) const {
    runCulprit({"generate", "--target", "nvptx", "--seed", Seed, "-o", Work.path()});
    ProcessResult R = runCulprit(
        {"diff", Work / "kernel.ll", "--oracle", "ptx-emu", "--keep-files", Work / "kept"});
    EXPECT_EQ(R.Code, 0) << R.Output << R.Errors;
    fs::rename(Work / "kept/kernel.ptx", Work / "kernel.ptx");
    return Work / "kernel.ptx";
  }

  /// An assembler that makes this edit, and the interpreter in the place of a GPU.
  void writeFaultyAssembler(const std::string &Edit) const {
    writeFile(Work / "faulty.json",
              R"({"schema": 1, "name": "faulty", "runner": {"kind": "ptx-interp"},
      "stages": [{"part": "driver", "output": "assembled.ptx", "command": ["sh", "-c", "sed )" +
                  Edit + R"( \"$0\" > \"$1\"", "{input}", "{output}"]}]})");
  }

  TempDir Work;
};

TEST_F(Ptx, MatchesWithNoCardAndSaysFirstThatPtxasWasNotRun) {
  std::string Case = generated("1");
  EXPECT_THAT(runCulprit({"diff", Case, "--oracle", "ptx-emu"}).Output,
              testing::StartsWith("match: no fault was found, but ptxas was not run.\n"));
  EXPECT_THAT(runCulprit({"diff", Case, "--passes", "default<O2>"}).Errors,
              HasSubstr("is PTX, which cannot"));
}

TEST_F(Ptx, ARaceIsNotHiddenByInferringOneThread) {
  writeFile(Work / "race.ptx", R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry k(.param .u64 out) {
  .reg .b32 %id;
  .reg .b64 %out;
  ld.param.u64 %out, [out];
  mov.u32 %id, %tid.x;
  st.global.u32 [%out], %id;
  ret;
})");
  ProcessResult R = runCulprit({"diff", Work / "race.ptx", "--oracle", "ptx-emu"});
  EXPECT_NE(R.Code, 0);
  EXPECT_THAT(R.Output, HasSubstr("data-race"));
}

TEST_F(Ptx, IsReducedToWhatAFaultyAssemblerGetsWrong) {
  std::string Case = generated("1");
  writeFaultyAssembler("s/xor.b/or.b/");
  Json Result = Json::parse(runCulprit({"triage", Case, "--oracle", Work / "faulty.json", "-j1",
                                        "--json", "-o", Work / "out"})
                                .Output);
  EXPECT_EQ(Result["verdict"], "mismatch");
  EXPECT_EQ(Result["blame"]["stage"], "driver");
  std::string Reduced = readFile(Work / "out/reduced.ptx");
  EXPECT_GT(std::ranges::count(readFile(Case), '\n'), 100);
  EXPECT_LE(std::ranges::count(Reduced, '\n'), 20) << Reduced;
  EXPECT_THAT(Reduced, HasSubstr("xor.b"));
  EXPECT_EQ(runCulprit({"run", Work / "out/reduced.ptx"}).Code, 0);
}

TEST_F(Ptx, AFloatThatTheReducerStoresIsShownAsOne) {
  writeFile(Work / "scale.ptx", R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry k(.param .u64 data) {
  .reg .f32 %f<3>;
  .reg .b32 %whole;
  .reg .b64 %data;
  ld.param.u64 %data, [data];
  ld.global.f32 %f0, [%data];
  add.f32 %f1, %f0, %f0;
  mul.f32 %f2, %f1, 0f42000000;
  cvt.rzi.s32.f32 %whole, %f2;
  st.global.u32 [%data+4], %whole;
  ret;
})");
  writeFile(Work / "scale.json",
            R"({"buffers": {"data": {"type": "f32", "values": [1.5, 0]}}, "args": ["data"]})");
  writeFaultyAssembler("s/add.f32/sub.f32/");
  runCulprit(
      {"reduce", Work / "scale.ptx", "--oracle", Work / "faulty.json", "-j1", "-o", Work / "out"});
  EXPECT_THAT(readFile(Work / "out/reduced.ptx"), testing::Not(HasSubstr("mul.f32")));
  EXPECT_EQ(Json::parse(readFile(Work / "out/reduced.json"))["buffers"]["out"]["type"], "f32");
}

TEST_F(Ptx, OfLlcShowsABugOfTheCodeGeneratorWithNoGpu) {
  Json Result = Json::parse(runCulprit({"blame", test::corpusKernel("found/nvptx-memmove-dropped"),
                                        "--oracle", "ptx-emu", "-j1", "--json"})
                                .Output);
  EXPECT_EQ(Result["verdict"], "mismatch");
  EXPECT_EQ(Result["blame"]["stage"], "codegen");
}

TEST_F(Ptx, GivenAsAnImageIsHeldAgainstTheIr) {
  std::string Case = test::corpusKernel("found/nvptx-shift-guard-dropped");
  runCulprit({"diff", Case, "--oracle", "ptx-emu", "--keep-files", Work.path()});
  EXPECT_THAT(
      runCulprit({"diff", Case, "--oracle", "ptx-emu", "--image", Work / "kernel.ptx"}).Output,
      testing::StartsWith("mismatch"));
}

} // namespace
} // namespace culprit::cli
