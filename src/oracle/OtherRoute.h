// Results that come from a second way to compile and run the case.
#pragma once

#include "Route.h"

namespace culprit::oracle {

/// The route's variant with these options added, and without its image, rewrites and reference.
Variant otherVariant(const Route &R, const std::vector<std::string> &Options);

/// Compiles the route's case with another variant and runs it once. Throws if that gives no result,
/// and never blames it. `Role` names it in the error.
launch::RunResult runOther(const Route &R, const Variant &Other, const std::string &Role);

std::vector<launch::Expectation> asExpectations(const std::vector<launch::Output> &Outputs);

/// The launch, with what `--reference` gives as its `expect`.
launch::Launch knownResults(const Route &R);

} // namespace culprit::oracle
