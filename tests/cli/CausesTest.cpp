// What the commands say of code that other programs made, and that they invent no cause.
#include "Program.h"
#include "culprit/support/Json.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace culprit::cli {
namespace {

class Causes : public testing::Test {
protected:
  /// Adds `Step` to each element of a buffer.
  static std::string kernel(const std::string &Parameters = "ptr addrspace(1) %y, i32 %a",
                            const std::string &Step = "add i32 %v, %a") {
    return fmt::format(R"(target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k({}) {{
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %y, i32 %t
  %v = load i32, ptr addrspace(1) %at
  %w = {}
  store i32 %w, ptr addrspace(1) %at
  ret void
}}
)",
                       Parameters, Step);
  }
  void put(const std::string &Name, const std::string &Text = kernel()) const {
    writeFile(Dir / Name, Text);
  }
  void putCase(const std::string &Stem, const std::string &Ir = kernel(),
               const std::string &More = "") const {
    put(Stem + ".ll", Ir);
    put(Stem + ".json",
        R"({"block": [4], "buffers": {"y": {"type": "i32", "values": [1, 2, 3, 4]}}, )" + More +
            R"("args": ["y", 5]})");
  }
  /// The JSON answer, with the exit code under "exit".
  Json culprit(const std::string &Line) const {
    Command Call{splitCommand(Line + " --json"), {}, "", Dir.path()};
    Call.Arguments.insert(Call.Arguments.begin(), test::buildDir() / "culprit");
    ProcessResult Ended = runCommand(Call);
    Json Answer = Json::parse(Ended.Output);
    Answer["exit"] = Ended.Code;
    return Answer;
  }
  bool shell(const std::string &Script) const {
    return runCommand({{"sh", "-ec", Script}, {}, "", Dir.path()}).succeeded();
  }

  const std::string WithState = "{ ptr, i32 } %state, ptr addrspace(1) %y, i32 %a";
  const std::string Wrong = "sub i32 %v, %a";
  TempDir Dir;
};

TEST_F(Causes, AFalsePromiseThatOnlyTheAddedOptimizerBelievesIsInvalid) {
  put("k.ll", R"(target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %out, ptr %a, ptr %b) {
  store i32 1, ptr %a, !tbaa !{!1, !1, i64 0}
  store float 2.0, ptr %b, !tbaa !{!2, !2, i64 0}
  %v = load i32, ptr %a, !tbaa !{!1, !1, i64 0}
  store i32 %v, ptr %out
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
)");
  put("k.json", R"({"buffers": {"y": {"type": "i32", "values": [0]},
                                "x": {"type": "i32", "values": [0]}}, "args": ["y", "x", "x"]})");
  EXPECT_EQ(culprit("diff k.ll")["verdict"], "invalid");
  // The route that matched would warn of the same promise.
  EXPECT_THAT(runCommand({{test::buildDir() / "culprit", "diff", Dir / "k.ll"}}).Errors,
              testing::Not(testing::HasSubstr("warning:")));
}

TEST_F(Causes, TheFirstWrongSnapshotIsNamed) {
  putCase("stages/1-emit");
  put("stages/2-state.ll", kernel(WithState));
  put("stages/9-lower.ll", kernel(WithState, Wrong));
  put("stages/10-finish.ll", kernel(WithState, Wrong));
  Json Found = culprit("triage --stages stages -j1 -o out");
  EXPECT_EQ(Found["blame"]["stage"], "passes");
  EXPECT_EQ(Found["blame"]["pass"], "9-lower");
  EXPECT_EQ(Found["reduction"]["threads_after"], 1);
  EXPECT_THAT(readFile(Dir / "out/before.ll"), testing::HasSubstr("%w = add"));

  put("stages/9-lower.ll", kernel(WithState));
  EXPECT_EQ(culprit("blame --stages stages")["blame"]["pass"], "10-finish");
  fs::remove(Dir / "stages/10-finish.ll");
  Json Clean = culprit("blame --stages stages");
  EXPECT_EQ(Clean["verdict"], "match");
  EXPECT_EQ(Clean["variants"][0]["oracle"], "amdgpu-emu");
}

TEST_F(Causes, TheLastSnapshotsImageIsRunAndNoOtherCompilerIsTried) {
  putCase("stages/1-emit");
  putCase("stages/2-finish", kernel(), R"("image": "k.hsaco", )");
  for (const auto &[Ir, Result] :
       {std::pair(kernel(), "match"), {kernel("ptr addrspace(1) %y, i32 %a", Wrong), "mismatch"}}) {
    put("own.ll", Ir);
    ASSERT_TRUE(shell("llc-22 -mcpu=gfx90a -filetype=obj own.ll;"
                      "ld.lld-22 -shared own.o -o stages/k.hsaco"));
    Json Found = culprit("triage --stages stages -j1 -o out");
    EXPECT_EQ(Found["verdict"], Result);
    EXPECT_EQ(Found["variants"].size(), 1U);
  }
}

TEST_F(Causes, ALaunchOfTheLastSnapshotServesTheFirst) {
  put("stages/a.ll");
  put("stages/b.ll", kernel(WithState, Wrong));
  put("stages/launch.json", R"({"buffers": {"y": {"type": "i32", "values": [1]}},
                                "args": [null, "y", 5]})");
  Json Found = culprit("blame --stages stages");
  EXPECT_EQ(Found["blame"]["pass"], "b");
  EXPECT_EQ(Found["differences"][0]["expected"], 6);
}

