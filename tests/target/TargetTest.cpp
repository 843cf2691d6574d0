#include "culprit/target/Target.h"

#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

using namespace culprit::target;

namespace {

class Targets : public testing::Test {
protected:
  const llvm::Function &function(const std::string &Text) {
    llvm::SMDiagnostic Failure;
    M = llvm::parseAssemblyString(Text, Failure, Context);
    return *M->begin();
  }

  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> M;
};

TEST_F(Targets, EachIsFoundByItsOwnNameAndTriple) {
  for (const Target &T : allTargets()) {
    EXPECT_EQ(findTarget(T.Name), &T);
    EXPECT_EQ(&targetOfTriple(T.Triple), &T);
    EXPECT_EQ(llvm::DataLayout(T.Layout).getAllocaAddrSpace(), T.PrivateSpace);
  }
  EXPECT_EQ(targetOfTriple("aarch64-linux-gnu").Id, Family::Host);
  EXPECT_EQ(targetOfTriple("spirv64").space(0), Space::Private);
}

TEST_F(Targets, TheCpuOptionOverridesTheFunctionsWaveSize) {
  const llvm::Function &F = function(R"(target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @k() "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" { ret void })");
  EXPECT_TRUE(isKernel(F));
  EXPECT_EQ(fixedSubgroupSize(F), 64U);
  EXPECT_EQ(fixedSubgroupSize(F, "gfx1030"), 32U);
  EXPECT_EQ(fixedSubgroupSize(F, "gfx90a:xnack-"), 64U);
}

TEST_F(Targets, AirKernelsAreDescribedByMetadata) {
  const llvm::Function &F = function(R"(define void @k(ptr addrspace(1) %out, i32 %id) { ret void }
    define void @helper() { ret void }
    !air.kernel = !{!0}
    !0 = !{ptr @k, !{}, !{!1, !2}}
    !1 = !{i32 0, !"air.buffer", !"air.location_index", i32 5, i32 1}
    !2 = !{i32 1, !"air.thread_position_in_grid"})");
  EXPECT_TRUE(isKernel(F));
  EXPECT_FALSE(isKernel(*M->getFunction("helper")));
  ASSERT_EQ(airParameters(F).size(), 2U);
  EXPECT_EQ(airParameters(F)[0].Slot, 5U);
  EXPECT_EQ(airParameters(F)[1].Kind, "thread_position_in_grid");
}

} // namespace
