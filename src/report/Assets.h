#pragma once

#include "culprit/support/Embedded.h"

namespace culprit {
std::span<const EmbeddedFile> reportAssets();
} // namespace culprit

namespace culprit::report {

/// A file of src/report/assets.
inline std::string_view asset(std::string_view Name) { return findEmbedded(reportAssets(), Name); }

} // namespace culprit::report
