// Pointers into one object are merged as offsets. For any others, the access is repeated on each
// path, so that it still runs only for the pointer that was chosen.
#include "Table.h"
#include "Values.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

bool isMerge(const Value *V) { return isa<PHINode, SelectInst>(V) && V->getType()->isPointerTy(); }

/// The merges and GEPs that a pointer is computed by, and the values that they start from.
struct Web {
  explicit Web(Value &Pointer) {
    SetVector<Value *> Seen;
    Seen.insert(&Pointer);
    for (size_t Next = 0; Next < Seen.size(); ++Next) {
      Value *V = Seen[Next];
      if (auto *Gep = dyn_cast<GEPOperator>(V)) {
        Seen.insert(Gep->getPointerOperand());
      } else if (isMerge(V)) {
        Merges.push_back(cast<Instruction>(V));
        Seen.insert_range(drop_begin(Merges.back()->operand_values(), isa<SelectInst>(V)));
      } else {
        Bases.push_back(V);
      }
    }
  }
  bool hasOneBase() const { return Bases.size() == 1 && !isa<ConstantData>(Bases[0]); }

  SmallVector<Instruction *> Merges;
  SmallVector<Value *> Bases;
};

void mergeOffsets(Instruction &Merge) {
  Web W(Merge);
  if (!W.hasOneBase())
    return;
  const DataLayout &Layout = Merge.getDataLayout();
  Value *Zero = Constant::getNullValue(Layout.getIndexType(Merge.getType()));
  // All merges get their twins first, since a phi may depend on itself.
  DenseMap<Value *, Value *> Offsets{{W.Bases[0], Zero}};
  for (Instruction *Old : W.Merges) {
    Instruction *Twin = Old->clone();
    Twin->mutateType(Zero->getType());
    Twin->insertBefore(Old->getIterator());
    Twin->setName(Old->getName() + ".offset");
    Offsets[Old] = Twin;
  }
  auto OffsetOf = [&](auto &Self, Value *Pointer) -> Value * {
    if (Value *Known = Offsets.lookup(Pointer))
      return Known;
    auto *Gep = cast<GEPOperator>(Pointer);
    IRBuilder<> B(isa<Instruction>(Gep) ? cast<Instruction>(Gep) : &Merge);
    Value *Start = Self(Self, Gep->getPointerOperand());
    Value *Step = emitGEPOffset(&B, Layout, Gep, /*NoAssumptions=*/true);
    return Offsets[Pointer] = Start == Zero ? Step : B.CreateAdd(Start, Step);
  };
  for (Instruction *Old : W.Merges)
    for (Use &Input : drop_begin(cast<Instruction>(Offsets[Old])->operands(), isa<SelectInst>(Old)))
      Input.set(OffsetOf(OffsetOf, Input));

  SmallVector<WeakVH> Unused;
  for (Instruction *Old : W.Merges) {
    IRBuilder<> B(Old);
    insertAfter(B, *Old);
    Value *New = B.CreatePtrAdd(W.Bases[0], Offsets[Old]);
    New->takeName(Old);
    Old->replaceAllUsesWith(New);
    Unused.emplace_back(Old);
  }
  for (Value *Old : Unused)
    if (Old)
      replaceAndSweep(*cast<Instruction>(Old), PoisonValue::get(Old->getType()));
}

/// The merge of different objects that the address of a load or a store starts from.
Instruction *mergeBehind(Instruction &Access) {
  Value *Address = getLoadStorePointerOperand(&Access);
  if (!Address || Access.isVolatile() || Access.isAtomic())
    return nullptr;
  while (auto *Gep = dyn_cast<GetElementPtrInst>(Address))
    Address = Gep->getPointerOperand();
  return isMerge(Address) && !Web(*Address).hasOneBase() ? cast<Instruction>(Address) : nullptr;
}

/// A copy of the access, with its address computed from `Base` and not from `Merge`.
Instruction *repeatFrom(Instruction &Access, Value &Merge, Value *Base, Instruction &Before) {
  unsigned Pointer = isa<StoreInst>(Access) ? 1 : 0;
  Instruction *Copy = Access.clone();
  Copy->insertBefore(Before.getIterator());
  if (Value *Address = Access.getOperand(Pointer); Address != &Merge)
    Base = repeatFrom(*cast<Instruction>(Address), Merge, Base, *Copy);
  Copy->setOperand(Pointer, Base);
  return Copy;
}

void finish(Instruction &Access, BasicBlock &Join, ArrayRef<Instruction *> Copies) {
  PHINode *Loaded = nullptr;
  if (isa<LoadInst>(Access)) {
    Loaded = PHINode::Create(Access.getType(), Copies.size(), "", Join.begin());
    for (Instruction *Copy : Copies)
      Loaded->addIncoming(Copy, Copy->getParent());
  }
  replaceAndSweep(Access, Loaded);
}

