// Only in instructions: the initialiser of a global cannot hold one.
#include "Table.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

bool holdsExpression(const Value *V) {
  if (auto *Aggregate = dyn_cast<ConstantAggregate>(V))
    return any_of(Aggregate->operand_values(), holdsExpression);
  return isa<ConstantExpr>(V);
}

bool isExpandable(const Use &Operand) {
  return holdsExpression(Operand) &&
         canReplaceOperandWithVariable(cast<Instruction>(Operand.getUser()),
                                       Operand.getOperandNo());
}

/// Not through a builder, which would fold the instructions straight back.
Value *expand(Value *V, Instruction &Before) {
  if (!holdsExpression(V))
    return V;
  auto Place = [&](Instruction *New) {
    New->insertBefore(Before.getIterator());
    New->setDebugLoc(Before.getDebugLoc());
    return New;
  };
  if (auto *Expression = dyn_cast<ConstantExpr>(V)) {
    Instruction *New = Place(Expression->getAsInstruction());
    for (Use &Operand : New->operands())
      Operand.set(expand(Operand, *New));
    return New;
  }
  Value *Whole = PoisonValue::get(V->getType());
  for (Use &Element : cast<ConstantAggregate>(V)->operands()) {
    unsigned Index = Element.getOperandNo();
    Value *Piece = expand(Element, Before);
    if (V->getType()->isVectorTy())
      Whole = Place(InsertElementInst::Create(
          Whole, Piece, ConstantInt::get(Type::getInt32Ty(V->getContext()), Index)));
    else
      Whole = Place(InsertValueInst::Create(Whole, Piece, Index));
  }
  return Whole;
}

void expandOperands(Instruction &I) {
  for (Use &Operand : I.operands()) {
    if (!isExpandable(Operand))
      continue;
    if (auto *Phi = dyn_cast<PHINode>(&I)) {
      BasicBlock *From = Phi->getIncomingBlock(Operand);
      Phi->setIncomingValueForBlock(From, expand(Operand, *From->getTerminator()));
    } else {
      Operand.set(expand(Operand, I));
    }
  }
}

} // namespace

void findConstantExpressions(Module &M, EditList &Edits) {
  for (Instruction &I : all(M))
    if (any_of(I.operands(), isExpandable))
      Edits.add(I, expandOperands);
}

} // namespace culprit::rewrite
