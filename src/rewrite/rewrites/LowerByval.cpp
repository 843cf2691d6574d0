// A site is a function. The callers of a device function make its copy themselves. A kernel takes
// the value itself where that leaves the launch as it is; otherwise it keeps the parameter and
// works on a copy, so that padding and alignment survive.
#include "Table.h"
#include "Values.h"

#include "culprit/rewrite/Signature.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

Align alignmentOf(const Argument &Parameter) {
  return Parameter.getParent()->getDataLayout().getValueOrABITypeAlignment(
      Parameter.getParamAlign(), Parameter.getParamByValType());
}

uint64_t sizeOf(const Argument &Parameter) {
  return Parameter.getPassPointeeByValueCopySize(Parameter.getParent()->getDataLayout());
}

/// A slot in `Owner` that can stand for the parameter.
Value *slotFor(const Argument &Parameter, Function &Owner, IRBuilderBase &B) {
  AllocaInst *Slot = makeSlot(Owner, Parameter.getParamByValType(), Parameter.getName() + ".copy");
  Slot->setAlignment(std::max(Slot->getAlign(), alignmentOf(Parameter)));
  return B.CreateAddrSpaceCast(Slot, Parameter.getType());
}

/// The bits that a load and a store of the type carry.
uint64_t usedBits(Type *T, const DataLayout &Layout) {
  if (!T->isAggregateType())
    return Layout.getTypeSizeInBits(T);
  uint64_t Bits = 0;
  for (Type *Field : T->subtypes())
    Bits += usedBits(Field, Layout);
  return T->isArrayTy() ? Bits * T->getArrayNumElements() : Bits;
}

bool canTakeValue(const Argument &Parameter) {
  const Module &M = *Parameter.getParent()->getParent();
  Type *T = Parameter.getParamByValType();
  // Elsewhere the ABI passes a struct in memory and its value in registers, or not at all.
  return T && target::targetOf(M).Id == target::Family::Nvptx && T->isStructTy() &&
         leafCount(T) <= MaxPieces && usedBits(T, M.getDataLayout()) == 8 * sizeOf(Parameter) &&
         alignmentOf(Parameter) == M.getDataLayout().getABITypeAlign(T);
}

bool needsLowering(const Argument &Parameter) {
  if (!Parameter.hasByValAttr())
    return false;
  // The address of a grid constant is the same in all threads, and may be that of a tensor map.
  const Function &F = *Parameter.getParent();
  if (F.getAttributes().hasParamAttr(Parameter.getArgNo(), "nvvm.grid_constant"))
    return false;
  if (!isEntry(F))
    return !F.hasAddressTaken();
  return canTakeValue(Parameter) || Parameter.hasNUsesOrMore(2) ||
         !all_of(Parameter.users(), IsaPred<MemCpyInst>);
}

/// What was true of a parameter that nobody wrote is not true of a slot that starts with a store.
void forgetHints(Function &F) {
  F.removeFnAttr(Attribute::Memory);
  for (Instruction &I : instructions(F)) {
    for (unsigned Kind : {LLVMContext::MD_invariant_load, LLVMContext::MD_tbaa,
                          LLVMContext::MD_alias_scope, LLVMContext::MD_noalias})
      I.setMetadata(Kind, nullptr);
    if (auto *Call = dyn_cast<CallInst>(&I); Call && !Call->isMustTailCall())
      Call->setTailCall(false);
  }
}

void copyInCallers(Argument &Parameter) {
  unsigned Index = Parameter.getArgNo();
  for (User *U : Parameter.getParent()->users()) {
    auto &Call = *cast<CallBase>(U);
    IRBuilder<> B(&Call);
    Value *Copy = slotFor(Parameter, *Call.getFunction(), B);
    B.CreateMemCpy(Copy, alignmentOf(Parameter), Call.getArgOperand(Index), Align(1),
                   sizeOf(Parameter));
    Call.setArgOperand(Index, Copy);
    Call.removeParamAttr(Index, Attribute::ByVal);
    Call.removeFnAttr(Attribute::Memory);
    if (auto *Plain = dyn_cast<CallInst>(&Call))
      Plain->setTailCall(false);
  }
  Parameter.removeAttr(Attribute::ByVal);
  Parameter.getParent()->removeFnAttr(Attribute::Memory);
}

void copyInKernel(Function &Old) {
  SmallVector<Type *> Types;
  AttributeList Attributes = Old.getAttributes();
  auto TakesValue = [](const Argument &P) { return needsLowering(P) && canTakeValue(P); };
  for (Argument &P : Old.args()) {
    Types.push_back(TakesValue(P) ? P.getParamByValType() : P.getType());
    if (TakesValue(P))
      Attributes = Attributes.removeParamAttributes(Old.getContext(), P.getArgNo());
  }
  SmallVector<bool> Lowered(map_range(Old.args(), needsLowering));
  Function &New = moveToSignature(Old, Types);
  New.setAttributes(Attributes);

  IRBuilder<> B(&*New.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [From, To, IsLowered] : zip(Old.args(), New.args(), Lowered)) {
    Value *Substitute = IsLowered ? slotFor(From, New, B) : &To;
    if (To.getType() != From.getType())
      B.CreateAlignedStore(&To, Substitute, alignmentOf(From));
    else if (IsLowered)
      B.CreateMemCpy(Substitute, alignmentOf(From), &To, alignmentOf(From), sizeOf(From));
    From.replaceAllUsesWith(Substitute);
  }
  forgetHints(New);
  Old.eraseFromParent();
}

void lower(Function &F) {
  if (isEntry(F)) {
    copyInKernel(F);
    return;
  }
  for (Argument &Parameter : F.args())
    if (needsLowering(Parameter))
      copyInCallers(Parameter);
}

} // namespace

void findByvalParameters(Module &M, EditList &Edits) {
  for (Function &F : M) {
    std::string Names;
    for (Argument &Parameter : F.args())
      if (!F.empty() && needsLowering(Parameter))
        Names += " " + nameOf(Parameter);
    if (!Names.empty())
      Edits.add(F, lower).Label = "byval" + Names;
  }
}

} // namespace culprit::rewrite
