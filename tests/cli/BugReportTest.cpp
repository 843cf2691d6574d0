// Reports as people write them, through the whole program.
#include "Program.h"
#include "culprit/support/Json.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace culprit::cli {
namespace {

using testing::HasSubstr;

class BugReport : public testing::Test {
protected:
  Json answer(const std::string &Command, const std::string &Text,
              std::vector<std::string> Options = {}, const std::string &Extension = ".md") {
    fs::path File = Dir / ("issue" + std::to_string(++Count) + Extension);
    writeFile(File, Text);
    Options.insert(Options.begin(), {Command, File, "--json"});
    if (Command == "triage")
      Options.insert(Options.end(), {"-j1", "-o", Dir / ("out" + std::to_string(Count))});
    return Json::parse(test::runCulprit(Options).Output);
  }

  Json pair(const std::string &Signature, const std::string &Before, const std::string &After) {
    auto Define = [&](const char *Name, const std::string &Body) {
      return "define " + replaceAll(Signature, "@", Name) + " {\n" + Body + "\n}\n";
    };
    return answer("diff",
                  Define("@src", Before) + Define("@tgt", After) +
                      "declare void @use(i8)\ndeclare i8 @get()\ndeclare void @llvm.trap()\n",
                  {}, ".ll")["verdict"];
  }

