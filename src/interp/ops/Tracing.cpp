// The operations that tell an observer what happens. They are emitted only when there is one.
#include "culprit/interp/Trace.h"
#include "ops/Ops.h"

using namespace llvm;

namespace culprit::interp {

namespace {

class HeldValue final : public TracedValue {
public:
  HeldValue(Lane &L, Reg Of) : L(L), Of(Of) {}

  bool isExact() const override {
    return all_of(ArrayRef(&L[Of], slotCount(Of.Type)),
                  [](Value V) { return V.isExact() || isProduct(V); });
  }

  Constant *toConstant() const override { return constantOf(Of); }

  std::optional<Location> target() const override {
    if (!Of.Type->isPointerTy() || L[Of].isPoison())
      return std::nullopt;
    unsigned Space = Of.Type->getPointerAddressSpace();
    const Object *O = L.memory().objectOf(L[Of], Space);
    if (!O)
      return std::nullopt;
    uint64_t Offset = L[Of].Bits + L.machine().Mem.window(Space) - O->Base;
    return Location{O->Serial, O->Name, O->Owner,
                    signExtend(Offset, scalarWidth(Of.Type, L.machine().DL))};
  }

private:
  Constant *constantOf(Reg R) const {
    Type *T = R.Type;
    if (T->isAggregateType() || T->isVectorTy()) {
      unsigned Count = T->isVectorTy()  ? laneCount(T)
                       : T->isArrayTy() ? T->getArrayNumElements()
                                        : T->getStructNumElements();
      SmallVector<Constant *, 8> Members;
      for (unsigned I = 0; I < Count; ++I)
        Members.push_back(constantOf(T->isVectorTy() ? R.lane(I) : R.field(I)));
      if (is_contained(Members, nullptr))
        return nullptr;
      if (auto *Struct = dyn_cast<StructType>(T))
        return ConstantStruct::get(Struct, Members);
      return T->isVectorTy() ? ConstantVector::get(Members)
                             : ConstantArray::get(cast<ArrayType>(T), Members);
    }
    if (!T->isIntOrPtrTy() && !T->isFloatingPointTy())
      return nullptr;
    unsigned Width = scalarWidth(T, L.machine().DL);
    SmallVector<uint64_t, 2> Words;
    for (Value V : ArrayRef(&L[R], slotCount(T))) {
      if (V.isPoison())
        return PoisonValue::get(T);
      if (V.state() == State::Undef && L.context().unknownBits(V) == lowBits(Width))
        return UndefValue::get(T);
      if (V.provenance())
        return nullptr;
      Words.push_back(V.Bits);
    }
    APInt Bits(Width, Words);
    if (T->isPointerTy())
      return Bits.isZero() ? Constant::getNullValue(T) : nullptr;
    return T->isIntegerTy() ? ConstantInt::get(T, Bits)
                            : ConstantFP::get(T, APFloat(T->getFltSemantics(), Bits));
  }

  Lane &L;
  Reg Of;
};

} // namespace

void traceEntry(Emitter &E, const BasicBlock &Block) {
  E.step([&Block](Lane &L) { L.machine().Watcher->entered(L.thread().Id, Block); });
}

void traceResult(Emitter &E, const Instruction &I) {
  E.step([&I, Result = E.reg(&I)](Lane &L) {
    HeldValue Held(L, Result);
    L.machine().Watcher->executed(L.thread().Id, I, Result.Type->isVoidTy() ? nullptr : &Held);
  });
}

} // namespace culprit::interp
