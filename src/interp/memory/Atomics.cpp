// Atomics run one at a time, so only sequentially consistent outcomes are seen. What another order
// could change is marked as the schedule's choice.
#include "memory/Access.h"

#include "value/IntOps.h"
#include "value/Parts.h"

#include <cmath>

using namespace llvm;

namespace culprit::interp {

namespace {

using Rmw = AtomicRMWInst;

constexpr unsigned PollsPerSpin = 8;

/// Operations of one kind give the same final value in any order.
uint8_t kindOf(Rmw::BinOp Op) {
  switch (Op) {
  case Rmw::Xchg:
  case Rmw::Nand:
  case Rmw::USubCond:
    return Races::Exchanges;
  case Rmw::Sub:
    return kindOf(Rmw::Add);
  case Rmw::FSub:
    return kindOf(Rmw::FAdd);
  default:
    return Races::Compares + 1 + Op;
  }
}

/// Where there is no atomic maximum of floats, it is `max` for a positive operand and `umin` for a
/// negative one. Those two commute, and so do their mirror images.
uint8_t kindOnFloats(Context &C, Rmw::BinOp Op, unsigned Width, Value Operand) {
  constexpr uint8_t Raises = Races::Compares + Rmw::LAST_BINOP + 2, Lowers = Raises + 1;
  if (!is_contained({Rmw::Max, Rmw::Min, Rmw::UMax, Rmw::UMin}, Op))
    return kindOf(Op);
  Operand = C.flatten(Operand, Width);
  bool Negative = Operand.Bits >> (Width - 1);
  if (C.unknownBits(Operand) >> (Width - 1) || Negative != (Op == Rmw::UMax || Op == Rmw::UMin))
    return kindOf(Op);
  return Op == Rmw::Max || Op == Rmw::UMin ? Raises : Lowers;
}

Value updateInteger(Context &C, Rmw::BinOp Op, unsigned Width, Value Old, Value V) {
  auto Apply = [&](IntOp With) { return intOp(C, With, Width, Old, V); };
  auto Function = [&](auto F) {
    return intFunction(C, Width, {{Old, Width}, {V, Width}},
                       [&](ArrayRef<uint64_t> X) -> uint64_t { return F(X[0], X[1]); });
  };
  switch (Op) {
  case Rmw::Add:
    return Apply(IntOp::Add);
  case Rmw::Sub:
    return Apply(IntOp::Sub);
  case Rmw::And:
    return Apply(IntOp::And);
  case Rmw::Or:
    return Apply(IntOp::Or);
  case Rmw::Xor:
    return Apply(IntOp::Xor);
  case Rmw::Nand:
    return intOp(C, IntOp::Xor, Width, Apply(IntOp::And), exact(~uint64_t(0), Width));
  case Rmw::Max:
    return Apply(IntOp::SMax);
  case Rmw::Min:
    return Apply(IntOp::SMin);
  case Rmw::UMax:
    return Apply(IntOp::UMax);
  case Rmw::UMin:
    return Apply(IntOp::UMin);
  case Rmw::USubSat:
    return Apply(IntOp::USubSat);
  case Rmw::UIncWrap:
    return Function([](uint64_t A, uint64_t B) { return A >= B ? 0 : A + 1; });
  case Rmw::UDecWrap:
    return Function([](uint64_t A, uint64_t B) { return A == 0 || A > B ? B : A - 1; });
  case Rmw::USubCond:
    return Function([](uint64_t A, uint64_t B) { return A >= B ? A - B : A; });
  default:
    return V;
  }
}

FloatOp floatOpOf(Rmw::BinOp Op) {
  switch (Op) {
  case Rmw::FAdd:
    return FloatOp::Add;
  case Rmw::FSub:
    return FloatOp::Sub;
  case Rmw::FMax:
    return FloatOp::MaxNum;
  case Rmw::FMin:
    return FloatOp::MinNum;
  case Rmw::FMaximum:
    return FloatOp::Maximum;
  default:
    return FloatOp::Minimum;
  }
}

} // namespace

Value Access::scheduled(Value V, unsigned Width) {
  C.Seen.Scheduled = true;
  return C.free(V, Width, C.origin(Cause::Schedule, "the order of atomic operations decides it"));
}

Value Access::unchecked(Value V, unsigned Width) {
  return C.free(V, Width, C.origin(Cause::Unknowable, "groups that were not run may change it"));
}

History::EventId Access::advance(History::EventId Acquired) {
  Mem.charge(2 * sizeof(History::Event));
  Self->Latest =
      Race.Events.add({.First = Self->Number, .Count = 1, .After = {Self->Latest, Acquired}});
  Race.Now.Self.Time = Self->Latest * 2;
  return Self->Latest;
}

History::EventId Access::publish(History::EventId Earlier) {
  ++Changes;
  return Race.Events.join(Earlier, advance(0));
}

void Access::observe(History::EventId Event) {
  if (Event && std::exchange(Self->LastSeen, Event * 2 + 1) != Event * 2 + 1)
    advance(Event);
}

void Access::poll(uint64_t Where) {
  DidAtomic = true;
  if (Self->PolledAt == Changes && is_contained(Self->Polled, Where)) {
    ++Self->Polls;
  } else {
    C.Seen.NeededProgress |= Self->Polls >= PollsPerSpin / 2 && is_contained(Self->Polled, Where);
    std::shift_right(Self->Polled.begin(), Self->Polled.end(), 1);
    Self->Polled[0] = Where;
    Self->PolledAt = Changes;
    Self->Polls = 0;
  }
}

void Access::acquire(Place At, Ordering Order) {
  poll(At.In->Base + At.Offset);
  auto Entry = Published.find(At.key());
  if (Entry == Published.end() || Order.Among == Scope::Thread)
    return;
  const Releases &From = Entry->second;
  History::EventId Seen = From.Group == Race.Now.GroupStart ? From.ToGroup
                          : Order.Among == Scope::Device    ? From.ToDevice
                                                            : 0;
  if (!Seen || Seen == Self->Latest)
    return;
  bool Acquires = isAcquireOrStronger(Order.How);
  if (std::exchange(Self->LastSeen, Seen * 2 + Acquires) == Seen * 2 + Acquires)
    return;
  if (Acquires)
    advance(Seen);
  else
    Self->Glimpsed = Race.Events.join(Self->Glimpsed, Seen);
}

void Access::release(Place At, Ordering Order, bool Continues) {
  if (!At.In->RecordsReads)
    return;
  auto [ToGroup, ToDevice] = Self->Fenced;
  if (isReleaseOrStronger(Order.How))
    ToGroup = ToDevice = advance(0);
  if (!Continues)
    Published.erase(At.key());
  if (!ToGroup || Order.Among == Scope::Thread)
    return;
  auto [Entry, New] = Published.try_emplace(At.key());
  Mem.charge(New ? 4 * sizeof(Releases) : 2 * sizeof(History::Event));
  Releases &To = Entry->second;
  bool Alike = To.ToGroup == To.ToDevice || To.Group != Race.Now.GroupStart;
  History::EventId Before = Alike ? To.ToDevice : To.ToGroup;
  To.Group = Race.Now.GroupStart;
  To.ToGroup = Race.Events.join(Before, ToGroup);
  if (Order.Among == Scope::Device)
    To.ToDevice =
        Alike && ToGroup == ToDevice ? To.ToGroup : Race.Events.join(To.ToDevice, ToDevice);
}

void Access::fence(Ordering Order) {
  if (Order.Among == Scope::Thread)
    return;
  History::EventId Now =
      advance(isAcquireOrStronger(Order.How) ? std::exchange(Self->Glimpsed, 0) : 0);
  if (isReleaseOrStronger(Order.How))
    Self->Fenced = {Now, Order.Among == Scope::Device ? Now : Self->Fenced[1]};
}

bool Access::takeSpin() {
  if (Self->Polls < PollsPerSpin)
    return false;
  Self->Polls = PollsPerSpin / 2;
  return true;
}

void Access::atomicLoad(const Address &From, Type *T, Value *Slots, Ordering Order) {
  Place At = resolve(From, DL.getTypeStoreSize(T), false);
  acquire(At, Order);
  readTyped(At, T, Slots, Mode::Atomic);
}

void Access::atomicStore(const Address &To, Type *T, const Value *Slots, Ordering Order) {
  Place At = resolve(To, DL.getTypeStoreSize(T), true);
  writeTyped(At, T, Slots, Mode::Atomic);
  release(At, Order, false);
}

/// However n terms are added, the sum is within (n - 1) roundings of the sum of their magnitudes;
/// and it is exact if that fits the format with the lowest bit of any term.
Value Access::addInAnyOrder(Place At, Format F, Value Old, Value Term, Value New, bool Contended) {
  auto [Entry, IsNew] = Sums.try_emplace(At.key());
  Mem.charge(IsNew ? 2 * sizeof(Sum) : 0);
  Sum &S = Entry->second;
  auto Add = [&](Value V) {
    std::optional<Bounds> B = boundsOf(C, F, V);
    if (!B || !std::isfinite(B->Low) || !std::isfinite(B->High)) {
      S.Bounded = false;
      return;
    }
    S.Low += B->Low;
    S.High += B->High;
    S.Magnitude += std::max(std::abs(B->Low), std::abs(B->High));
    S.LeastBit = B->Low == B->High ? std::min(S.LeastBit, leastBit(B->Low)) : INT_MIN;
    S.Loose |= B->Loose;
    ++S.Terms;
  };
  if (!Contended || IsNew) {
    S = {};
    Add(Old);
  }
  Add(Term);
  if (!Contended || C.Concrete || (!New.isExact() && !isRangeOf(New, F)))
    return New;
  int Precision = static_cast<int>(fractionBits(F)) + 1;
  int LeastNormal = std::ilogb(toDouble(F, uint64_t(1) << fractionBits(F)));
  long double Largest = toDouble(F, infinityBits(F) - 1);
  if (S.Bounded && S.Magnitude <= Largest &&
      (S.LeastBit == INT_MAX ||
       (S.LeastBit >= LeastNormal && S.Magnitude < std::ldexp(1.0L, S.LeastBit + Precision))))
    return New;
  long double Growth = std::expm1(S.Terms * std::ldexp(1.0L, -Precision));
  // Some devices flush each partial sum.
  long double Error = Growth * S.Magnitude + 2 * S.Terms * std::ldexp(1.0L, LeastNormal);
  if (!S.Bounded || S.Magnitude + Error > Largest)
    return C.free(New, widthOf(F),
                  C.origin(Cause::Rounding, "the order of the additions decides it"));
  return fromBounds(C, F,
                    {static_cast<double>(S.Low - Error), toDouble(F, New.Bits),
                     static_cast<double>(S.High + Error), S.Loose});
}

Value Access::atomicUpdate(const Address &To, Rmw::BinOp Op, Type *T, Value Operand, Ordering Order,
                           bool Used, const FloatRules &Rules) {
  unsigned Width = scalarWidth(T, DL), Bytes = Width / 8;
  Place At = resolve(To, Bytes, true);
  acquire(At, Order);
  bool Contended = Race.read(At, bytesInside(At, Bytes), true, false).Contended;
  Value Old = read(At, Bytes, Mode::Atomic, false).value(C);
  Value Result = Used ? read(At, Bytes, Mode::Atomic).value(C) : Old;
  Value New = Operand;
  if (Rmw::isFPOperation(Op)) {
    Format F = *formatOf(T);
    New = floatOp(C, floatOpOf(Op), F, {Old, Operand}, Rules);
    if (Op == Rmw::FAdd || Op == Rmw::FSub)
      New = addInAnyOrder(At, F, Old,
                          Op == Rmw::FSub ? floatOp(C, FloatOp::Neg, F, Operand) : Operand, New,
                          Contended);
  } else {
    New = updateInteger(C, Op, Width, Old, Operand);
  }
  write(At, {C, New, Bytes}, Mode::Atomic,
        FloatBuffers.contains(At.In->Id) ? kindOnFloats(C, Op, Width, Operand) : kindOf(Op));
  release(At, Order, true);
  return Result;
}

std::pair<Value, Value> Access::compareExchange(const Address &To, unsigned Bytes, Value Expected,
                                                Value Desired, Ordering Order) {
  unsigned Width = Bytes * 8;
  Place At = resolve(To, Bytes, true);
  acquire(At, Order);
  Value Old = read(At, Bytes, Mode::Atomic).value(C);
  Value Found = C.flatten(Old, Width), Wanted = C.flatten(Expected, Width);
  Value Equal = exact(Old.Bits == Expected.Bits);
  for (Value V : {Found, Wanted}) {
    if (V.isExact())
      continue;
    C.decide(V, Width, Demand::Operand);
    Equal = scheduled(Equal, 1);
  }
  if (Equal.Bits) {
    write(At, {C, Desired, Bytes}, Mode::Atomic, Races::Compares);
    release(At, Order, true);
  }
  return {Old, Equal};
}

} // namespace culprit::interp
