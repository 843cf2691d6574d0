#include "Paths.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/support/Files.h"
#include "culprit/support/Platform.h"
#include "culprit/toolchain/Host.h"
#include "culprit/toolchain/IrText.h"

#include <gmock/gmock.h>

#include <csignal>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace culprit::toolchain {
namespace {

using testing::HasSubstr;
using enum ToolResult::Outcome;

ToolResult died(int Signal, std::string Log) {
  return classify({.How = Ending::Signalled, .Code = Signal, .Errors = std::move(Log)});
}
ToolResult exited(int Code, std::string Log) {
  return classify({.Code = Code, .Errors = std::move(Log)});
}

TEST(Classify, BlamesOnlyWhatIsTheCompilersFault) {
  const std::pair<ToolResult, ToolResult::Outcome> Rows[] = {
      {exited(0, "warning: unsupported thing"), Succeeded},
      {died(SIGSEGV, ""), Crashed},
      {exited(128 + SIGSEGV, "Segmentation fault"), Crashed},
      {died(SIGKILL, ""), OutOfMemory},
      {died(SIGTERM, ""), Refused},
      {died(SIGABRT, "LLVM ERROR: out of memory\nAllocation failed"), OutOfMemory},
      {died(SIGABRT, "LLVM ERROR: Cannot select: intrinsic %llvm.nvvm.wgmma.fence"), Refused},
      {died(SIGABRT, "LLVM ERROR: Cannot select: t7: i32 = rotl t2, t4"), Crashed},
      {died(SIGABRT, "LLVM ERROR: Cannot select: t7: f32 = fsin t2"), Refused},
      {died(SIGSEGV, "error: <unknown>:0:0: in function k: unsupported call"), Refused},
      {died(SIGABRT, "Instruction does not dominate all uses!\nLLVM ERROR: Broken module found"),
       InvalidOutput},
      {died(SIGABRT, "opt: A.cpp:3: void f(): Assertion `N && \"unsupported\"' failed."), Crashed},
      {exited(1, "opt: <stdin>:3:7: error: expected type"), RejectedInput},
      {exited(1, "llc: Unknown command line argument '-x'."), BadOption},
      {exited(1, "/usr/bin/opt-16: unknown pass name 'x'"), BadPipeline},
      {exited(0, "Failed to load passes from 'a.so'. Request ignored."), BadPlugin},
      {exited(127, "llc: error while loading shared libraries: libLLVM.so"), CannotStart},
      {exited(255, "ptxas fatal   : Unsupported .version 9.0; current version is '8.5'"), Refused},
      {exited(255, "ptxas fatal   : (C7907) Internal compiler error."), Crashed},
      {classify({.How = Ending::TimedOut}), TimedOut}};
  for (const auto &[Result, Expected] : Rows)
    EXPECT_EQ(Result.How, Expected) << Result.Log;
}

TEST(Classify, SignaturesHoldNothingThatAReductionChanges) {
  auto Signature = [](const std::string &Node, const std::string &Function) {
    return died(SIGABRT, "LLVM ERROR: Cannot select: " + Node +
                             "\n1.\tRunning pass 'NVPTX ISel' on function '@" + Function + "'\n")
        .Signature;
  };
  EXPECT_EQ(Signature("t7: i32 = rotl t2, t4", "a"), "NVPTX ISel: cannot select rotl");
  EXPECT_EQ(Signature("0x55d0: i64 = rotl 0x1, 0x2", "b"), "NVPTX ISel: cannot select rotl");
  EXPECT_EQ(Signature("t7: i32 = mulhu t2, t4", "a"), "NVPTX ISel: cannot select mulhu");
}

TEST(IrText, EditsLeaveCommentsAndNamesAlone) {
  std::string Text = "; target triple = \"a\"\n%triple = type {}\ntarget triple=\"b\"\n";
  EXPECT_EQ(targetString(Text, "triple"), "b");
  EXPECT_EQ(targetString(Text, "datalayout"), std::nullopt);
  EXPECT_EQ(replaceTargetString(Text, "triple", "c"), replaceAll(Text, "\"b\"", "\"c\""));
  EXPECT_EQ(replaceAttribute(R"({ "k"="1" "kk"="2" } { "k" = "3" })", "k", "x"),
            R"({ "k"="x" "kk"="2" } { "k" = "x" })");
}

std::string corpusKernel(const std::string &Name) {
  return readFile(test::sourceDir() / "corpus" / Name / "kernel.ll");
}

TEST(Linked, MakesTheSameBytesAsThePrograms) {
  const Llvm &Linked = findLlvm("");
  if (!Linked.program("opt") || !Linked.program("llc"))
    GTEST_SKIP() << "the programs of the linked LLVM are not installed";
  const Llvm &Programs = findLlvm(Linked.Directory.string());
  ASSERT_FALSE(Programs.Linked);
  const Invocation Calls[] = {
      {LlvmTool::Opt, {"-S", "-passes=default<O3>"}, corpusKernel("frontends/cuda-scan-o2")},
      {LlvmTool::Opt,
       {"-S", "-passes=default<O2>", "-mcpu=x86-64-v3"},
       corpusKernel("x86/lsr-remainder-after-loop")},
      {LlvmTool::Llc, {"-O2", "-mcpu=sm_90"}, corpusKernel("frontends/xla-transpose")},
      {LlvmTool::Llc, {"-O1"}, corpusKernel("frontends/hip-dpp-scan-wave64")},
      {LlvmTool::Llc,
       {"-global-isel", "-filetype=obj", "-relocation-model=pic"},
       corpusKernel("x86/global-isel-carry-inverted")},
      {LlvmTool::Llc, {"-filetype=obj"}, corpusKernel("x86/global-isel-carry-inverted")}};
  Compiler Tools;
  for (const Invocation &Call : Calls) {
    ToolResult Ours = Tools.run(Linked, Call);
    EXPECT_TRUE(Ours.succeeded()) << Ours.Log;
    EXPECT_EQ(Ours.Output, Tools.run(Programs, Call).Output) << join(Call.Arguments, " ");
  }
}

TEST(Linked, AChildServesUntilItFailsOrChangesAnOption) {
  Compiler Tools;
  auto Run = [&](std::vector<std::string> Arguments, std::string Input = "") {
    return Tools.run(findLlvm(""), {LlvmTool::Opt, std::move(Arguments), std::move(Input)}).How;
  };
  EXPECT_EQ(Run({"-passes=gvn"}), Succeeded);
  EXPECT_TRUE(Tools.isWarm());
  EXPECT_EQ(Run({"-passes=gvn", "-enable-pre=false"}), Succeeded);
  EXPECT_FALSE(Tools.isWarm());
  EXPECT_EQ(Run({"-passes=trigger-crash-module"}), Crashed);
  EXPECT_EQ(Run({"-passes=no-such-pass"}), BadPipeline);
  EXPECT_EQ(Run({"-passes=gvn"}, "nonsense"), RejectedInput);
  EXPECT_EQ(Run({"-passes=gvn"}), Succeeded);
}

void writeScript(const fs::path &Path, const std::string &Body) {
  writeFile(Path, "#!/bin/sh\n" + Body + "\n");
  fs::permissions(Path, fs::perms::owner_all);
}

Verdict failureOf(const std::function<void()> &Work) {
  try {
    Work();
  } catch (const Error &E) {
    return E.verdict();
  }
  return Verdict::Ok;
}

TEST(Find, ABuildThatIsMissingOrBrokenIsUnsupported) {
  TempDir Builds;
  writeScript(Builds / "good/bin/llc", "echo '  LLVM version 23.0.0git'");
  writeScript(Builds / "broken/bin/llc", "exit 1");
  EXPECT_EQ(findLlvm(Builds / "good").Major, 23U);
  EXPECT_EQ(findLlvm(Builds / "good/bin").Version, "23.0.0git");
  EXPECT_EQ(Compiler().run(findLlvm(Builds / "good"), {LlvmTool::Opt}).How, CannotStart);
  EXPECT_EQ(failureOf([&] { findLlvm(Builds / "broken"); }), Verdict::Unsupported);
  EXPECT_EQ(failureOf([&] { findLlvm(Builds / "absent"); }), Verdict::Unsupported);
  EXPECT_EQ(failureOf([] { findLlvm("99"); }), Verdict::Unsupported);
  EXPECT_EQ(failureOf([] { findLlvm("sixteen"); }), Verdict::Error);
}

TEST(Fetch, WhatTheScriptInstallsIsFoundByItsVersion) {
  TempDir Home;
  writeScript(Home / "bin/micromamba", R"sh(
    while [ "$1" != --prefix ]; do shift; done
    mkdir -p "$2/bin"
    case "$*" in *cuda-nvcc-tools=77.1) ;; *) exit 1 ;; esac
    printf '#!/bin/sh\necho release 77.1, V77.1.5\n' >"$2/bin/ptxas"
    chmod +x "$2/bin/ptxas")sh");
  fs::path Root = Home / "tool chains";
  auto Fetch = [&](const std::string &Name, const std::string &Version) {
    return runCommand(
        {{test::sourceDir() / "scripts/fetch-toolchain.sh", Name, Version},
         {{"CULPRIT_TOOLCHAINS", Root}, {"PATH", (Home / "bin").string() + ":/usr/bin:/bin"}}});
  };
  EXPECT_EQ(trim(Fetch("ptxas", "77.1").Output), (Root / "ptxas-77.1").string());
  EXPECT_THAT(Fetch("ptxas", "77").Errors, HasSubstr("already installed"));
  EXPECT_EQ(Fetch("ptxas", "78").Code, 1);
  EXPECT_FALSE(fs::exists(Root / "ptxas-78"));
  EXPECT_EQ(Fetch("ptxas", "../1").Code, 2);
  EXPECT_EQ(Fetch("gcc", "12").Code, 2);

  ProcessResult Found = runForked([&] {
    setenv("CULPRIT_TOOLCHAINS", Root.c_str(), 1);
    return findPtxas("77").Version;
  });
  EXPECT_EQ(Found.Output, "77.1.5");
}

TEST(Host, TheSandboxOpensNoFileOrSocketAndStartsNoProcess) {
  TempDir Scratch;
  writeFile(Scratch / "file", "text");
  auto Attempts = [&](bool Confined) {
    return runForked([&] {
             if (Confined)
               platform::enterSandbox();
             pid_t Child = fork();
             if (Child == 0)
               _exit(0);
             return std::string(open((Scratch / "file").c_str(), O_RDONLY) < 0 ? "" : "file ") +
                    (socket(AF_UNIX, SOCK_STREAM, 0) < 0 ? "" : "socket ") +
                    (Child < 0 ? "" : "process ") + "done";
           })
        .Output;
  };
  EXPECT_EQ(Attempts(false), "file socket process done");
  EXPECT_EQ(Attempts(true), "done");
}

} // namespace
} // namespace culprit::toolchain
