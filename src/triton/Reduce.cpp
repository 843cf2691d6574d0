// What a smaller kernel must keep of a wrong result: it is valid, has two witnesses and goes wrong
// at the same pass.
#include "Investigation.h"

namespace culprit::triton {
namespace {

/// A candidate that takes this many times the steps of the input is taken not to end.
constexpr uint64_t MostSlowdown = 8, LeastSteps = 1'000'000;

class SameWrongResult {
public:
  /// `Shown` is how the kernel fails, and follows the candidates that pass fully.
  SameWrongResult(const Investigation &I, const GuiltyPass &Guilty, oracle::Observation &Shown)
      : I(I), Guilty(Guilty), Shown(Shown), Asked(I.Asked) {
    uint64_t &Steps = Asked.Budget.Limits.Steps;
    Steps = std::min(Steps, I.Verdicts.meaning().reference()->Steps * MostSlowdown + LeastSteps);
  }

  Tests tests() {
    Tests Keeps{[this](const Case &C) { return passesFully(C); }};
    if (Guilty.Length)
      Keeps.Quickly = [this](const Case &C) { return passesQuickly(C); };
    return Keeps;
  }

private:
  /// Whether a valid kernel is still wrong, and in the same way, after the guilty pass.
  bool isWrongAfterPass(const Case &C, Meaning &Right) const {
    if (Right.reference()->Result != Verdict::Ok)
      return false;
    Build Wrong = I.Python.build(C, BuildOptions::prefix(Guilty.Length));
    if (Wrong.Passes.size() < Guilty.Length || Wrong.Passes[Guilty.Length - 1] != Guilty.Step)
      return false;
    Deviation After = Right.compare(Wrong.Code);
    return After.IsWrong && After.Reason.Kind == Guilty.Signature;
  }

  bool isRightBeforePass(const Case &C, Meaning &Right) const {
    return Right.compare(I.Python.build(C, BuildOptions::prefix(Guilty.Length - 1)).Code).Size <= 1;
  }

  /// Holds the code after the pass against the code before it.
  bool passesQuickly(const Case &C) const {
    Meaning Right(I.Python, C, Asked, {.Passes = Guilty.Length - 1});
    Right.AllowsReordering = false;
    return isWrongAfterPass(C, Right) && Right.findMissingOther().empty();
  }

  /// With all that a verdict needs.
  bool passesFully(const Case &C) {
    Judge Verdicts(I.Python, C, Asked);
    Verdicts.ChecksLowering = !Guilty.Length;
    if (Guilty.Length &&
        !(isWrongAfterPass(C, Verdicts.meaning()) && isRightBeforePass(C, Verdicts.meaning())))
      return false;
    oracle::Observation Obs = Verdicts.judge(I.Python.build(C).Code);
    if (!sameFailure(Obs, Shown) ||
        (Guilty.IsInLlvm && !Verdicts.isRight(C, BuildOptions::prefix(std::nullopt))))
      return false;
    Shown = std::move(Obs);
    return true;
  }

  const Investigation &I;
  const GuiltyPass &Guilty;
  oracle::Observation &Shown;
  backend::Variant Asked;
};

} // namespace

Case reduceCase(const Investigation &I, const GuiltyPass &Guilty, const reduce::Options &Options,
                Reduction &Result) {
  SameWrongResult Same(I, Guilty, Result.Obs);
  return shrink(I.Python, I.Source, Same.tests(), Options, Result, I.P);
}

} // namespace culprit::triton
