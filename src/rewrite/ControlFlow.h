// Changes to control flow that several rewrites share.
#pragma once

#include "Edits.h"

#include <llvm/IR/Instructions.h>

namespace culprit::rewrite {

/// Replaces the switch by a chain of comparisons.
void lowerSwitch(llvm::SwitchInst &Switch);

/// Whether every block ends in a branch, a switch, a return or `unreachable`, so that its edges can
/// be redirected.
bool hasPlainEdges(const llvm::Function &F);

/// Turns a conditional branch with one target into an unconditional one.
void foldTwinEdges(llvm::BasicBlock &Block);

/// Gives each of the function's cycles one entry and one exit block.
void unifyAllCycles(llvm::Function &F);

} // namespace culprit::rewrite
