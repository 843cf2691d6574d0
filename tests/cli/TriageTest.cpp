// The main job, and the files that it leaves.
#include "Program.h"
#include "culprit/support/Json.h"
#include "culprit/toolchain/Find.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <unistd.h>

namespace culprit::cli {
namespace {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

const fs::path JumpThreading = test::corpusKernel("passes/jump-threading-lagging-phi-overwritten");

class Triage : public testing::Test {
protected:
  Json triage(const fs::path &Case, Words Options) {
    Options.insert(Options.begin(), {"triage", Case, "--json", "-j1", "-o", Out});
    ProcessResult Ended = test::runCulprit(Options);
    EXPECT_EQ(Ended.Code, 0) << Ended.Errors << Ended.Output;
    return Json::parse(Ended.Output);
  }
  ProcessResult reproduce() const { return runCommand({{Out / "repro/run.sh"}}); }

  /// Does what lit does with the test's RUN lines.
  bool litPasses(const std::string &From = "", const std::string &To = "") const {
    fs::path Test = Out / "repro/test.ll";
    std::string Script = "set -eo pipefail\nPATH=/usr/lib/llvm-22/bin:$PATH\n";
    for (const std::string &Line : split(readFile(Test), '\n'))
      if (Line.starts_with("; RUN: "))
        Script += replaceAll(replaceAll(Line.substr(7), "%s", "\"$0\""), "%t", "\"$0.tmp\"") + "\n";
    return runCommand({{"bash", "-c", From.empty() ? Script : replaceAll(Script, From, To), Test}})
        .succeeded();
  }

