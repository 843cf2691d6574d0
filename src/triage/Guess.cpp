// Compiling takes far longer than a launch, so many launches run as one, and a batch that shows a
// bug is halved until one launch does.
#include "culprit/triage/Guess.h"

#include "Batches.h"
#include "culprit/ir/Bind.h"
#include "culprit/ir/EntryKernels.h"
#include "culprit/ir/Module.h"
#include "culprit/launch/LaunchFile.h"
#include "culprit/launch/Wire.h"
#include "culprit/report/Record.h"
#include "culprit/support/Files.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace culprit::triage {
namespace {

constexpr unsigned TrialsPerRoute = 600, TrialsPerPair = 2000;
constexpr size_t BriefLaunches = 24;
/// Observations per variant that may go into finding the launches of a batch that cannot be judged.
constexpr unsigned MostSplits = 8;
/// Of variables that are not saved, a batch compares only what its last launch leaves. Then so many
/// launches run alone too: more where the compiler is linked in, and so starts quickly.
constexpr size_t MostAlone = 4, MostAloneIfLinked = 24;

/// Never over another file. One that holds this very launch is reused.
std::string save(const launch::Launch &L, const fs::path &Wanted) {
  try {
    for (unsigned Number = 1;; ++Number) {
      fs::path Path = Number == 1
                          ? Wanted
                          : fs::path(Wanted).replace_extension(fmt::format(".{}.json", Number));
      if (!fs::exists(fs::symlink_status(Path)))
        launch::writeLaunch(L, Path);
      else if (!fs::is_regular_file(Path) ||
               readFile(Path) != launch::formatLaunch(L, Path.stem()).Text)
        continue;
      return fmt::format("it is saved as {} for you to edit{}", Path.string(),
                         Number == 1 ? "" : " and give with --launch");
    }
  } catch (const std::exception &Failure) {
    return std::string("it could not be saved: ") + Failure.what();
  }
}

/// The same launches under one variant after another.
class LaunchSearch {
public:
  LaunchSearch(oracle::Oracle &O, ir::Case C, std::vector<launch::Launch> Candidates)
      : O(O), Case(std::move(C)), M(ir::parse(Case.Ir)), All(std::move(Candidates)),
        Batches(inBatches(All)), Saver(*M) {
    if (Saver.savesAny() && All.size() > 1)
      IrWithSaver = Saver.addTo(Case.Ir);
  }

  /// The bug, or else what the first launch gives. `found` is the case that it was seen in.
  oracle::Observation run(const oracle::Variant &Given) {
    Route = Given;
    Route.Budget.Depth = oracle::Depth::Search;
    Route.KeepFiles.clear();
    Splits = MostSplits;
    Fruitless = 0;
    First.reset();
    RouteWithSaver = IrWithSaver ? std::optional(Route) : std::nullopt;
    if (RouteWithSaver && Route.Against && !(RouteWithSaver->Against = Saver.addTo(*Route.Against)))
      RouteWithSaver.reset();
    if (All.empty())
      return observe({});
    std::optional<oracle::Observation> Bug;
    for (auto Batch = Batches.begin(); Batch != Batches.end() && !Bug && Splits; ++Batch)
      Bug = search(*Batch);
    bool SawAll = !Saver.missesAny() && (RouteWithSaver || !Saver.savesAny());
    size_t Alone = Route.Llvm.empty() ? MostAloneIfLinked : MostAlone;
    // A module that was printed anew may hide a bug, so the user's own runs once too.
    if (SawAll)
      Alone = RouteWithSaver ? 1 : 0;
    for (size_t I = 0; I < std::min(Alone, All.size()) && All.size() > 1 && !Bug && Splits; ++I)
      Bug = search(Launches(All).subspan(I * All.size() / std::min(Alone, All.size()), 1));
    if (Bug && Bug->Result == Verdict::Crash && needsEntryKernels())
      return orFirst(observe({}));
    if (Bug)
      return std::move(*Bug);
    // The oracle compiles no invalid kernel, and a crash needs no launch.
    return First->LastStage == oracle::Stage::Reference && First->Artifacts.empty()
               ? orFirst(observe({}))
               : std::move(*First);
  }

