// Loads, stores, stack slots and atomics.
//
// The quick handlers take the common access: in bounds, naturally aligned, of a value that is
// exact, an address or an interval, and ordered by a barrier against all others. Anything else goes
// to `Access`, which is the definition. In both, `A` is the pointer, `B` an offset, `E` the bits
// that the alignment clears, `Mask` the window of the address space and `C` its number. `Extra` is
// the `Object::Site` that the operation last reached, of which the promise checker has been told.
#include "ops/FastPaths.h"
#include "ops/Ops.h"
#include "promises/Checker.h"

#include <llvm/IR/IntrinsicInst.h>

#include <cstring>

using namespace llvm;

namespace culprit::interp {

namespace {

using target::Family;

Address addressOf(const Op *O, const Value *R) { return {R[O->A], O->C, uint64_t(O->E) + 1, O->B}; }

/// `Code` says that an address may be loaded without exposing it.
[[gnu::noinline]] const Op *slowLoad(const Op *O, Value *R, Machine &M) {
  M.C.At = O->I;
  R[O->D] = M.Use.load(addressOf(O, R), O->Width / 8);
  M.C.Seen.Exposed |= !O->Code && R[O->D].provenance();
  return O + 1;
}

[[gnu::noinline]] const Op *slowStore(const Op *O, Value *R, Machine &M) {
  M.C.At = O->I;
  M.Use.store(addressOf(O, R), O->Width / 8, R[O->D]);
  return O + 1;
}

/// For an access to an object of another site than the last.
template <bool Stores> [[gnu::noinline]] const Op *changeSite(const Op *O, Value *R, Machine &M) {
  const Object &In = M.Mem[R[O->A].Object];
  if (!M.Promises->admit(*O->I, In, O->C, Stores))
    return Stores ? slowStore(O, R, M) : slowLoad(O, R, M);
  // No code is shared between runs.
  const_cast<Op *>(O)->Extra = In.Site;
  CULPRIT_GO(O);
}

/// The object is null if the access is not a quick one.
template <unsigned Size>
[[gnu::always_inline]] inline Place locate(const Op *O, const Value *R, Machine &M,
                                           uint64_t Object::*Limit) {
  const Value &Pointer = R[O->A];
  if (Pointer.Tag)
    return {};
  Object &In = M.Mem[Pointer.Object];
  uint64_t Start = Pointer.Bits + O->Mask, Offset = Start + O->B - In.Base;
  if (In.Id != Pointer.Object || Offset >= (In.*Limit & -uint64_t(Size)) ||
      ((Start & O->E) | Offset % Size))
    return {};
  return {&In, Offset};
}

/// What the mark of each byte of a value adds to that of the one before.
constexpr uint64_t markStep(uint64_t First) {
  return Value{0, 0, static_cast<uint32_t>(First >> 32)}.state() == State::Range
             ? uint64_t(1) << (32 + range::PartShift)
             : 0;
}

/// Notes a read of one cell. False if it may race.
[[gnu::always_inline]] inline bool readCell(const Viewpoint &Now, const Page &P, unsigned Cell,
                                            Domain In) {
  if (P.Writes && (!Now.settles(P.Writes[Cell].Latest, In) || P.Writes[Cell].Atomic)) [[unlikely]]
    return false;
  Now.noteRead(P.Reads[Cell], In);
  return true;
}

/// Without `Thorough` it takes only exact bytes in one cell, and has few registers to save.
template <class Word, bool Thorough = false> const Op *load(const Op *O, Value *R, Machine &M) {
  constexpr unsigned Size = sizeof(Word);
  constexpr Handler Otherwise = Thorough ? slowLoad : load<Word, true>;
  auto [In, Offset] = locate<Size>(O, R, M, &Object::QuickLoads);
  if (!In) [[unlikely]]
    CULPRIT_TAIL slowLoad(O, R, M);
  if (In->Site != O->Extra) [[unlikely]]
    CULPRIT_TAIL changeSite<false>(O, R, M);
  const Page &P = In->Pages[Offset >> PageBits];
  size_t At = Offset % PageSize;
  if (!P.Bytes) [[unlikely]]
    CULPRIT_TAIL slowLoad(O, R, M);
  uint64_t First = 0;
  if (P.Marks) {
    First = Thorough ? std::bit_cast<uint64_t>(P.Marks[At]) : 0;
    uint64_t Step = markStep(First), Odd = 0;
    for (size_t I = 0; I < Size; ++I)
      Odd |= std::bit_cast<uint64_t>(P.Marks[At + I]) ^ (First + I * Step);
    if (Odd || (First && !Step && (First >> 32 || !O->Code))) [[unlikely]]
      CULPRIT_TAIL Otherwise(O, R, M);
  }
  if (In->RecordsReads) {
    if (!P.Reads || (Thorough ? 1U << P.Grain > Size : P.Grain != std::countr_zero(Size)))
        [[unlikely]]
      CULPRIT_TAIL Otherwise(O, R, M);
    for (unsigned I = 0; I < (Thorough ? Size >> P.Grain : 1); ++I)
      if (!readCell(M.Race.Now, P, (Thorough ? At >> P.Grain : At / Size) + I, In->In)) [[unlikely]]
        CULPRIT_TAIL slowLoad(O, R, M);
  }
  Word Bits;
  std::memcpy(&Bits, P.Bytes + At, Size);
  R[O->D] = {Bits, static_cast<uint32_t>(First), static_cast<uint32_t>(First >> 32)};
  CULPRIT_GO(O + 1);
}

template <class Word> const Op *store(const Op *O, Value *R, Machine &M) {
  constexpr unsigned Size = sizeof(Word);
  auto [In, Offset] = locate<Size>(O, R, M, &Object::QuickStores);
  if (!In) [[unlikely]]
    CULPRIT_TAIL slowStore(O, R, M);
  if (In->Site != O->Extra) [[unlikely]]
    CULPRIT_TAIL changeSite<true>(O, R, M);
  const Page &P = In->Pages[Offset >> PageBits];
  unsigned At = Offset % PageSize;
  const Value &V = R[O->D];
  if (V.Object && In->RecordsWrites && M.Mem[V.provenance()].Where == target::Space::Private)
      [[unlikely]]
    CULPRIT_TAIL slowStore(O, R, M);
  uint64_t First = uint64_t(V.Tag) << 32 | V.Object, Step = markStep(First);
  if (!P.Own || (First && (!P.Marks || (V.Tag && !Step)))) [[unlikely]]
    CULPRIT_TAIL slowStore(O, R, M);
  auto Bits = static_cast<Word>(V.Bits);
  if (In->RecordsWrites) {
    if (!P.Writes || (Size < 4 && 1U << P.Grain > Size)) [[unlikely]]
      CULPRIT_TAIL slowStore(O, R, M);
    const Viewpoint &Now = M.Race.Now;
    bool Changes = std::memcmp(&Bits, &P.Own[At], Size) != 0 ||
                   (P.Marks && std::bit_cast<uint64_t>(P.Marks[At]) != First);
    unsigned Cell = At >> P.Grain, End = (At + Size) >> P.Grain;
    do {
      WriteCell &W = P.Writes[Cell];
      if (W.Several || !Now.settles(W.Latest, In->In) || !Now.settles(W.Earlier, In->In) ||
          (P.Reads && (!Now.settles(P.Reads[Cell].Oldest, In->In) ||
                       !Now.settles(P.Reads[Cell].Latest, In->In)))) [[unlikely]]
        CULPRIT_TAIL slowStore(O, R, M);
      W = {Now.Self, Changes ? Now.Self : W.Earlier, O->I};
    } while (++Cell < End);
  }
  std::memcpy(&P.Own[At], &Bits, Size);
  if (P.Marks)
    for (unsigned I = 0; I < Size; ++I)
      P.Marks[At + I] = std::bit_cast<Mark>(First + I * Step);
  CULPRIT_GO(O + 1);
}

/// Whether a load only tells if an atomic maximum or minimum is worth making, as in XLA's scatter.
bool peeksAtExtreme(const Instruction &I) {
  using Rmw = AtomicRMWInst;
  const auto *Load = dyn_cast<LoadInst>(&I);
  return Load && !Load->use_empty() && all_of(Load->users(), IsaPred<CmpInst>) &&
         Load->getPointerOperand()->hasUseList() &&
         any_of(Load->getPointerOperand()->users(), [&](const User *U) {
           const auto *Update = dyn_cast<Rmw>(U);
           return Update && Update->getFunction() == I.getFunction() &&
                  is_contained({Rmw::Max, Rmw::Min, Rmw::UMax, Rmw::UMin, Rmw::FMax, Rmw::FMin},
                               Update->getOperation()) &&
                  Update->getParent() != I.getParent();
         });
}

/// A load or a store.
void decodeAccess(Emitter &E, const Instruction &I, Reg Data) {
  bool Stores = isa<StoreInst>(I);
  Reg Pointer = E.reg(getLoadStorePointerOperand(&I));
  uint64_t Align = getLoadStoreAlignment(&I).value();
  unsigned Width = Data.Type->isAggregateType() ? 0 : E.width(Data);
  // These targets define a volatile access as a relaxed atomic one.
  Family Id = E.M.Target.Id;
  if (I.isAtomic() || (I.isVolatile() && (Id == Family::Nvptx || Id == Family::Amdgpu)) ||
      peeksAtExtreme(I)) {
    Ordering Order;
    if (I.isAtomic())
      Order =
          orderingOf(I, Stores ? cast<StoreInst>(I).getOrdering() : cast<LoadInst>(I).getOrdering(),
                     *getAtomicSyncScopeID(&I));
    return E.step([=](Lane &L) {
      if (Stores)
        L.memory().atomicStore(L.address(Pointer, Align), Data.Type, &L[Data], Order);
      else
        L.memory().atomicLoad(L.address(Pointer, Align), Data.Type, &L[Data], Order);
    });
  }
  if (Width < 8 || Width > 64 || !isPowerOf2_32(Width))
    return E.step([=](Lane &L) {
      if (Stores)
        L.memory().store(L.address(Pointer, Align), Data.Type, &L[Data]);
      else
        L.memory().load(L.address(Pointer, Align), Data.Type, &L[Data]);
    });
  emitAccess(
      E, Data,
      {.Pointer = Pointer.First,
       .Space = Pointer.Type->getPointerAddressSpace(),
       .Align = Align,
       .Stores = Stores,
       .KeepsAddress = Data.Type->isPtrOrPtrVectorTy() || all_of(I.users(), IsaPred<StoreInst>)});
}

void decodeAlloca(Emitter &E, const AllocaInst &Alloca, Reg Result) {
  TypeSize Size = E.DL.getTypeAllocSize(Alloca.getAllocatedType());
  if (Size.isScalable())
    throw unsupportedOperation("a stack slot for a scalable vector");
  E.M.C.At = &Alloca;
  Allocation Wanted{.Size = Size.getFixedValue(),
                    .Align = Alloca.getAlign().value(),
                    .Where = target::Space::Private,
                    .AddressSpace = Alloca.getAddressSpace(),
                    .Owner = &Alloca,
                    .Fill = E.M.Mem.uninitialized()};
  bool Dormant = any_of(Alloca.users(), [](const User *U) {
    const auto *Marker = dyn_cast<IntrinsicInst>(U);
    return Marker && Marker->getIntrinsicID() == Intrinsic::lifetime_start;
  });
  E.step([=, Count = E.reg(Alloca.getArraySize())](Lane &L) {
    Memory &Mem = L.machine().Mem;
    Allocation A = Wanted;
    A.Size = SaturatingMultiply(A.Size, L.number(Count));
    Object &O = Mem.push(L.thread().Memory.Slots, A);
    if (Dormant) {
      O.Now = Object::Life::Dormant;
      O.updateQuickPaths();
    }
    L[Result] = Mem.pointerTo(O, A.AddressSpace);
  });
}

void decodeUpdate(Emitter &E, const AtomicRMWInst &Update, Reg Result) {
  if (E.width(Result) > 64)
    throw unsupportedOperation("an atomic update of more than 64 bits");
  FloatRules Rules;
  if (Update.isFloatingPointOperation()) {
    Rules = E.Floats->rules(requireFormat(Result));
    // The hardware's float atomics flush whatever the function's mode is.
    if (E.M.Target.Id != Family::Host)
      Rules.Tiny = Denormals::Either;
  }
  E.step([=, Pointer = E.operand(Update, 0), Operand = E.operand(Update, 1),
          Kind = Update.getOperation(), Align = Update.getAlign().value(),
          Used = !Update.use_empty() || E.M.Watcher, Bytes = E.width(Result) / 8,
          Order = orderingOf(Update, Update.getOrdering(), Update.getSyncScopeID())](Lane &L) {
    for (unsigned I = 0; I < laneCount(Result.Type); ++I)
      L[Result.First + I] = L.memory().atomicUpdate(L.address(Pointer, Align, I * Bytes), Kind,
                                                    Result.Type->getScalarType(),
                                                    L[Operand.First + I], Order, Used, Rules);
  });
}

void decodeExchange(Emitter &E, const AtomicCmpXchgInst &Exchange, Reg Result) {
  Reg Expected = E.operand(Exchange, 1);
  if (E.width(Expected) > 64)
    throw unsupportedOperation("an atomic exchange of more than 64 bits");
  E.step(
      [=, Pointer = E.operand(Exchange, 0), Desired = E.operand(Exchange, 2),
       Weak = Exchange.isWeak(), Align = Exchange.getAlign().value(), Bytes = E.width(Expected) / 8,
       Order =
           orderingOf(Exchange, Exchange.getMergedOrdering(), Exchange.getSyncScopeID())](Lane &L) {
        Address At = L.address(Pointer, Align);
        L.context().Seen.Scheduled |= Weak;
        L.context().Seen.Decided |= Weak;
        if (Weak && L.context().Choose.preempts()) {
          L.memory().atomicLoad(At, Expected.Type, &L[Result], Order);
          L[Result.First + 1] = exact(0);
          return;
        }
        std::tie(L[Result], L[Result.First + 1]) =
            L.memory().compareExchange(At, Bytes, L[Expected], L[Desired], Order);
      });
}

} // namespace

Ordering orderingOf(const Instruction &I, AtomicOrdering How, SyncScope::ID Id) {
  StringRef Name = I.getContext().getSyncScopeName(Id).value_or("");
  Name.consume_back("-one-as");
  if (Name == "singlethread")
    return {How, Scope::Thread};
  bool Narrow = is_contained({"workgroup", "wavefront", "subgroup", "block"}, Name);
  return {How, Narrow ? Scope::Group : Scope::Device};
}

void emitAccess(Emitter &E, Reg Data, const PlainAccess &Access) {
  constexpr Handler Handlers[][2] = {{load<uint8_t>, store<uint8_t>},
                                     {load<uint16_t>, store<uint16_t>},
                                     {load<uint32_t>, store<uint32_t>},
                                     {load<uint64_t, true>, store<uint64_t>}};
  unsigned Width = E.width(Data);
  for (unsigned Index = 0; Index < laneCount(Data.Type); ++Index) {
    Op &O = E.emit(Handlers[Log2_32(Width / 8)][Access.Stores], Data.First + Index, Access.Pointer,
                   Access.Offset + Index * Width / 8, Access.Space);
    O.E = Access.Align - 1;
    O.Mask = E.M.Mem.window(Access.Space);
    O.Extra = nullptr;
    O.Width = Width;
    O.Code = Access.KeepsAddress;
  }
}

void decodeMemory(Emitter &E, const Instruction &I, Reg Result) {
  if (isa<LoadInst>(I)) {
    decodeAccess(E, I, Result);
    checkMetadata(E, Result, I);
  } else if (isa<StoreInst>(I)) {
    decodeAccess(E, I, E.operand(I, 0));
  } else if (const auto *Alloca = dyn_cast<AllocaInst>(&I)) {
    decodeAlloca(E, *Alloca, Result);
  } else if (const auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    decodeUpdate(E, *Update, Result);
  } else if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
    decodeExchange(E, *Exchange, Result);
  } else {
    const auto &Fence = cast<FenceInst>(I);
    E.step([Order = orderingOf(I, Fence.getOrdering(), Fence.getSyncScopeID())](Lane &L) {
      L.memory().fence(Order);
    });
  }
}

} // namespace culprit::interp
