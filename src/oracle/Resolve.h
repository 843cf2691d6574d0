#pragma once

#include "Route.h"

namespace culprit::oracle {

/// Fills in what the variant leaves open, and throws an input error if it makes no sense. A variant
/// that is resolved already stays as it is.
Variant resolveVariant(Tools &T, const Subject &Case, Variant V);

constexpr const char *RecordedOracle = "recorded";
/// Whether the question is about a captured launch as it ran: no option names another route.
bool asksForRecording(const ir::Case &C, const Variant &V);

} // namespace culprit::oracle
