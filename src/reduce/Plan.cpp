// The order of the steps. Those that use the run's values go first, since each can remove nearly
// everything for a few oracle runs. Delta steps then take turns, from coarse chunks to single
// edits.

#include "Plan.h"

#include "Search.h"

namespace culprit::reduce {
namespace {

constexpr size_t FirstResolution = 16;
/// Below this size, delta steps need fewer runs than a bisection would save.
constexpr uint64_t MinCutSize = 24;

void runPhase(Search &S, Phase Which) {
  for (const Reduction &R : allReductions())
    if (R.When == Which)
      S.run(R);
}

void cut(Search &S) {
  auto Run = [&](std::string_view Name) { return S.run(findReduction(Name)); };
  auto IsLarge = [&] { return S.current().Measure.Instructions >= MinCutSize; };
  runPhase(S, Phase::Opening);
  if (IsLarge() && Run("inline-all")) {
    Run("never-ran");
    Run("slice");
  }
  for (std::string_view Name : {"cut-tail", "cut-head"})
    if (IsLarge() && Run(Name)) {
      Run("never-ran");
      Run("slice");
      Run("launch");
    }
}

/// Rounds of steps, until one that passed nothing over gains nothing.
void shrink(Search &S, size_t &Resolution, uint64_t &SizeAtCut) {
  while (true) {
    Size Before = S.best().Measure;
    S.setResolution(Resolution);
    S.chooseCleanup();
    // Cuts are worth another try once the case has changed much.
    if (3 * Before.Weight <= 2 * SizeAtCut) {
      cut(S);
      SizeAtCut = S.best().Measure.Weight;
    } else {
      runPhase(S, Phase::Opening);
    }
    runPhase(S, Phase::Delta);

    Size After = S.best().Measure;
    bool Coarse = S.takeWasCoarse();
    if (Coarse && 4 * After.Weight > 3 * Before.Weight)
      Resolution *= 4;
    bool Gained = std::tie(After.Weight, After.Parts) < std::tie(Before.Weight, Before.Parts);
    if (Gained || Coarse)
      continue;
    if (S.current().Hash == S.best().Hash)
      return;
    // A step that grew the case has not paid off.
    S.returnToBest();
    S.allowGrowth(false);
  }
}

} // namespace

void reduceToFixedPoint(Search &S) {
  size_t Resolution = FirstResolution;
  uint64_t SizeAtCut = UINT32_MAX;
  shrink(S, Resolution, SizeAtCut);
  // What was refused in a larger case, or beside larger constants, may do now.
  for (uint64_t Before = UINT64_MAX; S.best().Measure.Weight < Before;) {
    Before = S.best().Measure.Weight;
    runPhase(S, Phase::Polish);
    S.forgetRefusals();
    shrink(S, Resolution, SizeAtCut);
  }
  runPhase(S, Phase::Last);
}

} // namespace culprit::reduce
