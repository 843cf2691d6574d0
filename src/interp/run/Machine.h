// Everything that belongs to one run of a launch.
#pragma once

#include "code/Program.h"
#include "run/Clusters.h"

#include <set>

namespace culprit::interp {

class PromiseChecker;
struct Suspects;

/// Turns the numbers of threads back into their ids.
class ThreadIds {
public:
  void add(const launch::Dim3 &Group, const launch::Dim3 &Block);
  uint32_t next() const { return Next; }
  ThreadId idOf(uint32_t Number) const;
  /// Those from this thread on.
  std::vector<launch::Dim3> groupsFrom(uint32_t Number) const;

private:
  struct Entry {
    uint32_t First;
    launch::Dim3 Group, Block;
  };
  std::vector<Entry> Groups;
  uint32_t Next = 1;
};

struct RunPlan {
  Choices Choose;
  bool Concrete = false;
  const Hazards *Known = nullptr;
  Observer *Watcher = nullptr;
  /// Stop early, and set `Machine::AffordableGroups`, if the grid will not fit the limit on steps.
  bool MaySample = false;
  const Suspects *Audited = nullptr; ///< Set for an audit (promises/Checker.h).
  bool Precise = false;              ///< As in `Context`, like the next.
  bool WideProducts = false;
};

class Machine {
public:
  Machine(const llvm::Module &Module, const launch::BoundLaunch &Launch, const Options &Settings,
          const RunPlan &Plan);
  ~Machine();
  Machine(const Machine &) = delete;
  Machine &operator=(const Machine &) = delete;

  /// Throws `Stop` if the run ends early.
  void run();

  /// What a handler gives after anything that may have polled memory.
  const Op *afterSlowOp(const Op *Next);
  const llvm::Function &kernel(const launch::BoundDispatch &D) const;

  int64_t Quantum = 0; ///< The instructions left of this turn.
  Thread *Running = nullptr;

  const llvm::Module &Module;
  const llvm::DataLayout &DL;
  const target::Target &Target;
  const launch::BoundLaunch &Launch;
  const Options &Settings;
  Observer *const Watcher;
  const bool MaySample;

  Context C;
  Memory Mem;
  Races Race;
  Access Use;
  Program Functions;
  std::unique_ptr<PromiseChecker> Promises;

  Clusters Peers{*this};
  const launch::BoundDispatch *Dispatch = nullptr;
  unsigned SubgroupSize = 1;
  ThreadIds Threads;
  uint64_t Steps = 0, UncheckedGroups = 0, AffordableGroups = 0;
  std::vector<std::string> Printed;
  uint64_t PrintedBytes = 0;
  bool PrintsVary = false;
  bool PromisesUnchecked = false; ///< As in `Reference`, like the next.
  Diagnostic ToleratedBreach;
  std::set<std::string> Notes; ///< For the user.

private:
  Thread Host; ///< Runs constant expressions.
};

/// Gives the thread a new frame, with its constants in place.
Value *pushFrame(Machine &M, Thread &T, const Code &Function, const Op *Call);

} // namespace culprit::interp
