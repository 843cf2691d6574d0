// The functions outside its own module that host code may call.
#pragma once

#include <string>

namespace culprit::toolchain {

/// Null for any function but those of memory, mathematics and printing, and the helpers that the
/// code generator itself calls. It may open libraries, so the sandbox closes afterwards.
void *findHostFunction(const std::string &Name);

/// What those functions have printed in this process.
std::string &printedText();

} // namespace culprit::toolchain
