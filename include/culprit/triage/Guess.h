// Looking for a launch and a variant under which a case shows a bug.
#pragma once

#include "culprit/infer/Infer.h"
#include "culprit/oracle/Oracle.h"
#include "culprit/support/Progress.h"

namespace culprit::triage {

struct GuessOptions {
  std::string Kernel; ///< Empty: the launch's, or else the module's only one.
  /// Each gets the same launches, until one shows a bug. With none, the best launch is taken.
  std::vector<oracle::Variant> Variants;
  /// From this variant on, a kernel of many threads gets only its best few launches.
  size_t FirstBrief = SIZE_MAX;
  infer::Hints Hints;
  /// Keep to the case's own launch even if that was inferred.
  bool KeepsLaunch = false;
  /// A wrong result is sought, so a compiler's crash under any variant but the first is only noted.
  bool SeeksWrongResult = false;
};

struct Guess {
  ir::Case Case;
  bool LaunchIsNew = false;
  /// One for each variant that was tried, in order. Only the last can show a bug.
  std::vector<oracle::Answer> Tried;

  bool showsBug() const { return !Tried.empty() && isBug(Tried.back().Obs.Result); }
};

/// Infers launches for a case that has none, or whose own was inferred earlier. With variants, a
/// case for which no valid launch can be inferred is still compiled, and goes on without a launch
/// if that crashes a compiler.
Guess searchLaunches(oracle::Oracle &O, ir::Case C, const GuessOptions &Options, Progress &P);

/// Saves a new launch at `Path` or, if that file exists, beside it, and notes that in the case.
/// Throws if the search hung a GPU, since the caller would launch the case again.
ir::Case settleGuess(Guess Found, const std::filesystem::path &Path);

} // namespace culprit::triage
