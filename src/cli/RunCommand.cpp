#include "CaseOptions.h"
#include "OracleOptions.h"
#include "culprit/ir/Bind.h"
#include "culprit/ir/Module.h"
#include "culprit/report/Run.h"
#include "culprit/support/Heartbeat.h"
#include "culprit/verdict/Guessed.h"

namespace culprit::cli {

static Exit runMain(const Arguments &Args, Console &Out) {
  oracle::Variant V = readVariant(Args);
  interp::Options Options{.Limit = V.Budget.Limits,
                          .Seed = V.Seed,
                          .Cpu = V.Cpu,
                          .AuditsPromises = true,
                          .Races = V.Races};
  ir::Case C = readCase(Args, Out);
  Heartbeat Working(Out, "interpreting");

  ir::OwnedModule M = ir::parse(C.Ir, C.Name);
  report::RunRecord R{.Case = C,
                      .Reference = interp::interpret(*M, ir::bind(*M, C.Launch), Options),
                      .Notes = C.Notes,
                      .QuotesAnyFile =
                          Args.has("allow-outside-files") || triage::wasCapturedHere(C)};
  R.Notes.insert(R.Notes.end(), R.Reference.Notes.begin(), R.Reference.Notes.end());
  if (R.Reference.Result == Verdict::Ok && (!C.Launch.Expect.empty() || C.Launch.ExpectOutput))
    R.Expectation = interp::checkExpectations(R.Reference, C.Launch);
  if (R.Reference.Result != Verdict::Ok) {
    verdict::Judgement J = verdict::decide(
        verdict::Evidence{.Reference = std::make_shared<interp::Reference>(R.Reference),
                          .LaunchGuessed = verdict::isGuessed(*M, C.Launch)});
    R.Reference.Result = J.Result;
    R.Reference.Reason = J.Reason;
  }
  if (R.Expectation)
    R.Rounding =
        interp::explainRounding(R.Reference, *M, ir::bind(*M, C.Launch), Options, C.Launch);
  Out.show(R);
  return exitOfCheck(R.verdict());
}

Command interpretCommand() {
  return {"run",
          "CASE [options]",
          "Run a case in the reference interpreter.",
          "Runs the case in the reference interpreter and shows its buffers. The verdict is "
          "invalid if the kernel has "
          "undefined behaviour or a race, and mismatch if the launch's expect does not hold.",
          {{"Options", {{"cpu", "NAME", "Such as gfx1030; it fixes the wave size."}}},
           caseOptions(),
           referenceOptions()},
          runMain,
          {"launch", "kernel", "cpu", "max-steps", "on-race", "verbose", "json"}};
}

} // namespace culprit::cli
