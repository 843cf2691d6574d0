#pragma once

#include <optional>
#include <string_view>

namespace culprit {

/// The answer for one case. docs/verdicts.md says what each means.
enum class Verdict {
  Ok,
  Match,
  Mismatch,
  Crash,
  Hang,
  Fault,
  Invalid,
  Unsupported,
  Inconclusive,
  Error
};

std::string_view toString(Verdict V);
std::optional<Verdict> parseVerdict(std::string_view Name);

/// Whether the verdict puts the fault on a compiler, a driver or a device.
constexpr bool isBug(Verdict V) {
  return V == Verdict::Mismatch || V == Verdict::Crash || V == Verdict::Hang || V == Verdict::Fault;
}

} // namespace culprit
