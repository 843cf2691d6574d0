// Reading what `opt` and `llc` print about their passes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culprit::blame {

/// One run of one pass, as `-opt-bisect-limit` counts them.
struct PassRun {
  std::string Pass; ///< As logged: a name, a class or a description.
  std::string Unit; ///< The function, loop or module.
};

/// The passes that ran. Run number N is at index N - 1.
std::vector<PassRun> bisectedRuns(std::string_view Log);

/// The text below an "IR Dump After" banner.
struct Dump {
  std::string Title; ///< "LICMPass on k", or "Loop Strength Reduction (loop-reduce)".
  std::string Ir;
  bool IsMachineCode = false;
  size_t RunsBefore = 0; ///< The bisected runs that had started by then.
};

std::vector<Dump> dumps(std::string_view Log);

/// The rest of the last line that holds `Marker`, or nothing.
std::string afterLast(std::string_view Log, std::string_view Marker);

/// The innermost pass in the stack dump of a crash, as logged, or nothing.
std::string crashedPass(std::string_view Log);

std::string bisectLimit(long Limit);

} // namespace culprit::blame
