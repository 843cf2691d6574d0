// The whole job for one case: confirm, blame, reduce, check the cause, report.
#pragma once

#include "culprit/report/Record.h"

namespace culprit::triage {

struct Options {
  reduce::Options Reduce; ///< Its folder receives the reports too, and its jobs serve blame too.
  /// Hold every candidate to the input's cause. Otherwise that is checked at the end, and the
  /// reduction repeated only if the cause has moved.
  bool KeepCause = false;
  /// Narrow the cures and look for the first wrong value in the case as given, not only in the
  /// reduced one.
  bool DetailsOfInput = true;
  /// With no bug in sight, try the other installed releases and CPUs.
  bool TryElsewhere = false;
  /// What those gave, if the search for a launch has tried them already.
  std::optional<std::vector<oracle::Answer>> TriedElsewhere;
  bool QuotesAnyFile = false; ///< The user vouches for the source files that the case names.
};

/// Whether the case is one of this user's own captures, so that its paths can be trusted.
bool wasCapturedHere(const ir::Case &C);

/// The first step of every job: a record with the one observation.
report::Record confirm(oracle::Oracle &O, const ir::Case &C, const oracle::Variant &V);
/// The same, for a user who waits.
report::Record confirm(oracle::Oracle &O, const ir::Case &C, const oracle::Variant &V, Progress &P);

/// The steps that follow, for a record whose verdict is a bug.
void addBlame(oracle::Oracle &O, report::Record &R, const blame::Options &Opts, Progress &P);
void addReduction(oracle::Oracle &O, report::Record &R, const Options &Opts, Progress &P);

/// All steps. Nothing is written if there is no bug or no folder.
report::Record triage(oracle::Oracle &O, const ir::Case &C, const oracle::Variant &V,
                      const Options &Opts, Progress &P);

} // namespace culprit::triage
