#include "culprit/triage/Triage.h"

#include "culprit/backend/Options.h"
#include "culprit/blame/Bisect.h"
#include "culprit/capture/Capture.h"
#include "culprit/ir/Module.h"
#include "culprit/oracle/Retargeting.h"
#include "culprit/repro/Repro.h"
#include "culprit/support/Files.h"
#include "culprit/support/Heartbeat.h"
#include "culprit/triage/Snapshots.h"

#include <fmt/format.h>

#include <span>

namespace culprit::triage {
namespace {

/// A search changes the case, and so needs a route of ours that shows the bug.
void standInForForeignCode(oracle::Oracle &O, report::Record &R, Progress &P) {
  const auto &[Variant, Obs] = R.main();
  const char *What = Variant.Image.empty() ? "recording" : "image";
  if (std::optional<oracle::Answer> Own = blame::findOwnRoute(O, R.Case, Variant, Obs, P)) {
    R.Notes.push_back(fmt::format("{} goes wrong just as the {} does, so it stands in for the {}'s "
                                  "compiler",
                                  report::describeRoute(*Own), What, What));
    R.Variants = {std::move(*Own)};
  } else {
    R.Notes.push_back(fmt::format("no installed compiler goes wrong as the {} does, so nothing can "
                                  "be blamed, cured or reduced",
                                  What));
  }
}

/// Where the other program's module is right, the bug is one of the back end on that module.
void takeOtherModuleIfRight(oracle::Oracle &O, report::Record &R) {
  oracle::Variant Plain = R.main().Variant;
  oracle::Variant Interpreted{{.Oracle = backend::InterpreterOracle,
                               .Against = Plain.Against,
                               .Snapshots = Plain.Snapshots,
                               .Cpu = Plain.Cpu},
                              Plain.Budget};
  if (O.observe(R.Case, Interpreted).Result != Verdict::Match)
    return;
  ir::Case Other = againstAsCase(R.Case, Plain);
  Plain.Against.reset();
  Plain.Snapshots.clear();
  oracle::Observation Again = O.observe(Other, Plain);
  if (!sameFailure(Again, R.main().Obs))
    return;
  R.Case = std::move(Other);
  R.Variants = {{std::move(Plain), std::move(Again)}};
  R.Notes.emplace_back("the interpreter finds the other program's module right, so the search goes "
                       "on with that as the case");
}

/// Makes the record one that a search can start from, once. Returns whether it has become one.
bool maySearch(oracle::Oracle &O, report::Record &R, Progress &P) {
  if (std::exchange(R.PreparedForSearch, true))
    return !hungSharedDevice(R.main().Obs) && !R.main().Obs.Setup.Foreign && !interrupted();
  if (hungSharedDevice(R.main().Obs)) {
    R.Notes.emplace_back(
        "the launch hung a GPU, so it was not run there again to blame or reduce it");
    return false;
  }
  uint64_t Before = O.runs();
  if (const auto &Groups = R.main().Obs.Grid.DisputedGroups; !Groups.empty())
    R.Case.Launch.CheckGroups = Groups;
  if (R.main().Obs.Setup.Foreign)
    standInForForeignCode(O, R, P);
  else if (R.main().Variant.Against && !R.main().Obs.Setup.Interpreted)
    takeOtherModuleIfRight(O, R);
  R.OracleRuns += O.runs() - Before;
  return maySearch(O, R, P);
}

bool stoppedEarly(const reduce::Result &Reduction) {
  using Stop = reduce::Result::Stop;
  return Reduction.Stopped != Stop::FixedPoint && Reduction.Stopped != Stop::Budget;
}

void reduceKeepingCause(oracle::Oracle &O, report::Record &R, reduce::Options Opts, Progress &P) {
  const auto &[Variant, Obs] = R.main();
  Opts.Keep = [&, Route = oracle::forSearch(Variant, Obs)](oracle::Oracle &Asked,
                                                           const ir::Case &Candidate,
                                                           const oracle::Observation &Failure) {
    return blame::hasCause(Asked, Candidate, Route, Failure, *R.Blame);
  };
  R.Reduction = reduce::reduce(O, R.Case, Variant, Obs, Opts, P);
  R.OracleRuns += R.Reduction->OracleRuns;
}

/// Blames the case as given only if it must, since that costs more than a reduction.
bool keptItsCause(oracle::Oracle &O, report::Record &R, const Options &Opts, Progress &P) {
  P.status("checking that the cause is still the same");
  const auto &[Variant, Obs] = R.main();
  const reduce::Result &Small = *R.Reduction;
  oracle::Variant Route = oracle::forSearch(Variant, Obs);
  blame::Options Brief{.Jobs = Opts.Reduce.Jobs, .Details = false, .CuresBesidePass = false};
  auto Has = [&](const ir::Case &C, const oracle::Observation &Failure,
                 const blame::Result &Cause) {
    uint64_t Before = O.runs();
    bool Same = blame::hasCause(O, C, Route, Failure, Cause);
    R.OracleRuns += O.runs() - Before;
    return Same;
  };
  if (!R.Blame) {
    blame::Result OfSmall = blame::blame(O, Small.Reduced, Variant, Small.Obs, Brief, P);
    R.OracleRuns += OfSmall.OracleRuns;
    if ((OfSmall.Pass || !OfSmall.Trials.empty()) && Has(R.Case, Obs, OfSmall))
      return true;
    Brief.CuresBesidePass = true;
    addBlame(O, R, Brief, P);
  }
  return !R.Blame || Has(Small.Reduced, Small.Obs, *R.Blame);
}

void reduceAndCheckCause(oracle::Oracle &O, report::Record &R, const Options &Opts, Progress &P) {
  R.Directory = Opts.Reduce.Directory;
  R.Files = reduce::savedFiles(R.Case);
  if (R.Blame && Opts.KeepCause)
    return reduceKeepingCause(O, R, Opts.Reduce, P);

  const auto &[Variant, Obs] = R.main();
  R.Reduction = reduce::reduce(O, R.Case, Variant, Obs, Opts.Reduce, P);
  R.OracleRuns += R.Reduction->OracleRuns;
  // Against another program's module, only the launch has changed.
  if (stoppedEarly(*R.Reduction) || Variant.Against || keptItsCause(O, R, Opts, P))
    return;
  P.note("the reduced case has another cause; reducing again while holding the cause fixed");
  R.Notes.emplace_back(
      "a free reduction changed the cause, so it was repeated with the cause held fixed");
  reduce::Result Free = std::move(*R.Reduction);
  reduceKeepingCause(O, R, Opts.Reduce, P);
  R.Reduction->OracleRuns += Free.OracleRuns;
  R.Reduction->Elapsed += Free.Elapsed;
}

/// A compiler's bug needs few groups, and a reduction that cannot get rid of them has met a race.
void doubtLargeResult(report::Record &R) {
  const oracle::Observation &Left = R.Reduction->Obs;
  if (!Left.Grid.MayRace || R.Reduction->Stopped != reduce::Result::Stop::FixedPoint)
    return;
  R.Blame.reset();
  for (report::VariantResult &V : R.Variants)
    if (isBug(V.Obs.Result))
      downgrade(V.Obs, {Verdict::Inconclusive,
                        interp::needsWholeGrid("the results differ, but only in a grid that is too "
                                               "large to interpret: that looks like a race")});
}

/// What else agreed with the reference, in place of a table of dozens of rows.
std::string otherMatchesInWords(const std::vector<report::VariantResult> &Variants) {
  std::vector<std::string> Oracles, Releases, Cpus;
  auto Add = [](std::vector<std::string> &List, const std::string &Item) {
    if (!Item.empty() && std::ranges::find(List, Item) == List.end())
      List.push_back(Item);
  };
  size_t Matches = 0;
  for (const auto &[Variant, Obs] : std::span(Variants).subspan(1)) {
    if (Obs.Result != Verdict::Match)
      continue;
    ++Matches;
    Add(Oracles, Obs.Setup.Oracle + (Obs.Setup.Passes.empty() ? "" : " with " + Obs.Setup.Passes));
    Add(Releases, Obs.Setup.Llvm.substr(0, Obs.Setup.Llvm.find('.')));
    Add(Cpus, Obs.Setup.Cpu);
  }
  std::string Text = fmt::format("tried {}: ", plural(Variants.size() - 1, "other variant"));
  if (Matches)
    Text += fmt::format("{} matched ({}{}{}{}{})", Matches, join(Oracles, ", "),
                        Releases.empty() ? "" : "; LLVM ", join(Releases, ", "),
                        Cpus.empty() ? "" : "; ", join(Cpus, ", "));
  if (size_t Unknown = Variants.size() - 1 - Matches)
    Text += fmt::format("{}{} could not tell", Matches ? " and " : "", Unknown);
  return Text;
}

void searchElsewhere(oracle::Oracle &O, report::Record &R, const oracle::Variant &Asked,
                     const Options &Opts, Progress &P) {
  uint64_t Before = O.runs();
  std::ranges::move(Opts.TriedElsewhere ? *Opts.TriedElsewhere
                                        : blame::searchElsewhere(O, R.Case, Asked, P),
                    std::back_inserter(R.Variants));
  R.OracleRuns += O.runs() - Before;
  R.SearchedElsewhere = true;
  if (isBug(R.verdict()))
    R.Notes.push_back("there is no bug with " + report::describeRoute(R.Variants.front()) +
                      ", so other routes, releases and CPUs were tried");
  else if (R.Variants.size() > 1)
    R.Notes.push_back(otherMatchesInWords(R.Variants));
  if (interrupted())
    R.Notes.emplace_back("interrupted before all variants were tried");
}

void addRepro(oracle::Oracle &O, report::Record &R) {
  const std::optional<blame::Result> &Cause = R.Reduction ? R.ReducedBlame : R.Blame;
  const oracle::Observation &Obs = R.Reduction ? R.Reduction->Obs : R.main().Obs;
  uint64_t Before = O.runs();
  try {
    repro::write(O,
                 {R.Reduction ? R.Reduction->Reduced : R.Case, R.main().Variant, Obs,
                  Cause ? &*Cause : nullptr, hungSharedDevice(Obs)},
                 R.Directory / "repro");
    R.Files.emplace_back("repro/");
  } catch (const Error &Failure) {
    R.Notes.push_back(std::string("repro/ was not written: ") + Failure.what());
  }
  R.OracleRuns += O.runs() - Before;
}

} // namespace

bool wasCapturedHere(const ir::Case &C) {
  std::error_code Absent;
  return fs::is_regular_file(C.Name, Absent) && capture::isOwn(fs::absolute(C.Name).parent_path());
}

report::Record confirm(oracle::Oracle &O, const ir::Case &C, const oracle::Variant &V) {
  uint64_t Before = O.runs();
  report::Record R{.Case = C, .Variants = {answer(O, C, V)}, .QuotesAnyFile = wasCapturedHere(C)};
  R.OracleRuns = O.runs() - Before;
  // What is blamed, reduced and reported is the kernel that the device got.
  if (isBug(R.verdict()))
    if (auto To = oracle::familyToRetargetTo(target::targetOf(*ir::parse(C.Ir)).Id, V)) {
      R.Case = oracle::retarget(C, *To, V);
      R.Variants.front().Variant = O.resolve(R.Case, V);
    }
  return R;
}

report::Record confirm(oracle::Oracle &O, const ir::Case &C, const oracle::Variant &V,
                       Progress &P) {
  Heartbeat Comparing(P, "comparing with the reference");
  return confirm(O, C, V);
}

void addBlame(oracle::Oracle &O, report::Record &R, const blame::Options &Opts, Progress &P) {
  // What blame says of code from elsewhere is that nothing can be named.
  if (!maySearch(O, R, P) && !R.main().Obs.Setup.Foreign)
    return;
  R.Blame = blame::blame(O, R.Case, R.main().Variant, R.main().Obs, Opts, P);
  R.OracleRuns += R.Blame->OracleRuns;
  // Rewrites that were never run must not pass for ones that do not cure.
  if (interrupted())
    std::erase_if(R.Blame->Trials,
                  [](const blame::Trial &T) { return T.Result != blame::Trial::Effect::Cures; });
}

void addReduction(oracle::Oracle &O, report::Record &R, const Options &Opts, Progress &P) {
  if (!maySearch(O, R, P))
    return;
  reduceAndCheckCause(O, R, Opts, P);
  doubtLargeResult(R);
}

report::Record triage(oracle::Oracle &O, const ir::Case &C, const oracle::Variant &V,
                      const Options &Opts, Progress &P) {
  report::Record R = confirm(O, C, V, P);
  R.QuotesAnyFile |= Opts.QuotesAnyFile;
  if (R.verdict() == Verdict::Match && Opts.TryElsewhere)
    searchElsewhere(O, R, V, Opts, P);
  if (!isBug(R.verdict()))
    return R;

  unsigned Jobs = Opts.Reduce.Jobs;
  addBlame(O, R, {Jobs, Opts.DetailsOfInput}, P);
  addReduction(O, R, Opts, P);
  if (!isBug(R.verdict()))
    return R;
  if (interrupted() && !R.Reduction)
    R.Notes.emplace_back("interrupted before the reduction began");
  if (R.Reduction && !stoppedEarly(*R.Reduction)) {
    R.ReducedBlame =
        blame::blame(O, R.Reduction->Reduced, R.main().Variant, R.Reduction->Obs, {Jobs}, P);
    R.OracleRuns += R.ReducedBlame->OracleRuns;
  }
  R.Directory = Opts.Reduce.Directory;
  if (!R.Directory.empty()) {
    addRepro(O, R);
    report::writeReports(R);
  }
  return R;
}

} // namespace culprit::triage
