// The round trip of a kit: written by culprit, run by its script alone, and read again.
#include "Program.h"
#include "culprit/support/Json.h"
#include "culprit/support/Text.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace culprit::cli {
namespace {

using testing::HasSubstr;

/// Has a common hazard, a call, and a rare one: it reads a constant table through a generic
/// pointer.
constexpr const char *TableLookUp = R"(target triple = "air64_v27-apple-macosx15.0.0"
@table = private addrspace(2) constant [2 x i32] [i32 3, i32 5]
define void @idle() noinline {
  ret void
}
define void @pick(ptr addrspace(1) %out, i32 %thread_position_in_grid) {
  call void @idle()
  %from = getelementptr i32, ptr addrspacecast (ptr addrspace(2) @table to ptr), i32 %thread_position_in_grid
  %v = load i32, ptr %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %thread_position_in_grid
  store i32 %v, ptr addrspace(1) %to
  ret void
})";

class Kit : public testing::Test {
protected:
  ProcessResult offerMetalKit(const char *Command, const fs::path &Output) {
    writeFile(Scratch / "k.ll", TableLookUp);
    writeFile(
        Scratch / "k.json",
        R"({"block": [2], "buffers": {"out": {"type": "i32", "values": [0, 0]}}, "args": ["out"]})");
    return test::runCulprit({Command, Scratch / "k.ll", "-o", Output, "--llvm", "22"});
  }

  /// As if a Mac had written these lines after the kit's own first one.
  ProcessResult answer(const std::string &Runs) {
    std::string Id = runCommand({{"sh", "-c", ". \"$0\"; kit_id", Folder / "kit.conf"}}).Output;
    writeFile(Scratch / "results.txt", "culprit-kit 1 " + Id + "system Darwin arm64 15.1\n" + Runs);
    return test::runCulprit({"kit", Folder, "--results", Scratch / "results.txt", "--json"});
  }

  static std::string finishedRun(const std::string &Code, const std::string &Hex) {
    return "run " + Code + "\ndevice Apple M1\noutput 6f7574\nbytes " + Hex +
           "\nfinished\nexit 0\n";
  }
  const std::string Right = "0300000005000000", Wrong = "0300000007000000";

  TempDir Scratch;
  fs::path Folder = Scratch / "kit";
};

TEST_F(Kit, NamesTheCureOfARealBugOfPocl) {
  if (!fs::exists("/etc/OpenCL/vendors/pocl.icd") || !findProgram("cc"))
    GTEST_SKIP() << "needs pocl-opencl-icd and cc";
  ProcessResult Written =
      test::runCulprit({"kit", test::corpusKernel("found/pocl-switch-before-barrier"), "-o", Folder,
                        "--passes", "default<O2>", "--try", "lower-switch,strip-hints"});
  ASSERT_EQ(Written.Code, 0) << Written.Errors;
  fs::copy(Folder, Scratch / "else where", fs::copy_options::recursive);
  ProcessResult Ran =
      runCommand({{"sh", Scratch / "else where/run.sh"}}, {std::chrono::minutes(8)});
  ASSERT_THAT(Ran.Output, HasSubstr("original: WRONG")) << Ran.Errors;
  ProcessResult Read =
      test::runCulprit({"kit", Folder, "--results", Scratch / "else where/results.txt", "--json"});
  Json Answer = Json::parse(Read.Output);
  EXPECT_EQ(Answer["diagnostic"]["message"], "1 element wrong; out[3] is 1, expected 3");
  EXPECT_EQ(Answer["cures"], Json({"lower-switch"})) << Answer.dump(1);
}

TEST_F(Kit, IsOfferedWhereApplesCompilerCannotBeRun) {
  if (fs::exists("/System/Library/Frameworks/Metal.framework"))
    GTEST_SKIP() << "this machine has Metal";
  ProcessResult Ended = offerMetalKit("triage", Scratch.path());
  EXPECT_THAT(Ended.Output, testing::StartsWith("match: no fault was found, but Apple's compiler"));
  EXPECT_THAT(Ended.Output,
              testing::ContainsRegex("infer-address-spaces +2%.*inline-all-calls +94%"));
  for (const char *Name :
       {"run.sh", "main.m", "original.metallib", "infer-address-spaces.metallib"})
    EXPECT_TRUE(fs::exists(Folder / Name)) << Name;
}

