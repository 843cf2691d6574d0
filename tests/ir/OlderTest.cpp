#include "culprit/ir/Older.h"

#include "Paths.h"
#include "culprit/ir/Case.h"
#include "culprit/ir/Module.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/support/Files.h"
#include "culprit/support/Process.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace culprit;
using namespace testing;

namespace {

std::string sample(const char *Name) {
  return readFile(test::sourceDir() / "tests/ir/older" / Name);
}

std::string printed(std::string_view Text, unsigned Major) {
  return ir::print(*ir::parse(Text), Major);
}

/// The instructions without names, hints and casts that do nothing.
std::string skeleton(std::string_view Text) {
  ir::OwnedModule M = ir::parse(Text);
  EXPECT_EQ(ir::verify(*M), std::nullopt);
  for (llvm::Function &F : *M)
    for (llvm::Instruction &I : llvm::make_early_inc_range(llvm::instructions(F))) {
      I.setName("");
      I.dropPoisonGeneratingFlags();
      I.dropUnknownNonDebugMetadata();
      I.setDebugLoc({});
      I.dropDbgRecords();
      if (llvm::isa<llvm::FPTruncInst, llvm::FPExtInst>(I))
        I.copyFastMathFlags(llvm::FastMathFlags());
      if (auto *Call = llvm::dyn_cast<llvm::CallInst>(&I)) {
        Call->setAttributes({});
        Call->setTailCall(false);
      }
      if (llvm::isa<llvm::BitCastInst>(I) && I.getType() == I.getOperand(0)->getType()) {
        I.replaceAllUsesWith(I.getOperand(0));
        I.eraseFromParent();
      }
    }
  std::string Bodies;
  llvm::raw_string_ostream Out(Bodies);
  for (llvm::Function &F : *M) {
    F.setAttributes({});
    F.clearMetadata();
    if (!F.isDeclaration())
      Out << F;
  }
  return replaceAll(replaceAll(Bodies, "inbounds nuw", "inbounds"), "%type.0", "%0");
}

std::optional<fs::path> assembler(unsigned Major) {
  if (auto Found = findProgram(fmt::format("llvm-as-{}", Major)))
    return Found;
  const char *Home = std::getenv("HOME");
  return findProgram(fmt::format("{}/.local/share/culprit/toolchains/llvm-{}/bin/llvm-as",
                                 Home ? Home : "", Major));
}

class EachRelease : public TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Older, EachRelease, Range(ir::OldestLlvm, ir::LinkedLlvm));

TEST_P(EachRelease, TheLinkedLlvmReadsTheSameInstructionsBack) {
  for (const char *Name : {"generic.ll", "nvptx.ll"}) {
    std::string Old = printed(sample(Name), GetParam());
    EXPECT_EQ(skeleton(Old), skeleton(sample(Name)));
    EXPECT_EQ(ir::misreadBy(Old, GetParam()), std::nullopt);
  }
}

TEST_P(EachRelease, ItsAssemblerAcceptsTheText) {
  auto Program = assembler(GetParam());
  if (!Program)
    GTEST_SKIP() << "LLVM " << GetParam() << " is not installed";
  for (const char *Name : {"generic.ll", "nvptx.ll"}) {
    ProcessResult Run = runCommand({{*Program}, {}, printed(sample(Name), GetParam())});
    EXPECT_TRUE(Run.succeeded()) << Name;
    EXPECT_EQ(Run.Errors, "") << Name;
  }
}

TEST(Older, TheModuleIsLeftAsItWas) {
  ir::OwnedModule M = ir::parse(sample("generic.ll"));
  std::string Before = ir::print(*M);
  ir::print(*M, 14);
  EXPECT_EQ(ir::print(*M), Before);
}

TEST(Older, HintsKeepTheirOldSpelling) {
  std::string Text = printed(sample("generic.ll"), 15);
  EXPECT_THAT(Text, HasSubstr("@callee(ptr readonly nocapture %p)"));
  EXPECT_THAT(Text, HasSubstr("{ argmemonly readonly }"));
  EXPECT_THAT(Text, HasSubstr("{ writeonly }"));
  EXPECT_THAT(Text, HasSubstr("@llvm.lifetime.start.p0(i64 8, ptr %slot)"));
  EXPECT_THAT(Text, HasSubstr("ptr %first, i32 2, <2 x i1> %mask)"));
  EXPECT_THAT(Text, HasSubstr(R"(c"ptr splat (or nneg)\00")"));
  EXPECT_THAT(printed(sample("generic.ll"), 20), HasSubstr("icmp samesign"));
}

TEST(Older, NvptxKernelsAreAnnotatedAndKeepTheirLines) {
  std::string Text = printed(sample("nvptx.ll"), 18);
  EXPECT_THAT(Text, HasSubstr("call void @llvm.nvvm.barrier0()"));
  EXPECT_THAT(Text, HasSubstr(R"(!{ptr @k, !"kernel", i32 1})"));
  EXPECT_THAT(Text, HasSubstr(R"(!{ptr @k, !"reqntidy", i32 2})"));
  EXPECT_THAT(Text, HasSubstr("call void @llvm.dbg.value(metadata float %x"));
  EXPECT_THAT(Text, HasSubstr("!DILocation(line: 12, column: 5"));
}

