// A site is one access whose generic address comes, through GEPs, phis and selects, only from casts
// out of one space. That computation is repeated in the space itself.
//
// LLVM's pass takes a whole function, and also rewrites comparisons and masks, which is wrong where
// null has other bits in the two spaces. Here a null or any other operation ends the search.
#include "Table.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

std::optional<unsigned> originSpace(Value *Address) {
  std::optional<unsigned> Space;
  SmallVector<Value *> Work{Address};
  SmallPtrSet<Value *, 8> Seen;
  while (!Work.empty()) {
    Value *V = Work.pop_back_val();
    if (!Seen.insert(V).second || isa<UndefValue>(V))
      continue;
    if (auto *Cast = dyn_cast<AddrSpaceCastOperator>(V)) {
      if (Space.value_or(Cast->getSrcAddressSpace()) != Cast->getSrcAddressSpace())
        return std::nullopt;
      Space = Cast->getSrcAddressSpace();
    } else if (auto *Gep = dyn_cast<GEPOperator>(V)) {
      Work.push_back(Gep->getPointerOperand());
    } else if (auto *Select = dyn_cast<SelectInst>(V)) {
      Work.append({Select->getTrueValue(), Select->getFalseValue()});
    } else if (auto *Phi = dyn_cast<PHINode>(V)) {
      append_range(Work, Phi->operand_values());
    } else if (auto *Same = dyn_cast<BitCastInst>(V)) {
      Work.push_back(Same->getOperand(0));
    } else {
      return std::nullopt;
    }
  }
  return Space;
}

/// Copies of generic addresses in their own space. Accesses that share an address share its copy.
class Copies {
public:
  Value *of(Value *V, PointerType *To) {
    if (auto *Cast = dyn_cast<AddrSpaceCastOperator>(V))
      return Cast->getPointerOperand();
    if (isa<UndefValue>(V))
      return isa<PoisonValue>(V) ? PoisonValue::get(To) : UndefValue::get(To);
    if (auto *Same = dyn_cast<BitCastInst>(V))
      return of(Same->getOperand(0), To);
    if (auto *Gep = dyn_cast<ConstantExpr>(V)) {
      SmallVector<Constant *> Operands{cast<Constant>(of(Gep->getOperand(0), To))};
      for (Value *Index : drop_begin(Gep->operand_values()))
        Operands.push_back(cast<Constant>(Index));
      return Gep->getWithOperands(Operands, To);
    }
    if (auto Known = Made.find({V, To});
        Known != Made.end() && Known->second.first && Known->second.second)
      return Known->second.second;
    auto *Old = cast<Instruction>(V);
    Instruction *New = Old->clone();
    New->mutateType(To);
    New->insertBefore(Old->getIterator());
    New->setName(Old->getName());
    Made[{V, To}] = {Old, New};
    for (Use &Operand : New->operands())
      if (Operand->getType() == Old->getType())
        Operand.set(of(Operand, To));
    return New;
  }

private:
  /// With handles to both, since either may be deleted once it is unused.
  DenseMap<std::pair<Value *, Type *>, std::pair<WeakVH, WeakVH>> Made;
};

void retarget(Instruction &Access, unsigned Operand, unsigned Space, Copies &Specific) {
  Value *Generic = Access.getOperand(Operand);
  if (originSpace(Generic) != Space)
    return;
  Value *Address = Specific.of(Generic, PointerType::get(Access.getContext(), Space));
  if (isa<AddrSpaceCastInst>(Access))
    replace(Access, Address);
  else
    Access.setOperand(Operand, Address);
  RecursivelyDeleteTriviallyDeadInstructions(Generic);
}

void retargetCall(MemIntrinsic &Call, unsigned Operand, unsigned Space, Copies &Specific) {
  retarget(Call, Operand, Space, Specific);
  SmallVector<Type *> Overloads{Call.getRawDest()->getType()};
  if (auto *Copy = dyn_cast<MemTransferInst>(&Call))
    Overloads.push_back(Copy->getRawSource()->getType());
  Overloads.push_back(Call.getLength()->getType());
  Call.setCalledFunction(
      Intrinsic::getOrInsertDeclaration(Call.getModule(), Call.getIntrinsicID(), Overloads));
}

/// Whether the operand is an address that the instruction can take in that space.
bool canUse(const Instruction &I, unsigned Operand, unsigned Number, target::Space Space) {
  using enum target::Space;
  if (I.isVolatile() || (I.isAtomic() && Space != Global && Space != Shared))
    return false;
  if (auto *Cast = dyn_cast<AddrSpaceCastInst>(&I))
    return Cast->getDestAddressSpace() == Number;
  if (isa<LoadInst>(I) || (isa<MemTransferInst>(I) && Operand == 1))
    return true;
  if (isa<StoreInst>(I))
    return Operand == 1 && Space != Constant;
  return isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(I) && Operand == 0 &&
         Space != Constant;
}

} // namespace

void findGenericAccesses(Module &M, EditList &Edits) {
  const target::Target &T = target::targetOf(M);
  if (T.Id == target::Family::Host)
    return;
  Type *Generic = PointerType::get(M.getContext(), T.GenericSpace);
  auto Specific = std::make_shared<Copies>();
  for (Instruction &I : all(M)) {
    if (!I.mayReadOrWriteMemory() && !isa<AddrSpaceCastInst>(I))
      continue;
    for (unsigned Operand = 0; Operand < std::min(2u, I.getNumOperands()); ++Operand) {
      Value *Address = I.getOperand(Operand);
      auto Number = Address->getType() == Generic ? originSpace(Address) : std::nullopt;
      auto Space = Number ? T.space(*Number) : std::nullopt;
      if (!Space || !canUse(I, Operand, *Number, *Space))
        continue;
      Edits.add(I, [=](Instruction &Access) {
        if (auto *Call = dyn_cast<MemIntrinsic>(&Access))
          retargetCall(*Call, Operand, *Number, *Specific);
        else
          retarget(Access, Operand, *Number, *Specific);
      });
    }
  }
}

} // namespace culprit::rewrite
