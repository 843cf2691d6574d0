// Only stack slots: stores to shared memory would race.
#include "Table.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

/// The instructions after which the slot is undefined.
SmallVector<Instruction *> births(AllocaInst &Slot) {
  SmallVector<Instruction *> Starts;
  for (User *U : Slot.users())
    if (auto *Call = dyn_cast<IntrinsicInst>(U);
        Call && Call->getIntrinsicID() == Intrinsic::lifetime_start)
      Starts.push_back(Call);
  if (Starts.empty())
    Starts.push_back(&Slot);
  return Starts;
}

/// Whether the first use after `Birth`, in its block, writes all of the slot.
bool isFilledAtOnce(const AllocaInst &Slot, const Instruction &Birth) {
  const Instruction *First = &Birth;
  do
    First = First->getNextNode();
  while (First && !is_contained(First->operand_values(), &Slot));
  std::optional<TypeSize> Size = Slot.getAllocationSize(Slot.getDataLayout());
  if (auto *Store = dyn_cast_or_null<StoreInst>(First)) {
    const Value *Stored = Store->getValueOperand();
    return Stored != &Slot && !isa<UndefValue>(Stored) &&
           Size == Slot.getDataLayout().getTypeStoreSize(Stored->getType());
  }
  auto *Fill = dyn_cast_or_null<MemSetInst>(First);
  return Fill && (!Size || Fill->getLengthInBytes().value_or(APInt()) == Size->getFixedValue());
}

void fill(AllocaInst &Slot) {
  const DataLayout &Layout = Slot.getDataLayout();
  Type *T = Slot.getAllocatedType();
  for (Instruction *After : births(Slot)) {
    if (isFilledAtOnce(Slot, *After))
      continue;
    while (isa<AllocaInst>(After->getNextNode()))
      After = After->getNextNode();
    IRBuilder<> B(After->getNextNode());
    if (!T->isAggregateType() && !Slot.isArrayAllocation() &&
        Layout.getTypeSizeInBits(T) == Layout.getTypeAllocSizeInBits(T)) {
      B.CreateAlignedStore(Constant::getNullValue(T), &Slot, Slot.getAlign());
      continue;
    }
    Value *Count = B.CreateZExtOrTrunc(Slot.getArraySize(), B.getInt64Ty());
    B.CreateMemSet(&Slot, B.getInt8(0), B.CreateMul(Count, B.getInt64(Layout.getTypeAllocSize(T))),
                   Slot.getAlign());
  }
}

} // namespace

void findUninitializedSlots(Module &M, EditList &Edits) {
  for (AllocaInst &Slot : all<AllocaInst>(M)) {
    Type *T = Slot.getAllocatedType();
    if (!Slot.use_empty() && !T->isScalableTy() && !T->isTargetExtTy() &&
        !all_of(births(Slot), [&](Instruction *Birth) { return isFilledAtOnce(Slot, *Birth); }))
      Edits.add(Slot, fill);
  }
}

} // namespace culprit::rewrite
