// Repairs of IR as people paste it. Each works on text, since LLVM's parser stops at the first
// fault, and leaves every line where it was, so that errors give the places of the user's file.
#pragma once

#include "Read.h"

#include <set>

namespace culprit::ir::pasted {

/// One module of a text that may hold several.
struct Piece {
  std::string Text; ///< From `FirstLine` on. Lines that are not IR are empty.
  unsigned FirstLine = 1;
  std::set<std::string> Defined; ///< Functions and variables.
  std::set<std::string> Used;    ///< Those that it names and does not define.
};

/// The modules in `D.Ir` that define something, without the prose, fences and logs round them.
std::vector<Piece> extractModules(Draft &D);

/// Respells the constants and attributes that only an LLVM after the linked one writes.
void respellNewerSyntax(Draft &D);
/// Turns the constant expressions that the linked LLVM no longer has into instructions.
void lowerRemovedConstants(Draft &D);

/// Drops metadata that leads to a number that nothing defines.
void dropDanglingMetadata(Draft &D);
/// Returns whether there was any.
bool dropDebugInfo(Draft &D);
/// Declares each function that is called and not declared, as its calls show it.
void declareCallees(Draft &D);
/// Settles the attribute groups that `D.Ir`, which `M` was parsed from, uses and does not define.
/// Returns whether it must be parsed again.
bool supplyAttributeGroups(Draft &D, const llvm::Module &M);

/// "a, b, c and 4 more".
std::string listBriefly(const std::vector<std::string> &Items);

} // namespace culprit::ir::pasted
