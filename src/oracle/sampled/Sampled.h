// A verdict that rests on a sample of the grid can be wrong in both ways. These look further.
#pragma once

#include "Route.h"

namespace culprit::oracle {

/// For a match: interprets the groups that write where another route or the launch's `expect` has
/// other values. Sets `DisputedGroups` if those give another verdict, to the route or, if that is
/// asked for, to the launch's recording.
void seekDisputedGroups(Route &R, bool JudgesRecording);

/// For a mismatch: throws if the wrong groups race with a group outside the sample, or if such a
/// group has undefined behaviour, or if what they read was changed. Warns if some were out of
/// reach.
void ruleOutOtherGroups(Route &R);

/// Whether the output is still the very bytes of its input, as when a runner found no change.
inline bool isUntouched(const launch::Output &Out, const std::vector<launch::Buffer> &Inputs) {
  auto In = std::ranges::find(Inputs, Out.Name, &launch::Buffer::Name);
  return In != Inputs.end() && In->Data.data() == Out.Data.data();
}

/// The groups that wrote the first wrong elements.
std::vector<launch::Dim3> writersOf(const std::vector<interp::Difference> &Differences);

} // namespace culprit::oracle
