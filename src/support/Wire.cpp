#include "culprit/support/Wire.h"

namespace culprit {

void WireReader::fail() {
  throw unsupportedError("bad-message", "a message from another process is cut short or garbled");
}

std::string_view WireReader::next(uint64_t Size) {
  if (Size > Rest.size())
    fail();
  std::string_view Piece = Rest.substr(0, Size);
  Rest.remove_prefix(Size);
  return Piece;
}

uint64_t WireReader::length() {
  auto Length = read<uint64_t>();
  if (Length > Rest.size())
    fail();
  return Length;
}

} // namespace culprit
