#include "CheckerState.h"
#include "Investigation.h"
#include "culprit/backend/Failure.h"
#include "culprit/backend/Options.h"
#include "culprit/capture/Capture.h"
#include "culprit/support/Output.h"
#include "culprit/verdict/Overall.h"

namespace culprit::triton {

namespace {

oracle::Observation orUnsupported(const std::function<oracle::Observation()> &Work) {
  try {
    return Work();
  } catch (const Error &E) {
    if (E.verdict() == Verdict::Error)
      throw;
    return oracle::notRun(E);
  }
}

/// Our LLVM is not Triton's. If its passes do not do the same, Triton's output stands in for them.
/// Such a pair cannot be reduced as IR, so the source is reduced first.
Handover handOverToLlvm(const Investigation &I, const GuiltyPass &Guilty, const Job &Wanted,
                        const oracle::Observation &Obs) {
  auto Unoptimized = [&](const Case &C) { return I.Python.build(C, {.Optimizes = false}).Code; };
  Handover Below{Unoptimized(I.Source), I.Asked};
  Below.Route.Oracle = backend::InterpreterOracle;
  Below.Route.Cpu = I.Source.gpu();
  Below.Route.Passes = "default<O3>";
  if (isBug(oracle::makeOracle()->observe(Below.Case, Below.Route).Result))
    return Below;
  Reduction Result{.Obs = Obs};
  Case Small = Wanted.Reduces ? reduceCase(I, Guilty, Wanted.Reduce, Result) : I.Source;
  Below.Case = Unoptimized(Small);
  Below.Route.Passes.reset();
  Below.Route.Against = I.Python.build(Small).Code.Ir;
  return Below;
}

void addReduction(const Investigation &I, GuiltyPass &Guilty, const Job &Wanted, Finding &F) {
  Reduction &Result = F.Reduced.emplace();
  Result.Obs = F.Record.main().Obs;
  Case Small = reduceCase(I, Guilty, Wanted.Reduce, Result);
  Judge OfSmall(I.Python, Small, I.Asked);
  OfSmall.judge(I.Python.build(Small).Code);
  writeScript(Small, OfSmall.meaning().reference().get(), Guilty.Found, Result);
  if (Guilty.Length)
    showPass(I.Python, Small, Guilty);
  F.Blame = Guilty.Found;
  if (!Wanted.Reduce.Directory.empty()) {
    removeOutputs(Wanted.Reduce.Directory / ReducedFolder);
    saveCase({Small, I.Python.build(Small).Code}, Wanted.Reduce.Directory / ReducedFolder);
    F.Record.Files.push_back(ReducedFolder + std::string("/"));
  }
}

} // namespace

oracle::Observation Checker::State::judge(const Case &C, const ir::Case *Compiled,
                                          const std::string &Release) {
  Worker &Python = worker(C, Release);
  Judge Verdicts(Python, C, Asked);
  std::string Source = C.Spec.at("source");
  Verdicts.ChecksLowering = !BeyondInterpreter.contains(Source);
  oracle::Observation Obs = Verdicts.judge(Compiled ? *Compiled : Python.build(C).Code);
  if (!Verdicts.ChecksLowering && Obs.Result == Verdict::Match) {
    BeyondInterpreter.insert(Source);
    Obs.note("Triton's interpreter gives no second opinion on this kernel, so the passes that "
             "cannot be left out were taken on trust");
  }
  return Obs;
}

Checker::Checker(oracle::Variant Asked, Progress &P) : S(new State{std::move(Asked), P}) {}

Checker::~Checker() = default;

oracle::Observation Checker::judge(const fs::path &Folder) {
  return orUnsupported([&] {
    SavedCase C = loadCase(Folder);
    return S->judge(C.Source, &C.Compiled, "");
  });
}

oracle::Observation Checker::judgeWith(const fs::path &Folder, const std::string &Release) {
  return orUnsupported([&] { return S->judge(loadCase(Folder).Source, nullptr, Release); });
}

Finding Checker::investigate(const fs::path &Folder, const oracle::Observation &Obs,
                             const Job &Wanted) {
  SavedCase C = loadCase(Folder);
  Finding F{{.Case = {.Name = (Folder / SourceFile).string(), .Ir = C.Compiled.Ir},
             .Variants = {{S->Asked, Obs}},
             .QuotesAnyFile = capture::isOwn(Folder)}};
  if (!isBug(Obs.Result))
    return F;
  if (std::error_code Missing;
      fs::equivalent(Folder, Wanted.Reduce.Directory / ReducedFolder, Missing))
    throw inputError("usage", "the output would overwrite the input " + Folder.string() +
                                  "; give another place");
  std::optional<backend::Failure> Failed = backend::attempt([&] {
    Worker &Python = S->worker(C.Source);
    Judge Verdicts(Python, C.Source, S->Asked);
    Verdicts.judge(C.Compiled);
    Investigation I{Python, C.Source, S->Asked, Verdicts, S->P};
    GuiltyPass Guilty = findGuiltyPass(I);
    if (Guilty.IsInLlvm) {
      F.InLlvm = handOverToLlvm(I, Guilty, Wanted, Obs);
      return;
    }
    F.Blame = Guilty.Found;
    F.Cures = findCures(I);
    if (Wanted.Reduces)
      addReduction(I, Guilty, Wanted, F);
  });
  if (Failed)
    F.Record.Notes.push_back("the search for the cause stopped: " + Failed->Reason.Message);
  F.Record.Directory = Wanted.Reduce.Directory;
  if (!F.InLlvm && !F.Record.Directory.empty())
    writeReports(F);
  return F;
}

bool Checker::isCuredBy(const fs::path &Folder, const std::string &Edit) {
  bool IsCured = false;
  backend::attempt([&] {
    Case C = loadCase(Folder).Source;
    Worker &Python = S->worker(C);
    size_t Sites = Python.edit(C, Edit, 0, 0).Count;
    std::optional<Case> Cured = Sites ? Python.edit(C, Edit, 0, Sites).Result : std::nullopt;
    IsCured = Cured && Judge(Python, C, S->Asked).isRight(*Cured);
  });
  return IsCured;
}

blame::Bisection bisect(Checker &Judge, const std::vector<fs::path> &Folders,
                        const std::vector<std::string> &Releases, Progress &P) {
  blame::Bisection B;
  std::vector<verdict::VariantVerdict> OfReleases;
  std::optional<size_t> LastJudged;
  for (const std::string &Release : Releases) {
    P.status("trying Triton " + Release);
    std::vector<oracle::Observation> All;
    std::vector<verdict::VariantVerdict> OfCases;
    for (const fs::path &Folder : Folders) {
      OfCases.push_back({All.emplace_back(Judge.judgeWith(Folder, Release)).Result});
      ++B.OracleRuns;
      if (isBug(All.back().Result))
        break;
    }
    Verdict Result = B.Obs.emplace_back(std::move(All[verdict::decisive(OfCases)]))->Result;
    OfReleases.push_back({Result});
    if (!verdict::isJudged(Result))
      continue;
    if (LastJudged && isBug(B.Obs[*LastJudged]->Result) != isBug(Result))
      B.Changes.push_back({*LastJudged, B.Obs.size() - 1, isBug(Result)});
    LastJudged = B.Obs.size() - 1;
  }
  B.Result = OfReleases[verdict::decisive(OfReleases)].Result;
  return B;
}

} // namespace culprit::triton
