// Two functions of a report, of which the second is said to be made from the first.
#pragma once

#include "Commands.h"

namespace culprit::intake {

/// A function's definition in the text.
struct Definition {
  std::string Name;
  size_t First = 0, Last = 0; ///< Its lines.
  size_t Module = 0;          ///< Among those that `ir::findModules` finds, from 1.
};

struct Pair {
  Definition Before, After; ///< Of a diff, both are its old side.
  std::string Evidence;     ///< What says so, to follow "since".

  bool isDiff() const { return Before.First == After.First; }
};

/// The name of the function that goes with this one, as `tgt_2` does with `src_2`, or nothing.
std::string partnerOf(llvm::StringRef Name);

/// Two versions of a function are a pair only if their names or the words before them say so.
std::vector<Pair> findPairs(const ReportText &Text, llvm::ArrayRef<Definition> Functions,
                            llvm::ArrayRef<CompileCommand> Commands);

/// Whether Alive2's verdict against the pair follows it or, for the only pair, stands anywhere.
bool isRefuted(const ReportText &Text, const Pair &P, bool IsOnly);

} // namespace culprit::intake
