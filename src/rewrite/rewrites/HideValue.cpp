// Through a volatile stack slot, which every back end has and none may see into. Empty inline
// assembly would be gone before ptxas runs.
#include "Table.h"
#include "Values.h"

using namespace llvm;

namespace culprit::rewrite {
namespace {

bool isVolatile(const Value *V) {
  return isa<Instruction>(V) && cast<Instruction>(V)->isVolatile();
}

bool isVisible(const Value &V) {
  Type *T = V.getType();
  // Lanes that are no whole bytes share them in memory, and with them their poison.
  if (T->isVectorTy() && T->getScalarSizeInBits() % 8)
    return false;
  return (T->isIntOrIntVectorTy() || T->isFPOrFPVectorTy()) && !isVolatile(&V) &&
         !all_of(V.users(), isVolatile);
}

void hide(Value &V, Function &F, IRBuilderBase &B) {
  AllocaInst *Slot = makeSlot(F, V.getType(), "hide");
  Instruction *Store = B.CreateStore(&V, Slot, /*isVolatile=*/true);
  Value *Hidden = B.CreateLoad(V.getType(), Slot, /*isVolatile=*/true, V.getName() + ".hidden");
  V.replaceUsesWithIf(Hidden, [&](const Use &U) { return U.getUser() != Store; });
}

void hideParameter(Argument &Parameter) {
  Function &F = *Parameter.getParent();
  IRBuilder<> B(&F.getEntryBlock().front());
  hide(Parameter, F, B);
}

void hideResult(Instruction &I) {
  IRBuilder<> B(&I);
  insertAfter(B, I);
  hide(I, *I.getFunction(), B);
}

} // namespace

void findVisibleValues(Module &M, EditList &Edits) {
  for (Function &F : M) {
    for (Argument &Parameter : F.args())
      if (isVisible(Parameter))
        Edits.add(Parameter, hideParameter).Label = "parameter " + nameOf(Parameter);
    for (Instruction &I : instructions(F))
      if (isVisible(I) && !I.isTerminator())
        Edits.add(I, hideResult);
  }
}

} // namespace culprit::rewrite
