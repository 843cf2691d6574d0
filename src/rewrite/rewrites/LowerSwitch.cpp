// LLVM's pass takes a whole function; here each switch is a site. A switch on undef or poison is
// undefined already, so comparing the value several times needs no freeze.
#include "ControlFlow.h"
#include "Table.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace culprit::rewrite {

void lowerSwitch(SwitchInst &Switch) {
  BasicBlock *Start = Switch.getParent();
  IRBuilder<> B(&Switch);
  auto MoveEdge = [&](BasicBlock *Target) {
    for (PHINode &Phi : Target->phis())
      Phi.setIncomingBlock(Phi.getBasicBlockIndex(Start), B.GetInsertBlock());
  };
  unsigned Left = Switch.getNumCases();
  if (!Left)
    B.CreateBr(Switch.getDefaultDest());
  for (const auto &Case : Switch.cases()) {
    BasicBlock *Next = Switch.getDefaultDest();
    if (--Left)
      Next = BasicBlock::Create(B.getContext(), "switch.next", Start->getParent(),
                                B.GetInsertBlock()->getNextNode());
    B.CreateCondBr(B.CreateICmpEQ(Switch.getCondition(), Case.getCaseValue(), "switch.is"),
                   Case.getCaseSuccessor(), Next);
    MoveEdge(Case.getCaseSuccessor());
    if (Left)
      B.SetInsertPoint(Next);
  }
  MoveEdge(Switch.getDefaultDest());
  Switch.eraseFromParent();
}

void findSwitches(Module &M, EditList &Edits) {
  for (SwitchInst &Switch : all<SwitchInst>(M))
    Edits.add(Switch, lowerSwitch);
}

} // namespace culprit::rewrite
