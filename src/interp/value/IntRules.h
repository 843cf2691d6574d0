// Each integer operation on plain bits, and on bits of which only some are known.
#pragma once

#include "value/IntOps.h"

#include <llvm/Support/KnownBits.h>

namespace culprit::interp {

/// Bits, or the reason why there are none.
struct Computed {
  llvm::APInt Bits;
  const char *Poison = nullptr;
};

/// A division must be defined.
Computed compute(IntOp Op, const llvm::APInt &A, const llvm::APInt &B, IntFlags Flags);
llvm::KnownBits propagate(IntOp Op, const llvm::KnownBits &A, const llvm::KnownBits &B);

} // namespace culprit::interp
