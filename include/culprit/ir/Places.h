// Places in the user's source, as comments of the IR: `store i32 1, ptr %p ; source: k.cu:12:5`.
//
// Debug information can change what a compiler does, and a comment cannot. `parse` reads these
// comments, `sourceLine` gives them and `print` writes them again. A clone of a module has none.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace culprit::ir {

/// `Plain` with the places of `WithLines`, which is the same code with debug information. `Rename`
/// gives the name for a file, or nothing to leave its places out. A function in which the two
/// differ gets none.
std::string withPlaces(const std::string &Plain, const std::string &WithLines,
                       llvm::function_ref<std::string(const std::string &File)> Rename);

} // namespace culprit::ir
