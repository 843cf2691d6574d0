#include "culprit/support/Files.h"

#include "Descriptor.h"
#include "Janitor.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/support/Text.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>

namespace culprit {

std::string readFile(const fs::path &Path, size_t MaxBytes) {
  auto TooLarge = [&] {
    return inputError("too-large", fmt::format("{} is larger than the limit of {} MiB",
                                               Path.string(), MaxBytes >> 20));
  };
  Descriptor File(::open(Path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!File)
    throw systemError("cannot read " + Path.string());
  std::string Data;
  std::error_code NotRegular;
  if (size_t Size = fs::file_size(Path, NotRegular); !NotRegular) {
    if (Size > MaxBytes)
      throw TooLarge();
    Data.reserve(Size);
  }
  char Chunk[1 << 16];
  while (ssize_t Count = ::read(File.get(), Chunk, sizeof(Chunk))) {
    if (Count > 0)
      Data.append(Chunk, Count);
    else if (errno != EINTR)
      throw systemError("cannot read " + Path.string());
    if (Data.size() > MaxBytes)
      throw TooLarge();
  }
  return Data;
}

void writeFile(const fs::path &Path, std::string_view Data) {
  std::error_code Failure;
  // Renaming over a device or a pipe, such as /dev/stdout, would replace it.
  if (fs::is_other(Path, Failure)) {
    Descriptor File(::open(Path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!File || !writeAll(File.get(), Data))
      throw systemError("cannot write " + Path.string());
    return;
  }
  if (Path.has_parent_path() && (fs::create_directories(Path.parent_path(), Failure), Failure))
    throw inputError("system", fmt::format("cannot make the folder {}: {}",
                                           Path.parent_path().string(), Failure.message()));

  fs::path Draft =
      Path.parent_path() / fmt::format(".{}.{}.part", Path.filename().string(), ::getpid());
  Descriptor File(::open(Draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!File || !writeAll(File.get(), Data) || ::rename(Draft.c_str(), Path.c_str()) != 0) {
    int Cause = errno;
    ::unlink(Draft.c_str());
    errno = Cause;
    throw systemError("cannot write " + Path.string());
  }
}

std::optional<fs::path> findProgram(const std::string &Name) {
  auto Runs = [](const fs::path &Path) {
    std::error_code Ignored;
    return ::access(Path.c_str(), X_OK) == 0 && fs::is_regular_file(Path, Ignored);
  };
  if (Name.find('/') != std::string::npos)
    return Runs(Name) ? std::optional(fs::absolute(Name)) : std::nullopt;
  const char *Search = std::getenv("PATH");
  for (const std::string &Folder : split(Search ? Search : "/usr/bin:/bin", ':'))
    if (fs::path Path = fs::path(Folder) / Name; Runs(Path))
      return fs::absolute(Path);
  return std::nullopt;
}

TempDir::TempDir() {
  std::string Name = janitor::scratchRoot() / "XXXXXX";
  if (!::mkdtemp(Name.data()))
    throw systemError("cannot make a scratch folder in " + janitor::scratchRoot().string());
  Path = Name;
}

TempDir::~TempDir() {
  std::error_code Ignored;
  fs::remove_all(Path, Ignored);
}

} // namespace culprit
