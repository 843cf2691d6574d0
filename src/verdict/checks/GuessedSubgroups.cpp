// An inferred launch guesses the size of OpenCL's sub-groups, and a device may choose another.
#include "Table.h"

namespace culprit::verdict {

MaybeObjection checkGuessedSubgroups(CheckContext &C) {
  const launch::Launch &L = C.source().Launch;
  if (!L.Inferred || !L.SubgroupSize || C.Job.Case.target().Id != target::Family::Spir ||
      C.Job.Trace.Setup.Interpreted)
    return std::nullopt;
  return Objection{
      Verdict::Unsupported,
      Diagnostic{"subgroup-size", "the device disagrees, but its sub-groups may not have the " +
                                      plural(*L.SubgroupSize, "thread") + " that were guessed"}
          .add("try",
               "put the device's subgroup_size in the launch file, and remove \"inferred\"")};
}

} // namespace culprit::verdict