  TempDir Dir;
  unsigned Count = 0;
};

TEST_F(BugReport, AWrongPairIsFoundAndItsRightTwinIsNot) {
  struct Row {
    const char *Signature, *Before, *Wrong, *Right;
  };
  for (const Row &R : std::initializer_list<Row>{
           {"i32 @(i32 %x)", "%r = sdiv i32 %x, 1 ret i32 %r",
            "%r = add nsw i32 %x, 1 %s = sub i32 %r, 1 ret i32 %s", "ret i32 %x"},
           {"i1 @(i1 %a, i1 %b)", "%r = select i1 %a, i1 %b, i1 0 ret i1 %r",
            "%r = and i1 %a, %b ret i1 %r", "%f = freeze i1 %b %r = and i1 %a, %f ret i1 %r"},
           {"float @(float %x)", "%r = fadd float %x, 0.0 ret float %r", "ret float %x",
            "%r = fadd float 0.0, %x ret float %r"},
           {"i8 @(ptr %p, ptr %q)",
            "store i8 1, ptr %p store i8 2, ptr %q %r = load i8, ptr %p ret i8 %r",
            "store i8 1, ptr %p store i8 2, ptr %q ret i8 1",
            "store i8 1, ptr %p store i8 2, ptr %q %r = load volatile i8, ptr %p ret i8 %r"},
           {"ptr @(ptr %p)", "%r = getelementptr i8, ptr %p, i64 8 ret ptr %r",
            "%r = getelementptr i8, ptr %p, i64 4 ret ptr %r",
            "%r = getelementptr i32, ptr %p, i64 2 ret ptr %r"},
           {"void @(i8 %x)", "%y = shl i8 %x, 1 call void @use(i8 %y) ret void",
            "call void @use(i8 %x) ret void",
            "%y = mul i8 %x, 2 call void @use(i8 %y) ret void"}}) {
    EXPECT_EQ(pair(R.Signature, R.Before, R.Wrong), "mismatch") << R.Wrong;
    EXPECT_EQ(pair(R.Signature, R.Before, R.Right), "match") << R.Right;
  }
}

TEST_F(BugReport, APairKeepsItsCallsAndItsDefinedness) {
  struct Row {
    const char *Signature, *Before, *Wrong, *Right;
  };
  for (const Row &R : std::initializer_list<Row>{
           {"i8 @()", "%a = call i8 @get() %b = call i8 @get() %r = xor i8 %a, %b ret i8 %r",
            "%a = call i8 @get() %b = call i8 @get() ret i8 0",
            "%a = call i8 @get() %b = call i8 @get() %r = xor i8 %b, %a ret i8 %r"},
           {"void @()", "call void @use(i8 1) call void @use(i8 2) ret void",
            "call void @use(i8 3) call void @use(i8 2) ret void",
            "call void @use(i8 1) tail call void @use(i8 2) ret void"},
           {"i2 @(i2 %x)", "%r = freeze i2 %x ret i2 %r", "ret i2 %x",
            "%r = freeze i2 %x %s = freeze i2 %r ret i2 %s"},
           {"i8 @() memory(none)", "call void @use(i8 1) ret i8 1", "ret i8 2", "ret i8 1"},
           {"void @()", "call void @llvm.trap() unreachable", "unreachable",
            "call void @llvm.trap() ret void"},
           {"i2 @(i2 %x)", "; undef\n%r = shl i2 %x, 1 ret i2 %r", "%r = add i2 %x, %x ret i2 %r",
            "%r = mul i2 %x, 2 ret i2 %r"}}) {
    EXPECT_EQ(pair(R.Signature, R.Before, R.Wrong), "mismatch") << R.Wrong;
    EXPECT_EQ(pair(R.Signature, R.Before, R.Right), "match") << R.Right;
  }
  const std::string Body = " %p) {\n  store i8 1, ptr %p\n  ret void\n}\n";
  auto Gains = [&](const std::string &Attribute) {
    return answer("diff", "define void @src(ptr" + Body + "define void @tgt(ptr " + Attribute +
                              Body)["verdict"];
  };
  EXPECT_EQ(Gains("readonly"), "mismatch");
  EXPECT_EQ(Gains("writeonly"), "match");
}

TEST_F(BugReport, APairKeepsTheSignOfANanThatNoArithmeticTouched) {
  const std::string Negated = "%r = fneg float %x ret float %r";
  const std::string Subtracted = "%r = fsub float -0.0, %x ret float %r";
  EXPECT_EQ(pair("float @(float %x)", Subtracted, Negated), "match");
  EXPECT_EQ(pair("float @(float %x)", "ret float %x",
                 "%n = fneg float %x %c = fcmp uno float %x, 0.0 "
                 "%r = select i1 %c, float %n, float %x ret float %r"),
            "mismatch");
}

TEST_F(BugReport, APairThatMayBeUndefinedUnseenIsNotAccused) {
  EXPECT_NE(pair("i5 @(ptr %p)", "store i8 1, ptr %p %r = load i5, ptr %p ret i5 %r",
                 "store i8 1, ptr %p ret i5 2"),
            "mismatch");
  EXPECT_NE(pair("dereferenceable(4) ptr @()", "%p = alloca i32 ret ptr %p", "unreachable"),
            "mismatch");
  EXPECT_NE(
      pair("void @(ptr byval(i8) %p) memory(read)", "store i8 1, ptr %p ret void", "unreachable"),
      "mismatch");
}

TEST_F(BugReport, AnOldConstantThatDividesIsNotMovedOutOfItsPhi) {
  EXPECT_NE(pair("i8 @()", "ret i8 0",
                 "a:\nbr label %c\nb:\nbr label %c\nc:\n"
                 "%r = phi i8 [ 0, %a ], [ srem (i8 1, i8 0), %b ]\nret i8 %r"),
            "mismatch");
}

TEST_F(BugReport, APairThatAliveRefutesIsNoMatch) {
  const std::string Function = "define i1 @f(i1 %#0) {\n#1:\n  ret i1 %#0\n}\n";
  EXPECT_EQ(
      answer("diff", Function + "=>\n" + Function + "Transformation doesn't verify!\n")["verdict"],
      "inconclusive");
  EXPECT_EQ(answer("diff", "Alive2 does not verify this:\n```\ndefine i1 @src() {\n  ret i1 0\n}\n"
                           "define i1 @tgt() {\n  ret i1 0\n}\n```\n")["verdict"],
            "inconclusive");
}

TEST_F(BugReport, AVariableIsComparedAfterEveryInput) {
  auto Storing = [](const std::string &Name, const std::string &Value) {
    return "define void @" + Name + "(i8 %x) {\n  %odd = icmp eq i8 %x, 77\n  store i1 " + Value +
           ", ptr @g\n  ret void\n}\n";
  };
  EXPECT_EQ(answer("diff",
                   "@g = global i1 0\n" + Storing("src", "%odd") + Storing("tgt", "0"))["verdict"],
            "mismatch");
}

TEST_F(BugReport, AProgramMayUseTheCLibrary) {
  Json Result = answer("diff", R"(```c
#include <stdlib.h>
#include <string.h>
int main() {
  char *p = calloc(4, 2);
  if (p[7] || strcmp(strcpy(p, "ab"), "ac") >= 0 || calloc(-1, 2) == (void *)p)
    abort();
  exit(3);
}
```)");
  EXPECT_EQ(Result["verdict"], "match") << Result.dump();
}

TEST_F(BugReport, AlivesCounterexampleIsTheFirstInput) {
  Json Result = answer("triage", R"(```
----------------------------------------
define i1 @f(i32 %#0) {
#1:
  %#2 = mul i32 %#0, %#0
  %#3 = icmp eq i32 %#2, 152399025
  ret i1 %#3
}
=>
define i1 @f(i32 %#0) {
#1:
  ret i1 0
}
Transformation doesn't verify!

Example:
i32 %#0 = #x00003039
```)",
                       {"--llvm", "22"});
  EXPECT_EQ(Result["verdict"], "mismatch");
  EXPECT_THAT(Result["notes"].dump(), HasSubstr("no installed release of LLVM makes this change"));
}

TEST_F(BugReport, ItsOwnCommandChoosesTheRouteAndTheTarget) {
  Json Result = answer("diff", "`llc -mtriple=amdgcn -mcpu=gfx1030 -O1 -load=x.so f.ll` is wrong:\n"
                               "```\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n```\n");
  EXPECT_EQ(Result["verdict"], "match");
  EXPECT_THAT(Result["variants"][0].dump(), HasSubstr("gfx1030"));
  EXPECT_THAT(Result["notes"].dump(), HasSubstr("-mcpu=gfx1030 -O1; left out: -load"));
}

TEST_F(BugReport, ABackEndThatCannotRunHereIsNoMatch) {
  EXPECT_EQ(
      answer(
          "diff",
          "llc -mtriple=s390x f.ll\n```\ndefine i8 @f(i8 %x) {\n  ret i8 %x\n}\n```\n")["verdict"],
      "unsupported");
}

TEST_F(BugReport, EachPieceOfCodeIsTried) {
  Json Result =
      answer("diff", R"(A fragment:
```
define i32 @broken() {
  ...
}
```
One that is fine, and the one that matters:
```
define i32 @fine(i32 %x) {
  ret i32 %x
}
define i32 @third(i32 %x) {
  %q = udiv i32 %x, 3
  ret i32 %q
}
```)",
             {"--oracle", "interp", "--load-pass-plugin",
              test::buildDir() / "tests/planted-bugs.so", "--passes", "plant<wrong;udiv>"});
  EXPECT_EQ(Result["verdict"], "mismatch");
}

TEST_F(BugReport, ACrashReproducerNeedsNoValidLaunch) {
  EXPECT_EQ(answer("diff",
                   "define void @f(i32 %x) { %q = udiv i32 1, %x store i32 %q, ptr null ret void }",
                   {"--load-pass-plugin", test::buildDir() / "tests/planted-bugs.so", "--passes",
                    "plant<crash;udiv>"},
                   ".ll")["verdict"],
            "crash");
}

TEST_F(BugReport, UndefinedBehaviourIsTheProgramsWhereNothingWasGuessed) {
  const std::string Program = "Crashes:\n\nint a[2], i = 2;\nint main() {\n  return a[i];\n}\n";
  EXPECT_EQ(answer("diff", Program)["verdict"], "invalid");
  EXPECT_EQ(
      answer("diff", "define i8 @f(i8 %x) { %q = udiv i8 %x, 0 ret i8 %q }", {}, ".ll")["verdict"],
      "inconclusive");
}

TEST_F(BugReport, GpuSourceNeedsNoVendorsHeaders) {
  const std::string Kernel = R"(```cpp
#include <vector>
template <class T> __global__ void k(float2 *p, T *sum) {
  p[threadIdx.x] = make_float2(p[threadIdx.x].y, __int_as_float(__popc(threadIdx.x)));
  atomicAdd(sum, min(threadIdx.x, 3u));
  RACE
}
int main() {
  int *d;
  APIMalloc(&d, 4);
  k<<<1, 8>>>(nullptr, d);
}
```)";
  for (const char *Api : {"cuda", "hip"})
    EXPECT_EQ(answer("run", replaceAll(replaceAll(Kernel, "API", Api), "RACE", ""))["verdict"],
              "ok")
        << Api;
  Json Raced = answer("run", replaceAll(replaceAll(Kernel, "API", "cuda"), "RACE", "p[0].x += 1;"));
  EXPECT_EQ(Raced["verdict"], "inconclusive");
  EXPECT_THAT(Raced.dump(), HasSubstr("race"));
}

std::string openclKernel(const std::string &Body) {
  return "```\nkernel void k(global int *p) {\n  int i = get_global_id(0);\n  " + Body +
         "\n}\n```\n";
}

TEST_F(BugReport, AKernelThatWorksDoesNotSpeakForOneThatRaces) {
  Json Result = answer("diff", openclKernel("p[i] = i;") + "But not so:\n" +
                                   openclKernel("p[i] = p[i + 1] + 1;"));
  EXPECT_EQ(Result["verdict"], "inconclusive");
  EXPECT_THAT(Result["diagnostic"].dump(), HasSubstr("issue1.md:11:"));
}

TEST_F(BugReport, ItsSourceLinesAreShownAndReachNoCompiler) {
  const std::string Program = "int a[2], i = 1;\nint main() {\n  return a[i];\n}\n";
  EXPECT_THAT(answer("run", replaceAll(Program, "1", "2"), {}, ".c")["diagnostic"].dump(),
              HasSubstr("issue1.c:3:10"));
  answer("diff", Program, {"--passes=verify", "--keep-files", Dir / "kept"}, ".c");
  for (const fs::directory_entry &File : fs::recursive_directory_iterator(Dir / "kept"))
    if (File.path().extension() == ".ll")
      EXPECT_THAT(readFile(File), testing::Not(HasSubstr("!dbg"))) << File;
}

TEST_F(BugReport, AnAmdGpuOrALevelInItsTitleChoosesTheRoute) {
  auto Route = [&](const std::string &Text) {
    return answer("triage", Text, {"--llvm", "22"})["variants"][0]["options"].dump();
  };
  EXPECT_THAT(Route("# Wrong on an RX 6800 at -O1\n" + openclKernel("if (!i) *p = 1;")),
              testing::AllOf(HasSubstr("amdgpu-emu"), HasSubstr("gfx1030"), HasSubstr("<O1>")));
  EXPECT_THAT(Route("# Wrong code at -Os\n```\nint main() { return 0; }\n```\n"),
              HasSubstr("default<Os>"));
}

TEST_F(BugReport, SubGroupsGetASizeThatAccusesNoDevice) {
  const std::string Text = openclKernel("p[i] = sub_group_reduce_add(i);");
  EXPECT_EQ(answer("diff", Text, {"--oracle", "interp"})["verdict"], "match");
  EXPECT_EQ(Json::parse(readFile(Dir / "issue1.json"))["subgroup_size"], 32);
}

TEST_F(BugReport, ATemplateNeedsNoLaunchAndAShuffleOnlyItsSourcesValue) {
  EXPECT_EQ(answer("run", R"(```
template <typename T> __global__ void k(T *p) {
  T v;
  if (threadIdx.x % 32 == 0)
    v = 7;
  p[threadIdx.x] = __shfl_sync(~0u, v, 0);
}
```)")["verdict"],
            "ok");
}

TEST_F(BugReport, WithNoCodeItSaysHowToGetSome) {
  Json Result = answer("triage", "My Triton kernel gives NaN on an H100.\n");
  EXPECT_EQ(Result["verdict"], "error");
  EXPECT_THAT(Result.dump(), HasSubstr("culprit capture"));
}

TEST_F(BugReport, WideFloatsAgreeWithThisCpu) {
  for (const char *Type : {"fp128", "x86_fp80"}) {
    std::string Ir = replaceAll(R"(define {T, double, i1} @f(T %x, double %y, i32 %n) {
      %a = fpext double %y to T
      %b = sitofp i32 %n to T
      %c = fdiv T %x, %a
      %d = fsub T %c, %b
      %e = call T @llvm.fabs(T %d)
      %narrow = fptrunc T %e to double
      %less = fcmp ult T %d, %x
      %r = insertvalue {T, double, i1} poison, T %e, 0
      %s = insertvalue {T, double, i1} %r, double %narrow, 1
      %t = insertvalue {T, double, i1} %s, i1 %less, 2
      ret {T, double, i1} %t
    })",
                                "T", Type);
    EXPECT_EQ(answer("diff", Ir, {}, ".ll")["verdict"], "match") << Type;
    writeFile(Dir / "other.ll", replaceAll(Ir, "fsub", "fadd"));
    EXPECT_EQ(answer("diff", Ir, {"--against", Dir / "other.ll"}, ".ll")["verdict"], "mismatch")
        << Type;
  }
}

TEST_F(BugReport, ANewerLlvmIsTestedAsFarAsItsOutputCanBeRead) {
  auto WithOutput = [&](const std::string &Body) {
    fs::path Opt = Dir / ("llvm" + std::to_string(Count)) / "bin/opt";
    writeFile(Opt, "#!/bin/sh\n[ \"$1\" = --version ] && exec echo 'LLVM version 24.0.0git'\n"
                   "cat > /dev/null\necho 'define float @f() {\n" +
                       Body + "\n}'\n");
    fs::permissions(Opt, fs::perms::owner_all);
    return answer("diff", "define float @f() { ret float 0xFFF0000000000000 }",
                  {"--oracle", "interp", "--llvm", Opt.parent_path()}, ".ll");
  };
  EXPECT_EQ(WithOutput("ret float -inf")["verdict"], "match");
  EXPECT_EQ(WithOutput("ret float +inf")["verdict"], "mismatch");
  EXPECT_THAT(WithOutput("%x = novelty float")["diagnostic"].dump(),
              HasSubstr("LLVM 22 cannot read"));
}

} // namespace
} // namespace culprit::cli
