// All that a campaign knows. It is saved as index.json, from which a campaign also goes on.
#pragma once

#include "culprit/report/Document.h"
#include "culprit/support/Json.h"
#include "culprit/support/Verdict.h"

#include <filesystem>
#include <map>
#include <set>
#include <vector>

namespace culprit::campaign {

using Names = std::set<std::string>;
using VerdictCounts = std::map<Verdict, uint64_t>;

/// What tells one bug from another.
struct Cause {
  Verdict Result = Verdict::Mismatch;
  std::string Stage;
  std::string Oracle; ///< Only for the stages that belong to one.
  std::string Pass;
  std::string Message; ///< Of a compiler that died or hung. It then says everything.
  Names Cures;         ///< Only rewrites that remove one narrow shape.
  Names Shape;         ///< The ingredients of the reduced kernel.
};

/// One line, which `parseSignature` reads back.
std::string signature(const Cause &C);
std::optional<Cause> parseSignature(std::string_view Line);
/// Whether two failures look like one bug. It is symmetric but not transitive.
bool sameCause(const Cause &A, const Cause &B);
/// Whether the reduced kernel needs control flow. Its arithmetic is then mostly by chance, and a
/// cure says more than its shape; a cure of arithmetic, such as widening, fits many bugs.
bool isAboutControl(const Cause &C);
/// A file of signatures, one a line; a line that starts with `#` is a comment. Throws an input
/// error.
std::vector<Cause> readKnown(const std::filesystem::path &Path);

struct Finding {
  std::string Name; ///< Of its folder under findings/.
  Cause Reason;
  std::string Summary;
  std::string Command; ///< Makes the kernel that was reduced.
  uint64_t Instructions = 0,
           Lines = 0; ///< Of the reduced IR, or else of the reduced Triton kernel.
  uint64_t Count = 0;
  std::vector<uint64_t> Seeds; ///< The first few that hit it.
  Names Variants;
  Names Symptoms;
  Names Triggers; ///< Ingredients without which a kernel does not hit it; for Triton, its cures.
  bool Known = false;
};

/// A kernel that failed, and has not been put down to a finding yet.
struct Failure {
  std::vector<uint64_t> Seeds; ///< Several only where kernels fail together and not alone.
  std::string Variant;
  Verdict Result = Verdict::Mismatch;
  std::string Symptom;   ///< What the oracle alone can tell of the cause.
  bool Screened = false; ///< Quick tests did not explain it, so it waits for a reduction.
};

/// The seeds of one shard, numbered from 0, and how far it got.
struct Share {
  uint64_t FirstSeed = 0;
  uint64_t Shard = 0, Shards = 1;
  uint64_t Next = 0;             ///< All before it have been handed out.
  std::set<uint64_t> Unfinished; ///< Seeds that have no result yet.
  bool Incomplete = false;       ///< In a merge: one of its variants never ran.

  uint64_t seed(uint64_t Number) const { return FirstSeed + Shard + Number * Shards; }
};

struct Index {
  std::string Generator; ///< The command that makes the kernels, without a seed.
  std::vector<Share> Shares;
  bool Merged = false;
  bool Spread = false; ///< Nobody asked for its variants, so one that judges nothing is no gap.
  double Seconds = 0;

  uint64_t Kernels = 0;
  VerdictCounts Verdicts;                        ///< Of each kernel over all variants.
  std::map<std::string, VerdictCounts> Variants; ///< By their options.
  std::map<std::string, uint64_t> Skipped;       ///< Why runs were neither a match nor a bug.
  std::vector<Finding> Findings;
  std::vector<Failure> Waiting;
  std::map<std::string, uint64_t> Unexamined; ///< By symptom: failures beyond the queue's length.
};

/// Sets each finding's `Known`.
void markKnown(Index &I, const std::vector<Cause> &Known);
/// A bug if there is a finding that is not known, or waiting failures that may hide one. A match
/// only if every variant, and every shard of a merge, has run.
Verdict overallVerdict(const Index &I);

/// What `--json` prints under "campaign".
Json toJson(const Index &I);
std::string toJUnit(const Index &I);
report::Document summary(const Index &I);

} // namespace culprit::campaign
