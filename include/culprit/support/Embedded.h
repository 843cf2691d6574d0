#pragma once

#include <span>
#include <string_view>

namespace culprit {

/// A file compiled into the program by `culprit_embed` (cmake/Folders.cmake).
struct EmbeddedFile {
  std::string_view Name;
  std::string_view Bytes;
};

} // namespace culprit
