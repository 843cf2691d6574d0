// What a campaign asks of its workers.
#pragma once

#include "Folder.h"

#include "culprit/campaign/Campaign.h"
#include "culprit/oracle/Oracle.h"
#include "culprit/report/Record.h"
#include "culprit/support/Wire.h"

namespace culprit::campaign {

/// Runs these kernels on every variant, or on the one with this index.
struct TestJob {
  std::vector<uint64_t> Seeds;
  std::optional<uint64_t> Route;
};

/// Puts a failure down to one of the findings or, if it `MayReduce`, makes a new one.
struct ExamineJob {
  Failure Subject;
  std::vector<Finding> Findings;
  bool MayReduce = false;
  std::string Scratch; ///< For the files of a new finding.
  Duration Time{};     ///< For the reduction.
};

struct Explained {
  Cause By;
};
struct Unexplained {};
struct DidNotRepeat {};
using Examination = std::variant<Unexplained, Explained, DidNotRepeat, Finding>;

/// The variant's options, which name it in the index.
std::string labelOf(const oracle::Variant &V);
/// The folder's index if it is of this campaign, or a new one. Throws an input error for another's.
Index openIndex(const Options &Opts);
/// The command that makes the campaign's kernels, without a seed.
std::string generatorCommand(const generate::Options &Kernels);
std::string generatorCommand(const TritonRelease &Triton);
/// Written for the LLVM that `V` tests, and in a spread campaign for its target.
generate::Options kernelsFor(oracle::Oracle &O, const Options &Opts, const oracle::Variant &V);

/// The row of `Index::Skipped`, which is the same for all kernels that are refused for one reason.
std::string reasonForSkip(Verdict Result, const Diagnostic &Reason);

/// Gives counts, and failures as `Waiting`.
Index test(oracle::Oracle &O, const Options &Opts, const TestJob &Job,
           const std::function<void(const Failure &)> &AboutToRun);
Examination examine(oracle::Oracle &O, const Options &Opts, const ExamineJob &Job);

/// What a triage of IR says, but not how its kernel was made.
Finding findingOf(const report::Record &R);
/// A kernel's verdict, from those of its variants: the first bug, else a match, else the first.
Verdict overall(const std::vector<Verdict> &Results);

/// A failure that does not show again at once gets this many runs before it is given up.
constexpr unsigned RunsToRepeat = 10;
/// Observes once more, and harder if that matches.
oracle::Observation confirm(oracle::Oracle &O, const ir::Case &C, oracle::Variant &V);
/// A compiler that died or hung, as opposed to code that went wrong.
bool failedToCompile(const oracle::Observation &Obs);
/// All that the oracle alone can tell.
Cause apparentCause(const oracle::Observation &Obs);
/// Writes `Stem`.ll and `Stem`.json.
void saveCase(const ir::Case &C, const fs::path &Stem);

template <class Io> void fields(Io &Visit, Failure &F) {
  Visit(F.Seeds, F.Variant, F.Result, F.Symptom, F.Screened);
}

} // namespace culprit::campaign
