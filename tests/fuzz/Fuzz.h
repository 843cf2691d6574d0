// The entry point of a fuzzer. Its one source file includes this and defines `fuzz`.
#pragma once

#include "culprit/support/Diagnostic.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace culprit::test {

/// May refuse the input with an `Error`. Any other exception is a fault.
void fuzz(std::string_view Input);

/// For what must hold once the input has been accepted.
template <class Check> void mustHold(const char *Property, Check Holds) {
  try {
    if (Holds())
      return;
  } catch (const Error &E) {
    std::fprintf(stderr, "%s\n", E.what());
  }
  std::fprintf(stderr, "does not hold: %s\n", Property);
  std::abort();
}

} // namespace culprit::test

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  try {
    culprit::test::fuzz({reinterpret_cast<const char *>(Data), Size});
  } catch (const culprit::Error &E) {
    culprit::test::mustHold("a refusal gives its cause", [&] { return *E.what() != 0; });
  }
  return 0;
}
