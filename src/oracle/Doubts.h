// Ways in which the case, and not a compiler, may be to blame, though the interpreter calls it
// valid.
#pragma once

#include "Subject.h"
#include "culprit/oracle/Variant.h"

namespace culprit::oracle {

/// For a case whose launch went wrong. Throws an inconclusive error if it relies on something that
/// the interpreter grants and a compiler need not.
void checkCaseIsFair(const Subject &Case, const Variant &V, bool RanCompiledCode);

/// The module without the hints that the interpreter does not check, if it has any.
std::optional<std::string> withoutUncheckedHints(const Subject &Case, unsigned Major);

/// AMDGPU's barrier orders memory in the interpreter, but in LLVM only between fences. This is the
/// module with fences round each barrier, if it has barriers and lacks either kind of fence.
std::optional<std::string> withFencedBarriers(const Subject &Case, unsigned Major);

/// A warning, if the launch expects something that the reference rules out.
std::optional<std::string> doubtExpect(const launch::Launch &L, const interp::Reference &Reference);

} // namespace culprit::oracle