TEST_F(Kit, SaysHowLittleWasCheckedOfPtxAndWhyThereIsNone) {
  if (fs::exists("/dev/nvidiactl"))
    GTEST_SKIP() << "this machine has a CUDA device";
  writeFile(Scratch / "k.ptx", R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry k(.param .u64 out) {
  .reg .b64 %rd;
  ld.param.u64 %rd, [out];
  st.global.u32 [%rd], 7;
  ret;
})");
  writeFile(Scratch / "k.json", R"({"inferred": true, "args": ["out"],
    "buffers": {"out": {"type": "i32", "values": [0]}}})");
  std::string Answer =
      test::runCulprit({"triage", Scratch / "k.ptx", "-o", Scratch / "out"}).Output;
  EXPECT_THAT(Answer, HasSubstr("valid on an inferred launch of 1 thread."));
  EXPECT_THAT(Answer, testing::ContainsRegex("no kit +the case is already the code"));
  EXPECT_THAT(Answer, testing::Not(HasSubstr("LLVM ;")));
}

TEST_F(Kit, JudgesEachRunByItsOutputsAndItsEnd) {
  ASSERT_EQ(offerMetalKit("kit", Folder).Code, 0);
  std::string Cure = finishedRun("infer-address-spaces", Right);
  for (const auto &[Original, Result, Cures] :
       std::vector<std::tuple<std::string, std::string, size_t>>{
           {finishedRun("original", Right), "match", 0},
           {finishedRun("original", Right) + finishedRun("original", Wrong), "mismatch", 1},
           {"run original\ndevice Apple M1\nexit 139\n", "fault", 1},
           {"run original\ndevice Apple M1\nexit 142\n", "hang", 1},
           {"run original\ndevice Apple M1\nexit 130\n", "unsupported", 0},
           {"run original\nexit 139\n", "unsupported", 0},
           {"run original\nlog cannot load the library\ndevice Apple M1\nexit 2\n", "unsupported",
            0}}) {
    Json Answer = Json::parse(answer(replaceAll(Original + Cure + "end\n", "\n", "\r\n")).Output);
    EXPECT_EQ(Answer["verdict"], Result) << Original;
    EXPECT_EQ(Answer["cures"].size(), Cures) << Original;
  }
}

TEST_F(Kit, RunsTheProgramsOwnCodeFirstAndCuresOnlyWhatTheOriginalShows) {
  ASSERT_EQ(offerMetalKit("kit", Scratch / "first").Code, 0);
  std::string Image = readFile(Scratch / "first/inline-all-calls.metallib");
  writeFile(Scratch / "own.metallib", Image);
  Json Launch = Json::parse(readFile(Scratch / "k.json"));
  Launch["image"] = "own.metallib";
  writeFile(Scratch / "k.json", Launch.dump());
  ASSERT_EQ(
      test::runCulprit({"kit", Scratch / "k.ll", "-o", Folder, "--try", "infer-address-spaces"})
          .Code,
      0);
  EXPECT_EQ(readFile(Folder / "image.metallib"), Image);
  EXPECT_THAT(readFile(Folder / "kit.conf"), HasSubstr("image.metallib original.metallib infer"));
  for (const auto &[OfImage, OfOriginal, Cures, Warnings] :
       std::vector<std::tuple<std::string, std::string, size_t, size_t>>{
           {Wrong, Wrong, 1, 0}, {Wrong, Right, 0, 1}, {Right, Wrong, 1, 1}}) {
    Json Answer =
        Json::parse(answer(finishedRun("image", OfImage) + finishedRun("original", OfOriginal) +
                           finishedRun("infer-address-spaces", Right) + "end\n")
                        .Output);
    EXPECT_EQ(Answer["verdict"], "mismatch");
    EXPECT_EQ(Answer["cures"].size(), Cures);
    EXPECT_EQ(Answer["warnings"].size(), Warnings);
  }
}

TEST_F(Kit, RefusesResultsThatAreDamagedOrAnotherKits) {
  ASSERT_EQ(offerMetalKit("kit", Folder).Code, 0);
  for (const auto &[Runs, Problem] : std::vector<std::pair<std::string, std::string>>{
           {finishedRun("original", Right), "is cut short"},
           {finishedRun("original", "03000000") + "end\n", "4 bytes of 'out', not 8"},
           {finishedRun("original", "03...") + "end\n", "results.txt:6: the line is damaged"},
           {"culprit-kit 1 0123456789abcdef\nend\n", "another kit"}}) {
    ProcessResult Ended = answer(Runs);
    EXPECT_EQ(Ended.Code, 2);
    EXPECT_THAT(Ended.Output, HasSubstr(Problem));
  }
}

TEST_F(Kit, IsNotWrittenOverAUsersFiles) {
  writeFile(Folder / "run.sh", "mine");
  EXPECT_EQ(offerMetalKit("kit", Folder).Code, 2);
  EXPECT_EQ(readFile(Folder / "run.sh"), "mine");
}

} // namespace
} // namespace culprit::cli
