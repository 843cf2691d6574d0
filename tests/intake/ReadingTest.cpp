// What is taken from the text of a report, before anything is compiled.
#include "Commands.h"
#include "Markup.h"
#include "MentionedLaunches.h"
#include "Mentions.h"
#include "Pairs.h"
#include "SourceBlocks.h"
#include "culprit/ir/Case.h"
#include "culprit/ir/Pasted.h"
#include "culprit/support/Text.h"

#include <gmock/gmock.h>

namespace culprit::intake {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

CompileCommand onlyCommand(const std::string &Text) {
  std::vector<CompileCommand> Found = findCommands(split(Text, '\n'));
  EXPECT_EQ(Found.size(), 1U) << Text;
  return Found.empty() ? CompileCommand() : Found[0];
}

TEST(Commands, TakeTheOptionsThatChooseARoute) {
  CompileCommand C =
      onlyCommand("; RUN: bin/opt-15 -S -passes='sroa,loop-mssa(licm)' < %s \\\n"
                  "; RUN:   | llc -march=amdgcn -mcpu gfx90a:xnack- -O1 -global-isel");
  EXPECT_EQ(C.Passes, "sroa,loop-mssa(licm)");
  EXPECT_THAT(C.LlcFlags, ElementsAre("-O1", "-global-isel"));
  EXPECT_EQ(C.Triple, "amdgcn-amd-amdhsa");
  EXPECT_EQ(C.Cpu, "gfx90a");
  EXPECT_EQ(C.Release, "15");
  EXPECT_EQ(onlyCommand("Run `opt -gvn -dse x.ll`.").Passes, "module(gvn,dse)");
  C = onlyCommand("$ clang-trunk -Os -fwrapv -mllvm -slp-threshold=-9 a.c && ./a.out");
  EXPECT_EQ(C.Passes, "default<Os>");
  EXPECT_THAT(C.ClangFlags, ElementsAre("-fwrapv"));
  EXPECT_THAT(C.OptFlags, ElementsAre("-slp-threshold=-9"));
}

TEST(Commands, AreReadAsPeopleQuoteThem) {
  for (const char *Line :
       {"Only with the flags `-O2 -global-isel`.", "C:\\bin\\llc.exe -O2 –global-isel"})
    EXPECT_THAT(onlyCommand(Line).LlcFlags, ElementsAre("-O2", "-global-isel")) << Line;
  EXPECT_EQ(onlyCommand("opt -passes=‘gvn’ t.ll").Passes, "gvn");
  EXPECT_THAT(onlyCommand("clang -O1 -fglobal-isel t.c").LlcFlags,
              testing::Contains("-global-isel"));
  EXPECT_THAT(findCommands(split("gcc -O2 -fwrapv t.c\n- an item", '\n')), IsEmpty());
}

TEST(Commands, TakeNothingThatLoadsOrWritesAFile) {
  CompileCommand C = onlyCommand("opt -O2 -load-pass-plugin=./p.so -passes=dot-cfg -mattr=../x "
                                 "-pass-remarks-output=y @args -o out.ll");
  EXPECT_EQ(C.Passes, "default<O2>");
  EXPECT_THAT(C.OptFlags, IsEmpty());
  EXPECT_THAT(C.Ignored,
              ElementsAre("-load-pass-plugin", "-passes", "-mattr", "-pass-remarks-output"));
  EXPECT_THAT(onlyCommand("clang -O2 -fplugin=p.so -include x.h -MF y a.c").ClangFlags, IsEmpty());
}

TEST(Commands, AreNotFoundInProseOrInALink) {
  EXPECT_THAT(findCommands(split("We opt out of llc here.\nclang foo.c foo.s && ./a.out", '\n')),
              IsEmpty());
}

TEST(Commands, ThatStopAtIrChooseNoBackEnd) {
  CompileCommand C = onlyCommand("clang -O3 -S -emit-llvm a.c");
  EXPECT_EQ(C.Passes, "default<O3>");
  EXPECT_FALSE(C.GeneratesCode);
  C = onlyCommand("clang -O3 -Xclang -disable-llvm-passes -emit-llvm a.c -o - | opt -passes=gvn");
  EXPECT_EQ(C.Passes, "gvn");
  EXPECT_THAT(C.LlcFlags, IsEmpty());
  EXPECT_EQ(onlyCommand("clang -O2 -mllvm -disable-llvm-optzns a.c").Passes, std::nullopt);
}

TEST(Commands, ThatOnlyGiveTheRightAnswerComeLast) {
  EXPECT_EQ(findCommands(split("clang -O0 a.c\nclang -O3 a.c", '\n')).at(0).Passes, "default<O3>");
}

bool isPair(const std::string &Between, const std::string &Before = "") {
  ReportText Text(Before + "\n```\ndefine i8 @f() {\n}\n```\n" + Between +
                  "\n```\ndefine i8 @f() {\n}\n```");
  return !findPairs(Text, {{"f", 2, 3, 1}, {"f", 7, 8, 2}}, findCommands(Text.lines())).empty();
}

TEST(Pairs, NeedWordsThatSaySo) {
  for (const char *Words :
       {"=>", "is turned into", "After the pass:", "is mis-optimized to:", "→",
        "Target:", "### Actual", "<details><summary>After</summary>",
        "That is correct if n < 0. The input becomes:", "Optimized (should be the same):",
        "`opt -passes=gvn reduced.ll` gives"})
    EXPECT_TRUE(isPair(Words)) << Words;
  EXPECT_TRUE(isPair("", "opt -passes=gvn"));
  for (const char *Words :
       {"", "and", "I reduced it to:", "Expected output:", "It should become",
        "If I change the flag, this gives the right result:", "After replacing the select:",
        "This one gives a wrong result too:", "The second function produces 3 for 7:",
        "The same happens after an update, with this code:", "It boils down to:",
        "I simplified it to:", "Another case that results in a crash"})
    EXPECT_FALSE(isPair(Words)) << Words;
}

/// The first lines of the pairs among functions that stand each in a fence, after its words.
std::vector<std::pair<size_t, size_t>>
pairsAmong(std::initializer_list<std::pair<std::string, std::string>> WordsAndNames) {
  std::string Text;
  std::vector<Definition> Functions;
  for (const auto &[Words, Name] : WordsAndNames) {
    Text.append(Words).append("\n```\ndefine i8 @").append(Name).append("() {\n}\n```\n");
    size_t First = 5 * Functions.size() + 2;
    Functions.push_back({Name, First, First + 1, Name == "f" ? Functions.size() + 1 : 1});
  }
  std::vector<std::pair<size_t, size_t>> Found;
  for (const Pair &P : findPairs(ReportText(Text), Functions, {}))
    Found.emplace_back(P.Before.First, P.After.First);
  return Found;
}

TEST(Pairs, NeedNotStandInOrder) {
  auto Is = [](size_t Before, size_t After) { return ElementsAre(testing::Pair(Before, After)); };
  EXPECT_THAT(pairsAmong({{"Input", "f"}, {"Expected", "f"}, {"Actual", "f"}}), Is(2, 12));
  EXPECT_THAT(pairsAmong({{"The pass emits this:", "f"}, {"from this code:", "f"}}), Is(7, 2));
  EXPECT_THAT(pairsAmong({{"", "tgt"}, {"", "src"}}), Is(7, 2));
  EXPECT_THAT(pairsAmong({{"", "g"}, {"is turned into", "g_opt"}}), Is(2, 7));
  EXPECT_THAT(pairsAmong({{"", "g"}, {"is passed into", "h"}}), IsEmpty());
}

TEST(Markup, LeavesTheCodeOnItsLines) {
  EXPECT_EQ(withoutHtml("<pre><code class=\"c\">a &lt; b &amp;lt;\n@&#8203;f</code></pre>"),
            "a < b &lt;\n@f");
  ReportText Diff("```diff\n@@ -1 +1 @@\n define i8 @f() {\n-ret i8 1\n+ret i8 2\n }\n```");
  EXPECT_EQ(withDiffSide(Diff, DiffSide::New),
            "```diff\n\n define i8 @f() {\n\n ret i8 2\n }\n```");
}

TEST(Pairs, AreKnownByTheirNames) {
  EXPECT_EQ(partnerOf("src"), "tgt");
  EXPECT_EQ(partnerOf("src_2"), "tgt_2");
  EXPECT_EQ(partnerOf("fold_before"), "fold_after");
  EXPECT_EQ(partnerOf("srcs"), "");
}

TEST(Alive2, ListingsBecomeIrWithTheSameMeaning) {
  std::string Ir = ir::makeCase(ir::respellAlive2(R"(
define i8 @f(i8 noundef %#0, ptr nocapture align(4) %p, <2 x float> %v) nofree noundef {
#1:
  %#2 = smin i8 noundef %#0, 255
  %o = sadd_overflow i8 %#2, 3
  %c = extractvalue {i8, i1} %o, 1
  %z = ctlz i8 %#2, 0
  %r = !range i8 %z, i8 0, i8 9
  %s = fadd nnan <2 x float> %v, { 1.500000, 0x7f800000 }
  %w = shufflevector <2 x float> %s, <2 x float> poison, 1, 4294967295
  %g = gep inbounds ptr nocapture align(4) %p, 8 x i64 1, 1 x i64 4
  store <2 x float> %w, ptr %g, align 4
  br i1 %c, label %#3, label %end
#3:
  assume i1 0
end:
  %e = phi i8 [ %r, %#1 ]
  ret i8 %e
})")
                                    .Text,
                                "")
                       .Ir;
  for (const char *Part : {"noundef i8 @f(", "@llvm.smin(i8 %_0, i8 255)",
                           "@llvm.ctlz(i8 %_2, i1 0)", "range(i8 0, 9)", "<i32 1, i32 poison>",
                           "inbounds [8 x i8]", "unreachable", "bitcast (i32 1069547520 to float)"})
    EXPECT_THAT(Ir, HasSubstr(Part));
}

TEST(Alive2, LeavesLlvmsOwnFormAlone) {
  const char *Function =
      "define i8 @f(i8 %x) {\nentry:\n  %y = call i8 @g(i8 noundef %x)\n  ret i8 %y\n}\n";
  EXPECT_FALSE(ir::respellAlive2(std::string(Function) + "=>\n" + Function).HadListing);
}

TEST(Mentions, GiveTheTargetTheGpuAndTheInputs) {
  ReportText Text("# [AMDGPU] Wrong sum on an MI250 with clang version 16.0.6\n"
                  "sum<<<2, 96>>>(p); f(4711) is wrong.\n"
                  "Example:\ni8 %a = #xfe (254, -2)\n<2 x i1> %b = < poison, #x1 (1) >\n\n");
  EXPECT_EQ(mentionedTriple(Text), "amdgcn-amd-amdhsa");
  EXPECT_EQ(mentionedGpu(Text, target::Family::Amdgpu), "gfx90a");
  EXPECT_THAT(mentionedReleases(Text), ElementsAre(16));
  EXPECT_EQ(mentionedLevel(ReportText("Wrong code at -O{s,2}")), "Os");
  EXPECT_THAT(mentionedMacros(ReportText("build('-DN=2 -DOTHER')"), "a[N]"), ElementsAre("-DN=2"));
  infer::Hints Hints = mentionedInputs(Text);
  EXPECT_EQ(Hints.Blocks.at(0).second[0], 96U);
  EXPECT_THAT(Hints.Integers, testing::Contains(4711));
  EXPECT_EQ(std::get<launch::Arg::Bits>(Hints.Examples.at(0).at(0).Value).Hex, "fe");
  EXPECT_EQ(std::get<launch::Arg::List>(Hints.Examples.at(0).at(1).Value).Items.size(), 2U);
}

TEST(Mentions, TellALevelFromOtherWords) {
  EXPECT_EQ(mentionedLevel(ReportText("Right at -O0, wrong at `O3`")), "O3");
  EXPECT_EQ(mentionedLevel(ReportText("| OS | Linux |, import os, -o1")), "");
}

TEST(Mentions, GiveTheShapeOfABlockThroughNames) {
  auto Shape = [](const std::string &Text) {
    auto Found = mentionedBlocks(ReportText(Text));
    return Found.size() == 1 && Found[0].first == "k" ? Found[0].second : launch::Dim3{0, 0, 0};
  };
  EXPECT_THAT(Shape("k<<< (n + 9) / 10, 10 >>>(p);"), ElementsAre(10, 1, 1));
  EXPECT_THAT(Shape("#define T 512 // each\nint t = T, T2 = 3;\nk<float><<<g, t, 0, s>>>();"),
              ElementsAre(512, 1, 1));
  EXPECT_THAT(Shape("const int W = 8;\ndim3 b(W, 4);\nk<<<dim3(2, 2), b>>>();"),
              ElementsAre(8, 4, 1));
  EXPECT_THAT(Shape("hipLaunchKernelGGL((k<int>), dim3(4), dim3(96u), 0, 0, p);"),
              ElementsAre(96, 1, 1));
  for (const char *Unknown : {"int t = n / 2; k<<<1, t>>>();", "int a = b, b = a; k<<<1, a>>>();"})
    EXPECT_THAT(Shape(Unknown), ElementsAre(0, 0, 0)) << Unknown;
}

TEST(Markup, OfPromptsNumbersAndPatchesGoes) {
  for (const char *Code : {"[repl]$ int f() {\n[repl]! ?   g();\n[repl]! ? }",
                           " 9 | int f() {\n10 |   g();\n11 | }", "+int f() {\n+  g();\n+}"})
    EXPECT_EQ(withoutMargin(Code), "int f() {\n  g();\n}") << Code;
  const std::string Sum = "int f() {\n  return\n  1 \n+ 2;\n}";
  EXPECT_EQ(withoutMargin(Sum), Sum);
}

TEST(Sources, AreKnownHoweverTheKernelIsDeclaredOrQuoted) {
  auto First = [](const std::string &Code) {
    SourceBlock Found = findSources(ReportText("```\n" + Code + "\n```")).at(0);
    return std::pair(Found.Language, std::string(trim(Found.Readings.front())));
  };
  const std::string OpenCl = "void kernel k(global int *p) { *p = 1; }";
  EXPECT_THAT(First(OpenCl), testing::Pair(capture::Language::OpenCl, OpenCl));
  const std::string Cuda = "extern \"C\" __global__ void kernel(int *p) { *p = 1; }";
  EXPECT_THAT(First(Cuda), testing::Pair(capture::Language::Cuda, Cuda));
  EXPECT_THAT(First("k = RawKernel(r'''" + Cuda + "''', 'kernel')"),
              testing::Pair(capture::Language::Cuda, Cuda));
}

TEST(Sources, AreCutOutOfWhatStandsRoundThem) {
  auto Last = [](const std::string &Text) {
    return std::string(trim(findSources(ReportText(Text)).at(0).Readings.back()));
  };
  const std::string Kernel = "__kernel void k(__global int *p) { *p = 1; }";
  EXPECT_EQ(Last("```py\nprg = cl.Program(ctx, \"\"\"\n" + Kernel + "\n\"\"\").build()\n```"),
            Kernel);
  EXPECT_EQ(Last("```c\nconst char *s =\n  \"" + Kernel + "\\n\";\nint main() {}\n```"), Kernel);
  EXPECT_EQ(Last("It's wrong.\n% cat a.c\nint main() {\n\n  return 0;\n}\n% ./a.out"),
            "int main() {\n\n  return 0;\n}");
  EXPECT_EQ(Last("```jl\nusing CL\nconst k = \"\n" + Kernel + "\n\"\nrun(k)\n```"), Kernel);
  EXPECT_THAT(findSources(ReportText("```c\n#define N 4\n```\nand\n```c\n" + Kernel + "\n```"))
                  .at(0)
                  .Readings,
              testing::Contains(HasSubstr("N 4")));
  EXPECT_THAT(
      findSources(ReportText("```c\n#include <CL/cl.h>\n" + Kernel + "\n```")).at(0).Readings,
      testing::Each(Not(HasSubstr("include"))));
  EXPECT_EQ(trim(findSources(
                     ReportText("```\n__global__ void k() {}\nint main() { thrust::sort(); }\n```"))
                     .at(0)
                     .Readings.front()),
            "__global__ void k() {}");
}

TEST(Sources, IncludeNoFileByItsPath) {
  std::string Code =
      findSources(ReportText("```c\n#include \"../own.h\"\n#include </tmp/own.h>\n"
                             "#embed \"own\"\n#include <stdio.h>\nint main() {}\n```"))
          .at(0)
          .Readings.front();
  EXPECT_THAT(Code, Not(HasSubstr("own")));
  EXPECT_THAT(Code, HasSubstr("<stdio.h>"));
}

} // namespace
} // namespace culprit::intake
