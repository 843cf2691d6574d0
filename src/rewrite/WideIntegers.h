// i128 as two i64, for targets that have nothing wider.
#pragma once

#include <llvm/IR/Instruction.h>

namespace culprit::rewrite {

/// Whether the instruction computes with i128 in a way that `splitInHalves` knows.
bool canSplitInHalves(const llvm::Instruction &I);
void splitInHalves(llvm::Instruction &I);

} // namespace culprit::rewrite
