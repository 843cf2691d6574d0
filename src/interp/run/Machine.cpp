#include "run/Machine.h"

#include "culprit/interp/Trace.h"
#include "promises/Checker.h"
#include "promises/Contracts.h"
#include "result/Contents.h"
#include "run/Scheduler.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace culprit::interp {

void ThreadIds::add(const launch::Dim3 &Group, const launch::Dim3 &Block) {
  Groups.push_back({Next, Group, Block});
  Next += launch::volume(Block);
}

ThreadId ThreadIds::idOf(uint32_t Number) const {
  auto After = partition_point(Groups, [&](const Entry &E) { return E.First <= Number; });
  assert(After != Groups.begin() && "no thread has this number");
  const Entry &Own = *std::prev(After);
  return {Own.Group, launch::positionIn(Own.Block, Number - Own.First)};
}

std::vector<launch::Dim3> ThreadIds::groupsFrom(uint32_t Number) const {
  std::vector<launch::Dim3> Ids;
  for (const Entry &E : Groups)
    if (E.First >= Number)
      Ids.push_back(E.Group);
  return Ids;
}

Machine::Machine(const llvm::Module &Module, const launch::BoundLaunch &Launch,
                 const Options &Settings, const RunPlan &Plan)
    : Running(&Host), Module(Module), DL(Module.getDataLayout()), Target(target::targetOf(Module)),
      Launch(Launch), Settings(Settings), Watcher(Plan.Watcher), MaySample(Plan.MaySample),
      C(Plan.Choose, Plan.Concrete),
      Mem(C, Target, DL, Settings.Limit.MemoryBytes, Watcher != nullptr), Race(C, Mem, Plan.Known),
      Use(C, Mem, Race, DL, Watcher), Functions(*this),
      Promises(std::make_unique<PromiseChecker>(*this, Plan.Audited)) {
  C.Precise = Plan.Precise;
  C.WideProducts = Plan.WideProducts;
  Use.Self = &Host.Memory;
  Use.IdOf = [this](uint32_t Number) { return Threads.idOf(Number); };
  Use.OnTouch = [this](const Touch &T) { Promises->touched(T); };
  Use.ReportsChanges = Promises->audits();
}

Machine::~Machine() = default;

const Function &Machine::kernel(const launch::BoundDispatch &D) const {
  const Function *F = Module.getFunction(D.Kernel);
  if (!F || F->isDeclaration())
    C.unsupported("missing-kernel", "the module does not define @" + D.Kernel);
  return *F;
}

void Machine::run() {
  Functions.load();
  for (const launch::Buffer &B : Launch.Buffers)
    if (std::optional<Format> F = formatOf(B.Type))
      Use.FloatBuffers[Functions.objectNamed(B.Name)] = *F;
  for (uint32_t Id : Mem.globalObjects())
    Race.arm(Mem[Id]);
  for (auto [Index, D] : enumerate(Launch.Dispatches)) {
    C.At = nullptr;
    Dispatch = &D;
    SubgroupSize = target::fixedSubgroupSize(kernel(D), Settings.Cpu)
                       .value_or(Launch.SubgroupSize.value_or(Target.SubgroupSize));
    if (SubgroupSize == 0 || SubgroupSize > 64)
      C.unsupported("subgroup-size", "sub-groups of more than 64 threads are not supported");
    checkLaunchBounds(*this);
    Peers.configure(kernel(D));
    Race.Now.DispatchStart = Threads.next();
    if (Watcher)
      Watcher->dispatched(Index);
    Scheduler(*this, Index + 1 == Launch.Dispatches.size()).run();
    Running = &Host;
    Use.Self = &Host.Memory;
    C.Thread = nullptr;
    C.At = nullptr;
    Promises->finishDispatch();
  }
}

const Op *Machine::afterSlowOp(const Op *Next) {
  if (!std::exchange(Use.DidAtomic, false))
    return Next;
  Running->Spun = Use.takeSpin();
  if (!Running->Spun && !C.Choose.preempts())
    return Next;
  Running->Next = Next;
  return nullptr;
}

Value *pushFrame(Machine &M, Thread &T, const Code &Function, const Op *Call) {
  if (T.Frames.size() >= M.Settings.Limit.CallDepth)
    M.C.inconclusive("depth-limit",
                     fmt::format("calls are nested more than {} deep", M.Settings.Limit.CallDepth));
  size_t Base =
      T.Frames.empty() ? 0 : T.Frames.back().Base + T.Frames.back().Function->frameSlots();
  if (size_t Needed = Base + Function.frameSlots(); Needed > T.Slots.size()) {
    M.Mem.charge((Needed - T.Slots.size()) * sizeof(Value));
    T.Slots.resize(Needed);
  }
  T.Frames.push_back({&Function, Call, static_cast<Slot>(Base),
                      static_cast<uint32_t>(T.Memory.Slots.Objects.size())});
  copy(Function.Constants, T.frame() + Function.ValueSlots);
  return T.frame();
}

} // namespace culprit::interp
