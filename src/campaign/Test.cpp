// Running kernels. They go through the compilers several to a module, and one by one only where
// that module leaves doubt.
#include "Jobs.h"

#include "culprit/backend/Doctor.h"
#include "culprit/ir/Cycles.h"
#include "culprit/launch/LaunchFile.h"

#include <fmt/format.h>

#include <algorithm>

namespace culprit::campaign {
namespace {

using oracle::Observation;
using oracle::Variant;

std::string oneLine(std::string Text) {
  std::ranges::replace_if(Text, [](unsigned char C) { return C < ' '; }, ' ');
  return std::string(trim(Text));
}

/// Whether the run of a module has shown this one of its kernels to be right.
bool clears(const Observation &Together, uint64_t Seed) {
  if (Together.Result == Verdict::Match)
    return true;
  return Together.Result == Verdict::Mismatch && Together.DifferenceCount > 0 &&
         Together.DifferenceCount == Together.Differences.size() &&
         std::ranges::none_of(Together.Differences, [&](const interp::Difference &D) {
           return generate::ownsBuffer(Seed, D.Buffer);
         });
}

class Tester {
public:
  Tester(oracle::Oracle &O, const Options &Opts,
         const std::function<void(const Failure &)> &AboutToRun)
      : O(O), Opts(Opts), AboutToRun(AboutToRun) {}

  Index run(const TestJob &Job) {
    const std::vector<uint64_t> &Seeds = Job.Seeds;
    std::span Variants(Opts.Variants);
    for (const Variant &V : Job.Route ? Variants.subspan(*Job.Route, 1) : Variants)
      runVariant(safeOn(V, Seeds), V);
    for (const auto &[Seed, Results] : BySeed)
      ++Tally.Verdicts[overall(Results)];
    Tally.Kernels = Seeds.size();
    return std::move(Tally);
  }

private:
  /// The oracle would refuse a module for one such kernel, so they are taken out beforehand.
  std::vector<uint64_t> safeOn(const Variant &V, const std::vector<uint64_t> &Seeds) {
    std::vector<uint64_t> Safe;
    std::optional<bool> OnGpu;
    for (uint64_t Seed : Seeds) {
      const ir::Case *C =
          V.Budget.SparesGpu && OnGpu != false ? std::get_if<ir::Case>(&made({Seed}, V)) : nullptr;
      if (C && !OnGpu)
        OnGpu = O.compile(*C, V, oracle::Stage::Parser).Setup.SharedDevice;
      if (C && *OnGpu && ir::hasIrreducibleCycle(*ir::parse(C->Ir))) {
        count(Seed, V, Verdict::Inconclusive);
        ++Tally.Skipped[IrreducibleReason];
      } else {
        Safe.push_back(Seed);
      }
    }
    return Safe;
  }

  void count(uint64_t Seed, const Variant &V, Verdict Result) {
    BySeed[Seed].push_back(Result);
    ++Tally.Variants[labelOf(V)][Result];
  }

  const std::variant<ir::Case, Error> &made(const std::vector<uint64_t> &Seeds, const Variant &V) {
    generate::Options Kernels = kernelsFor(O, Opts, V);
    std::pair Key(Seeds, Kernels.Llvm);
    try {
      if (!Cases.contains(Key))
        Cases.emplace(Key, generate::generate(Seeds, Kernels));
    } catch (const Error &Problem) {
      Cases.emplace(Key, Problem);
    }
    return Cases.at(Key);
  }

  void runVariant(const std::vector<uint64_t> &Seeds, const Variant &V) {
    std::optional<Observation> Together;
    if (Seeds.size() > 1)
      Together = observe(Seeds, V, /*Confirm=*/false);
    std::vector<Verdict> Results(Seeds.size(), Verdict::Match);
    for (size_t I = 0; I < Seeds.size(); ++I)
      if (!Together || !clears(*Together, Seeds[I]))
        Results[I] = note({Seeds[I]}, V, observe({Seeds[I]}, V, /*Confirm=*/!Together));
    if (Together && isBug(Together->Result) && std::ranges::none_of(Results, isBug))
      Results.back() = note(Seeds, V, observe(Seeds, V, /*Confirm=*/false));

    for (size_t I = 0; I < Seeds.size(); ++I)
      count(Seeds[I], V, Results[I]);
  }

