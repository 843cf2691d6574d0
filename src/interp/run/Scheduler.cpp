#include "run/Scheduler.h"

#include "culprit/support/Heartbeat.h"
#include "culprit/support/Text.h"
#include "run/Callers.h"
#include "run/Rendezvous.h"

#include <fmt/format.h>

using namespace llvm;

namespace culprit::interp {

namespace {

using Status = Thread::Status;

constexpr int64_t TurnSteps = 1 << 14;
/// After so many steps a group lets another start, in case it is waiting in a way that we miss.
constexpr uint64_t GroupTurnSteps = 1 << 26;
/// In steps, what an operation off the fast path costs, and a wait for each thread that it is for.
constexpr uint64_t SlowStepCost = 16;
/// A grid is interpreted whole if that takes no more than this part of the limits on steps and on
/// memory: by default, seconds and 1 GiB. Starting a thread counts as so many steps.
constexpr uint64_t WorkFraction = 5, MemoryFraction = 16, ThreadCost = 100;
/// After this part of either, it is clear whether the grid will fit.
constexpr uint64_t PilotFraction = 16;
/// The threads in the sample of a grid that cannot fit, however little each does.
constexpr uint64_t SampleThreads = 1 << 18;
constexpr unsigned RoundsBeforeStall = 16;
constexpr uint64_t MaxVainPolls = 1 << 18;
/// A grid beyond --max-threads is sampled with this part of it.
constexpr uint64_t SampleFraction = 8;
constexpr uint64_t WorkPerReport = 1 << 22;
constexpr uint64_t MaxGroupSize = 1 << 16;

} // namespace

std::set<uint64_t> sampleGroups(uint64_t Count, uint64_t Wanted, uint64_t Seed) {
  std::set<uint64_t> Sample{0, Count - 1};
  for (Random Rng(Seed); Sample.size() < std::min(Wanted, Count);)
    Sample.insert(Rng.below(Count));
  return Sample;
}

Scheduler::Scheduler(Machine &M, bool IsMain)
    : M(M), Dispatch(*M.Dispatch), Kernel(M.Functions.code(M.kernel(Dispatch))), Args(M) {
  if (launch::volume(Dispatch.Block) > MaxGroupSize)
    M.C.unsupported("group-size",
                    "no device has groups of more than " + plural(MaxGroupSize, "thread"));
  GroupSize = launch::volume(Dispatch.Block);
  chooseGroups(IsMain);
  if (Chosen.size() * GroupSize > UINT32_MAX - M.Threads.next())
    M.C.inconclusive("thread-limit", "the interpreter cannot run more than 2^32 threads");
  // A race may be with a thread that has yet to start.
  FirstNumber = M.Threads.next();
  for (uint64_t Index : Chosen)
    M.Threads.add(launch::positionIn(Dispatch.Grid, Index), Dispatch.Block);
}

Scheduler::~Scheduler() {
  M.C.Thread = nullptr;
  for (const std::vector<Value> &Slots : SpareSlots)
    M.Mem.refund(Slots.size() * sizeof(Value));
}

void Scheduler::chooseGroups(bool IsMain) {
  const launch::Dim3 &Grid = Dispatch.Grid;
  uint64_t Count = launch::volume(Grid);
  const std::optional<uint64_t> &Named = M.Settings.Limit.Threads;
  uint64_t MostThreads =
      Named.value_or(std::max(M.Settings.Limit.Steps, Limits().Steps) / WorkFraction / ThreadCost);
  uint64_t Allowed = std::max<uint64_t>(MostThreads / GroupSize, 1);
  std::set<uint64_t> Sample;
  for (const launch::Dim3 &Id : M.Launch.CheckGroups)
    if (IsMain && Id[0] < Grid[0] && Id[1] < Grid[1] && Id[2] < Grid[2])
      Sample.insert(launch::numberIn(Grid, Id));
  if (Sample.empty() && Count > Allowed) {
    if (!IsMain)
      M.C.inconclusive(
          "thread-limit",
          fmt::format(
              "@{} runs before the main launch with more than {}, the limit of --max-threads",
              Dispatch.Kernel, plural(MostThreads, "thread")));
    Sample = sampleGroups(Count, Named ? Allowed / SampleFraction : SampleThreads / GroupSize,
                          M.Settings.Seed);
  }
  std::vector<uint64_t> Sorted(Sample.begin(), Sample.end());
  for (uint32_t Index : M.C.Choose.order(Sorted.empty() ? Count : Sorted.size()))
    Chosen.push_back(Sorted.empty() ? Index : Sorted[Index]);
  Chosen = M.Peers.complete(Chosen);
  M.UncheckedGroups = Count - Chosen.size();
  M.Use.Widened = culprit::ptx::wideningOf(M.Module);
  M.Use.SkipsGroups = M.UncheckedGroups != 0;
}

void Scheduler::startGroup(size_t Place) {
  if (Spare.empty()) {
    M.Mem.charge(GroupSize * sizeof(Thread));
    Group &Fresh = Spare.emplace_back();
    Fresh.Threads.resize(GroupSize);
    for (auto [Number, T] : enumerate(Fresh.Threads)) {
      T.Index = Number;
      T.Id.Thread = launch::positionIn(Dispatch.Block, Number);
      T.Of = &Fresh;
    }
  }
  Live.splice(Live.end(), Spare, Spare.begin());
  Group &G = Live.back();
  G.Id = launch::positionIn(Dispatch.Grid, Chosen[Place]);
  G.FirstNumber = FirstNumber + Place * GroupSize;
  G.Live = GroupSize;
  G.Barrier = {};
  G.Barriers.clear();
  G.Warps.assign(M.Functions.tracksLanes() ? divideCeil(GroupSize, M.SubgroupSize) : 0,
                 Divergence());
  G.Shared = M.Mem.newSharedCopy();
  G.State.clear();
  G.StalledAt.reset();
  M.Peers.join(G);
  for (Thread &T : G.Threads)
    T.Now = Status::New;
}

void Scheduler::startThread(Thread &T) {
  T.Id.Group = T.Of->Id;
  T.Steps = T.Effort = 0;
  T.Memory = {.Number = T.Of->FirstNumber + T.Index, .Slots = std::move(T.Memory.Slots)};
  T.Next = Kernel.Ops.data();
  T.Now = Status::Ready;
  if (SpareSlots.empty()) {
    pushFrame(M, T, Kernel, nullptr);
  } else {
    T.Slots = std::move(SpareSlots.back());
    SpareSlots.pop_back();
    T.Frames.push_back({&Kernel});
  }
  Lane Self(M, T, T.frame());
  Args.pass(Self);
}

void Scheduler::finishThread(Thread &T) {
  Lane Self(M, T, T.frame());
  for (auto Finish : std::exchange(T.AtExit, {}))
    Finish(Self);
  M.Mem.popTo(T.Memory.Slots, 0);
  T.Frames.clear();
  T.Path.clear();
  T.State.clear();
  SpareSlots.push_back(std::move(T.Slots));
  --T.Of->Live;
}

void Scheduler::enter(Group &G) {
  M.Peers.enter(G);
  M.Mem.exchange(G.Shared);
  for (uint32_t Id : M.Mem.sharedObjects())
    M.Race.arm(M.Mem[Id]);
  M.Race.Now.GroupStart = G.FirstNumber;
  M.Race.Now.GroupSize = GroupSize;
  M.Race.Now.Barrier = G.Barrier;
  WarpOrder = M.C.Choose.order(divideCeil(GroupSize, M.SubgroupSize));
  LaneOrder = M.C.Choose.order(std::min(GroupSize, M.SubgroupSize));
}

void Scheduler::leave(Group &G) {
  M.Peers.leave(G);
  M.Mem.exchange(G.Shared);
  if (!G.Live)
    M.Mem.discard(G.Shared);
}

void Scheduler::runThread(Thread &T, Round &Did) {
  if (T.Now == Status::New)
    startThread(T);
  switchTo(M, T);
  // The first thread's turn is as long as all the others', so that a kernel in which no thread ends
  // reaches the limit of one thread soon.
  int64_t Quantum = M.Quantum = Did.Worked ? TurnSteps : TurnSteps * T.Of->Live;
  T.Spun = false;
  uint64_t EffortBefore = T.Effort;
  for (const Op *O = T.Next; O; T.Effort += SlowStepCost)
    O = O->Run(O, T.frame(), M);
  M.C.ExtraWork += (T.Effort - EffortBefore) / 2;
  if (T.Now == Status::Waiting)
    T.Effort += SlowStepCost * (T.Waits.Who == Rendezvous::Of::Group ? T.Of->Live : M.SubgroupSize);
  T.Steps += Quantum - M.Quantum;
  M.Steps += Quantum - M.Quantum;
  Did.Ran = true;
  Did.Spun |= T.Spun;
  Did.Worked |= M.Quantum < 0;
  VainPolls += T.Spun;
  if (T.Now == Status::Returned) {
    finishThread(T);
    VainPolls = 0;
  } else if (T.Now == Status::Waiting && T.Waits.Count) {
    arrive(M, T);
  }
  const Limits &Limit = M.Settings.Limit;
  if (T.Steps > Limit.ThreadSteps || T.Effort > std::max(Limit.ThreadSteps, Limits().ThreadSteps) ||
      M.Steps > Limit.Steps) {
    M.C.At = T.Now == Status::Returned ? nullptr : T.Next->I;
    M.C.inconclusive("step-limit",
                     M.Steps > Limit.Steps
                         ? "the launch did not end within " + plural(Limit.Steps, "step")
                         : "a thread did not end within " +
                               plural(std::min(T.Steps, Limit.ThreadSteps), "step"),
                     Symptom::StepLimit);
  }
}

void Scheduler::runWarp(Group &G, uint32_t Warp, Round &Did) {
  MutableArrayRef<Thread> Lanes =
      MutableArrayRef(G.Threads).drop_front(Warp * M.SubgroupSize).take_front(M.SubgroupSize);
  for (bool Again = true; Again;) {
    bool Yielded = false, Meets = false;
    for (uint32_t Id : LaneOrder) {
      if (Id >= Lanes.size())
        continue;
      Thread &T = Lanes[Id];
      if (T.Now <= Status::Ready)
        runThread(T, Did);
      Yielded |= T.Now == Status::Ready;
      Meets |= T.Now == Status::Waiting && T.Waits.Who != Rendezvous::Of::Group;
    }
    bool Met = Meets && meetInWarp(M, Lanes);
    Did.Ran |= Met;
    Again = Met && !Yielded;
  }
}

void Scheduler::advance(Group &G) {
  enter(G);
  G.StalledAt.reset();
  uint64_t Start = M.Steps;
  for (unsigned Vain = 0; G.Live && M.Steps - Start < GroupTurnSteps;) {
    Round Did;
    reportProgress();
    uint64_t Changes = M.Use.Changes;
    for (uint32_t Warp : WarpOrder)
      runWarp(G, Warp, Did);
    if (G.Live && !meetInGroup(M, G) && !Did.Ran && !excuseReturned(M, G))
      reportDeadlock(M, G);
    if (Did.Worked || Changes != M.Use.Changes)
      VainPolls = Vain = 0;
    else if (Did.Spun && ++Vain == RoundsBeforeStall) {
      G.StalledAt = Changes;
      break;
    }
  }
  leave(G);
}

void Scheduler::checkPace(uint64_t Finished, uint64_t Steps, uint64_t ExtraWork,
                          uint64_t MemoryBefore) const {
  if (!M.MaySample || &Dispatch != &M.Launch.Dispatches.back() || !M.Launch.CheckGroups.empty() ||
      !Finished)
    return;
  auto WillExceed = [&](uint64_t Spent, uint64_t Budget) {
    return Spent >= Budget / PilotFraction && Spent / Finished > Budget / Chosen.size();
  };
  const Limits &Limit = M.Settings.Limit;
  // One who names a number of threads means them all, as far as the steps allow.
  if (Limit.Threads ? !WillExceed(Steps, Limit.Steps)
                    : !WillExceed(Steps + ExtraWork + Finished * GroupSize * ThreadCost,
                                  Limit.Steps / WorkFraction) &&
                          !WillExceed(M.Mem.used() - std::min(M.Mem.used(), MemoryBefore),
                                      Limit.MemoryBytes / MemoryFraction))
    return;
  M.AffordableGroups = Finished;
  M.C.inconclusive("step-limit", "the launch would not end within " + plural(Limit.Steps, "step"),
                   Symptom::StepLimit);
}

void Scheduler::reportProgress() {
  uint64_t Work = M.Steps + M.C.ExtraWork;
  if (Work < NextReport)
    return;
  NextReport = Work + WorkPerReport;
  Heartbeat::beat(fmt::format("{} of {} done", fmt::group_digits(FinishedGroups),
                              plural(Chosen.size(), "group")));
}

void Scheduler::run() {
  uint64_t WorkBefore = M.C.ExtraWork, StepsBefore = M.Steps, MemoryBefore = M.Mem.used();
  for (size_t Started = 0; Started < Chosen.size() || !Live.empty();) {
    uint64_t Changes = M.Use.Changes;
    size_t Before = Live.size();
    bool AllStarted = Started == Chosen.size();
    for (auto It = Live.begin(); It != Live.end();) {
      auto G = It++;
      try {
        if (AllStarted || G->StalledAt != M.Use.Changes)
          advance(*G);
      } catch (Stop &Early) {
        placeAtUsersCall(Early.Reason, M.C, *G);
        throw;
      }
      FinishedGroups += !G->Live;
      if (!G->Live)
        Spare.splice(Spare.begin(), Live, G);
    }
    if (!AllStarted && (Live.empty() || (Changes == M.Use.Changes && Before == Live.size()))) {
      checkPace(Started - Live.size(), M.Steps - StepsBefore, M.C.ExtraWork - WorkBefore,
                MemoryBefore);
      do
        startGroup(Started++);
      while (Started % M.Peers.size());
      VainPolls = 0;
    } else if (VainPolls > MaxVainPolls) {
      M.C.inconclusive("endless-wait",
                       M.UncheckedGroups ? "a thread waits for a group that was not run"
                                         : "a thread waits for a write that no other will make",
                       Symptom::EndlessWait);
    }
  }
}

} // namespace culprit::interp
