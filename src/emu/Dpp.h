#pragma once

#include "Wave.h"

namespace culprit::emu {

/// How each lane takes a source from another: DPP, and the permutations that behave like it.
struct LaneRouting {
  static constexpr int8_t Nowhere = -1;

  std::array<int8_t, MaxLanes> From{};
  uint64_t Enabled = ~0ULL;
  bool ReadsInactive = false;
  /// A lane without a source reads zero. Otherwise it does not execute.
  bool ZeroIfMissing = false;

  /// Fills `Values` for those of `Lanes` that execute, and returns them.
  uint64_t gather(Wave &W, unsigned Reg, uint64_t Lanes, uint32_t *Values) const;
};

/// Takes the instruction's DPP modifiers, if it has any.
std::optional<LaneRouting> takeDpp(Syntax &S);

} // namespace culprit::emu
