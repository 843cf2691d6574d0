// Scripts as users have them, with the Triton that .ci/toolchains.txt names.
#include "Program.h"
#include "culprit/support/Json.h"
#include "culprit/toolchain/Find.h"

#include <gmock/gmock.h>
#include <llvm/Support/Regex.h>
#include <nlohmann/json.hpp>

#include <cstring>

namespace culprit::triton {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const fs::path Programs = test::sourceDir() / "tests/triton/programs";

class RealTriton : public testing::Test {
protected:
  void SetUp() override {
    std::optional<toolchain::Fetched> Found = toolchain::findFetched("triton-pytorch", "3.6.0");
    if (!Found)
      GTEST_SKIP() << "needs " << toolchain::fetchCommand("triton-pytorch", "3.6.0");
    Python = Found->Prefix / "bin/python";
  }

  static ProcessResult culprit(const std::vector<std::string> &Arguments) {
    return test::runCulprit(Arguments, {{"PYTHONDONTWRITEBYTECODE", "1"}});
  }

  TempDir Work;
  std::string Python;
};

/// "kernels.py:12", for the line of that file that ends in this comment.
std::string placeOf(const std::string &Comment) {
  std::string Text = readFile(Programs / "kernels.py");
  Text.resize(Text.find("  # " + Comment + "\n"));
  return "kernels.py:" + std::to_string(std::ranges::count(Text, '\n') + 1) + ":";
}

TEST_F(RealTriton, FailsTheTestsOfASuiteWhoseKernelsAreAtFault) {
  ProcessResult R =
      culprit({"capture", "--simulate", "sm_90", "-o", Work / "cases", "--", Python, "-m", "pytest",
               "-p", "culprit.pytest", "-p", "no:cacheprovider", "--tb=short", "-W",
               "error::culprit.pytest.UnjudgedLaunch", Programs / "suite.py"});
  ASSERT_THAT(R.Output, HasSubstr(" 9 failed, 9 passed"));
  const std::tuple<std::string, std::string, std::string> Faults[] = {
      {"missing_other", "no other", "is 0.0 if they hold 0, and 1.0 if"},
      {"missing_other_beside_large_data", "no other either", "is 220.0 if they hold 0"},
      {"multiple_in_the_middle", "gather", "program: (15,0,0)"},
      {"overflow_that_lands_inside", "strided", "given 65536 and 65536"},
      {"multiple", "multiple", "a multiple of 4, but the value is 6"},
      {"assumption", "assumption", "tl.assume(n > 2)"},
      {"overflow", "strided", "given 50001 and 50001"},
      {"race_between_programs", "count", "of program (1,0,0)"},
      {"race_within_a_program", "reverse", "data race"}};
  for (const auto &[Test, Comment, Words] : Faults) {
    size_t Start = R.Output.find("_ test_wrong_" + Test + " _");
    ASSERT_NE(Start, std::string::npos) << Test;
    std::string Report = R.Output.substr(Start, R.Output.find("\n___", Start) - Start);
    EXPECT_THAT(Report, AllOf(HasSubstr("culprit: invalid"), HasSubstr(placeOf(Comment)),
                              HasSubstr(Words)));
  }
}

/// The text of each fenced block of that language.
std::vector<std::string> blocksOf(llvm::StringRef Page, const std::string &Language) {
  std::vector<std::string> Blocks;
  while (!(Page = Page.split("\n```" + Language + "\n").second).empty())
    Blocks.push_back(Page.split("\n```\n").first.str() + "\n");
  return Blocks;
}

/// A longer time may move a line's last word, so the line break goes with it.
std::string withoutTime(const std::string &Text) {
  return llvm::Regex("candidates and [0-9.ms]+(; stopped[ \n]+early)?").sub("candidates", Text);
}

TEST_F(RealTriton, BlamesCuresAndReducesAMiscompileAsTheTutorialShows) {
  std::string Page = readFile(test::sourceDir() / "docs/tutorial.md");
  writeFile(Work / "even_sum.py", blocksOf(Page, "python").at(0));
  Environment Env{{"PATH", test::buildDir().string() + ":" +
                               fs::path(Python).parent_path().string() + ":" + std::getenv("PATH")},
                  {"COLUMNS", "80"},
                  {"PYTHONDONTWRITEBYTECODE", "1"}};
  std::vector<int> Codes;
  for (llvm::StringRef Block : blocksOf(Page, "console")) {
    auto [Command, Shown] = Block.drop_front(std::strlen("$ ")).split('\n');
    ProcessResult Ended = runCommand({{"sh", "-c", Command.str()}, Env, "", Work.path()});
    EXPECT_EQ(withoutTime(Ended.Output), withoutTime(Shown.str())) << Ended.Errors;
    Codes.push_back(Ended.Code);
  }
  ASSERT_THAT(Codes, testing::ElementsAre(0, 1, 0));

  fs::path Out = Work / "bug";
  Json Found = Json::parse(readFile(Out / "report.json"));
  EXPECT_EQ(Found["blame"]["stage"], "frontend");
  EXPECT_EQ(Found["blame"]["pass"], "triton-loop-unroll");
  EXPECT_EQ(Found["blame"]["trigger_only"], false);
  EXPECT_THAT(Found["blame"]["fixed_by"][0]["advice"], HasSubstr("`tl.maximum(low, high)`"));
  EXPECT_THAT(readFile(Out / "before.mlir"), HasSubstr("tt.loop_unroll_factor"));
  EXPECT_THAT(readFile(Out / "report.md"),
              AllOf(HasSubstr("```diff"), Not(HasSubstr(Work.path().string()))));
  EXPECT_THAT(readFile(Out / "repro/repro.py"), Not(HasSubstr("peak")));

  Json Releases = Json::parse(
      culprit({"bisect", "--json", Out / "reduced", "--over", "triton=0.1," + Python}).Output);
  EXPECT_EQ(Releases["bisect"]["results"], (Json{{"0.1", "unsupported"}, {Python, "mismatch"}}));

  // Somebody else's folder is data, until its source is named.
  fs::copy(Out / "reduced", Work / "received");
  writeFile(Work / "received/kernel.py",
            "open('" + (Work / "ran").string() + "', 'w')\n" + readFile(Out / "reduced/kernel.py"));
  culprit({"diff", "-j1", Work / "received"});
  EXPECT_FALSE(fs::exists(Work / "ran"));
  EXPECT_EQ(culprit({"diff", Work / "received/kernel.py"}).Code, 1);
}

TEST_F(RealTriton, FuzzesWithValidKernelsAndGoesOnWhereItStopped) {
  auto Fuzz = [&](const char *Count, const char *Cpu) {
    return Json::parse(culprit({"fuzz", "--language", "triton", "--triton", Python, "--json", "-j1",
                                "--cpu", Cpu, "--count", Count, "-o", Work / "campaign"})
                           .Output);
  };
  EXPECT_EQ(Fuzz("1", "sm_80")["campaign"]["verdicts"], (Json{{"match", 1}}));
  EXPECT_EQ(Fuzz("2", "sm_80")["campaign"]["verdicts"], (Json{{"match", 2}}));
  EXPECT_THAT(Fuzz("2", "gfx942")["diagnostic"]["message"], HasSubstr("holds a campaign"));
}

TEST_F(RealTriton, GeneratesACaseThatIsJudgedFromItsSource) {
  auto Generate = [&](const std::string &Option) {
    return culprit({"generate", "--language", "triton", "--triton", Python, Option, "--seed", "1",
                    "-o", Work / "case"});
  };
  EXPECT_THAT(Generate("--size=9").Errors, HasSubstr("--size does not apply"));
  ASSERT_EQ(Generate("--cpu=gfx942").Code, 0);
  EXPECT_THAT(culprit({"diff", Work / "case"}).Output,
              AllOf(testing::StartsWith("match"), HasSubstr("gfx942")));
}

class SlowRealTriton : public RealTriton {
protected:
  ProcessResult fuzz(std::vector<std::string> Options) const {
    Options.insert(Options.begin(), {"fuzz", "--language", "triton", "--triton", Python, "--json",
                                     "-j1", "-o", Work / "night"});
    return culprit(Options);
  }
};

TEST_F(SlowRealTriton, TwoFailuresOfOneCauseAreOneFindingThatCanBeAccepted) {
  EXPECT_EQ(fuzz({"--cpu=sm_80", "--seed=12", "--count=1", "--reduce-time=1h"}).Code, 1);
  // With no time to reduce it, the second can only be known by its cure.
  ProcessResult Second = fuzz({"--cpu=sm_80", "--seed=12", "--count=2", "--reduce-time=1ms",
                               "--known", Work / "night/signatures.txt"});
  EXPECT_EQ(Second.Code, 0);
  Json Findings = Json::parse(Second.Output)["campaign"]["findings"];
  ASSERT_EQ(Findings.size(), 1U) << Second.Output;
  EXPECT_THAT(Findings[0]["signature"], HasSubstr("stage=frontend pass=triton-combine"));
  EXPECT_EQ(Findings[0]["count"], 2);
  EXPECT_LE(Findings[0]["lines"], 8);
  EXPECT_EQ(culprit({"diff", Work / "night" / Findings[0]["path"] / "reduced"}).Code, 1);
  EXPECT_EQ(culprit({"merge", Work / "night", "-o", Work / "merged"}).Code, 0);
}

TEST_F(SlowRealTriton, AReducedViewKeepsAnElementSoThatItsScriptShowsTheBug) {
  Json Night =
      Json::parse(fuzz({"--cpu=gfx1100", "--seed=17", "--count=1", "--reduce-time=1h"}).Output);
  fs::path Script = Work / "night" / Night["campaign"]["findings"].at(0)["path"] / "repro/repro.py";
  culprit({"capture", "--simulate", "gfx1100", "-o", Work / "again", "--", Python, Script});
  EXPECT_THAT(culprit({"diff", Work / "again"}).Output, testing::StartsWith("mismatch"));
}

TEST_F(SlowRealTriton, APassThatDiesIsAFindingWhoseScriptOnlyCompiles) {
  Json Night =
      Json::parse(fuzz({"--cpu=gfx942", "--seed=58", "--count=1", "--reduce-time=1h"}).Output);
  EXPECT_EQ(Night["verdict"], "crash");
  Json Finding = Night["campaign"]["findings"].at(0);
  EXPECT_THAT(Finding["summary"],
              HasSubstr("tritongpu-optimize-thread-locality crashes: Assertion"));
  EXPECT_LE(Finding["lines"], 8);
  fs::path Script = Work / "night" / Finding["path"] / "repro/repro.py";
  EXPECT_THAT(readFile(Script), HasSubstr("kernel.warmup("));
  EXPECT_THAT(
      culprit({"capture", "--simulate", "gfx942", "-o", Work / "again", "--", Python, Script})
          .Errors,
      HasSubstr("PassManager::run failed"));
}

TEST_F(SlowRealTriton, BlamesTheBugsThatCampaignsFound) {
  unsigned Scripts = 0;
  for (const fs::path Case : fs::directory_iterator(test::sourceDir() / "corpus/found")) {
    if (!fs::exists(Case / "repro.py"))
      continue;
    SCOPED_TRACE(Case);
    ++Scripts;
    Json Truth = Json::parse(readFile(Case / "truth.json"));
    fs::path Out = Work / Case.filename().string();
    ProcessResult Run = culprit(
        {"capture", "--simulate", Truth["options"][1], "-o", Out, "--", Python, Case / "repro.py"});
    if (Truth["verdict"] == "crash") {
      EXPECT_THAT(Run.Errors, HasSubstr("PassManager::run failed"));
      continue;
    }
    Json Found = Json::parse(culprit({"blame", "--json", Out}).Output);
    if (std::ranges::count(Truth["good"], Json("triton-3.6.0"))) {
      EXPECT_EQ(Found["verdict"], "match");
      continue;
    }
    EXPECT_EQ(Found["verdict"], Truth["verdict"]);
    EXPECT_EQ(Found["blame"]["pass"], Truth["culprit_pass"]);
    EXPECT_FALSE(Found["blame"]["fixed_by"].empty());
  }
  EXPECT_GE(Scripts, 5U);
}

TEST_F(SlowRealTriton, TellsAShorterTypeFromASmallWrongValue) {
  ProcessResult R = culprit({"triage", "--json", "--simulate", "sm_90", "-o", Work / "out",
                             "--max-oracle-runs", "1", "--", Python, Programs / "small_errors.py"});
  Json Launches = Json::parse(R.Output)["launches"];
  ASSERT_EQ(Launches.size(), 2U) << R.Output;
  EXPECT_EQ(Launches[0]["diagnostic"]["kind"], "small-difference");
  EXPECT_EQ(Launches[1]["verdict"], "mismatch");
}

TEST_F(SlowRealTriton, SeesNoRaceWhereBarriersOnlyKeepAPassAway) {
  culprit({"capture", "--simulate", "sm_90", "-o", Work / "cases", "--", Python,
           Programs / "pipelined.py"});
  Json Found = Json::parse(culprit({"diff", "--json", Work / "cases"}).Output);
  EXPECT_EQ(Found["verdict"], "mismatch") << Found;
}

TEST_F(SlowRealTriton, KeepsTheWarpsThatASpecialisedKernelAskedFor) {
  ProcessResult R = culprit({"triage", "--json", "--simulate", "sm_90", "-o", Work / "out", "--",
                             Python, Programs / "specialised.py"});
  EXPECT_EQ(Json::parse(R.Output)["verdict"], "match") << R.Output;
  fs::path Saved = Work / "out/launches/0001-product";
  EXPECT_EQ(Json::parse(readFile(Saved / "triton.json"))["options"]["num_warps"], 4);
  EXPECT_GT(Json::parse(readFile(Saved / "kernel.json"))["block"][0], 4 * 32);
}

TEST_F(SlowRealTriton, SeesThroughAmdsAtomicsAndBufferLoads) {
  ProcessResult R = culprit({"triage", "--json", "--simulate", "gfx942", "-o", Work / "out", "--",
                             Python, Programs / "on_amd.py"});
  Json Launches = Json::parse(R.Output)["launches"];
  ASSERT_EQ(Launches.size(), 2U) << R.Output;
  EXPECT_EQ(Launches[0]["verdict"], "match");
  EXPECT_EQ(Launches[1]["verdict"], "invalid");
}

} // namespace
} // namespace culprit::triton
