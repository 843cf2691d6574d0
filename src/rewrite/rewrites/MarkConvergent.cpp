// LLVM knows which of its intrinsics are convergent. Of other callees it knows only what the front
// end says, so those are told by name, and inline assembly by its mnemonics.
#include "Table.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

bool isCollective(const Function &F) {
  static const Regex Names(
      "^(_Z[0-9]+)?(barrier|work_group_|sub_group_|intel_sub_group_|async_work_group_|"
      "wait_group_events|__spirv_(ControlBarrier|Group|Subgroup)|__syncthreads|__syncwarp|"
      "__ockl_(wf|wg|activelane)|air\\.(wg\\.barrier|simd|quad))");
  return F.isDeclaration() && Names.match(F.getName());
}

bool isCollectiveAssembly(const CallBase &Call) {
  static const Regex Mnemonics(
      "(^|[^[:alnum:]_.])((bar|barrier|shfl|vote|match|redux|activemask|elect|mma|wmma|wgmma|"
      "ldmatrix|stmatrix)\\.|s_barrier|ds_(b?permute|swizzle)|v_(read(first)?|perm)lane)");
  auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Assembly && Mnemonics.match(Assembly->getAsmString());
}

} // namespace

void findUnmarkedConvergence(Module &M, EditList &Edits) {
  SetVector<Function *> Needed;
  for (Function &F : M)
    if (isCollective(F))
      Needed.insert(&F);
  for (CallBase &Call : all<CallBase>(M)) {
    if (Call.isConvergent() || isCollectiveAssembly(Call))
      Needed.insert(Call.getFunction());
    if (!Call.isConvergent() && isCollectiveAssembly(Call))
      Edits.add(Call, [](CallBase &C) { C.setConvergent(); });
  }
  for (size_t Next = 0; Next < Needed.size(); ++Next) {
    Function &F = *Needed[Next];
    bool IsCalled = false;
    for (User *U : F.users())
      if (auto *Call = dyn_cast<CallBase>(U)) {
        Needed.insert(Call->getFunction());
        IsCalled = true;
      }
    if (IsCalled && !F.isConvergent())
      Edits.add(F, [](Function &G) { G.setConvergent(); }).Label = "is not marked convergent";
  }
}

} // namespace culprit::rewrite
