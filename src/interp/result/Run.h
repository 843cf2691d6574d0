// One run with one set of choices, to its end.
#pragma once

#include "result/Contents.h"

namespace culprit::interp {

struct Run {
  std::unique_ptr<Hazards> Known;
  std::unique_ptr<Machine> M;
  std::optional<Stop> Stopped;
  std::vector<Contents> Buffers; ///< Unless it was stopped.

  const Facts &seen() const { return M->C.Seen; }
};

/// Unless it is watched, the run is repeated once if a read raced with a later write.
Run execute(const llvm::Module &M, const launch::BoundLaunch &L, const Options &O, RunPlan Plan);

/// How many more runs to spend on choices, after one that took so many steps.
unsigned extraRounds(uint64_t Steps);

} // namespace culprit::interp
