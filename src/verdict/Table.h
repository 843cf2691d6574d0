// The checks, and what they share.
#pragma once

#include "culprit/verdict/Checks.h"

namespace culprit::verdict {

using MaybeObjection = std::optional<Objection>;

MaybeObjection checkBrokenPromise(CheckContext &C);
MaybeObjection checkMissingConvergent(CheckContext &C);
MaybeObjection checkOtherGroups(CheckContext &C);
MaybeObjection checkGuessedArguments(CheckContext &C);
MaybeObjection checkGuessedSubgroups(CheckContext &C);
MaybeObjection checkHiddenGlobal(CheckContext &C);
MaybeObjection checkConstructors(CheckContext &C);
MaybeObjection checkReservedName(CheckContext &C);
MaybeObjection checkVectorAbi(CheckContext &C);
MaybeObjection checkRuntimeStack(CheckContext &C);
MaybeObjection checkUnpromisedProgress(CheckContext &C);
MaybeObjection checkDeepStack(CheckContext &C);
MaybeObjection checkUncheckedGroups(CheckContext &C);
MaybeObjection checkSelfMismatch(CheckContext &C);
MaybeObjection checkBareBarriers(CheckContext &C);
MaybeObjection checkForeignFloats(CheckContext &C);
MaybeObjection checkMatrixModel(CheckContext &C);
MaybeObjection checkForeignCode(CheckContext &C);
MaybeObjection checkUncheckedPromise(CheckContext &C);
MaybeObjection checkDisputedGroups(CheckContext &C);
MaybeObjection checkMostlyFree(CheckContext &C);
MaybeObjection checkUnrecordedOutputs(CheckContext &C);
MaybeObjection checkOptnone(CheckContext &C);
MaybeObjection checkStaleExpect(CheckContext &C);

/// Whether the outputs are allowed once floats may depart from the reference in that way too.
bool matchesWith(CheckContext &C, const std::string &Departure);

/// For a case that relies on something that the interpreter grants and a compiler need not.
inline Objection cannotTell(std::string Kind, const std::string &Reason, std::string Remedy) {
  return {Verdict::Inconclusive,
          Diagnostic{std::move(Kind), "the results differ, but " + Reason}.add("try",
                                                                               std::move(Remedy))};
}

inline Objection warning(std::string Kind, std::string Message) {
  return {std::nullopt, {std::move(Kind), std::move(Message)}};
}

} // namespace culprit::verdict
