#pragma once

#include "culprit/support/Embedded.h"

#include <algorithm>
#include <cassert>

namespace culprit {
std::span<const EmbeddedFile> reportAssets();
} // namespace culprit

namespace culprit::report {

/// A file of src/report/assets.
inline std::string_view asset(std::string_view Name) {
  auto Found = std::ranges::find(reportAssets(), Name, &EmbeddedFile::Name);
  assert(Found != reportAssets().end() && "the asset is not compiled in");
  return Found->Bytes;
}

} // namespace culprit::report