  const ir::Case &found() const { return Case; }
  size_t size() const { return All.size(); }

private:
  /// Given no launch, it only compiles.
  oracle::Observation observe(Launches Some) {
    Case.HasLaunch = !Some.empty();
    Case.Launch = Some.empty()       ? launch::Launch()
                  : Some.size() == 1 ? Some[0]
                                     : infer::combine(Some);
    if (RouteWithSaver && Some.size() > 1) {
      ir::Case Saving = Case;
      Saving.Ir = *IrWithSaver;
      Saver.addTo(Saving.Launch);
      oracle::Observation Obs = O.observe(Saving, *RouteWithSaver);
      if (hungSharedDevice(Obs) || Obs.Result == Verdict::Match || Obs.Result == Verdict::Mismatch)
        return Obs;
      // Any other ending may be of our function's making.
      oracle::Observation Plain = O.observe(Case, Route);
      if (Plain.Result != Obs.Result)
        RouteWithSaver.reset();
      return Plain;
    }
    return O.observe(Case, Route);
  }

  /// A crash in the kernel that we add is not the report's.
  bool needsEntryKernels() const { return ir::needsEntryKernels(*M, ir::bind(*M, Case.Launch)); }

  oracle::Observation orFirst(oracle::Observation Compiled) {
    if (isBug(Compiled.Result))
      return Compiled;
    if (First && !isBug(First->Result))
      return std::move(*First);
    return oracle::notRun(unsupportedError(
        "not-a-kernel", "the compiler crashes on the kernel that would have entered the function"));
  }

  std::optional<oracle::Observation> search(Launches Some) {
    oracle::Observation Obs = observe(Some);
    if (isBug(Obs.Result) &&
        (Some.size() == 1 || Obs.LastStage != oracle::Stage::Run || hungSharedDevice(Obs))) {
      if (!hungSharedDevice(Obs))
        Case.Launch = Some[0];
      return Obs;
    }
    bool RanThrough = Obs.Result == Verdict::Match ||
                      (Obs.Result == Verdict::Inconclusive && Obs.Runs && !Obs.DifferenceCount);
    if (!First) {
      // The first launch is the one that the user will see.
      First = Some.size() == 1 || Obs.Result == Verdict::Match ? Obs : observe(Some.first(1));
      if (isBug(First->Result))
        return First;
      if (First->Result == Verdict::Unsupported && First->LastStage != oracle::Stage::Run)
        Splits = 0;
    }
    if (RanThrough || Some.size() == 1 || interrupted() || (!Splits && !isBug(Obs.Result)) ||
        Fruitless > MostSplits)
      return std::nullopt;
    Splits -= !isBug(Obs.Result);
    std::optional<oracle::Observation> Bug = search(Some.first(Some.size() / 2));
    if (!Bug)
      Bug = search(Some.subspan(Some.size() / 2));
    // Launches that go wrong only together are no case to give to the user.
    Fruitless += !Bug && isBug(Obs.Result);
    return Bug;
  }

  oracle::Oracle &O;
  ir::Case Case;
  const ir::OwnedModule M;
  const std::vector<launch::Launch> All;
  const std::vector<std::vector<launch::Launch>> Batches;
  const VariableSaver Saver;
  std::optional<std::string> IrWithSaver;

  oracle::Variant Route;
  std::optional<oracle::Variant> RouteWithSaver;
  std::optional<oracle::Observation> First;
  unsigned Splits = 0, Fruitless = 0;
};

std::vector<launch::Launch> inferFor(const ir::Case &C, const GuessOptions &Options) {
  ir::OwnedModule M = ir::parse(C.Ir);
  std::optional<ir::OwnedModule> Changed;
  infer::Options Settings{Options.Hints};
  if (!Options.Variants.empty()) {
    Settings.Trials = TrialsPerRoute;
    if (const std::optional<std::string> &Against = Options.Variants.front().Against) {
      Changed = ir::parse(*Against);
      Settings.Changed = &**Changed;
      Settings.Trials = TrialsPerPair;
    }
  }
  return infer::inferLaunches(
      ir::findKernel(*M, Options.Kernel.empty() ? C.Launch.Main.Kernel : Options.Kernel), Settings);
}

} // namespace

