#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace culprit {

namespace fs = std::filesystem;

/// Throws an input error that names the file and the cause, also if it holds more than `MaxBytes`.
std::string readFile(const fs::path &Path, size_t MaxBytes = size_t(1) << 32);
/// Creates the folders above `Path`. Whatever happens, the file holds its old bytes or the new.
void writeFile(const fs::path &Path, std::string_view Data);

/// Searches PATH for a bare name; checks any other name as it is.
std::optional<fs::path> findProgram(const std::string &Name);
/// The running program.
fs::path executablePath();

/// A folder for scratch files. It is removed with this object, or else when the first process of
/// the command ends, even by SIGKILL.
class TempDir {
public:
  TempDir();
  TempDir(const TempDir &) = delete;
  TempDir &operator=(const TempDir &) = delete;
  ~TempDir();

  const fs::path &path() const { return Path; }
  fs::path operator/(const fs::path &Name) const { return Path / Name; }

private:
  fs::path Path;
};

} // namespace culprit
