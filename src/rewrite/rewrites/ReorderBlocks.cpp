#include "Table.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

/// The first block that stands before its immediate dominator.
const BasicBlock *firstMisplaced(Function &F) {
  DominatorTree Dominators(F);
  SmallPtrSet<const BasicBlock *, 32> Earlier;
  for (const BasicBlock &Block : F) {
    const DomTreeNode *Node = Dominators.getNode(&Block);
    if (Node && Node->getIDom() && !Earlier.contains(Node->getIDom()->getBlock()))
      return &Block;
    Earlier.insert(&Block);
  }
  return nullptr;
}

/// Unreachable blocks end up last.
void reorder(Function &F) {
  BasicBlock *Last = nullptr;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    if (Last)
      Block->moveAfter(Last);
    Last = Block;
  }
}

} // namespace

void findMisorderedBlocks(Module &M, EditList &Edits) {
  for (Function &F : M)
    if (const BasicBlock *Block = F.empty() ? nullptr : firstMisplaced(F))
      Edits.add(F, reorder).Label = nameOf(*Block) + " stands before a block that dominates it";
}

} // namespace culprit::rewrite
