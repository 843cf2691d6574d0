#pragma once

#include "culprit/toolchain/Tool.h"

namespace culprit::toolchain {

/// Compiles IR to PTX with NVIDIA's libNVVM, loaded in a child, and links the libdevice that came
/// with it. The IR is written anew only if the library cannot read it as it is.
ToolResult runNvvm(const std::filesystem::path &Library, const std::string &Ir,
                   const std::vector<std::string> &Options, Duration Timeout);

} // namespace culprit::toolchain
