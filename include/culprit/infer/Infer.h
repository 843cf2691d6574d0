// Launches for a kernel that has none, from its signature and attributes and from trial runs.
#pragma once

#include "culprit/launch/Launch.h"

namespace llvm {
class Function;
} // namespace llvm

namespace culprit::infer {

/// At least one launch, each marked `Inferred`; the same kernel always gives the same. Those that
/// ran to their end and wrote something come first, the one that reached the most code at the head.
/// If none did, there is only the one that got furthest. The first is valid if any is.
std::vector<launch::Launch> inferLaunches(const llvm::Function &Kernel);

} // namespace culprit::infer
