#pragma once

#include "culprit/support/Diagnostic.h"

namespace culprit::test {

/// The text of the `Error` that `Work` throws, or "no error".
template <class Callable> std::string errorOf(Callable Work) {
  try {
    Work();
  } catch (const Error &E) {
    return E.diagnostic().str();
  }
  return "no error";
}

} // namespace culprit::test
