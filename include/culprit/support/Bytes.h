#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace culprit {

class WireReader;
class WireWriter;

/// Immutable bytes that copies share, in memory or mapped from a file, so that a launch with large
/// buffers is cheap to pass round.
class Bytes {
public:
  Bytes() = default;
  explicit Bytes(std::string Data);
  /// Maps a large file and reads a small one. Throws an input error.
  static Bytes fromFile(const std::filesystem::path &Path);

  std::string_view view() const { return View; }
  const char *data() const { return View.data(); }
  size_t size() const { return View.size(); }
  bool empty() const { return View.empty(); }
  Bytes slice(size_t Offset, size_t Size = std::string_view::npos) const;
  /// The same bytes, mapped from a scratch file if they are many and there is room for one.
  Bytes parked() const;
  /// Gives back the memory that reading this part of a mapped file took. It can be read again.
  void evict(size_t Offset, size_t Size) const;
  friend bool operator==(const Bytes &A, const Bytes &B) { return A.View == B.View; }

private:
  std::shared_ptr<const void> Owner;
  std::string_view View;
  bool IsMapped = false;
};

void fields(WireWriter &Visit, Bytes &Data);
void fields(WireReader &Visit, Bytes &Data);

} // namespace culprit
