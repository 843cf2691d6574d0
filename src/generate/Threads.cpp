// What threads do to one another: atomics, exchanges through shared memory, shuffles and votes.
//
// Barriers and warp operations stand only where every thread arrives, between closed stretches of
// divergent code, so no schedule changes a result.
#include "Body.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace culprit::generate {
namespace {

/// Each cell of the totals only ever sees its own operation, so the order does not matter.
constexpr AtomicRMWInst::BinOp Commuting[] = {
    AtomicRMWInst::Add, AtomicRMWInst::Xor, AtomicRMWInst::Or,   AtomicRMWInst::And,
    AtomicRMWInst::Min, AtomicRMWInst::Max, AtomicRMWInst::UMin, AtomicRMWInst::UMax};
static_assert(std::size(Commuting) * 4 <= Region::Bytes);

void addToTotal(Body &C) {
  unsigned Cell = C.D.percent(40) ? 0 : C.D.below(std::size(Commuting));
  Type *I32 = C.B.getInt32Ty();
  Value *Operand = C.D.percent(25) ? C.D.pick(C.Uniforms) : value(C, I32, C.D.below(2));
  C.P.Speaks.Atomic(C.B, Commuting[Cell], C.element(I32, C.Totals, C.B.getInt32(Cell)), Operand);
}

void compareAndSwap(Body &C, Value *Address, Value *New) {
  Value *Expected = C.B.CreateLoad(New->getType(), Address);
  Expected = C.B.CreateXor(Expected, C.B.CreateZExt(condition(C, 0), New->getType()));
  Value *Pair = C.B.CreateAtomicCmpXchg(Address, Expected, New, MaybeAlign(),
                                        AtomicOrdering::Monotonic, AtomicOrdering::Monotonic);
  absorb(C, C.B.CreateExtractValue(Pair, C.D.below(2)));
}

void updateOwnMemory(Body &C, const Region &Own) {
  unsigned Bits = C.D.pick(C.P.Speaks.AtomicBits);
  Type *Ty = C.B.getIntNTy(C.P.allowsWidth(Bits) ? Bits : 32);
  Value *Address = C.element(Ty, Own.Base, index(C, Region::Bytes * 8 / Ty->getIntegerBitWidth()));
  Value *Operand = value(C, Ty, 0);
  if (C.P.Speaks.HasAllIntrinsics && C.D.percent(20)) {
    compareAndSwap(C, Address, Operand);
    return;
  }
  auto Op =
      C.D.percent(25) ? C.D.pick({AtomicRMWInst::Xchg, AtomicRMWInst::Sub}) : C.D.pick(Commuting);
  absorb(C, C.P.Speaks.Atomic(C.B, Op, Address, Operand));
}

void barrier(Body &C) {
  C.F->setConvergent();
  C.P.Speaks.Barrier(C.B);
}

Value *tileElement(Body &C, Value *Index) {
  return C.element(C.Tile->getValueType(), C.Tile, {C.B.getInt32(0), Index});
}

bool exchange(Body &C) {
  Type *Ty = C.Tile->getValueType()->getArrayElementType();
  auto Publish = [&] {
    Value *V = value(C, Ty, C.D.below(2));
    C.B.CreateStore(V, tileElement(C, C.Thread));
  };
  if (C.D.percent(40))
    when(C, condition(C, 0), Publish);
  else
    Publish();
  barrier(C);
  auto Fetch = [&] {
    Value *Whose = C.D.percent(40) ? C.B.CreateXor(C.Thread, C.D.between(1, C.P.BlockSize - 1))
                                   : index(C, C.P.BlockSize);
    absorb(C, C.B.CreateLoad(Ty, tileElement(C, Whose)));
  };
  if (C.D.percent(30))
    when(C, condition(C, 0), Fetch);
  else
    Fetch();
  barrier(C);
  return true;
}

bool warpOperation(Body &C) {
  // Only NVPTX names the lanes to wait for. Elsewhere nothing else makes them rejoin after a loop.
  if (C.P.Target.Id != target::Family::Nvptx)
    barrier(C);
  C.F->setConvergent();
  Value *V = value(C, C.B.getInt32Ty(), C.D.below(2));
  Value *Other = value(C, C.B.getInt32Ty(), 0);
  absorb(C, C.P.Speaks.WarpOperation(C.B, C.D, V, Other));
  return true;
}

bool divergentStretch(Body &C) {
  closedStretch(C, std::max(0, C.Budget - static_cast<int>(C.D.between(5, 40))));
  return true;
}

void section(Body &C);

void nestedSections(Body &C) {
  ++C.Nesting;
  for (unsigned Left = C.D.between(2, 3); Left; --Left)
    section(C);
  --C.Nesting;
}

bool uniformLoop(Body &C) {
  if (C.Nesting > 1 || C.Budget < 20)
    return false;
  Value *Trips = C.D.percent(60) ? C.Uniforms.front() : C.B.getInt32(C.D.between(1, 4));
  countedLoop(C, Trips, /*Enterable=*/false, /*MayDiverge=*/false,
              [&](const LoopScope &) { nestedSections(C); });
  return true;
}

bool uniformBranch(Body &C) {
  if (C.Nesting > 1 || C.Budget < 20)
    return false;
  when(C, C.B.CreateICmpUGT(C.Uniforms.front(), C.B.getInt32(C.D.between(1, 2))),
       [&] { nestedSections(C); });
  return true;
}

constexpr Rule<bool(Body &)> SectionRules[] = {
    {Feature::Basic, 8, divergentStretch}, {Feature::Barriers, 7, exchange},
    {Feature::Warp, 7, warpOperation},     {Feature::Loops, 3, uniformLoop},
    {Feature::Basic, 1, uniformBranch},
};

void section(Body &C) {
  while (!C.D.choose(SectionRules).Make(C)) {
  }
}

} // namespace

GlobalVariable *sharedArray(Program &P, Type *Element) {
  Type *Ty = ArrayType::get(Element, P.BlockSize);
  auto *Global = new GlobalVariable(P.M, Ty, /*isConstant=*/false, GlobalValue::InternalLinkage,
                                    UndefValue::get(Ty), P.name("shared"), nullptr,
                                    GlobalValue::NotThreadLocal, P.Target.SharedSpace);
  Global->setAlignment(std::max(Align(Region::Alignment), P.M.getDataLayout().getABITypeAlign(Ty)));
  return Global;
}

bool atomic(Body &C) {
  if (!C.Totals)
    return false;
  Region Own = C.D.pick(C.Regions);
  if (Own.AllowsAtomics && C.D.percent(70))
    updateOwnMemory(C, Own);
  else
    addToTotal(C);
  return true;
}

void sections(Body &C) {
  if (!C.D.has(Feature::Barriers) && !C.D.has(Feature::Warp)) {
    closedStretch(C, 0);
    return;
  }
  // A thread that left early would strand the others.
  C.Return = nullptr;
  if (C.D.has(Feature::Barriers)) {
    Type *Ty = C.P.fieldType();
    C.Tile = sharedArray(C.P, Ty);
    Value *First = value(C, Ty, 0);
    C.B.CreateStore(First, tileElement(C, C.Thread));
  }
  do
    section(C);
  while (C.Budget > 0);
}

} // namespace culprit::generate