/// Branches, at the access, on which input the merge took. All inputs must be at hand there.
void branchAtAccess(Instruction &Access, Instruction &Merge) {
  IRBuilder<> B(&Access);
  SetVector<Value *> Inputs;
  Inputs.insert_range(drop_begin(Merge.operand_values(), isa<SelectInst>(Merge)));
  Value *Taken = nullptr;
  if (auto *Phi = dyn_cast<PHINode>(&Merge))
    Taken = mapPhi(*Phi, B.getInt32Ty(), [&](IRBuilderBase &, Value *Input) {
      return B.getInt32(find(Inputs, Input) - Inputs.begin());
    });
  BasicBlock *Join = SplitBlock(Access.getParent(), &Access);
  Instruction *Rest = Join->getSinglePredecessor()->getTerminator();
  SmallVector<Instruction *> Copies;
  for (auto [Index, Input] : enumerate(Inputs)) {
    if (Index + 1 < Inputs.size()) {
      B.SetInsertPoint(Rest);
      Value *IsChosen =
          Taken ? B.CreateICmpEQ(Taken, B.getInt32(Index)) : frozen(B, Merge.getOperand(0));
      std::array<BasicBlock *, 2> Arms{};
      for (BasicBlock *&Arm : Arms) {
        Arm = BasicBlock::Create(B.getContext(), "unmerged", Join->getParent(), Join);
        BranchInst::Create(Join, Arm);
      }
      ReplaceInstWithInst(Rest, BranchInst::Create(Arms[0], Arms[1], IsChosen));
      Copies.push_back(repeatFrom(Access, Merge, Input, Arms[0]->back()));
      Rest = &Arms[1]->back();
    } else {
      Copies.push_back(repeatFrom(Access, Merge, Input, *Rest));
    }
  }
  finish(Access, *Join, Copies);
}

void loadInPredecessors(Instruction &Load, PHINode &Phi) {
  SmallVector<Instruction *> Copies;
  for (unsigned Index = 0; Index < Phi.getNumIncomingValues(); ++Index) {
    BasicBlock *From = Phi.getIncomingBlock(Index);
    if (!From->getSingleSuccessor())
      From = SplitCriticalEdge(From, Phi.getParent());
    Copies.push_back(repeatFrom(Load, Phi, Phi.getIncomingValue(Index), From->back()));
  }
  finish(Load, *Phi.getParent(), Copies);
}

bool hasInputsAtHand(const Instruction &Merge, const DominatorTree &Dominators) {
  return isa<SelectInst>(Merge) || all_of(Merge.operand_values(), [&](const Value *Input) {
           auto *I = dyn_cast<Instruction>(Input);
           return !I || Dominators.properlyDominates(I->getParent(), Merge.getParent());
         });
}

/// Whether the load may move up to the edges into its block, none of which closes a loop.
bool canHoist(const Instruction &Load, const PHINode &Phi, const DominatorTree &Dominators) {
  const BasicBlock *Block = Phi.getParent();
  auto IsInert = [](const Instruction &I) {
    return !I.mayHaveSideEffects() && isGuaranteedToTransferExecutionToSuccessor(&I);
  };
  auto IsPlainEdge = [&](const BasicBlock *From) {
    return isa<BranchInst, SwitchInst>(From->back()) && count(Phi.blocks(), From) == 1 &&
           !Dominators.dominates(Block, From);
  };
  return isa<LoadInst>(Load) && Load.getOperand(0) == &Phi && Load.getParent() == Block &&
         Phi.getNumIncomingValues() > 1 &&
         std::all_of(Block->begin(), Load.getIterator(), IsInert) &&
         all_of(Phi.blocks(), IsPlainEdge);
}

using Unmerger = void (*)(Instruction &Access, Instruction &Merge);

Unmerger unmergerFor(Instruction &Access, const DominatorTree &Dominators) {
  Instruction *Merge = mergeBehind(Access);
  if (!Merge)
    return nullptr;
  if (isa<PHINode>(Merge) && canHoist(Access, *cast<PHINode>(Merge), Dominators))
    return
        [](Instruction &Load, Instruction &Phi) { loadInPredecessors(Load, cast<PHINode>(Phi)); };
  return hasInputsAtHand(*Merge, Dominators) ? branchAtAccess : nullptr;
}

void unmerge(Instruction &Access) {
  if (Unmerger Change = unmergerFor(Access, DominatorTree(*Access.getFunction())))
    Change(Access, *mergeBehind(Access));
}

/// The pointer that was cast to be tested. Only the global null is sure to be the generic one.
Value *testedForNull(Instruction &I) {
  auto *Test = dyn_cast<ICmpInst>(&I);
  if (!Test || !Test->isEquality() || !isa<ConstantPointerNull>(Test->getOperand(1)))
    return nullptr;
  const target::Target &T = target::targetOf(*I.getModule());
  auto *Cast = dyn_cast<AddrSpaceCastInst>(Test->getOperand(0));
  bool KeepsNull = Cast && Cast->getDestAddressSpace() == T.GenericSpace &&
                   T.space(Cast->getSrcAddressSpace()) == target::Space::Global;
  return KeepsNull ? Cast->getPointerOperand() : nullptr;
}

void testInOwnSpace(Instruction &Test) {
  Value *Pointer = testedForNull(Test);
  replaceAndSweep(Test, IRBuilder<>(&Test).CreateICmp(cast<ICmpInst>(Test).getPredicate(), Pointer,
                                                      Constant::getNullValue(Pointer->getType())));
}

} // namespace

void findMergedPointers(Module &M, EditList &Edits) {
  for (Function &F : M) {
    if (F.empty())
      continue;
    DominatorTree Dominators(F);
    for (Instruction &I : instructions(F)) {
      if (!Dominators.isReachableFromEntry(I.getParent()))
        continue;
      if (isMerge(&I) && Web(I).hasOneBase())
        Edits.add(I, mergeOffsets);
      else if (unmergerFor(I, Dominators))
        Edits.add(I, unmerge);
      else if (testedForNull(I))
        Edits.add(I, testInOwnSpace);
    }
  }
}

} // namespace culprit::rewrite
