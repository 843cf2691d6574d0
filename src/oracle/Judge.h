// From compiled code to a verdict.
#pragma once

#include "Route.h"

namespace culprit::oracle {

/// Holds what a device left against what it should have left.
using Standard = std::function<interp::Comparison(const launch::RunResult &)>;

/// Runs the route's code once. Throws unless the launch finished.
launch::RunResult launchOnce(Route &R, const launch::BoundLaunch &L);

/// Runs the route's code as often as the variant asks, and sets the verdict.
void judgeRuns(Route &R, const Standard &Right);
/// Interprets the route's IR, and sets the verdict.
void judgeIr(Route &R, const interp::Reference &Reference);

/// The interpreter as the standard. What a recording does not hold is left out.
interp::Comparison compareWithReference(const Route &R, const interp::Reference &Reference,
                                        const launch::RunResult &Run);
/// Known contents as the standard, where the interpreter is none. NaNs are all alike, and lines of
/// text may come in any order.
interp::Comparison compareWithKnown(const launch::Launch &Known, const launch::RunResult &Run,
                                    const interp::Tolerance &Tolerance);

} // namespace culprit::oracle
