// The variants to try on a candidate, in order.
#pragma once

#include "Candidates.h"

namespace culprit::intake {

struct RoutePlan {
  std::vector<oracle::Variant> Variants;
  /// So many of the first are the report's first command, under one release after another. With
  /// none, the first variant is the user's.
  size_t Reported = 0;
  /// From here on, the variants only repeat earlier ones for other CPUs.
  size_t FirstOtherCpu = SIZE_MAX;
  std::vector<std::string> Notes; ///< What was taken from the report, and what was not.
};

/// Whether the user's options settle how the code is compiled, so that the report has no say.
bool settlesRoute(const oracle::Variant &V);

/// The user's variants, and the optimiser for each that leaves it to be tried.
RoutePlan withOptimizer(const std::vector<oracle::Variant> &Variants);

RoutePlan planRoutes(oracle::Oracle &O, const Report &From, const Candidate &For);

} // namespace culprit::intake
