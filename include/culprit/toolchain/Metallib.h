// Apple's .metallib: a container with one module of AIR bitcode for each function. Apple does not
// document it; the layout is that of the files which its tools wrote for macOS 11 to 26.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace culprit::toolchain {

struct MetalFunction {
  std::string Name;
  bool IsKernel = true; ///< And not a vertex or fragment function, say.
  std::string Bitcode;
  std::array<uint16_t, 2> AirVersion{}, LanguageVersion{};
};

/// A library of kernels for this major version of macOS, from 13 on.
std::string writeMetallib(const std::vector<MetalFunction> &Kernels, unsigned Macos);

/// Throws an input error if the file is damaged, or a module does not have its hash.
std::vector<MetalFunction> readMetallib(std::string_view File);

} // namespace culprit::toolchain
