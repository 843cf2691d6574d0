// What the files of AMDGPU's built-ins share. Each `Name` is an intrinsic's, without "llvm.amdgcn."
// and without the suffixes for its types.
#pragma once

#include "builtins/library/Matrices.h"

namespace culprit::interp {

/// 9 for gfx942, 12 for gfx1201, and 0 if the processor is not known.
unsigned generationOf(const Emitter &E);
unsigned waveSizeOf(Site &S);
/// An argument that goes to a scalar register. It is free unless all active lanes give the same.
Reg uniformOperand(Site &S, unsigned Index);

/// Bit functions, floats and operations across lanes. Inline assembly comes here too.
bool bindAmdgcnOperation(Site &S, llvm::StringRef Name);
bool bindAmdgcnArithmetic(Site &S, llvm::StringRef Name);
bool bindAmdgcnBuffer(Site &S, llvm::StringRef Name);
bool bindAmdgcnDivision(Site &S, llvm::StringRef Name);
bool bindAmdgcnGroup(Site &S, llvm::StringRef Name);
bool bindAmdgcnMatrix(Site &S, llvm::StringRef Name);
bool bindAmdgcnMinifloat(Site &S, llvm::StringRef Name);
bool bindAmdgcnWave(Site &S, llvm::StringRef Name);

/// What "fp8", "bf8" or "fp4" means on the processor, and null for any other word.
const llvm::fltSemantics *minifloatNamed(Site &S, llvm::StringRef Word);
/// A float of up to eight bits, times two to the power of a biased exponent, in format `F`.
Value scaleMinifloat(Context &C, const llvm::fltSemantics &Small, Value Bits, Value Exponent,
                     Format F, Denormals Tiny = Denormals::Keep);

/// Ends a load straight into local memory. `Loaded` has its bytes, and the first active lane's
/// `Base` plus `Offset` is where lane 0's go.
void emitLaneStore(Site &S, Reg Loaded, Reg Base, uint64_t Offset);
/// For `Bytes` of such a load.
Reg directLoadScratch(Site &S, uint64_t Bytes);

} // namespace culprit::interp
