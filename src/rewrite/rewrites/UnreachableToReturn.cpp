// In kernels only: a return in a callee would resume its caller.
#include "Table.h"
#include "Values.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

bool isTrap(const Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && (Call->getIntrinsicID() == Intrinsic::trap ||
                  Call->getIntrinsicID() == Intrinsic::ubsantrap);
}

void toReturn(UnreachableInst &End) {
  Function &F = *End.getFunction();
  // After a call that is known not to return, the next pass would put `unreachable` back.
  F.removeFnAttr(Attribute::NoReturn);
  for (Instruction &I : *End.getParent())
    if (auto *Call = dyn_cast<CallBase>(&I); Call && !isa<IntrinsicInst>(Call)) {
      Call->removeFnAttr(Attribute::NoReturn);
      if (Function *Callee = Call->getCalledFunction())
        Callee->removeFnAttr(Attribute::NoReturn);
    }
  Type *Result = F.getReturnType();
  IRBuilder<> B(&End);
  B.Insert(ReturnInst::Create(F.getContext(),
                              Result->isVoidTy() ? nullptr : Constant::getNullValue(Result)));
  End.eraseFromParent();
}

void dropTrap(UnreachableInst &End) {
  for (Instruction &I : make_early_inc_range(*End.getParent()))
    if (isTrap(I))
      I.eraseFromParent();
  toReturn(End);
}

} // namespace

void findUnreachables(Module &M, EditList &Edits) {
  for (UnreachableInst &End : all<UnreachableInst>(M)) {
    if (!isEntry(*End.getFunction()))
      continue;
    Edits.add(End, toReturn);
    if (any_of(*End.getParent(), isTrap)) {
      Edit &WithTrap = Edits.add(End, dropTrap);
      WithTrap.Part = "traps";
      WithTrap.IsConditional = true;
    }
  }
}

} // namespace culprit::rewrite
