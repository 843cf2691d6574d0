#include "Table.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace culprit::rewrite {

static void routeThroughOneBlock(Instruction &Branch, BasicBlock &Target) {
  BasicBlock *From = Branch.getParent();
  BasicBlock *Via =
      BasicBlock::Create(Target.getContext(), "edge", Target.getParent(), From->getNextNode());
  IRBuilder<>(Via).CreateBr(&Target)->setDebugLoc(Branch.getDebugLoc());
  Branch.replaceSuccessorWith(&Target, Via);
  for (PHINode &Phi : Target.phis()) {
    Phi.setIncomingBlock(Phi.getBasicBlockIndex(From), Via);
    Phi.removeIncomingValueIf([&](unsigned Index) { return Phi.getIncomingBlock(Index) == From; });
  }
}

void findDuplicateEdges(Module &M, EditList &Edits) {
  for (Instruction &Branch : all(M)) {
    if (!isa<BranchInst, SwitchInst>(Branch))
      continue;
    for (BasicBlock *Target : SetVector<BasicBlock *>(from_range, successors(&Branch)))
      if (!Target->phis().empty() && count(successors(&Branch), Target) > 1)
        Edits.add(Branch, [Target](Instruction &I) { routeThroughOneBlock(I, *Target); }).Label =
            std::string(Branch.getOpcodeName()) + " with several edges to the phis of " +
            nameOf(*Target);
  }
}

} // namespace culprit::rewrite
