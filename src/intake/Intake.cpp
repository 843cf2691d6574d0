#include "culprit/intake/Intake.h"

#include "Mentions.h"
#include "Routes.h"
#include "culprit/backend/Options.h"
#include "culprit/backend/PtxInterpreter.h"
#include "culprit/ir/Bind.h"
#include "culprit/ir/Module.h"
#include "culprit/ptx/Syntax.h"
#include "culprit/report/Record.h"
#include "culprit/toolchain/IrText.h"
#include "culprit/triage/Guess.h"
#include "culprit/verdict/Overall.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace culprit::intake {
namespace {

/// A longer text is a module, and not a report.
constexpr size_t MostReportBytes = 2 << 20;
constexpr size_t MostSearches = 8;

/// What came of one function of one candidate.
struct Finding {
  triage::Guess Search;
  std::vector<oracle::Variant> Variants; ///< Those to go on with.
  /// Whether the interpreter could run it, so that it is more than a fragment.
  bool Runs = true;
  /// It runs, but no route could vouch for it: as a rule it is undefined on every launch.
  bool IsDoubtful = false;
  bool IsGpuSource = false;
  /// The other variants, if there is no bug and nothing is left to try.
  std::optional<std::vector<oracle::Answer>> TriedElsewhere;
  bool IsRefuted = false, IsSubstitute = false; ///< As in `Candidate`.
  std::string Kernel;
};

class CandidateSearch {
public:
  CandidateSearch(const Report &From, Progress &P)
      : From(From), Asked(From.Asked), P(P),
        IsFree(Asked.Allowed != Freedom::None && Asked.Variants.size() == 1) {
    if (From.IsProse)
      Hints = mentionedInputs(From.Text);
  }

  /// Nothing if the text holds no code. Throws the first error if none of it can be read.
  std::optional<Question> answer() {
    bool WithPairs = IsFree && !settlesRoute(Asked.Variants.front()) && Asked.Kernel.empty();
    bool PairWasJudged = false;
    // What a right pair says is all that its report asks, unless that names a compiler too.
    bool NamesCompiler =
        !From.Commands.empty() ||
        (From.IsProse && mentions(From.Text.opening(), "back[- ]?end|codegen|isel"));
    for (const CandidateSource &Source : listCandidates(From, WithPairs)) {
      if (isDone() || (Source.IsHalfOfPair && PairWasJudged && !NamesCompiler))
        continue;
      for (const Candidate &Next : load(Source)) {
        tryCandidate(Next);
        PairWasJudged |= Next.Against && !Findings.empty() && Findings.back().Runs;
      }
    }
    return conclude();
  }

  std::optional<Question> answerFor(ir::Case C) {
    tryCandidate({std::move(C)});
    return conclude();
  }

private:
  bool isDone() const {
    return !Findings.empty() &&
           (Findings.back().Search.showsBug() || Findings.back().Search.Tried.empty() ||
            Findings.size() >= MostSearches || interrupted());
  }

  std::vector<Candidate> load(const CandidateSource &Source) {
    P.status("reading the case");
    try {
      return Source.Load();
    } catch (const Error &Failure) {
      FirstError = FirstError.value_or(Failure);
      return {};
    }
  }

  /// A launch that the user names is the one that they mean, even if it was once inferred.
  bool hasGivenLaunch(const Candidate &C) const {
    return C.Case.HasLaunch && (!C.Case.Launch.Inferred || !Asked.Load.Launch.empty());
  }

  /// A name that is empty leaves the choice to the launch, or to the module.
  std::vector<std::string> kernelsOf(const Candidate &C) const {
    if (hasGivenLaunch(C)) {
      if (!Asked.Kernel.empty())
        throw inputError(
            "usage", "--kernel is for a case with no launch file; set \"kernel\" in this one's");
      return {""};
    }
    if (!Asked.Kernel.empty() || !C.Kernel.empty())
      return {C.Kernel.empty() ? Asked.Kernel : C.Kernel};
    if (Asked.Variants.empty() || (!From.IsProse && Asked.Allowed != Freedom::Anywhere))
      return {""};
    std::vector<std::string> Names = ir::entryNames(*ir::parse(C.Case.Ir));
    // Headers define functions of their own.
    if (C.IsSource)
      std::erase_if(Names, [](const std::string &Name) { return Name.starts_with("__cxa_"); });
    if (llvm::is_contained(Names, "main"))
      return {"main"};
    // A launch that an earlier run saved is the one that showed something.
    if (auto Saved = llvm::find(Names, C.Case.Launch.Main.Kernel); Saved != Names.end())
      std::rotate(Names.begin(), Saved, Saved + 1);
    return Names.empty() && !From.IsProse ? std::vector<std::string>{""} : Names;
  }

