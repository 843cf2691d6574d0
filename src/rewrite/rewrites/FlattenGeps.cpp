#include "Table.h"
#include "Values.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

void flatten(GetElementPtrInst &Outer) {
  // In unreachable code a GEP may be its own base.
  SetVector<GEPOperator *> Chain;
  Value *Base = &Outer;
  while (isa<GEPOperator>(Base) && Chain.insert(cast<GEPOperator>(Base)))
    Base = Chain.back()->getPointerOperand();
  if (isa<GEPOperator>(Base))
    return;
  IRBuilder<> B(&Outer);
  Value *Offset = nullptr;
  bool InBounds = true;
  for (GEPOperator *Step : reverse(Chain)) {
    Value *Part = emitGEPOffset(&B, Outer.getDataLayout(), Step, /*NoAssumptions=*/true);
    Offset = Offset ? B.CreateAdd(Offset, Part) : Part;
    InBounds &= Step->isInBounds();
  }
  replaceAndSweep(Outer,
                  InBounds ? B.CreateInBoundsPtrAdd(Base, Offset) : B.CreatePtrAdd(Base, Offset));
}

bool isOverByteArray(const GetElementPtrInst &Gep) {
  Type *T = Gep.getSourceElementType();
  return T->isArrayTy() && T->getArrayElementType()->isIntegerTy(8);
}

} // namespace

void findNestedGeps(Module &M, EditList &Edits) {
  for (GetElementPtrInst &Gep : all<GetElementPtrInst>(M))
    if (Gep.getType()->isPointerTy() &&
        (isa<GEPOperator>(Gep.getPointerOperand()) || isOverByteArray(Gep)))
      Edits.add(Gep, flatten);
}

} // namespace culprit::rewrite
