// Which lanes of a warp run together at an operation that has no mask.
//
// Lanes run one at a time, so each records where it is: for every call and cycle around it, the
// position in reverse post-order and the iteration. The lanes with the least such path go first,
// which is what a machine does that rejoins lanes as early as it can. That is certain only where no
// correct pass could make them rejoin elsewhere.
#pragma once

#include "run/Lane.h"

namespace culprit::interp {

/// What an edge of the control-flow graph does to the cycles around it, in this order.
struct Crossing {
  uint32_t Edge = 0; ///< Distinct within the function, and not 0.
  unsigned Leaves = 0;
  bool Repeats = false;
  llvm::SmallVector<uint32_t, 2> Enters; ///< The positions of the headers, outermost first.
  bool Irreducible = false;
};

void cross(Machine &M, Thread &T, const Crossing &Edge);

struct ActiveLanes {
  llvm::SmallVector<Thread *, 64> Threads;
  bool Certain = true;
};
/// For a warp in which no lane can run and some wait at such an operation.
ActiveLanes findActiveLanes(Machine &M, llvm::MutableArrayRef<Thread> Lanes);

} // namespace culprit::interp
