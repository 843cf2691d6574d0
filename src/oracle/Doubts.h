// Ways in which the case, and not a compiler, may be to blame, though the interpreter calls it
// valid.
#pragma once

#include "Subject.h"

namespace culprit::oracle {

/// Throws an inconclusive error if the launch reads or writes a variable behind the compiler's
/// back.
void checkGlobalsVisible(const Subject &Case);

/// The module without the hints that the interpreter does not check, if it has any.
std::optional<std::string> withoutUncheckedHints(const Subject &Case, unsigned Major);

/// A warning, if the launch expects something that the reference rules out.
std::optional<std::string> doubtExpect(const launch::Launch &L, const interp::Reference &Reference);

} // namespace culprit::oracle
