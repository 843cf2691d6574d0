#include "Descriptor.h"

#include "culprit/support/Diagnostic.h"

#include <cerrno>
#include <fcntl.h>
#include <set>
#include <unistd.h>
#include <utility>

namespace culprit {

static unsigned CurrentGeneration = 0;

/// Never destroyed, since static objects may hold descriptors.
static std::set<int> &openDescriptors() {
  static auto *All = new std::set<int>;
  return *All;
}

Descriptor::Descriptor(int Fd) : Fd(Fd), Generation(CurrentGeneration) {
  if (Fd >= 0)
    openDescriptors().insert(Fd);
}

Descriptor::Descriptor(Descriptor &&Other) noexcept
    : Fd(std::exchange(Other.Fd, -1)), Generation(Other.Generation) {}

Descriptor &Descriptor::operator=(Descriptor &&Other) noexcept {
  std::swap(Fd, Other.Fd);
  std::swap(Generation, Other.Generation);
  return *this;
}

int Descriptor::get() const { return Generation == CurrentGeneration ? Fd : -1; }

void Descriptor::close() {
  if (*this) {
    openDescriptors().erase(Fd);
    ::close(Fd);
  }
  Fd = -1;
}

void Descriptor::closeInherited(std::initializer_list<Descriptor *> Keep) {
  std::set<int> Inherited = std::exchange(openDescriptors(), {});
  ++CurrentGeneration;
  for (Descriptor *Kept : Keep) {
    Kept->Generation = CurrentGeneration;
    openDescriptors().insert(Inherited.extract(Kept->Fd));
  }
  for (int Fd : Inherited)
    ::close(Fd);
}

Pipe::Pipe() {
  int Ends[2];
  if (::pipe(Ends) != 0)
    throw systemError("cannot make a pipe");
  for (int &End : Ends) {
    // A caller may have closed standard input or output, whose numbers a child needs for its own.
    if (End <= STDERR_FILENO)
      ::close(std::exchange(End, ::fcntl(End, F_DUPFD, STDERR_FILENO + 1)));
    ::fcntl(End, F_SETFD, FD_CLOEXEC);
  }
  Read = Descriptor(Ends[0]);
  Write = Descriptor(Ends[1]);
}

bool writeAll(int Fd, std::string_view Data) {
  constexpr size_t LargestWrite = size_t(1) << 30;
  while (!Data.empty()) {
    ssize_t Written = ::write(Fd, Data.data(), std::min(Data.size(), LargestWrite));
    if (Written >= 0)
      Data.remove_prefix(Written);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

} // namespace culprit