TEST_F(Causes, AnOraclesOwnStageIsNamedOnAnyRunner) {
  putCase("k");
  for (const char *Rest : {R"(], "runner": {"kind": "interp"})",
                           R"(, {"kind": "amdgpu"}, {"kind": "lld"}], "cpu": "gfx90a",
                              "runner": {"kind": "emulator"})"}) {
    put("mine.json", fmt::format(R"({{"stages": [
      {{"part": "passes", "command": ["cat"], "output": "first.ll"}},
      {{"part": "passes", "command": ["sed", "s/= add/= sub/"], "output": "b.ll", "name": "lower"}},
      {{"part": "passes", "command": ["cat"], "output": "last.ll"}}{}}})",
                                 Rest));
    Json Cause = culprit("blame k.ll --oracle ./mine.json -j1")["blame"];
    EXPECT_EQ(Cause["stage"], "passes") << Rest;
    EXPECT_EQ(Cause["pass"], "lower") << Rest;
  }
}

TEST_F(Causes, AnImageThatNoCompilerMakesGetsNoCause) {
  putCase("k", kernel(), R"("image": "k.hsaco", )");
  put("wrong.ll", kernel("ptr addrspace(1) %y, i32 %a", Wrong));
  ASSERT_TRUE(
      shell("llc-22 -mcpu=gfx90a -filetype=obj wrong.ll; ld.lld-22 -shared wrong.o -o k.hsaco"));
  Json Found = culprit("triage k.ll -j1 -o out");
  EXPECT_EQ(Found["verdict"], "mismatch");
  EXPECT_THAT(Found["diagnostic"]["message"].get<std::string>(),
              testing::StartsWith("the IR may not be the image's"));
  EXPECT_EQ(Found["blame"]["stage"], nullptr);
  EXPECT_TRUE(Found["blame"]["fixed_by"].empty());
  EXPECT_FALSE(Found.contains("reduction"));
  EXPECT_THAT(readFile(Dir / "out/repro/run.sh"), testing::HasSubstr("may not be the image"));
}

TEST_F(Causes, ARecordingThatNoCompilerMatchesGetsNoCause) {
  putCase("k", kernel(), R"("recorded": true, "expect": {"y": {"values": [6, 7, 8, 77]}}, )");
  EXPECT_EQ(culprit("triage k.ll -j1 -o out")["blame"]["stage"], nullptr);
  ProcessResult Script = runCommand({{(Dir / "out/repro/run.sh").string()}});
  EXPECT_EQ(Script.Code, 2);
  EXPECT_THAT(Script.Output, testing::StartsWith("Only the recording shows this"));
  EXPECT_THAT(Script.Output, testing::HasSubstr("y[3]: expected 9, got 77"));
  EXPECT_FALSE(fs::exists(Dir / "out/repro/wrong.ll"));
}

TEST_F(Causes, AnExpectOfOnlyNullsIsNoReference) {
  putCase("k", kernel(), R"("expect": {"y": {"values": [null, null, null, null]}}, )");
  EXPECT_EQ(culprit("diff k.ll --oracle amdgpu-emu --reference expect")["exit"], 125);
  putCase("k", kernel(), R"("expect": {"y": {"values": [6, 7, 8, null]}}, )");
  EXPECT_EQ(culprit("diff k.ll --oracle amdgpu-emu --reference expect")["exit"], 0);
}

TEST_F(Causes, ARunThatEndsInAnErrorLeavesNoEarlierJUnit) {
  putCase("k");
  for (const char *Job : {"diff k.ll --passes nonsense", "fuzz --count many -o out", "merge"}) {
    ASSERT_EQ(culprit("diff k.ll --oracle interp --junit all.xml")["exit"], 0);
    ASSERT_THAT(readFile(Dir / "all.xml"), testing::HasSubstr("errors=\"0\""));
    EXPECT_EQ(culprit(Job + std::string(" --junit all.xml"))["exit"], 2);
    EXPECT_THAT(readFile(Dir / "all.xml"), testing::HasSubstr("errors=\"1\"")) << Job;
  }
}

TEST_F(Causes, OneHangStopsAllLaunchesOfACommand) {
  put("gpu.json", R"({"stages": [], "runner": {"gpu": true,
    "command": ["sh", "-c", "echo >>\"$0\"; exec sleep 20", "{folder}/launches"]}})");
  put("inferred.ll");
  putCase("suite/a");
  putCase("suite/b");
  for (const char *Job :
       {"diff inferred.ll -j1", "diff suite -j2", "fuzz --count 4 -j2 -o campaign",
        "triage suite/a.ll -o out", "bisect suite/a.ll --over env.DRIVER=1,2,3"}) {
    put("launches", "");
    EXPECT_NE(culprit(Job + std::string(" --oracle ./gpu.json --run-timeout 100ms"))["verdict"],
              "match");
    EXPECT_EQ(readFile(Dir / "launches"), "\n") << Job;
  }
}

TEST_F(Causes, AMatchNeedsAllThatWasAskedFor) {
  putCase("suite/a");
  putCase("suite/b");
  EXPECT_EQ(culprit("diff suite/a.ll --llvm 22 --llvm ./absent")["exit"], 125);
  EXPECT_EQ(culprit("diff suite --llvm 22 --llvm ./absent --junit all.xml")["exit"], 125);
  EXPECT_THAT(readFile(Dir / "all.xml"), testing::HasSubstr("errors=\"1\""));

  const std::string Diff = "diff suite --oracle interp ";
  put("old.json", culprit(Diff + "--passes gvn --passes no-such-pass").dump());
  Json Swapped = culprit(Diff + "--passes no-such-pass --passes gvn --baseline old.json");
  EXPECT_TRUE(Swapped["changes"].empty());
  put("old.json", culprit(Diff).dump());
  EXPECT_EQ(culprit(Diff + "--baseline old.json")["exit"], 0);
  fs::remove(Dir / "suite/b.ll");
  EXPECT_EQ(culprit(Diff + "--baseline old.json")["exit"], 125);
}

} // namespace
} // namespace culprit::cli
