// Many random kernels meet a bug of Triton's, and a reduction takes as long as fifty tests. So a
// test already finds the pass, which makes a failure in a new pass a new symptom. A failure in a
// known pass belongs to a finding if it has that finding's ingredients and shares a cure with it.
#include "TritonJobs.h"

#include "culprit/backend/Failure.h"
#include "culprit/capture/Capture.h"
#include "culprit/triage/Triage.h"

#include <fmt/format.h>

#include <algorithm>

namespace culprit::campaign {
namespace {

constexpr const char *OriginalFolder = "original";

/// By their text in the generator's kernels. Loads and masks are left out: they are how a reduced
/// kernel gets its values, whatever its bug.
constexpr std::pair<const char *, const char *> TritonIngredients[] = {
    {"loop", " in tl.range("},     {"branch", " if "},
    {"pipelining", "num_stages="}, {"unrolling", "loop_unroll_factor="},
    {"flattening", "flatten="},    {"sum", "tl.sum("},
    {"extremum", "tl.max("},       {"extremum", "tl.min("},
    {"scan", "tl.cumsum("},        {"dot", "tl.dot("},
    {"where", "tl.where("},        {"assume", "tl.assume("},
    {"hint", "tl.multiple_of("},   {"division", " // "},
    {"remainder", " % "}};

Names shapeOfSource(const std::string &Source) {
  Names Shape;
  for (auto [Name, Text] : TritonIngredients)
    if (Source.find(Text) != std::string::npos)
      Shape.insert(Name);
  return Shape;
}

Cause causeInTriton(Verdict Result, std::string Pass) {
  return {.Result = Result,
          .Stage = std::string(toString(oracle::Stage::Frontend)),
          .Pass = std::move(Pass)};
}

std::string messageOfCrash(const std::string &Pass, const oracle::Observation &Obs) {
  return Pass + ": " + apparentCause(Obs).Message;
}

Finding findingOfCrash(const triton::Finding &Found) {
  const oracle::Observation &Obs = Found.Reduced->Obs;
  Finding New{.Reason = causeInTriton(Verdict::Crash, *Found.Blame->Pass),
              .Summary = fmt::format("{} crashes: {}", *Found.Blame->Pass, Obs.Signature),
              .Lines = Found.Reduced->LinesAfter};
  New.Reason.Message = messageOfCrash(New.Reason.Pass, Obs);
  return New;
}

Finding findingInTriton(const triton::Finding &Found) {
  Finding New{.Reason = causeInTriton(Found.Record.verdict(), Found.Blame->Pass.value_or("")),
              .Lines = Found.Reduced->LinesAfter};
  const Names &Shape = New.Reason.Shape = shapeOfSource(Found.Reduced->Source);
  std::string Who = Found.Blame->Pass.value_or("Triton's lowering");
  New.Summary = fmt::format("{} {} {}", Who,
                            Found.Blame->TriggerOnly ? "brings out a fault in" : "miscompiles",
                            Shape.empty() ? "addresses" : join({Shape.begin(), Shape.end()}, ", "));
  for (const triton::Cure &C : Found.Cures)
    if (!C.Edit.empty())
      New.Triggers.insert(C.Edit);
  return New;
}

} // namespace

std::string generatorCommand(const TritonRelease &Triton) {
  return quoteCommand({"culprit", "generate", "--language", "triton", "--triton", Triton.Version});
}

void markSourcesAsOwn(const fs::path &Finding) {
  for (const char *Case : {OriginalFolder, triton::ReducedFolder})
    // The campaign's folder may be somebody else's, with sources of theirs left in it.
    if (ownershipOf(Finding / Case / triton::SourceFile) == Ownership::Ours)
      capture::markAsOwn(Finding / Case);
}

Index TritonJobs::test(const TestJob &Job) {
  Index Tally{.Kernels = Job.Seeds.size()};
  std::span Variants(Opts.Variants);
  for (uint64_t Seed : Job.Seeds) {
    std::vector<Verdict> Results;
    for (const oracle::Variant &V : Job.Route ? Variants.subspan(*Job.Route, 1) : Variants) {
      auto [Obs, Pass] = Triton.probe({Seed, V.Cpu, Opts.Triton->Asked});
      ++Tally.Variants[labelOf(V)][Results.emplace_back(Obs.Result)];
      Cause Symptom = causeInTriton(Obs.Result, Pass);
      // One cause gives wrong values in some kernels and stray accesses in others.
      Symptom.Message = Obs.Result == Verdict::Crash ? messageOfCrash(Pass, Obs) : "wrong-result";
      if (isBug(Obs.Result))
        Tally.Waiting.push_back({{Seed}, labelOf(V), Obs.Result, signature(Symptom)});
      else if (Obs.Result != Verdict::Match)
        ++Tally.Skipped[reasonForSkip(Obs.Result, Obs.Reason)];
    }
    ++Tally.Verdicts[overall(Results)];
  }
  return Tally;
}

std::optional<Cause> TritonJobs::screen(const ExamineJob &Job, const fs::path &Case) {
  Names Shape = shapeOfSource(readFile(Case / triton::SourceFile));
  auto Cures = [&](const std::string &Edit) { return Triton.isCuredBy(Case, Edit); };
  for (const Finding &F : Job.Findings)
    if (F.Symptoms.contains(Job.Subject.Symptom) && std::ranges::includes(Shape, F.Reason.Shape) &&
        (F.Triggers.empty() || std::ranges::any_of(F.Triggers, Cures)))
      return F.Reason;
  return std::nullopt;
}

Examination TritonJobs::reduce(const ExamineJob &Job, const fs::path &Case) {
  oracle::Observation Obs = Triton.judge(Case);
  if (!isBug(Obs.Result))
    return DidNotRepeat{};
  reduce::Options How{.Directory = Job.Scratch, .Time = Job.Time};
  triton::Finding Found = Triton.investigate(Case, Obs, {.Reduce = How});
  if (Found.InLlvm) {
    report::Record R = triage::triage(*oracle::makeOracle(), Found.InLlvm->Case,
                                      Found.InLlvm->Route, {.Reduce = How}, Silent);
    if (!isBug(R.verdict()))
      return DidNotRepeat{};
    Finding New = findingOf(R);
    if (Found.InLlvm->Route.Against)
      New.Summary = "the passes of Triton's own LLVM miscompile it, and those of ours do not";
    return New;
  }
  if (!Found.Reduced || Found.Reduced->Source.empty())
    return Finding{.Reason =
                       causeInTriton(Obs.Result, Found.Blame ? Found.Blame->Pass.value_or("") : ""),
                   .Summary = "Triton miscompiles this kernel, which could not be reduced"};
  return findingInTriton(Found);
}

Examination TritonJobs::examineCrash(const ExamineJob &Job, const triton::RandomKernel &K) {
  for (const Finding &F : Job.Findings)
    if (F.Symptoms.contains(Job.Subject.Symptom))
      return Explained{F.Reason};
  if (!Job.MayReduce)
    return Unexplained{};
  std::optional<triton::Finding> Found =
      Triton.investigateCrash(K, {.Directory = Job.Scratch, .Time = Job.Time});
  return Found ? Examination(findingOfCrash(*Found)) : DidNotRepeat{};
}

Examination TritonJobs::examine(const ExamineJob &Job) {
  const oracle::Variant &V = *std::ranges::find(Opts.Variants, Job.Subject.Variant, labelOf);
  triton::RandomKernel K{Job.Subject.Seeds.front(), V.Cpu, Opts.Triton->Asked};
  if (Job.Subject.Result == Verdict::Crash)
    return examineCrash(Job, K);
  TempDir Passing;
  // The campaign keeps the kernel, should its reduction die.
  fs::path Case = Job.MayReduce ? fs::path(Job.Scratch) / OriginalFolder : Passing.path();
  if (backend::attempt([&] { Triton.generate(K, Case); }))
    return DidNotRepeat{};
  if (std::optional<Cause> Old = screen(Job, Case))
    return Explained{*Old};
  if (!Job.MayReduce)
    return Unexplained{};
  Examination Outcome = reduce(Job, Case);
  if (auto *New = std::get_if<Finding>(&Outcome))
    New->Command =
        fmt::format("{} --cpu {} --seed {}", generatorCommand(*Opts.Triton), V.Cpu, K.Seed);
  return Outcome;
}

} // namespace culprit::campaign
