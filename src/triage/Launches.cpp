#include "culprit/triage/Launches.h"

#include "culprit/support/Files.h"
#include "culprit/support/Heartbeat.h"

#include <fmt/format.h>

namespace culprit::triage {
namespace {

ir::Case loadLaunch(const fs::path &Folder) {
  bool IsPtx = !fs::exists(Folder / "kernel.ll");
  return capture::loadCase(Folder / (IsPtx ? "kernel.ptx" : "kernel.ll"), {}, {});
}

report::Record triageIr(oracle::Oracle &O, const ir::Case &C, const oracle::Variant &V,
                        Steps Wanted, const Options &Opts, Progress &P) {
  if (Wanted == Steps::Reduce)
    return triage(O, C, V, Opts, P);
  report::Record R = confirm(O, C, V);
  if (!isBug(R.verdict()))
    return R;
  addBlame(O, R, {.Jobs = Opts.Reduce.Jobs}, P);
  R.Directory = Opts.Reduce.Directory;
  if (!R.Directory.empty())
    report::writeReports(R);
  return R;
}

} // namespace

bool LaunchVerdict::isCleared() const {
  const interp::ElementCounts &Written = Obs.Counts;
  return Obs.Result == Verdict::Match ||
         (Obs.Result == Verdict::Inconclusive && Obs.Runs && Obs.ValidityChecked &&
          !Obs.DifferenceCount && !Obs.Grid.UncheckedGroups &&
          Written.Exact + Written.Bounded + Written.Free == 0);
}

bool startsFromSource(const fs::path &Folder, const oracle::Variant &V) {
  return fs::exists(Folder / triton::SpecFile) && capture::isOwn(Folder) &&
         oracle::withDefaultPasses(V);
}

LaunchJudge::LaunchJudge(fs::path Directory, oracle::Variant Route, Progress &P)
    : Directory(std::move(Directory)), Route(std::move(Route)), P(P), O(oracle::makeOracle()),
      Triton(this->Route, P) {}

LaunchJudge::~LaunchJudge() = default;

/// Once Triton's IR is known to be right, it is the reference for what was made of it.
void LaunchJudge::judgeMachineCode(LaunchVerdict &L) {
  ir::Case C = loadLaunch(L.Folder);
  oracle::Variant V = Route;
  if (!C.Launch.Recorded && oracle::withDefaultPasses(V)) {
    if (C.Launch.Image.empty())
      return;
    V.Image = C.Launch.Image;
    V.Cpu = L.Obs.Setup.Cpu;
  }
  // The source has already answered for how much is compared.
  V.Budget.MinCompared = 0;
  oracle::Answer Below = confirm(*O, C, V).main();
  if (isBug(Below.Obs.Result) || (C.Launch.Recorded && Below.Obs.Result != Verdict::Match)) {
    L.Variant = std::move(V);
    L.Obs = std::move(Below.Obs);
    L.FromSource = false;
  } else if (Below.Obs.Result != Verdict::Match) {
    L.Obs.note("the machine code was not checked: " + Below.Obs.Reason.Message);
  }
}

void LaunchJudge::judgeAnew(const capture::SavedLaunch &Saved, LaunchVerdict &L) {
  L.FromSource =
      fs::exists(L.Folder / triton::SpecFile) && (RunsAnySource || capture::isOwn(L.Folder));
  if (L.FromSource) {
    L.Obs = Triton.judge(L.Folder);
    if (L.Obs.Result == Verdict::Match)
      judgeMachineCode(L);
  } else {
    // With no image, passes of our choosing would test a compiler that the program does not use.
    if (!Saved.SimulatedGpu.empty() && !Saved.HasImage) {
      L.Variant.Passes = Route.Passes.value_or("");
      L.Variant.Cpu = Route.Cpu.empty() ? Saved.SimulatedGpu : Route.Cpu;
    }
    L.Obs = confirm(*O, loadLaunch(L.Folder), L.Variant).main().Obs;
  }
  // The program did not get past this launch, whatever else agreed with the reference.
  if (L.isCleared() && !Saved.Failure.empty())
    L.Obs = oracle::notRun({Verdict::Inconclusive, Saved.Failure});
  L.Obs.Artifacts.clear();
  L.Obs.Outputs.clear();
}

const LaunchVerdict &LaunchJudge::judge(const capture::SavedLaunch &Saved) {
  auto [Entry, IsNew] = Judged.try_emplace(Saved.Folder);
  LaunchVerdict &L = Entry->second;
  if (!IsNew)
    return L;
  L = {{Route}, Saved.Folder.empty() ? Directory : Directory / Saved.Folder};
  Heartbeat Judging(P, "judging " + L.Folder.filename().string());
  try {
    judgeAnew(Saved, L);
  } catch (const Error &E) {
    L.Obs = oracle::notRun(E);
  }
  return L;
}

capture::BatchVerdict LaunchJudge::checkBatch(const std::vector<capture::SavedLaunch> &Batch) {
  capture::BatchVerdict Answer;
  for (const capture::SavedLaunch &Saved : Batch) {
    const LaunchVerdict &L = judge(Saved);
    if (L.isCleared() || (!L.isDecisive() && Answer.Result != Verdict::Match))
      continue;
    Diagnostic Reason = L.Obs.Reason;
    Reason.add("next", quoteCommand({"culprit", "triage", L.Folder.string()}));
    Answer = {L.Obs.Result, fmt::format("{}: {}", toString(L.Obs.Result), Reason.str())};
    if (L.isDecisive())
      break;
  }
  return Answer;
}

LaunchRecord LaunchJudge::triage(const LaunchVerdict &Launch, Steps Wanted, const Options &Opts) {
  report::Record Seen{.Case = {.Name = Launch.Folder.string()}, .Variants = {Launch}};
  if (Wanted == Steps::Judge || !isBug(Launch.Obs.Result)) {
    Seen.QuotesAnyFile = capture::isOwn(Launch.Folder);
    // The IR's debug information says where the program's source files are.
    if (Seen.QuotesAnyFile)
      Seen.Case.Ir = loadLaunch(Launch.Folder).Ir;
    return Seen;
  }
  triton::Handover Below{{}, Launch.Variant};
  if (Launch.FromSource) {
    triton::Finding Found =
        Triton.investigate(Launch.Folder, Launch.Obs, {Wanted == Steps::Reduce, Opts.Reduce});
    if (!Found.InLlvm)
      return Found;
    Below = std::move(*Found.InLlvm);
  } else {
    Below.Case = loadLaunch(Launch.Folder);
  }
  report::Record Job = triageIr(*O, Below.Case, Below.Route, Wanted, Opts, P);
  // A failure that comes and goes may not show again, and has still been seen.
  return Job.verdict() == Verdict::Match ? std::move(Seen) : std::move(Job);
}

} // namespace culprit::triage
