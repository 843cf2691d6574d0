#pragma once

#include "Edits.h"

#include "culprit/rewrite/Rewrite.h"

namespace culprit::rewrite {

using Finder = void(llvm::Module &, EditList &);

/// One per file of rewrites/.
Finder findUndefPhis, findLoopExits, findGenericAccesses, findSwitches;

/// Whether a request for all sites goes on to those that its own edits uncover.
enum class Repeat { Once, UntilNoSite };

struct Row {
  Info About;
  Finder *Find;
  Repeat Rounds = Repeat::Once;
};

std::span<const Row> table();

} // namespace culprit::rewrite
