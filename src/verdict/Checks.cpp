#include "Table.h"

namespace culprit::verdict {
namespace {

using backend::Depth;

constexpr unsigned bitOf(Verdict V) { return 1U << static_cast<unsigned>(V); }

struct Check {
  MaybeObjection (*Run)(CheckContext &);
  unsigned Verdicts; ///< Those in which it has a say, once the kernel has been launched.
  /// `Search` also holds in a reduction, which could otherwise end at a bug of its own making.
  Depth From;
};

constexpr unsigned Match = bitOf(Verdict::Match), Mismatch = bitOf(Verdict::Mismatch),
                   Hang = bitOf(Verdict::Hang), Fault = bitOf(Verdict::Fault),
                   Inconclusive = bitOf(Verdict::Inconclusive), WrongRun = Mismatch | Fault;

/// A check is not asked once its verdict is gone, so those that can show `invalid` come first.
constexpr Check Checks[] = {
    {checkBrokenPromise, WrongRun | Hang | Match, Depth::Search},
    {checkMissingConvergent, WrongRun, Depth::Search},
    {checkOtherGroups, Mismatch, Depth::Full},
    {checkGuessedArguments, WrongRun | Hang, Depth::Search},
    {checkGuessedSubgroups, WrongRun | Hang, Depth::Search},
    {checkHiddenGlobal, WrongRun, Depth::Search},
    {checkConstructors, WrongRun, Depth::Search},
    {checkReservedName, WrongRun, Depth::Search},
    {checkVectorAbi, WrongRun, Depth::Search},
    {checkRuntimeStack, WrongRun | bitOf(Verdict::Crash), Depth::Search},
    {checkUnpromisedProgress, Hang, Depth::Search},
    {checkDeepStack, WrongRun | Hang, Depth::Search},
    {checkUncheckedGroups, Hang | Fault, Depth::Search},
    {checkSelfMismatch, Mismatch, Depth::Full},
    {checkBareBarriers, WrongRun, Depth::Search},
    {checkUncheckedPromise, WrongRun, Depth::Search},
    {checkMatrixModel, Mismatch, Depth::Search},
    {checkForeignFloats, Mismatch, Depth::Full},
    {checkForeignCode, WrongRun, Depth::Full},
    {checkDisputedGroups, Match | Inconclusive, Depth::Full},
    {checkMostlyFree, Match, Depth::Full},
    {checkUnrecordedOutputs, Match, Depth::Full},
    {checkOptnone, Match, Depth::Full},
    {checkStaleExpect, Match | WrongRun, Depth::Full},
};

} // namespace

bool CheckContext::isCuredBy(const llvm::Module &Changed) const {
  /// So many wrong runs would be due, at the rate of a bug that comes and goes.
  constexpr unsigned FailuresDue = 8;
  ir::Case Other = source();
  Other.Ir = ir::print(Changed, std::min(Job.Llvm.Major, ir::LinkedLlvm));
  backend::Variant Route = variant();
  if (SoFar.FailedRuns && SoFar.FailedRuns < SoFar.Runs)
    Route.Budget.Repeats =
        std::max(Route.Budget.Repeats, FailuresDue * SoFar.Runs / SoFar.FailedRuns);
  return Rerun(Other, Route).Result == Verdict::Match;
}

std::vector<Objection> runChecks(CheckContext &Context) {
  std::vector<Objection> Objections;
  Context.SoFar = decide(Context.Facts);
  for (const Check &Next : Checks) {
    // A runtime that compiles at the launch may die before it can be seen to have begun.
    bool Launched =
        Context.SoFar.LastStage == Stage::Run ||
        (Context.SoFar.LastStage == Stage::Driver && Context.SoFar.Result == Verdict::Crash);
    if (!Launched || !(Next.Verdicts & bitOf(Context.SoFar.Result)) ||
        Context.Job.Budget.Depth < Next.From)
      continue;
    MaybeObjection Found;
    // A check that cannot finish has not cleared the verdict.
    if (auto Failed = backend::attempt([&] { Found = Next.Run(Context); }))
      Found = {Verdict::Inconclusive, Failed->Reason};
    if (Found) {
      Objections.push_back(std::move(*Found));
      Context.SoFar = decide(Context.Facts, Objections);
    }
  }
  return Objections;
}

} // namespace culprit::verdict
