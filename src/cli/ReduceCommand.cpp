#include "CaseOptions.h"
#include "OracleOptions.h"

namespace culprit::cli {

static Exit run(const Arguments &Args, Console &Out) {
  oracle::Variant V = readVariant(Args);
  triage::Options Opts = readReductionOptions(Args);
  std::unique_ptr<oracle::Oracle> O = oracle::makeOracle();
  report::Record R = triage::confirm(*O, readCase(Args, Out, {V}), V);
  if (isBug(R.verdict())) {
    catchInterrupts();
    if (Opts.KeepCause)
      triage::addBlame(*O, R, {.Jobs = Opts.Reduce.Jobs, .Details = false}, Out);
    triage::addReduction(*O, R, Opts, Out);
  }
  Out.show(R);
  return exitOfJob(R.verdict());
}

Command reduceCommand() {
  return {"reduce",
          "CASE|FOLDER [options]",
          "Shrink a failing case, keeping it valid.",
          "Shrinks the kernel and its launch while they stay free of undefined behaviour and fail "
          "in the same way. The best "
          "case so far is always on disk, as reduced.ll and reduced.json. Of a folder, it takes "
          "the first case that shows a bug.",
          {reductionOptions(), caseOptions(), oracleOptions(), referenceOptions()},
          run};
}

} // namespace culprit::cli
