// Whether an older LLVM can be given IR as it is. Where it cannot, `print` (ir/Module.h) writes it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace culprit::ir {

/// Why LLVM `Major`, even if it parses this text or bitcode, would take it to mean something else:
/// it reads an intrinsic that it does not know as a call to an unknown function. `Ir` must be
/// readable by `parse`.
std::optional<std::string> misreadBy(std::string_view Ir, unsigned Major);

/// Whether text has the type `ptr`, which LLVM 14 reads only with -opaque-pointers. Not for
/// bitcode.
bool usesOpaquePointers(std::string_view Text);

} // namespace culprit::ir
