#pragma once

#include <cassert>
#include <span>
#include <string_view>

namespace culprit {

/// A file compiled into the program by `culprit_embed` (cmake/Folders.cmake).
struct EmbeddedFile {
  std::string_view Name;
  std::string_view Bytes;
};

/// The bytes of the one with that name, which must be there.
inline std::string_view findEmbedded(std::span<const EmbeddedFile> Files, std::string_view Name) {
  for (const EmbeddedFile &File : Files)
    if (File.Name == Name)
      return File.Bytes;
  assert(false && "the file is not compiled in");
  return {};
}

} // namespace culprit
