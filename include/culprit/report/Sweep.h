// The result of running every case below a folder.
#pragma once

#include "culprit/report/Record.h"

namespace culprit::report {

struct SweepRow {
  std::string Case;   ///< Its path below the folder.
  size_t Variant = 0; ///< Its place among the variants asked for.
  VariantResult Result;
  std::optional<Verdict> Before; ///< In the baseline.
};

struct Sweep {
  std::string Folder;
  std::vector<SweepRow> Rows; ///< At least one, with those of a case together.
  bool HasBaseline = false;
  std::vector<std::string> Notes;

  /// The first bug that the baseline does not have; else an unreadable case; else a match, if any.
  Verdict verdict() const;
};

/// Verdicts from the JSON of an earlier `diff`, by case and by place among the variants. Versions
/// and devices are no part of the key, since they are what changes.
class Baseline {
public:
  /// Throws an input error if the file is not such JSON.
  explicit Baseline(const std::filesystem::path &File);
  void applyTo(Sweep &S) const;

private:
  std::map<std::pair<std::string, size_t>, Verdict> Verdicts;
};

/// One table. With a baseline, it has only the rows that changed.
Document summary(const Sweep &S);
Json toJson(const Sweep &S);
std::string toJUnit(const Sweep &S);

} // namespace culprit::report