  TempDir Dir;
  fs::path Out = Dir / "out ü";
};

TEST_F(Triage, NamesThePassAndTheCureAndLeavesASmallerCase) {
  std::string Before = readFile(JumpThreading);
  Json Result = triage(JumpThreading, {"--oracle", "interp"});
  EXPECT_EQ(Result["verdict"], "mismatch");
  EXPECT_EQ(Result["blame"]["pass"], "jump-threading");
  EXPECT_THAT(Result["blame"]["fixed_by"].dump(), HasSubstr("\"unify-loop-exits\""));
  EXPECT_LT(Result["reduction"]["instructions_after"], Result["reduction"]["instructions_before"]);
  EXPECT_LE(Result["oracle_runs"], 600);
  EXPECT_EQ(Json::parse(readFile(Out / "report.json")), Result);
  EXPECT_THAT(readFile(Out / "report.md"), HasSubstr(readFile(Out / "reduced.ll")));
  EXPECT_EQ(test::runCulprit({"run", Out / "reduced.ll"}).Code, 0);
  EXPECT_EQ(test::runCulprit({"diff", Out / "reduced.ll", "--oracle", "interp"}).Code, 1);
  EXPECT_EQ(readFile(JumpThreading), Before);
}

class LargeGrid : public Triage {
protected:
  /// Of 4,096 groups of one thread, each stores its number, and group 3000 then does `Rare`.
  Json triageWith(const std::string &Rare, const std::string &Passes) {
    writeFile(Dir / "large.ll", R"(target triple = "amdgcn-amd-amdhsa"
      define amdgpu_kernel void @k(ptr addrspace(1) %out) {
      entry:
        %g = call i32 @llvm.amdgcn.workgroup.id.x()
        %p = getelementptr i32, ptr addrspace(1) %out, i32 %g
        store i32 %g, ptr addrspace(1) %p
        %isRare = icmp eq i32 %g, 3000
        br i1 %isRare, label %rare, label %done
      rare:
        )" + Rare + R"(
        br label %done
      done:
        ret void
      })");
    writeFile(Dir / "large.json", R"({"grid": [4096], "args": ["out"],
        "buffers": {"out": {"type": "i32", "count": 4096, "fill": 0}}})");
    return Json::parse(
        test::runCulprit({"triage", Dir / "large.ll", "--json", "-j1", "-o", Out, "--oracle",
                          "amdgpu-emu", "--max-threads", "64", "--load-pass-plugin",
                          test::buildDir() / "tests/planted-bugs.so", "--passes", Passes})
            .Output);
  }
};

TEST_F(LargeGrid, IsReducedFromTheGroupThatWentWrongOutsideTheSample) {
  Json Result = triageWith("%third = udiv i32 %g, 3\nstore i32 %third, ptr addrspace(1) %p",
                           "plant<wrong;udiv>");
  EXPECT_EQ(Result["variants"][0]["disputed_groups"].dump(), "[[3000,0,0]]");
  EXPECT_EQ(Result["blame"]["stage"], "passes");
  EXPECT_LE(Result["reduction"]["instructions_after"], 4);
  EXPECT_THAT(readFile(Out / "reduced.json"), Not(HasSubstr("check_groups")));
  EXPECT_THAT(readFile(Out / "report.md"), HasSubstr("a race with one of"));
}

TEST_F(LargeGrid, BlamesNobodyForARaceOutOfReach) {
  Json Result = triageWith("store i32 %g, ptr addrspace(1) %out", "");
  EXPECT_EQ(Result["verdict"], "inconclusive");
  EXPECT_THAT(Result["diagnostic"].dump(), HasSubstr("looks like a race"));
  EXPECT_FALSE(Result.contains("blame"));
}

TEST_F(Triage, TheLitTestFailsUntilThePassChanges) {
  if (!fs::exists("/usr/lib/llvm-22/bin/FileCheck"))
    GTEST_SKIP() << "llvm-22-tools is not installed";
  triage(JumpThreading, {"--oracle", "interp", "--max-oracle-runs", "5"});
  EXPECT_FALSE(litPasses());
  EXPECT_TRUE(litPasses("-passes=jump-threading", "-passes=verify"));
}

TEST_F(Triage, LooksInOtherReleasesBeforeItFindsNothing) {
  if (!findProgram("llc-16"))
    GTEST_SKIP() << "LLVM 16 is not installed";
  Json Result =
      triage(test::corpusKernel("x86/lsr-remainder-after-loop"), {"--max-oracle-runs", "5"});
  EXPECT_EQ(Result["verdict"], "mismatch");
  EXPECT_EQ(Result["variants"][0]["verdict"], "match");
}

TEST_F(Triage, TriesThePassesUnlessTheRouteWasNamed) {
  Json Result = triage(JumpThreading, {"--max-oracle-runs", "1"});
  EXPECT_EQ(Result["variants"][0]["passes"], "default<O2>");
  EXPECT_EQ(Result["blame"]["pass"], "jump-threading");
  EXPECT_TRUE(fs::exists(Out / "before.ll"));

  ProcessResult Named =
      test::runCulprit({"triage", JumpThreading, "--oracle", "host", "--llvm", "22", "-o", Out});
  EXPECT_EQ(Named.Code, 1);
  EXPECT_THAT(Named.Output, Not(HasSubstr("default<O2>")));

  triage(test::corpusKernel("x86/lane-store-overaligned"), {"--max-oracle-runs", "1"});
  EXPECT_FALSE(fs::exists(Out / "before.ll")) << "it belongs to the earlier report";
}

TEST_F(Triage, InfersALaunchThatShowsABugOfThePasses) {
  fs::copy(JumpThreading, Dir / "k.ll");
  EXPECT_EQ(triage(Dir / "k.ll", {"--llvm", "22", "--max-oracle-runs", "1"})["blame"]["pass"],
            "jump-threading");
}

TEST_F(Triage, SaysWhatWentUncheckedWithoutADevice) {
  writeFile(Dir / "k.ll", R"(target triple = "air64-apple-macosx14.0.0"
define void @k(ptr addrspace(1) %out) {
  store i32 7, ptr addrspace(1) %out
  ret void
})");
  writeFile(Dir / "k.json", R"({"buffers": {"o": {"type": "i32", "values": [0]}}, "args": ["o"]})");
  ProcessResult Ended =
      test::runCulprit({"triage", Dir / "k.ll", "--llvm", "22", "--json", "-o", Out});
  Json Result = Json::parse(Ended.Output);
  if (Result["variants"][0]["oracle"] != "interp")
    GTEST_SKIP() << "this machine has Metal";
  EXPECT_EQ(Ended.Code, 1);
  EXPECT_EQ(Result["variants"][1]["oracle"], "metal");
  EXPECT_THAT(Result["notes"].dump(), HasSubstr("only the IR passes were checked"));
  EXPECT_THAT(Result["notes"].dump(), HasSubstr("1 could not tell"));
}

using SlowBrowser = Triage;

TEST_F(SlowBrowser, TheHtmlReportRendersAndAsksForNothing) {
  if (!findProgram("chromium"))
    GTEST_SKIP() << "Chromium is not installed";
  fs::path Case = Dir / "<img src=x>.ll";
  writeFile(Case, replaceAll(readFile(JumpThreading), "%out", "%\"<script>\""));
  triage(Case, {"--oracle", "interp", "--max-oracle-runs", "5", "--launch",
                fs::path(JumpThreading).replace_extension("json")});
  // In the C locale Chromium cannot open a path that is not ASCII.
  fs::copy(Out / "report.html", Dir / "report.html");
  Words Browser = {"chromium",
                   "--headless",
                   "--disable-gpu",
                   "--no-first-run",
                   "--disable-background-networking",
                   "--disable-component-update",
                   "--disable-sync",
                   "--host-resolver-rules=MAP * ~NOTFOUND",
                   "--user-data-dir=" + (Dir / "profile").string(),
                   "--dump-dom",
                   Dir / "report.html"};
  if (geteuid() == 0)
    Browser.emplace_back("--no-sandbox");
  std::string Page = runCommand({Browser}, {std::chrono::minutes(3)}).Output;
  EXPECT_THAT(Page, HasSubstr("jump-threading"));
  EXPECT_THAT(Page, HasSubstr("<svg"));
  EXPECT_THAT(Page, HasSubstr("&lt;img src=x&gt;"));
  EXPECT_THAT(Page,
              Not(testing::ContainsRegex("<(script|img|link|iframe)|href=\"https?:|url\\([^#]")));
}

TEST_F(Triage, AnAmdgpuReproducerCompilesItsKernel) {
  if (!findProgram("llc-22"))
    GTEST_SKIP() << "llc-22 is not installed";
  triage(test::corpusKernel("found/amdgpu-ctlz-of-byte-counts-word"),
         {"--oracle", "amdgpu-emu", "--max-oracle-runs", "1"});
  EXPECT_THAT(reproduce().Output, testing::Not(testing::HasSubstr("as it was tested")));
  EXPECT_TRUE(fs::exists(Out / "repro/out/kernel.o"));
}

struct Repro {
  const char *Name, *Case, *Options, *Prints;
};
class Reproducer : public Triage, public testing::WithParamInterface<Repro> {};

TEST_P(Reproducer, ShowsTheBugWithoutCulprit) {
  if (!findProgram("llc-22") || !findProgram("cc"))
    GTEST_SKIP() << "llc-22 or cc is not installed";
  Words Options = splitCommand(std::string(GetParam().Options) + " --max-oracle-runs 3");
  if (std::ranges::count(Options, "opencl") && !fs::exists("/etc/OpenCL/vendors/pocl.icd"))
    GTEST_SKIP() << "needs pocl-opencl-icd";
  if (std::ranges::count(Options, "pocl-7.1") && !toolchain::findFetched("pocl", "7.1"))
    GTEST_SKIP() << "PoCL 7.1 has not been fetched";
  triage(test::corpusKernel(GetParam().Case), Options);
  ProcessResult Shown = reproduce();
  EXPECT_EQ(Shown.Code, 1) << Shown.Errors;
  EXPECT_THAT(Shown.Output, testing::ContainsRegex(GetParam().Prints)) << Shown.Errors;
}

INSTANTIATE_TEST_SUITE_P(
    Oracles, Reproducer,
    testing::Values(Repro{"Interp", "passes/jump-threading-lagging-phi-overwritten",
                          "--oracle interp", "With them:\n.*expected [0-9]+, got [0-9]+  WRONG"},
                    Repro{"GpuKernelOnCpu", "passes/reduce-mul-of-sign-mask", "--oracle interp",
                          "With them:\n.*WRONG"},
                    Repro{"Poison", "passes/simplifycfg-undef-arm-takes-poison",
                          "--oracle interp --passes 'default<O3>'", "WRONG"},
                    Repro{"Crash", "passes/unify-loop-exits-through-switch",
                          "--oracle interp --passes unify-loop-exits", "expected it to compile"},
                    Repro{"Host", "x86/pmulh-wide-product-loses-sign", "--oracle host",
                          "expected .*, got .*WRONG"},
                    Repro{"RetargetedToOpencl", "passes/reduce-mul-of-sign-mask",
                          "--oracle opencl --passes 'default<O2>'", "expected .*, got .*WRONG"}),
    [](const auto &Info) { return Info.param.Name; });

INSTANTIATE_TEST_SUITE_P(SlowRuntimes, Reproducer,
                         testing::Values(Repro{"Opencl", "spirv/spirv-pocl-branch-before-barrier",
                                               "--oracle opencl --opencl-icd pocl-7.1",
                                               "expected .*, got .*WRONG"}),
                         [](const auto &Info) { return Info.param.Name; });

} // namespace
} // namespace culprit::cli