  void tryCandidate(const Candidate &C) {
    for (const std::string &Kernel : kernelsOf(C))
      try {
        if (isDone())
          return;
        Findings.push_back(C.Against ? tryPair(C, Kernel) : trySingle(C, Kernel));
        Findings.back().IsSubstitute = C.IsSubstitute;
      } catch (const Error &Failure) {
        FirstError = FirstError.value_or(Failure);
      }
  }

  triage::GuessOptions searchOptions(const std::string &Kernel,
                                     std::vector<oracle::Variant> Variants) const {
    return {.Kernel = Kernel,
            .Variants = std::move(Variants),
            .Hints = Hints,
            .KeepsLaunch = !Asked.Load.Launch.empty(),
            .SeeksWrongResult = From.IsProse && isAboutWrongCode(From.Text)};
  }

  static bool wasInterpreted(const oracle::Observation &Obs) {
    return Obs.Result != Verdict::Unsupported || Obs.LastStage != oracle::Stage::Reference;
  }

  Finding trySingle(const Candidate &C, const std::string &Kernel) {
    if (hasGivenLaunch(C) && (!IsFree || (From.Commands.empty() && !From.IsProse)))
      return {{C.Case}, Asked.Variants};
    RoutePlan Plan = IsFree ? planRoutes(*O, From, C) : withOptimizer(Asked.Variants);
    triage::GuessOptions Options = searchOptions(Kernel, Plan.Variants);
    Options.FirstBrief = Plan.FirstOtherCpu;
    Finding F{searchLaunches(*O, C.Case, Options, P), Asked.Variants};
    F.Kernel = F.Search.Case.Launch.Main.Kernel;
    const std::vector<oracle::Answer> &Tried = F.Search.Tried;
    F.Runs =
        Tried.empty() || llvm::any_of(Tried, [](const auto &A) { return wasInterpreted(A.Obs); });
    F.IsDoubtful = F.Runs && !Tried.empty() && llvm::none_of(Tried, [](const auto &A) {
                     return verdict::isJudged(A.Obs.Result);
                   });
    F.IsGpuSource =
        C.IsSource && target::targetOf(*ir::parse(C.Case.Ir)).Id != target::Family::Host;
    if (!IsFree || Tried.empty())
      return F;

    // With no bug, the report's own route gives the answer, in the first release that can.
    auto Own = llvm::ArrayRef(Tried).take_front(Plan.Reported);
    const auto *Judged =
        llvm::find_if(Own, [](const auto &A) { return verdict::isJudged(A.Obs.Result); });
    size_t Chosen = F.Search.showsBug()   ? Tried.size() - 1
                    : Judged == Own.end() ? 0
                                          : Judged - Own.begin();
    if (Plan.Reported || F.Search.showsBug())
      F.Variants = {Plan.Variants[Chosen]};
    F.Variants[0].Optional = false;
    preferInterpreter(F);
    std::vector<std::string> &Notes = F.Search.Case.Notes;
    llvm::append_range(Notes, Plan.Notes);
    if (F.Search.showsBug() && Chosen)
      Notes.push_back("there is no bug with " + report::describeRoute(Tried.front()) +
                      ", so other routes, releases and CPUs were tried");
    if (!F.Search.showsBug() && Asked.Allowed == Freedom::Anywhere) {
      F.TriedElsewhere = Tried;
      F.TriedElsewhere->erase(F.TriedElsewhere->begin() + static_cast<ptrdiff_t>(Chosen));
    }
    return F;
  }