TEST(Older, TypedPointersNeedNoCastWhereUsesAgree) {
  std::string Text = printed(R"(
    define void @k(ptr addrspace(1) %out, ptr addrspace(1) %sum, i64 %i) {
      %at = getelementptr half, ptr addrspace(1) %out, i64 %i
      store half 0.0, ptr addrspace(1) %at
      call float @air.atomic.global.add.f32(ptr addrspace(1) %sum, float 1.0, i32 0)
      ret void
    }
    declare float @air.atomic.global.add.f32(ptr addrspace(1), float, i32)
    !air.kernel = !{!0}
    !0 = !{ptr @k})",
                             14);
  EXPECT_FALSE(ir::usesOpaquePointers(Text));
  EXPECT_THAT(Text, Not(HasSubstr("bitcast")));
  EXPECT_THAT(Text, HasSubstr("!{void (half addrspace(1)*, float addrspace(1)*, i64)* @k}"));
  EXPECT_THAT(Text, HasSubstr("declare float @air.atomic.global.add.f32(float addrspace(1)*,"));
}

/// What a function of constants returns, by LLVM's folder.
int64_t folded(std::string_view Text) {
  ir::OwnedModule M = ir::parse(Text);
  llvm::Function &F = *M->getFunction("f");
  for (llvm::Instruction &I : llvm::instructions(F))
    if (llvm::Constant *C = llvm::ConstantFoldInstruction(&I, M->getDataLayout()))
      I.replaceAllUsesWith(C);
  return llvm::cast<llvm::ConstantInt>(F.back().back().getOperand(0))->getSExtValue();
}

TEST(Older, ExpandedIntrinsicsAgreeWithTheFolder) {
  auto Check = [](const std::string &Type, const std::string &Call) {
    std::string Text =
        fmt::format("define {0} @f() {{\n%r = call {0} {1}\nret {0} %r\n}}", Type, Call);
    std::string Old = printed(Text, 14);
    EXPECT_THAT(Old, Not(HasSubstr("@llvm.")));
    EXPECT_EQ(folded(Old), folded(Text)) << Call;
  };
  for (const char *Bits : {"0000", "8000", "0001", "83FF", "0400", "FBFF", "7C00", "FC00", "7C01",
                           "FDFF", "7E00", "FFFF"})
    for (int Class = 0; Class < 10; ++Class)
      Check("i1", fmt::format("@llvm.is.fpclass.f16(half 0xH{}, i32 {})", Bits, 1 << Class));
  for (char Sign : {'s', 'u'})
    for (int Left : {-1, 1, 2})
      Check("i8", fmt::format("@llvm.{}cmp.i8.i32(i32 {}, i32 1)", Sign, Left));
}

TEST(Older, WideLaneMovesGoWordByWord) {
  std::string Text = printed(R"(define double @f(double %x, i32 %lane) {
      %r = call double @llvm.amdgcn.readlane.f64(double %x, i32 %lane)
      ret double %r
    })",
                             18);
  EXPECT_THAT(Text,
              ContainsRegex("(call i32 @llvm.amdgcn.readlane\\(i32 %[0-9]+, i32 %lane.*){2}"));
  EXPECT_THAT(Text, Not(HasSubstr("readlane.f64")));
}

TEST(Older, AnUnknownIntrinsicIsRefusedByName) {
  const char *Text = "define void @f() {\ncall void @llvm.nvvm.griddepcontrol.wait()\nret void\n}";
  EXPECT_THAT([&] { printed(Text, 19); },
              ThrowsMessage<Error>(HasSubstr("LLVM 19 has no way to say @llvm.nvvm.griddepc")));
  EXPECT_THAT(printed(Text, 20), HasSubstr("griddepcontrol"));
}

TEST(Older, OnlyNewSpellingsAreMisread) {
  auto Calling = [](const char *Name, const char *Parameter, const char *Value) {
    return fmt::format("declare void @{0}({1})\ndefine void @f() {{\ncall void @{0}({1} {2})\n"
                       "ret void\n}}",
                       Name, Parameter, Value);
  };
  std::string New = Calling("llvm.nvvm.barrier.cta.sync.aligned.all", "i32", "0");
  EXPECT_THAT(ir::misreadBy(New, 20), Optional(HasSubstr("barrier.cta.sync")));
  EXPECT_EQ(ir::misreadBy(New, 21), std::nullopt);
  EXPECT_EQ(ir::misreadBy(Calling("llvm.nvvm.barrier0", "", ""), 14), std::nullopt);
}

TEST(Older, OpaquePointersAreToldFromNames) {
  EXPECT_TRUE(ir::usesOpaquePointers("declare void @f(ptr)"));
  EXPECT_FALSE(ir::usesOpaquePointers("ptr: %ptr = load i8, i8* @ptr ; ptr\n!0 = !{!\"a ptr\"}"));
}

} // namespace
