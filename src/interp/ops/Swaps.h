// Inductor's sort swaps two values as `x ^ (swap ? left ^ right : 0)`, where `x` is one of them.
// Bit by bit, each such step would add the doubt of one value to the other's.
#pragma once

#include "code/Emitter.h"

namespace culprit::interp {

/// After an `xor`: if it is such a swap, makes its result the value that is chosen.
void followSwap(Emitter &E, const llvm::Operator &Xor, Reg Result);

} // namespace culprit::interp