  /// A search needs hundreds of runs, so a bug of the passes does without a back end that is slow
  /// to start. A device also takes seconds to give up on a hang, and all its faults look alike.
  void preferInterpreter(Finding &F) {
    const auto &[Route, Obs] = F.Search.Tried.back();
    bool Gains = Obs.Result == Verdict::Hang || Obs.Result == Verdict::Fault ||
                 (Obs.Result == Verdict::Mismatch && !Route.Llvm.empty());
    if (!Gains || interpretsIr(Obs.Setup) || hungSharedDevice(Obs) || Obs.Setup.Passes.empty() ||
        Obs.Setup.Retargeted || !Asked.Variants.front().Oracle.empty())
      return;
    oracle::Variant Passes = F.Variants[0];
    Passes.Oracle = backend::InterpreterOracle;
    Passes.LlcFlags.clear();
    if (isBug(O->observe(F.Search.Case, Passes).Result))
      F.Variants = {Passes};
  }

  /// A compiler that makes the same mistake can be blamed, so it takes the second function's place.
  Finding tryPair(const Candidate &C, const std::string &Kernel) {
    oracle::Variant V = Asked.Variants.front();
    V.Against = C.Against;
    Finding F{searchLaunches(*O, C.Case, searchOptions(Kernel, {V}), P), {V}};
    F.Kernel = Kernel;
    F.IsRefuted = C.IsRefuted;
    F.Runs = F.Search.Tried.empty() || F.Search.Tried[0].Obs.Result != Verdict::Unsupported;
    // No release has a part in a pair that is right.
    if (!F.Search.showsBug())
      F.TriedElsewhere.emplace();
    if (!F.Search.showsBug() || Asked.Allowed != Freedom::Anywhere)
      return F;

    RoutePlan Plan = planRoutes(*O, From, C);
    llvm::erase_if(Plan.Variants, [&](const oracle::Variant &Route) {
      return O->resolve(C.Case, Route).Passes->empty();
    });
    triage::GuessOptions Options = searchOptions("", Plan.Variants);
    Options.KeepsLaunch = true;
    triage::Guess Again = searchLaunches(*O, F.Search.Case, Options, P);
    std::vector<std::string> &Notes = F.Search.Case.Notes;
    llvm::append_range(Notes, Plan.Notes);
    if (!Again.showsBug() || Again.Tried.back().Obs.Result == Verdict::Crash) {
      auto Same = llvm::find_if(Again.Tried, [&](const oracle::Answer &A) {
        return failsAsPair(F.Search.Case, V, A.Obs);
      });
      Notes.push_back(
          Same == Again.Tried.end()
              ? "no installed release of LLVM makes this change: " + describeAll(Again.Tried)
              : "the second function is wrong, and on the same input so is the output of " +
                    report::describeRoute(*Same));
      return F;
    }
    Notes.push_back(fmt::format("the second function is wrong ({}), and on the same input so is {}",
                                F.Search.Tried.back().Obs.Reason.Message,
                                report::describeRoute(Again.Tried.back())));
    F.Variants = {Plan.Variants[Again.Tried.size() - 1]};
    F.Variants[0].Optional = false;
    return F;
  }

  /// A pair is held to more than a pass is, such as to the attributes that the second gained.
  bool failsAsPair(const ir::Case &C, oracle::Variant V, const oracle::Observation &OfPasses) {
    const backend::Artifact *Output = findArtifact(OfPasses, oracle::Stage::Passes);
    if (!Output || OfPasses.Result != Verdict::Match)
      return false;
    V.Against = Output->Data;
    try {
      return O->observe(C, V).Result == Verdict::Mismatch;
    } catch (const Error &) {
      return false;
    }
  }

  static std::string describeAll(const std::vector<oracle::Answer> &Tried) {
    std::vector<std::string> Pipelines, Releases;
    for (const auto &[Variant, Obs] : Tried)
      for (auto [List, Item] :
           {std::pair{&Pipelines, Obs.Setup.Passes}, {&Releases, Obs.Setup.Llvm}})
        if (Obs.Runs && !llvm::is_contained(*List, Item))
          List->push_back(Item);
    return Pipelines.empty()
               ? "none could compile the first function"
               : fmt::format("tried {} of {}", join(Pipelines, " and "), join(Releases, ", "));
  }

