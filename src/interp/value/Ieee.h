// Correctly rounded arithmetic on bits.
#pragma once

#include "value/FloatOps.h"

namespace culprit::interp {

/// By APFloat: the definition. `MulAdd` is fused.
uint64_t softwareFloatOp(FloatOp Op, Format F, const uint64_t *Operands, llvm::RoundingMode Mode);
/// The same, on the host's own floats where they give that result.
uint64_t ieeeFloatOp(FloatOp Op, Format F, const uint64_t *Operands, llvm::RoundingMode Mode);

unsigned operandCount(FloatOp Op);

} // namespace culprit::interp
