// Zero, and not the phi's other input: that one may be poison (llvm/llvm-project#115301).
#include "Table.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

bool holdsUndef(const Value *V) {
  if (auto *Aggregate = dyn_cast<ConstantAggregate>(V))
    return any_of(Aggregate->operand_values(), holdsUndef);
  return isa<UndefValue>(V);
}

Constant *defined(Constant *C) {
  if (!holdsUndef(C))
    return C;
  if (isa<UndefValue>(C))
    return Constant::getNullValue(C->getType());
  SmallVector<Constant *> Elements;
  for (Value *Element : C->operand_values())
    Elements.push_back(defined(cast<Constant>(Element)));
  if (auto *Struct = dyn_cast<StructType>(C->getType()))
    return ConstantStruct::get(Struct, Elements);
  if (auto *Array = dyn_cast<ArrayType>(C->getType()))
    return ConstantArray::get(Array, Elements);
  return ConstantVector::get(Elements);
}

void defineInputs(PHINode &Phi) {
  for (Use &Input : Phi.incoming_values())
    if (auto *C = dyn_cast<Constant>(Input))
      Input.set(defined(C));
}

bool hasZero(const Type *T) {
  auto *Opaque = dyn_cast<TargetExtType>(T);
  return !T->isX86_AMXTy() && (!Opaque || Opaque->hasProperty(TargetExtType::HasZeroInit));
}

} // namespace

void findUndefPhis(Module &M, EditList &Edits) {
  for (PHINode &Phi : all<PHINode>(M))
    if (hasZero(Phi.getType()) && any_of(Phi.operand_values(), holdsUndef))
      Edits.add(Phi, defineInputs);
}

} // namespace culprit::rewrite
