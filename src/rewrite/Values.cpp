#include "Values.h"
#include "Edits.h"

#include "culprit/rewrite/Signature.h"
#include "culprit/target/Target.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

bool isDefined(const Value &V, unsigned Depth) {
  if (isGuaranteedNotToBeUndefOrPoison(&V))
    return true;
  // An aggregate may have padding.
  if (auto *Parameter = dyn_cast<Argument>(&V))
    return target::isKernel(*Parameter->getParent()) && isEntry(*Parameter->getParent()) &&
           !V.getType()->isAggregateType();
  auto *I = dyn_cast<Instruction>(&V);
  return I && Depth && !isa<PHINode>(I) && !I->mayReadFromMemory() &&
         !canCreateUndefOrPoison(cast<Operator>(I)) &&
         all_of(I->operand_values(),
                [&](const Value *Operand) { return isDefined(*Operand, Depth - 1); });
}

} // namespace

bool isEntry(const Function &F) {
  return !F.empty() && none_of(F.users(), IsaPred<Instruction>) &&
         (target::isKernel(F) || F.use_empty());
}

bool isDefined(const Value &V) { return isDefined(V, MaxAnalysisRecursionDepth); }

Value *frozen(IRBuilderBase &B, Value *V) { return isDefined(*V) ? V : B.CreateFreeze(V); }

Value *productHigh(IRBuilderBase &B, Value *X, Value *Y) {
  unsigned Bits = X->getType()->getScalarSizeInBits();
  auto Low = [&](Value *V) { return B.CreateAnd(V, APInt::getLowBitsSet(Bits, Bits / 2)); };
  auto High = [&](Value *V) { return B.CreateLShr(V, Bits / 2); };
  Value *X0 = Low(X), *X1 = High(X), *Y0 = Low(Y), *Y1 = High(Y);
  Value *Carry = High(B.CreateMul(X0, Y0));
  Value *First = B.CreateAdd(B.CreateMul(X1, Y0), Carry);
  Value *Cross = B.CreateMul(X0, Y1);
  Value *Second = High(B.CreateAdd(Cross, Low(First)));
  Value *Top = B.CreateAdd(B.CreateMul(X1, Y1), Second);
  return B.CreateAdd(Top, High(First));
}

Function &moveToSignature(Function &Old, ArrayRef<Type *> Parameters) {
  Function &New =
      *Function::Create(FunctionType::get(Old.getReturnType(), Parameters, Old.isVarArg()),
                        Old.getLinkage(), Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), &New);
  New.copyAttributesFrom(&Old);
  New.setComdat(Old.getComdat());
  New.copyMetadata(&Old, 0);
  New.takeName(&Old);
  New.splice(New.begin(), &Old);
  for (auto [From, To] : zip(Old.args(), New.args()))
    To.setName(From.getName());
  Old.replaceAllUsesWith(&New);
  return New;
}

AllocaInst *makeSlot(Function &F, Type *T, const Twine &Name) {
  BasicBlock &Entry = F.getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(T, nullptr, Name);
}

PHINode *mapPhi(PHINode &Phi, Type *T, function_ref<Value *(IRBuilderBase &, Value *)> Convert) {
  IRBuilder<> B(&Phi);
  PHINode *New = B.CreatePHI(T, Phi.getNumIncomingValues(), Phi.getName());
  for (auto [From, Input] : zip(Phi.blocks(), Phi.incoming_values())) {
    int Earlier = New->getBasicBlockIndex(From);
    B.SetInsertPoint(From->getTerminator());
    New->addIncoming(Earlier < 0 ? Convert(B, Input) : New->getIncomingValue(Earlier), From);
  }
  return New;
}

void insertAfter(IRBuilderBase &B, Instruction &I) {
  B.SetInsertPoint(I.getInsertionPointAfterDef().value_or(I.getIterator()));
  B.SetCurrentDebugLocation(I.getDebugLoc());
}

void replaceAndSweep(Instruction &Old, Value *New) {
  SmallVector<WeakTrackingVH> Operands(Old.operand_values());
  if (Old.getType()->isVoidTy())
    Old.eraseFromParent();
  else
    replace(Old, New);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Operands);
}

void replaceAggregate(Instruction &Old, Value *Whole) {
  for (User *U : make_early_inc_range(Old.users())) {
    Value *Piece = nullptr;
    if (auto *Field = dyn_cast<ExtractValueInst>(U))
      Piece = FindInsertedValue(Whole, Field->getIndices());
    else if (isa<ExtractElementInst>(U) && isa<ConstantInt>(U->getOperand(1)))
      Piece = findScalarElement(Whole, cast<ConstantInt>(U->getOperand(1))->getLimitedValue(~0u));
    if (Piece)
      replace(*cast<Instruction>(U), Piece);
  }
  WeakVH Built = Whole;
  replaceAndSweep(Old, Whole);
  if (Built)
    RecursivelyDeleteTriviallyDeadInstructions(Built);
}

uint64_t fieldCount(const Type *Aggregate) {
  return Aggregate->isStructTy() ? Aggregate->getStructNumElements()
                                 : Aggregate->getArrayNumElements();
}

uint64_t leafCount(const Type *T) {
  constexpr uint64_t TooMany = MaxPieces + 1;
  if (!T->isAggregateType())
    return 1;
  uint64_t Count = 0;
  for (const Type *Field : T->subtypes())
    Count += leafCount(Field);
  if (T->isArrayTy())
    Count = std::max<uint64_t>(Count, 1) * std::min(T->getArrayNumElements(), TooMany);
  return std::min(Count, TooMany);
}

} // namespace culprit::rewrite
