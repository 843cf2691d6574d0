#include "CaseOptions.h"
#include "OracleOptions.h"
#include "OtherModules.h"
#include "ResultFolder.h"
#include "TritonCases.h"

#include "culprit/support/Files.h"

namespace culprit::cli {

static OptionGroup scriptOptions() {
  return {"Script options",
          {{"test", "PROGRAM",
            "An llvm-reduce test to ask in place of the oracle: it gets a file, and exits with 0 "
            "if the bug is there."},
           {"test-arg", "ARG", "An argument for the test, before the file.", true}}};
}

/// As with llvm-reduce, a bare name is first a file in this folder.
static std::vector<std::string> readScript(const Arguments &Args) {
  if (!Args.has("test")) {
    if (Args.has("test-arg"))
      throw inputError("usage", "--test-arg needs --test");
    return {};
  }
  if (Args.has("keep-cause"))
    throw inputError(
        "usage", "--keep-cause cannot be used with --test, which hides the compiler from blame");
  std::string Name = Args.required("test");
  std::optional<fs::path> Program = findProgram(fs::absolute(Name));
  if (!Program)
    Program = findProgram(Name);
  if (!Program)
    throw inputError("usage", "--test: '" + Name + "' is missing or not executable");
  std::vector<std::string> Script = Args.all("test-arg");
  Script.insert(Script.begin(), *Program);
  return Script;
}

static report::Record reduceByScript(oracle::Oracle &O, const ir::Case &C, const oracle::Variant &V,
                                     const reduce::Options &Opts, Console &Out) {
  catchInterrupts();
  reduce::Result Reduction = reduce::reduce(O, C, V, {}, Opts, Out);
  report::Record R{.Case = C, .Variants = {{V, Reduction.Obs}}, .JudgedByScript = true};
  R.OracleRuns = Reduction.OracleRuns;
  if (isBug(R.verdict())) {
    R.Directory = Opts.Directory;
    R.Files = reduce::savedFiles(C);
    R.Reduction = std::move(Reduction);
  }
  return R;
}

static report::Record reduceByOracle(oracle::Oracle &O, const intake::Question &Asked,
                                     const triage::Options &Opts, Console &Out) {
  report::Record R = triage::confirm(O, Asked.Case, Asked.Variants[0], Out);
  R.QuotesAnyFile |= Opts.QuotesAnyFile;
  if (isBug(R.verdict())) {
    catchInterrupts();
    if (Opts.KeepCause)
      triage::addBlame(O, R, {.Jobs = Opts.Reduce.Jobs, .Details = false}, Out);
    triage::addReduction(O, R, Opts, Out);
  }
  return R;
}

static Exit reduceMain(const Arguments &Args, Console &Out) {
  if (!Args.has("test"))
    if (std::optional<Exit> Done = runOnTritonCases(Args, triage::Steps::Reduce, Out))
      return *Done;
  oracle::Variant V = readVariant(Args);
  triage::Options Opts = readReductionOptions(Args);
  Opts.Reduce.Test = readScript(Args);
  ResultFolder Folder(Opts.Reduce, ResultFolder::Holds::Reduction);
  std::unique_ptr<oracle::Oracle> O = oracle::makeOracle();

  bool ByScript = !Opts.Reduce.Test.empty();
  if (ByScript && (Args.has("against") || Args.has("stages")))
    throw inputError("usage",
                     "--test judges one file, and cannot be used with --against or --stages");
  report::Record R =
      !ByScript
          ? reduceByOracle(*O, readCaseToSearch(Args, Out, V, intake::Freedom::Report), Opts, Out)
          : reduceByScript(*O, readCaseAsGiven(Args, Out), V, Opts.Reduce, Out);
  return Folder.finish(R, Out);
}

Command reduceCommand() {
  return {"reduce",
          "CASE|FOLDER [options]",
          "Shrink a failing case, keeping it valid.",
          "Shrinks the kernel and its launch while they stay free of undefined behaviour and fail "
          "in the same way. The best case so far is always on disk, as reduced.ll and "
          "reduced.json. Of a folder, it takes the first case that shows a bug.",
          {reductionOptions(), scriptOptions(), caseOptions(), otherModuleOptions(),
           oracleOptions(), referenceOptions()},
          reduceMain,
          {"output", "launch", "llvm", "passes", "cpu", "oracle", "test", "time", "jobs", "json"}};
}

} // namespace culprit::cli
