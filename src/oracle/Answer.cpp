// The routes that a question with no route stands for.
#include "culprit/backend/Options.h"
#include "culprit/backend/PtxInterpreter.h"
#include "culprit/backend/Resolve.h"
#include "culprit/ir/PtxCase.h"
#include "culprit/oracle/Oracle.h"
#include "culprit/verdict/Overall.h"

#include <fmt/format.h>

namespace culprit::oracle {
namespace {

Answer askOnce(Oracle &O, const ir::Case &C, const Variant &V) {
  return {O.resolve(C, V), O.observe(C, V)};
}

/// What went wrong in the user's program counts, even if it does not go wrong again here.
Answer orRecording(Oracle &O, ir::Case C, Variant V, Answer Ours) {
  V.Oracle = backend::RecordedOracle;
  V.KeepFiles.clear();
  // Outputs that are wrong outside the sample may have been the recording's.
  const std::vector<launch::Dim3> &Disputed = Ours.Obs.Grid.DisputedGroups;
  if (!Disputed.empty())
    C.Launch.CheckGroups = Disputed;
  Answer Then = askOnce(O, C, V);
  Then.Obs.Grid.DisputedGroups = Disputed;
  if (isBug(Then.Obs.Result))
    Then.Obs.note(fmt::format("run again on {}, the case gives {}", Ours.Obs.Setup.Oracle,
                              toString(Ours.Obs.Result)));
  bool SaysMore = isBug(Then.Obs.Result) || (Then.Obs.Result == Verdict::Match &&
                                             Ours.Obs.Result != Verdict::Match && Disputed.empty());
  return SaysMore ? std::move(Then) : std::move(Ours);
}

Answer orOptimizer(Oracle &O, const ir::Case &C, Variant Passes, Answer Plain) {
  // The files that are kept are those of the route that gives the answer.
  std::string Folder = std::exchange(Passes.KeepFiles, "");
  Answer Optimized = askOnce(O, C, Passes);
  const Observation &Said = Optimized.Obs;
  verdict::VariantVerdict Both[] = {{Plain.Obs.Result}, {.Result = Said.Result, .Optional = true}};
  if (verdict::decisive(Both) == 0) {
    Plain.Obs.note(fmt::format("the optimiser was tried too: {} gives {}", Said.Setup.Passes,
                               toString(Said.Result)));
    for (const std::string &Warning : Said.Warnings)
      if (!std::ranges::count(Plain.Obs.Warnings, Warning))
        Plain.Obs.Warnings.push_back(Warning);
    return Plain;
  }
  if (Passes.KeepFiles = Folder; !Folder.empty())
    O.compile(C, Passes, Stage::Passes);
  Optimized.Variant.KeepFiles = Folder;
  Optimized.Obs.note(fmt::format("with no passes, the {} oracle gives {}", Plain.Obs.Setup.Oracle,
                                 toString(Plain.Obs.Result)));
  return Optimized;
}

} // namespace

std::optional<Variant> withDefaultPasses(Variant V) {
  if (!namesNoRoute(V) || V.Passes)
    return std::nullopt;
  V.Oracle = backend::InterpreterOracle;
  return V;
}

Answer answer(Oracle &O, const ir::Case &C, const Variant &V) {
  Answer Ours = askOnce(O, C, V);
  const Observation &Obs = Ours.Obs;
  if (isBug(Obs.Result) || hungSharedDevice(Obs) || Ours.Variant.Oracle == backend::RecordedOracle)
    return Ours;
  if (asksForRecording(C, V))
    return orRecording(O, C, V, std::move(Ours));
  std::optional<Variant> Passes = withDefaultPasses(V);
  if (!Passes || Obs.Setup.Foreign || Obs.LastStage == Stage::Reference || ir::isPtx(C))
    return Ours;
  if (!interpretsIr(Obs.Setup))
    return orOptimizer(O, C, *Passes, std::move(Ours));
  if (Obs.Result == Verdict::Match)
    Ours.Obs.note("no device here runs this target, so only the IR passes were checked; "
                  "'culprit doctor' says what is missing");
  return Ours;
}

} // namespace culprit::oracle
