// Cases that are not IR yet: sources that clang compiles, and images that can be read back.
#pragma once

#include "culprit/ir/Case.h"

namespace culprit::capture {

struct SourceOptions {
  std::string Clang; ///< Empty: the newest that is installed.
  std::vector<std::string> ClangFlags;
  std::string Cpu;             ///< For CUDA and HIP. Empty: sm_80 or gfx90a.
  std::string SpirvTranslator; ///< Empty: the newest llvm-spirv that is installed.
};

/// As `ir::loadCase`, but it also takes .cu, .hip, .cl, .spv and .metallib files. The last two are
/// the image of their case, unless its launch names another.
ir::Case loadCase(const std::filesystem::path &Path, const ir::LoadOptions &Load,
                  const SourceOptions &Options);

} // namespace culprit::capture
