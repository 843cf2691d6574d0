#include "culprit/toolchain/Metallib.h"
#include "Fuzz.h"

/// The input changes a sound library, three bytes to an edit, since random bytes never pass the
/// hashes and offsets. It is also tried as it is.
void culprit::test::fuzz(std::string_view Input) {
  std::string File =
      toolchain::writeMetallib({{"first", true, "BC\xc0\xde"}, {"second", true, "module"}}, 15);
  mustHold("what is written reads back", [&] { return toolchain::readMetallib(File).size() == 2; });
  for (size_t I = 0; I + 3 <= Input.size(); I += 3)
    File[(uint8_t(Input[I]) << 8 | uint8_t(Input[I + 1])) % File.size()] = Input[I + 2];
  toolchain::readMetallib(Input.starts_with("MTLB") ? Input : File);
}
