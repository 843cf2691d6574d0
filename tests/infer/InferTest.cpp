#include "culprit/infer/Infer.h"
#include "Paths.h"
#include "culprit/interp/Reference.h"
#include "culprit/ir/Bind.h"
#include "culprit/ir/Case.h"
#include "culprit/ir/Module.h"
#include "culprit/launch/LaunchFile.h"

#include <gmock/gmock.h>

namespace culprit::infer {
namespace {

struct Guessed {
  launch::Launch Launch;
  interp::Reference Result;
};

/// Through the launch's text, as a user who runs the saved file has it.
Guessed guess(const std::string &Ir) {
  ir::OwnedModule M = ir::parse(ir::makeCase(Ir, "").Ir);
  launch::Launch L = inferLaunches(ir::findKernel(*M, "")).at(0);
  if (launch::LaunchFiles Saved = launch::formatLaunch(L, "k"); Saved.Arrays.empty())
    L = launch::parseLaunch(Saved.Text, "k.json");
  EXPECT_TRUE(L.Inferred);
  return {L, interp::interpret(*M, ir::bind(*M, L))};
}

TEST(Infer, SizesAndTypesBuffersByTheirAccesses) {
  Guessed G = guess(R"(define void @f(ptr %out, ptr %in) {
    %p = getelementptr i32, ptr %in, i64 9
    %bits = load i32, ptr %p
    %x = bitcast i32 %bits to float
    %y = fpext float %x to double
    store double %y, ptr %out
    ret void })");
  ASSERT_EQ(G.Launch.Buffers.size(), 2U);
  EXPECT_EQ(G.Launch.Buffers[0].Type, launch::ElementType::F64);
  EXPECT_EQ(G.Launch.Buffers[1].Type, launch::ElementType::F32);
  EXPECT_EQ(G.Launch.Buffers[1].count(), 10U);
  EXPECT_EQ(G.Result.Counts.Exact, 1U);
}

TEST(Infer, GivesOneThreadToAKernelWhoseThreadsWouldAllDoTheSame) {
  auto Threads = [](const std::string &Update) {
    return launch::volume(guess("define ptx_kernel void @k(ptr %p) {\n" + Update + "\nret void\n}")
                              .Launch.Main.Block);
  };
  EXPECT_EQ(Threads("store i32 1, ptr %p"), 1U);
  EXPECT_GT(Threads("atomicrmw add ptr %p, i32 1 monotonic"), 1U);
}

TEST(Infer, KeepsWhatAParameterPromises) {
  Guessed G =
      guess("define void @f(ptr dereferenceable(40) %out) { store i32 1, ptr %out ret void }");
  EXPECT_EQ(G.Result.Result, Verdict::Ok);
  EXPECT_EQ(G.Launch.Buffers.at(0).count(), 10U);
}

TEST(Infer, FollowsPointersInsideBuffers) {
  Guessed G = guess(R"(define void @f(ptr %descriptor) {
    %field = getelementptr i8, ptr %descriptor, i64 8
    %data = load ptr, ptr %field
    store i16 5, ptr %data
    ret void })");
  EXPECT_EQ(G.Result.Result, Verdict::Ok);
  EXPECT_EQ(G.Launch.Buffers.at(0).Pointers.at(0).At, 8U);
}

TEST(Infer, FindsTheValueThatOpensABranch) {
  Guessed G = guess(R"(define void @f(ptr %out, i32 %key) {
    %open = icmp eq i32 %key, 4711
    br i1 %open, label %in, label %end
  in:
    store i32 1, ptr %out
    br label %end
  end:
    ret void })");
  EXPECT_EQ(G.Result.Counts.Exact, 1U);
}

TEST(Infer, KeepsToTheRequiredGroupSize) {
  Guessed G = guess(R"(target triple = "nvptx64-nvidia-cuda"
    @s = external addrspace(3) global [0 x i32]
    define ptx_kernel void @f(ptr %out) "nvvm.reqntid"="48" {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %own = getelementptr i32, ptr addrspace(3) @s, i32 %t
    store i32 %t, ptr addrspace(3) %own
    %p = getelementptr i32, ptr %out, i32 %t
    store i32 %t, ptr %p
    ret void })");
  EXPECT_EQ(G.Launch.Main.Block, (launch::Dim3{48, 1, 1}));
  EXPECT_EQ(G.Launch.Main.SharedBytes, 192U);
  EXPECT_EQ(G.Result.Counts.Exact, 48U);
}

TEST(Infer, GrowsABufferToItsAccessesOnBothSides) {
  Guessed G = guess(R"(define void @f(ptr %p) {
    %far = getelementptr inbounds i32, ptr %p, i64 100000
    %before = getelementptr inbounds i32, ptr %p, i64 -3
    %x = load i32, ptr %far
    store i32 %x, ptr %before
    ret void })");
  EXPECT_EQ(G.Result.Result, Verdict::Ok);
  EXPECT_EQ(G.Result.Counts.Exact, 1U);
}

TEST(Infer, GivesContentsToAnExternalVariable) {
  EXPECT_EQ(guess(R"(@bias = external global i32
    define i32 @f() { %x = load i32, ptr @bias ret i32 %x })")
                .Result.Counts.Exact,
            1U);
}

TEST(Infer, HidesNoRaceByIdlingThreads) {
  EXPECT_EQ(guess(R"(define ptx_kernel void @f(ptr %sum, i32 %n) {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %works = icmp slt i32 %t, %n
    br i1 %works, label %add, label %end
  add:
    %old = load i32, ptr %sum
    %new = add i32 %old, %n
    store i32 %new, ptr %sum
    br label %end
  end:
    ret void })")
                .Result.Result,
            Verdict::Invalid);
}

TEST(Infer, GivesItsBestWhenNothingIsValid) {
  EXPECT_EQ(guess("define void @f(ptr %out) { unreachable }").Result.Result, Verdict::Invalid);
}

} // namespace
} // namespace culprit::infer
