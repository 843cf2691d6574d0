// The checker's work on generated kernels.
#include "CheckerState.h"
#include "Generate.h"
#include "Investigation.h"
#include "culprit/backend/Failure.h"

namespace culprit::triton {
namespace {

Case caseOf(const RandomKernel &K, const Worker &Python) {
  Case C = generateCase(K.Seed, K.Gpu);
  C.Spec.update({{"python", findPython(K.Release)}, {"version", Python.version()}});
  return C;
}

std::optional<Probe> findCrash(Worker &Python, const Case &C) {
  try {
    Python.build(C);
    return std::nullopt;
  } catch (const PassCrash &Crash) {
    backend::Failure Death{
        backend::Failure::Kind::Crashed, {"compiler-crash", Crash.what()}, Crash.Message};
    Probe Found{{verdict::decide({.Stopped = Death, .Reached = oracle::Stage::Frontend})},
                Crash.Pass};
    Found.Obs.Setup = {.Oracle = "Triton " + Python.version(), .Cpu = C.gpu()};
    return Found;
  }
}

} // namespace

std::string Checker::versionOf(const std::string &Release) {
  return S->worker(findPython(Release)).version();
}

void Checker::generate(const RandomKernel &K, const fs::path &Folder) {
  Worker &Python = S->worker(findPython(K.Release));
  Case C = caseOf(K, Python);
  saveCase({C, Python.build(C).Code}, Folder);
}

Probe Checker::probe(const RandomKernel &K) {
  Probe Found;
  std::optional<backend::Failure> Failed = backend::attempt([&] {
    Worker &Python = S->worker(findPython(K.Release));
    Case C = caseOf(K, Python);
    if (std::optional<Probe> Crash = findCrash(Python, C)) {
      Found = std::move(*Crash);
      return;
    }
    Judge Verdicts(Python, C, S->Asked);
    Found.Obs = Verdicts.judge(Python.build(C).Code);
    if (isBug(Found.Obs.Result))
      Found.Pass = findGuiltyPass({Python, C, S->Asked, Verdicts, S->P}).Found.Pass.value_or("");
  });
  // A bug stands even if the search for its pass has failed.
  if (Failed && !isBug(Found.Obs.Result))
    Found.Obs = oracle::notRun(backend::unsupportedError(Failed->Reason));
  return Found;
}

std::optional<Finding> Checker::investigateCrash(const RandomKernel &K,
                                                 const reduce::Options &Options) {
  Worker &Python = S->worker(findPython(K.Release));
  Case C = caseOf(K, Python);
  std::optional<Probe> Crash;
  backend::attempt([&] { Crash = findCrash(Python, C); });
  if (!Crash)
    return std::nullopt;
  Finding F{{.Case = {.Name = SourceFile}, .Variants = {{S->Asked, Crash->Obs}}},
            Cause{Crash->Pass}};
  Tests Keeps{[&](const Case &Smaller) {
    std::optional<Probe> Again = findCrash(Python, Smaller);
    return Again && Again->Pass == Crash->Pass && Again->Obs.Signature == Crash->Obs.Signature;
  }};
  Reduction &Result = F.Reduced.emplace(Reduction{.Obs = Crash->Obs});
  writeScript(shrink(Python, C, Keeps, Options, Result, S->P), nullptr, *F.Blame, Result);
  F.Record.Directory = Options.Directory;
  writeReports(F);
  return F;
}

} // namespace culprit::triton
