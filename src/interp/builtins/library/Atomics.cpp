#include "builtins/library/Library.h"

using namespace llvm;

namespace culprit::interp {

namespace {

using Rmw = AtomicRMWInst;

uint64_t bytesOf(Site &S, Reg Of) { return S.emitter().DL.getTypeStoreSize(Of.Type); }

void requireWord(Site &S, Reg Of) {
  if (!Of.Type->isSingleValueType() || !is_contained({8U, 16U, 32U, 64U}, S.width(Of)))
    throw unsupportedOperation("an atomic operation on " + toString(*Of.Type));
}

} // namespace

Spot Spot::of(Reg Pointer) {
  if (!Pointer.Type->isPointerTy())
    throw unsupportedOperation("a built-in with " + toString(*Pointer.Type) + " for a pointer");
  return {Pointer, Pointer.Type->getPointerAddressSpace()};
}

Address Spot::in(Lane &L, uint64_t Align) const {
  Value Base = L[Pointer];
  // It is the sum that has to be aligned.
  if (Offset && !Base.isPoison()) {
    Base = L.context().flatten(Base, 64);
    Base.Bits = (Base.Bits + Offset) & lowBits(scalarWidth(Pointer.Type, L.machine().DL));
  }
  return {Base, Space, Align};
}

OrderingOf fixedOrdering(Ordering Order) {
  return [Order](Lane &) { return Order; };
}

void emitStore(Site &S, Spot At, Reg From) {
  S.step([=](Lane &L) { L.memory().store(At.in(L, 1), From.Type, &L[From]); });
}

std::optional<Rmw::BinOp> atomicNamed(StringRef Name, Reg Operand, bool Signed) {
  struct Kinds {
    StringRef Name;
    Rmw::BinOp Unsigned, Signed, Float;
  };
  static constexpr Kinds Table[] = {{"add", Rmw::Add, Rmw::Add, Rmw::FAdd},
                                    {"sub", Rmw::Sub, Rmw::Sub, Rmw::FSub},
                                    {"min", Rmw::UMin, Rmw::Min, Rmw::FMin},
                                    {"max", Rmw::UMax, Rmw::Max, Rmw::FMax},
                                    {"and", Rmw::And, Rmw::And, Rmw::BAD_BINOP},
                                    {"or", Rmw::Or, Rmw::Or, Rmw::BAD_BINOP},
                                    {"xor", Rmw::Xor, Rmw::Xor, Rmw::BAD_BINOP},
                                    {"inc", Rmw::UIncWrap, Rmw::UIncWrap, Rmw::BAD_BINOP},
                                    {"dec", Rmw::UDecWrap, Rmw::UDecWrap, Rmw::BAD_BINOP},
                                    {"xchg", Rmw::Xchg, Rmw::Xchg, Rmw::Xchg},
                                    {"exch", Rmw::Xchg, Rmw::Xchg, Rmw::Xchg},
                                    {"exchange", Rmw::Xchg, Rmw::Xchg, Rmw::Xchg}};
  const Kinds *Row = findRow(Table, Name);
  if (!Row)
    return std::nullopt;
  Rmw::BinOp Op = formatOf(Operand.Type) ? Row->Float : Signed ? Row->Signed : Row->Unsigned;
  return Op == Rmw::BAD_BINOP ? std::nullopt : std::optional(Op);
}

void emitAtomicUpdate(Site &S, Reg Old, Spot At, Rmw::BinOp Op, Reg Operand,
                      const OrderingOf &Order) {
  requireWord(S, Operand);
  bool Returns = Old.Type && slotCount(Old.Type) == slotCount(Operand.Type);
  bool Used = Returns && (!S.call().use_empty() || S.emitter().M.Watcher);
  S.step([=, Align = bytesOf(S, Operand), Bytes = S.width(Operand) / 8](Lane &L) {
    for (unsigned I = 0; I < laneCount(Operand.Type); ++I) {
      Address Element = At.in(L, Align);
      Element.Offset = I * Bytes;
      // The hardware's float atomics flush whatever the function's mode is.
      Value Found =
          L.memory().atomicUpdate(Element, Op, Operand.Type->getScalarType(), L[Operand.First + I],
                                  Order(L), Used, {.Tiny = Denormals::Either});
      if (Returns)
        L[Old.First + I] = Found;
    }
  });
}

void emitAtomicLoad(Site &S, Reg To, Spot At, const OrderingOf &Order) {
  requireWord(S, To);
  S.step([=, Align = bytesOf(S, To)](Lane &L) {
    L.memory().atomicLoad(At.in(L, Align), To.Type, &L[To], Order(L));
  });
}

void emitAtomicStore(Site &S, Spot At, Reg From, const OrderingOf &Order) {
  requireWord(S, From);
  S.step([=, Align = bytesOf(S, From)](Lane &L) {
    L.memory().atomicStore(At.in(L, Align), From.Type, &L[From], Order(L));
  });
}

Reg emitCompareExchange(Site &S, Reg Old, Spot At, Reg Expected, Reg Desired,
                        const OrderingOf &Order) {
  requireWord(S, Old);
  Reg Stored = integerScratch(S, 1);
  S.step([=, Bytes = S.width(Old) / 8](Lane &L) {
    std::tie(L[Old], L[Stored]) =
        L.memory().compareExchange(At.in(L, Bytes), Bytes, L[Expected], L[Desired], Order(L));
  });
  return Stored;
}

void emitCompareExchangeInPlace(Site &S, Spot At, Spot Expected, Reg Desired,
                                const OrderingOf &Order) {
  Emitter &E = S.emitter();
  Reg Wanted = E.scratch(Desired.Type), Found = E.scratch(Desired.Type);
  S.step([=](Lane &L) { L.memory().load(Expected.in(L, 1), Wanted.Type, &L[Wanted]); });
  Reg Stored = emitCompareExchange(S, Found, At, Wanted, Desired, Order);
  emitStore(S, Expected, Found);
  if (!S.result().Type->isVoidTy())
    E.move(S.result().First, S.width(S.result()) == 1 ? Stored.First : Found.First);
}

void emitFence(Site &S, const OrderingOf &Order) {
  S.step([Order](Lane &L) {
    if (Ordering Asked = Order(L); Asked.How != AtomicOrdering::Monotonic)
      L.memory().fence(Asked);
  });
}

} // namespace culprit::interp
