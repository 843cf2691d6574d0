// The child's side of a run on the host.
#pragma once

#include "culprit/launch/Bound.h"
#include "culprit/support/Process.h"

namespace culprit::toolchain {

/// An object that defines `void Name(ptr Kernel, ptr Arguments)`, where `Arguments` is an array of
/// pointers to the values.
struct Thunk {
  std::string Name;
  std::string Object;
};

struct HostProgram {
  std::string_view Object;
  std::vector<const Thunk *> Thunks; ///< One per dispatch.
  char SymbolPrefix = 0;
};

/// Links the program, closes the sandbox and runs the launch. It sends an empty message before the
/// kernel starts and one after it has returned, so that the parent can tell our failures from the
/// kernel's. Then, or on a failure of ours, it sends a `RunResult` with no outputs. Each
/// buffer and global follows in a message of its own, which is empty if it has not changed.
void loadAndRun(const HostProgram &Program, const launch::BoundLaunch &Launch,
                const Channel &Parent);

} // namespace culprit::toolchain