  Observation observe(const std::vector<uint64_t> &Seeds, Variant V, bool Confirm) {
    AboutToRun({Seeds, labelOf(V)});
    if (const auto *Problem = std::get_if<Error>(&made(Seeds, V))) {
      bool TooNew = Problem->verdict() == Verdict::Unsupported;
      return oracle::notRun(
          {TooNew ? Verdict::Unsupported : Verdict::Invalid, Problem->diagnostic()});
    }
    const auto &C = std::get<ir::Case>(made(Seeds, V));
    // The rate of a failure and the warnings about it are for its report.
    V.Budget.Depth = oracle::Depth::Search;
    Observation Obs = O.observe(C, V);
    if (!Confirm || !isBug(Obs.Result))
      return Obs;
    Obs = confirm(O, C, V);
    return Obs.Result == Verdict::Match
               ? oracle::notRun({Verdict::Inconclusive, {"did-not-repeat"}})
               : Obs;
  }

  Verdict note(const std::vector<uint64_t> &Seeds, const Variant &V, const Observation &Obs) {
    if (isBug(Obs.Result))
      Tally.Waiting.push_back({Seeds, labelOf(V), Obs.Result, signature(apparentCause(Obs))});
    else if (Obs.Result != Verdict::Match)
      ++Tally.Skipped[reasonForSkip(Obs.Result, Obs.Reason)];
    return Obs.Result;
  }

  oracle::Oracle &O;
  const Options &Opts;
  const std::function<void(const Failure &)> &AboutToRun;
  /// By seeds and LLVM.
  std::map<std::pair<std::vector<uint64_t>, unsigned>, std::variant<ir::Case, Error>> Cases;
  std::map<uint64_t, std::vector<Verdict>> BySeed;
  Index Tally;
};

} // namespace

Verdict overall(const std::vector<Verdict> &Results) {
  if (auto Bug = std::ranges::find_if(Results, isBug); Bug != Results.end())
    return *Bug;
  return std::ranges::count(Results, Verdict::Match) ? Verdict::Match : Results.front();
}

std::string labelOf(const Variant &V) {
  // How long a run may take does not make it another route, so it may change when a campaign goes
  // on.
  Variant Route = V;
  Route.Budget = {};
  return quoteCommand(backend::toArguments(Route));
}

std::string generatorCommand(const generate::Options &Kernels) {
  return "culprit generate " + quoteCommand(generate::toArguments(Kernels));
}

generate::Options kernelsFor(oracle::Oracle &O, const Options &Opts, const Variant &V) {
  generate::Options Kernels = Opts.Kernels;
  if (Opts.Spread)
    Kernels.Target = backend::oracleTargets(V.Oracle).front();
  try {
    Kernels.Llvm = std::clamp(O.llvmMajor(V), ir::OldestLlvm, ir::LinkedLlvm);
  } catch (const Error &Problem) {
    // A toolchain that is missing gives its verdict when the kernel is observed.
    if (Problem.verdict() != Verdict::Unsupported)
      throw;
  }
  return Kernels;
}

Index test(oracle::Oracle &O, const Options &Opts, const TestJob &Job,
           const std::function<void(const Failure &)> &AboutToRun) {
  return Tester(O, Opts, AboutToRun).run(Job);
}

Observation confirm(oracle::Oracle &O, const ir::Case &C, Variant &V) {
  Observation Obs = O.observe(C, V);
  if (Obs.Result != Verdict::Match || V.Budget.Repeats >= RunsToRepeat)
    return Obs;
  V.Budget.Repeats = RunsToRepeat;
  return O.observe(C, V);
}

bool failedToCompile(const Observation &Obs) {
  return Obs.Result == Verdict::Crash ||
         (Obs.Result == Verdict::Hang && Obs.LastStage != oracle::Stage::Run);
}

Cause apparentCause(const Observation &Obs) {
  Cause C{Obs.Result, std::string(toString(Obs.LastStage))};
  if (Obs.LastStage >= oracle::Stage::Codegen)
    C.Oracle = replaceAll(oneLine(Obs.Setup.Oracle), " ", "_");
  C.Message = oneLine(Obs.Signature.empty() ? Obs.Reason.Kind : Obs.Signature);
  return C;
}

void saveCase(const ir::Case &C, const fs::path &Stem) {
  writeOutput(Stem.string() + ".ll", C.Ir);
  launch::writeLaunch(C.Launch, Stem.string() + ".json", writeOutput);
}

} // namespace culprit::campaign
