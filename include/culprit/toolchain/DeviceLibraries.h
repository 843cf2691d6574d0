// ROCm's device libraries, which hold HIP's maths, thread ids and `printf`, and OpenCL's functions.
#pragma once

#include <filesystem>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace culprit::toolchain {

/// The folder of their bitcode. Throws an unsupported error.
std::filesystem::path findDeviceLibraries();

bool usesDeviceLibraries(const llvm::Module &M);

struct LibrarySettings {
  std::string Cpu;
  unsigned WaveSize = 64;
  unsigned CodeObjectVersion = 5;
  const llvm::Function *Kernel = nullptr; ///< Its features and float modes become the libraries'.
};

/// Links what the module needs of them, specialised as a HIP compiler would, and changes none of
/// the module's own code. LLVM may end the process, so call it in a child.
void linkDeviceLibraries(llvm::Module &M, const std::filesystem::path &Folder,
                         const LibrarySettings &Settings);

} // namespace culprit::toolchain
