#pragma once

#include <array>
#include <string>

namespace culprit::toolchain {

/// The IR in the syntax of LLVM 7, which libNVVM reads, marked with this version of NVVM IR. What
/// LLVM 7 has no words for is left as it is, for libNVVM to refuse.
std::string writeForNvvm(const std::string &Ir, std::array<int, 2> Version);

} // namespace culprit::toolchain
