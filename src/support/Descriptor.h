#pragma once

#include <initializer_list>
#include <string_view>
#include <sys/types.h>

namespace culprit {

/// An open file descriptor. A forked child closes its parent's, so that each pipe ends when the
/// process at its far side does; the child's copies of these objects are then empty.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int Fd);
  Descriptor(Descriptor &&Other) noexcept;
  Descriptor &operator=(Descriptor &&Other) noexcept;
  ~Descriptor() { close(); }

  explicit operator bool() const { return get() >= 0; }
  int get() const;
  void close();

  /// For a new child: closes all but these, which become its own.
  static void closeInherited(std::initializer_list<Descriptor *> Keep);

private:
  int Fd = -1;
  unsigned Generation = 0; ///< How many forks deep its owner is.
};

struct Pipe {
  Pipe();
  Descriptor Read, Write;
};

/// False on an error, which is then in `errno`.
bool writeAll(int Fd, std::string_view Data);

} // namespace culprit
