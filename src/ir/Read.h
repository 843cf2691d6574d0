// From a user's bytes to IR that the linked LLVM parses and verifies. All of this runs in a child.
#pragma once

#include "culprit/ir/Case.h"
#include "culprit/ir/Module.h"

namespace culprit::ir {

/// IR on its way to `Case::Ir`.
struct Draft {
  std::string Name;
  std::string Ir;
  std::vector<std::string> Notes;

  /// Adds the note unless it is there.
  void note(std::string Text);
};

/// Mends `D.Ir` and returns it parsed and verified. `Kernel` is the launch's, if that names one.
OwnedModule readIr(Draft &D, const LoadOptions &Options, const std::string &Kernel);

/// Gives `D.Ir`, which `M` was parsed from, the triple and the data layout that it lacks. Returns
/// whether it must be parsed again.
bool supplyTarget(Draft &D, llvm::Module &M, const std::string &Requested);

/// Replaces `D.Ir` with `M`, as text or bitcode as before, with the order of its use lists.
void reprint(Draft &D, const llvm::Module &M);

} // namespace culprit::ir
