#include "CaseOptions.h"
#include "OracleOptions.h"
#include "OtherModules.h"
#include "ResultFolder.h"
#include "TritonCases.h"

namespace culprit::cli {

static Exit blameMain(const Arguments &Args, Console &Out) {
  if (std::optional<Exit> Done = runOnTritonCases(Args, triage::Steps::Blame, Out))
    return *Done;
  oracle::Variant V = readVariant(Args);
  blame::Options Opts{.Jobs = readJobs(Args)};
  std::optional<ResultFolder> Folder;
  if (Args.has("output"))
    Folder.emplace(reduce::Options{Args.required("output"), inputFiles(Args)},
                   ResultFolder::Holds::Reports);
  std::unique_ptr<oracle::Oracle> O = oracle::makeOracle();
  intake::Question Asked = readCaseToSearch(Args, Out, V, intake::Freedom::Report);
  report::Record R = triage::confirm(*O, Asked.Case, Asked.Variants[0], Out);
  R.QuotesAnyFile |= Args.has("allow-outside-files");
  if (isBug(R.verdict())) {
    triage::addBlame(*O, R, Opts, Out);
    R.Directory = Args.text("output");
    if (!R.Directory.empty())
      report::writeReports(R);
  }
  if (Folder)
    return Folder->finish(R, Out);
  Out.show(R);
  return exitOfJob(R.verdict());
}

Command blameCommand() {
  return {"blame",
          "CASE [options]",
          "Name the stage and pass at fault, and the rewrites that cure it.",
          "Names the stage and the pass at fault, the first value that goes wrong, and the "
          "rewrites and sites that cure the case.",
          {{"Options",
            {{.Name = "output",
              .Value = "DIR",
              .Help = "Save the IR before and after the pass, and the reports.",
              .Short = 'o'},
             jobsOption()}},
           caseOptions(),
           otherModuleOptions(),
           oracleOptions(),
           referenceOptions()},
          blameMain,
          {"output", "launch", "llvm", "passes", "cpu", "oracle", "against", "stages", "verbose",
           "json"}};
}

} // namespace culprit::cli
