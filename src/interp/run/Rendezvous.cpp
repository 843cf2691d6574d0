#include "run/Rendezvous.h"

#include "promises/Checker.h"
#include "run/Convergence.h"
#include "value/Parts.h"

#include <fmt/format.h>

using namespace llvm;

namespace culprit::interp {

namespace {

using Status = Thread::Status;
using Of = Rendezvous::Of;
using Members = SmallVector<Thread *, 64>;

bool waitsFor(const Thread &T, Of Who) { return T.Now == Status::Waiting && T.Waits.Who == Who; }

bool atSameCall(const Thread &A, const Thread &B) {
  return A.WaitsAt == B.WaitsAt &&
         std::ranges::equal(A.Frames, B.Frames, {}, &Frame::Call, &Frame::Call);
}

const llvm::Value *calleeOf(const Thread &T) {
  return cast<CallBase>(T.WaitsAt->I)->getCalledOperand();
}

[[noreturn]] void diverged(Machine &M, Thread &T, const Thread &Other, const std::string &Message) {
  switchTo(M, T);
  M.C.At = T.WaitsAt->I;
  std::string Where = Other.Now == Status::Returned ? " has returned"
                                                    : " waits at " + describeAt(*Other.WaitsAt->I);
  M.C.invalid("divergent-barrier", Message, {{"other", toString(Other.Id) + Where}});
}

/// An event after all that the threads have seen.
History::EventId gather(Machine &M, ArrayRef<Thread *> Threads, History::EventId Joined = 0) {
  History::EventId Last = 0;
  for (Thread *T : Threads) {
    if (std::exchange(Last, T->Memory.Latest) != T->Memory.Latest)
      Joined = M.Race.Events.join(Joined, Last);
    // Kernels count on a barrier to finish what a relaxed load began, and devices oblige.
    Joined = M.Race.Events.join(Joined, std::exchange(T->Memory.Glimpsed, 0));
  }
  return Joined;
}

/// An event after all that the threads, in the order of their ids, have done.
History::EventId cover(Machine &M, ArrayRef<Thread *> Threads, Domains Orders,
                       History::EventId Joined = 0) {
  Joined = gather(M, Threads, Joined);
  while (!Threads.empty()) {
    History::Event E{.First = Threads.front()->Memory.Number, .After = {Joined}, .Orders = Orders};
    for (; !Threads.empty() && Threads.front()->Memory.Number - E.First < 64;
         Threads = Threads.drop_front())
      E.Lanes |= uint64_t(1) << (Threads.front()->Memory.Number - E.First);
    M.Mem.charge(2 * sizeof E);
    Joined = M.Race.Events.add(E);
  }
  return Joined;
}

void moveOn(ArrayRef<Thread *> Threads, History::EventId Event) {
  for (Thread *T : Threads) {
    // A fence just before a barrier publishes what the others did before theirs. So does a wider
    // one behind it, since AMDGPU's barriers begin with a fence of their own.
    if (T->Memory.Fenced[0] == T->Memory.Latest)
      for (History::EventId &Fence : T->Memory.Fenced)
        Fence = Fence ? Event : 0;
    T->Memory.Latest = Event;
  }
}

void resume(Machine &M, ArrayRef<Thread *> Threads) {
  Thread &First = *Threads.front();
  if (const auto &Run = First.WaitsAt->extra<Collective>().Run) {
    SmallVector<Lane, 64> Lanes;
    for (Thread *T : Threads)
      Lanes.emplace_back(M, *T, T->frame());
    switchTo(M, First);
    M.C.At = First.WaitsAt->I;
    Participants All(Lanes);
    Run(All);
  }
  for (Thread *T : Threads)
    T->Now = Status::Ready;
}

void resumeInOrder(Machine &M, ArrayRef<Thread *> Threads) {
  if (Domains Orders = Threads.front()->Waits.Orders)
    moveOn(Threads, cover(M, Threads, Orders));
  resume(M, Threads);
}

/// Whether the lanes that `T` names, or all those of its warp, are there.
bool meetNamed(Machine &M, MutableArrayRef<Thread> Lanes, Thread &T) {
  Members Met;
  bool Whole = T.Waits.Who == Of::Warp;
  for (auto [Id, Other] : enumerate(Lanes)) {
    if (!Whole && !(T.Waits.Mask >> Id & 1))
      continue;
    if (Other.Now == Status::Returned) {
      if (Whole && !M.Target.ReturnedThreadsArrive)
        diverged(M, T, Other, "not all threads of the sub-group reach this call");
      continue;
    }
    if (!waitsFor(Other, T.Waits.Who) ||
        !(Whole ? atSameCall(T, Other)
                : Other.Waits.Mask == T.Waits.Mask && calleeOf(Other) == calleeOf(T)))
      return false;
    Met.push_back(&Other);
  }
  resumeInOrder(M, Met);
  return true;
}

void meetActive(Machine &M, MutableArrayRef<Thread> Lanes) {
  ActiveLanes Active = findActiveLanes(M, Lanes);
  resumeInOrder(M, Active.Threads);
  if (Active.Certain)
    return;
  for (Thread *T : Active.Threads) {
    M.C.At = T->WaitsAt->I;
    OriginId From =
        M.C.origin(Cause::Unknowable, "the compiler decides which lanes run together here");
    for (Reg Out : T->WaitsAt->extra<Collective>().Outputs)
      for (auto [Index, P] : enumerate(partsOf(Out.Type, M.DL))) {
        Value &V = T->frame()[Out.First + Index];
        V = M.C.free(V, P.Width, From);
      }
  }
}

/// Lets go the threads at a counted barrier.
void open(Machine &M, Group &G, Rendezvous Which) {
  Members Met;
  for (Thread &T : G.Threads)
    if (waitsFor(T, Of::Group) && T.Waits.Count && T.Waits.Barrier == Which.Barrier)
      Met.push_back(&T);
  History::EventId Released = std::exchange(G.Barriers[Which.Barrier], {}).Released;
  if (Met.empty())
    return;
  if (Which.Orders)
    moveOn(Met, cover(M, Met, Which.Orders, Released));
  resume(M, Met);
}

} // namespace

const Op *waitForOthers(const Op *O, Value *R, Machine &M) {
  Thread &T = *M.Running;
  Lane Self(M, T, R);
  M.C.At = O->I;
  T.Waits = O->extra<Collective>().Plan(Self);
  if (T.Waits.Who == Of::NamedLanes && !(T.Waits.Mask >> Self.query(Query::LaneId) & 1))
    M.C.invalid("lane-not-in-mask", fmt::format("the mask {:#x} leaves out the calling lane, {}",
                                                T.Waits.Mask, Self.query(Query::LaneId)));
  if (T.Waits.Orders)
    M.Promises->synchronised(*O->I);
  T.WaitsAt = O;
  T.Next = O + 1;
  T.Now = Status::Waiting;
  return nullptr;
}

bool meetInWarp(Machine &M, MutableArrayRef<Thread> Lanes) {
  bool Met = false, AllBlocked = true, SomeActive = false;
  for (Thread &T : Lanes) {
    if (waitsFor(T, Of::NamedLanes) || waitsFor(T, Of::Warp))
      Met |= meetNamed(M, Lanes, T);
    AllBlocked &= T.Now >= Status::Waiting;
    SomeActive |= waitsFor(T, Of::ActiveLanes);
  }
  if (Met || !AllBlocked || !SomeActive)
    return Met;
  meetActive(M, Lanes);
  return true;
}

bool meetInGroup(Machine &M, Group &G) {
  Members Met;
  const Thread *Returned = nullptr;
  for (Thread &T : G.Threads) {
    if (T.Now == Status::Returned)
      Returned = &T;
    else if (waitsFor(T, Of::Group) && !T.Waits.Count)
      Met.push_back(&T);
    else
      return false;
  }
  Thread &First = *Met.front();
  for (Thread *T : Met)
    if (T->Waits.Barrier != First.Waits.Barrier ||
        ((T->Waits.Aligned || First.Waits.Aligned) && !atSameCall(*T, First)))
      diverged(M, First, *T, "threads of one group wait at different barriers");
  if (Returned && !M.Target.ReturnedThreadsArrive)
    diverged(M, First, *Returned, "not all threads of the group reach this barrier");
  if (Domains Orders = First.Waits.Orders) {
    M.Mem.charge(2 * sizeof(History::Event));
    History::EventId Event = M.Race.Events.add({.First = G.FirstNumber,
                                                .Count = static_cast<uint32_t>(G.Threads.size()),
                                                .After = {gather(M, Met)},
                                                .Orders = Orders});
    moveOn(Met, Event);
    for (Domain In : {GlobalDomain, SharedDomain})
      if (Orders >> In & 1)
        M.Race.Now.Barrier[In] = G.Barrier[In] = Event * 2;
  }
  std::ranges::fill(G.Warps, Divergence());
  M.Mem.tidyShared();
  resume(M, Met);
  return true;
}

void arrive(Machine &M, Thread &T) {
  Group &G = *T.Of;
  Rendezvous Own = T.Waits;
  Group::Counted &Barrier = G.Barriers[Own.Barrier];
  // Barriers count whole warps, so the last thread stands for the lanes that its warp lacks.
  Barrier.Arrivals +=
      T.Index + 1 == G.Threads.size() ? M.SubgroupSize - T.Index % M.SubgroupSize : 1;
  if (!Own.Waits) {
    T.Memory.Latest = cover(M, &T, Own.Orders);
    Barrier.Released = M.Race.Events.join(Barrier.Released, T.Memory.Latest);
    T.Now = Status::Ready;
  }
  if (Barrier.Arrivals >= Own.Count)
    open(M, G, Own);
}

bool excuseReturned(Machine &M, Group &G) {
  for (const Thread &T : G.Threads) {
    if (!waitsFor(T, Of::Group) || !T.Waits.Count || !M.Target.ReturnedThreadsArrive)
      continue;
    if (G.Barriers[T.Waits.Barrier].Arrivals + G.Threads.size() - G.Live >= T.Waits.Count) {
      open(M, G, T.Waits);
      return true;
    }
  }
  return false;
}

void reportDeadlock(Machine &M, Group &G) {
  Thread &First = *find_if(G.Threads, [](const Thread &T) { return T.Now == Status::Waiting; });
  auto Other = find_if(G.Threads, [&](const Thread &T) {
    return T.Now == Status::Waiting && (!atSameCall(T, First) || T.Waits.Mask != First.Waits.Mask);
  });
  if (Other == G.Threads.end())
    Other = find_if(G.Threads, [](const Thread &T) { return T.Now == Status::Returned; });
  diverged(M, First, Other == G.Threads.end() ? G.Threads.back() : *Other,
           "the threads that this call waits for never come");
}

} // namespace culprit::interp