Guess searchLaunches(oracle::Oracle &O, ir::Case C, const GuessOptions &Options, Progress &P) {
  bool OtherKernel = !Options.Kernel.empty() && Options.Kernel != C.Launch.Main.Kernel;
  bool HadOne = C.HasLaunch && !OtherKernel;
  std::vector<launch::Launch> Candidates;
  if (HadOne)
    Candidates.push_back(C.Launch);
  if (!HadOne || (C.Launch.Inferred && !Options.KeepsLaunch && !Options.Variants.empty())) {
    P.status("inferring a launch");
    try {
      llvm::append_range(Candidates, inferFor(C, Options));
    } catch (const Error &Failure) {
      Diagnostic Reason = Failure.diagnostic();
      Reason.Message = "no launch could be inferred: " + Reason.Message;
      if (Options.Variants.empty() || (OtherKernel && Failure.verdict() == Verdict::Error))
        throw Error(Failure.verdict(), Reason);
      C.Notes.push_back(Reason.Message);
    }
  }

  Guess Result{C, !HadOne && !Candidates.empty()};
  Result.Case.HasLaunch = !Candidates.empty();
  Result.Case.Launch = Candidates.empty() ? launch::Launch() : Candidates.front();
  size_t Count = Candidates.size();
  std::optional<LaunchSearch> Brief;
  if (Options.FirstBrief < Options.Variants.size() && Count > BriefLaunches &&
      launch::volume(Candidates.front().Main.Block) > 1)
    Brief.emplace(O, C, std::vector(Candidates.begin(), Candidates.begin() + BriefLaunches));
  LaunchSearch Thorough(O, C, std::move(Candidates));
  for (const oracle::Variant &V : Options.Variants) {
    if (interrupted())
      break;
    LaunchSearch &Search = Brief && Result.Tried.size() >= Options.FirstBrief ? *Brief : Thorough;
    oracle::Answer Next{V};
    try {
      Next.Variant = O.resolve(Result.Case, V);
      P.status(fmt::format("trying {} with {}", plural(Search.size(), "input"),
                           report::describeRoute(Next)));
      Next.Obs = Search.run(V);
    } catch (const Error &Refusal) {
      if (!V.Optional)
        throw;
      Next.Obs = oracle::notRun({Verdict::Unsupported, Refusal.diagnostic()});
    }
    if (Next.Obs.Result == Verdict::Crash && Options.SeeksWrongResult && !Result.Tried.empty()) {
      Result.Case.Notes.push_back(fmt::format("the report is of a wrong result, but with {}, {}",
                                              report::describeRoute(Next),
                                              Next.Obs.Reason.Message));
      Next.Obs = oracle::notRun({Verdict::Unsupported, Next.Obs.Reason});
    }
    if (Result.Tried.push_back(std::move(Next)); Result.showsBug()) {
      const ir::Case &Shown = Search.found();
      Result.LaunchIsNew = Shown.HasLaunch && (!HadOne || encode(Shown.Launch) != encode(C.Launch));
      Result.Case.HasLaunch = Shown.HasLaunch;
      Result.Case.Launch = Shown.Launch;
      return Result;
    }
  }
  if (Count > 1 && llvm::any_of(Result.Tried, [](const oracle::Answer &Tried) {
        return Tried.Obs.Result == Verdict::Match;
      }))
    Result.Case.Notes.push_back(fmt::format(
        "none of {} inferred launches showed a bug; the kernel's real inputs still may", Count));
  return Result;
}

ir::Case settleGuess(Guess Found, const fs::path &Path) {
  if (Found.LaunchIsNew)
    Found.Case.Notes.push_back("the launch is inferred; " + save(Found.Case.Launch, Path));
  if (!Found.showsBug() || !hungSharedDevice(Found.Tried.back().Obs))
    return std::move(Found.Case);
  Diagnostic Reason = Found.Tried.back().Obs.Reason;
  for (const std::string &Note : Found.Case.Notes)
    Reason.add("note", Note);
  throw Error(Verdict::Hang, Reason);
}

} // namespace culprit::triage
