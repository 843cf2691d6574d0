#pragma once

#include "Route.h"

namespace culprit::oracle {

/// Fills in what the variant leaves open, and throws an input error if it makes no sense. A variant
/// that is resolved already stays as it is.
Variant resolveVariant(Tools &T, const Subject &Case, Variant V);

} // namespace culprit::oracle
