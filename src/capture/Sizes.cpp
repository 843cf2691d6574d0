#include "culprit/capture/Capture.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culprit::capture {

static constexpr llvm::StringLiteral Prefixes = "KMGT";

std::optional<uint64_t> parseSize(std::string_view Text) {
  llvm::StringRef Rest = Text;
  uint64_t Count = 0;
  if (Rest.consumeInteger(10, Count))
    return std::nullopt;
  unsigned Shift = 0;
  if (size_t Prefix = Rest.empty() ? Rest.npos : Prefixes.find_insensitive(Rest[0]);
      Prefix != Rest.npos) {
    Shift = 10 * (Prefix + 1);
    Rest = Rest.drop_front();
    Rest.consume_front("i");
  }
  if ((!Rest.empty() && !Rest.equals_insensitive("B")) || Count > UINT64_MAX >> Shift)
    return std::nullopt;
  return Count << Shift;
}

std::string formatSize(uint64_t Bytes) {
  if (Bytes < 1024)
    return fmt::format("{} B", Bytes);
  unsigned Steps = std::min<unsigned>((std::bit_width(Bytes) - 1) / 10, Prefixes.size());
  return fmt::format("{:.4g} {}iB", double(Bytes) / double(uint64_t(1) << 10 * Steps),
                     Prefixes[Steps - 1]);
}

} // namespace culprit::capture
