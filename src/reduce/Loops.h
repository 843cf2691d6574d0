// Without the interpreter, nothing else keeps an edit from making a loop endless.
#pragma once

#include <llvm/IR/Module.h>

namespace culprit::reduce {

/// For each cycle, a hash of its exits and of all values that decide whether they are taken,
/// sorted. A cycle with the same hash ends as before, unless it reads memory that has changed.
std::vector<uint64_t> describeLoops(const llvm::Module &M);

/// Whether every cycle goes on only while a counter lasts, which counts down from a parameter or a
/// constant. Such a kernel ends even if a compiler gets its other exits wrong.
bool everyCycleHasFuel(const llvm::Module &M);

} // namespace culprit::reduce