  /// People show a kernel that works beside one that does not, so the first must not speak for
  /// both. Reduced IR is another matter: it is often undefined, and never meant to run.
  Finding &mostTelling() {
    if (Findings.back().Search.showsBug())
      return Findings.back();
    auto First = llvm::find_if(Findings, [](auto &F) { return F.Runs && !F.IsSubstitute; });
    if (First == Findings.end())
      return Findings.front();
    auto Kernel = llvm::find_if(Findings, [](auto &F) { return F.IsDoubtful && F.IsGpuSource; });
    return First->IsDoubtful || Kernel == Findings.end() ? *First : *Kernel;
  }

  std::optional<Question> conclude() {
    if (Findings.empty() && FirstError)
      throw Error(*FirstError);
    if (Findings.empty())
      return std::nullopt;
    Finding &F = mostTelling();
    std::vector<std::string> Others;
    for (const Finding &Other : Findings)
      if (std::string Name = "@" + Other.Kernel +
                             (Other.IsDoubtful ? " (cannot be judged)"
                              : Other.Runs     ? ""
                                               : " (cannot be run)");
          Other.Kernel != F.Kernel && !Other.Kernel.empty() && !llvm::is_contained(Others, Name))
        Others.push_back(Name);
    if (!Others.empty())
      F.Search.Case.Notes.push_back("other code in the text showed no bug: " + join(Others, ", "));
    if (FirstError && !F.Search.showsBug())
      F.Search.Case.Notes.push_back(std::string("passed over other code in the text: ") +
                                    FirstError->what());

    if (!F.Search.showsBug() && F.IsRefuted && F.Runs)
      throw Error(Verdict::Inconclusive,
                  Diagnostic{"unconfirmed-pair",
                             "Alive2 finds the pair wrong, but no input that was tried shows it"}
                      .add("note", "where undef or `freeze` leaves the first function's result "
                                   "open, only the bits that they cannot change are compared"));

    Question Result{.Variants = std::move(F.Variants),
                    .TriedElsewhere = std::move(F.TriedElsewhere)};
    Result.Case = settleGuess(
        std::move(F.Search),
        std::filesystem::path(Asked.Path == "-" ? "stdin" : Asked.Path).replace_extension(".json"));
    return Result;
  }

  const Report &From;
  const Request &Asked;
  Progress &P;
  const bool IsFree;
  infer::Hints Hints;
  std::unique_ptr<oracle::Oracle> O = oracle::makeOracle();
  std::vector<Finding> Findings;
  std::optional<Error> FirstError;
};

} // namespace

Question readQuestion(const Request &Asked, Progress &P) {
  P.status("reading the case");
  bool Converts = capture::needsConversion(Asked.Path);
  std::string Raw = Converts ? "" : ir::readCaseFile(Asked.Path);
  bool MayBeReport = !Converts && Raw.size() <= MostReportBytes && !toolchain::isBitcode(Raw) &&
                     Asked.Path.extension() != ".ptx" && !ptx::isPtx(Raw);
  Report From(Asked, MayBeReport ? Raw : "");
  try {
    if (MayBeReport && !Asked.Load.Module)
      if (std::optional<Question> Found = CandidateSearch(From, P).answer())
        return std::move(*Found);
  } catch (const Error &Failure) {
    // Source that does not compile may stand beside PTX that can be read.
    if (Failure.verdict() != Verdict::Error || ptx::findModules(Raw).empty())
      throw;
  }

  // The file is one case, or the reader of IR can say why it is none.
  std::optional<ir::Case> C;
  try {
    C = Converts ? capture::loadCase(Asked.Path, Asked.Load, Asked.Sources)
                 : ir::loadCase(Asked.Path, MayBeReport ? From.Bytes : std::move(Raw), Asked.Load);
  } catch (const Error &Failure) {
    Diagnostic Reason = Failure.diagnostic();
    if (From.IsProse && !Asked.Load.Module)
      addAdvice(Reason, From.Text);
    throw Error(Failure.verdict(), Reason);
  }
  if (std::optional<Question> Found = CandidateSearch(From, P).answerFor(std::move(*C)))
    return std::move(*Found);
  throw inputError("no-kernel", Asked.Path.string() + ": the text defines no function");
}

} // namespace culprit::intake
