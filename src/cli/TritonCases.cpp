#include "TritonCases.h"

#include "CaseOptions.h"
#include "OracleOptions.h"
#include "ResultFolder.h"
#include "culprit/support/Files.h"

#include <nlohmann/json.hpp>

namespace culprit::cli {

static std::vector<fs::path> foldersWith(const char *File, const fs::path &Root) {
  std::vector<fs::path> Folders;
  for (const fs::directory_entry &Entry : fs::recursive_directory_iterator(Root))
    if (Entry.path().filename() == File)
      Folders.push_back(Entry.path().parent_path());
  std::ranges::sort(Folders);
  return Folders;
}

std::vector<fs::path> tritonCasesOf(const Arguments &Args) {
  fs::path Operand = Args.operand("CASE");
  if (fs::is_directory(Operand))
    return foldersWith(triton::SpecFile, Operand);
  fs::path Folder = Operand.has_parent_path() ? Operand.parent_path() : ".";
  if (Operand.stem() == "kernel" && fs::exists(Operand) && fs::exists(Folder / triton::SpecFile))
    return {Folder};
  if (Operand.extension() == ".py")
    throw inputError("usage", "a script is a program, not a case: run 'culprit triage -- python " +
                                  Operand.string() + "', which also saves its cases");
  return {};
}

std::optional<Exit> runOnTritonCases(const Arguments &Args, triage::Steps Wanted, Console &Out) {
  if (Args.operands().empty())
    return std::nullopt;
  fs::path Operand = Args.operand("CASE");
  bool NamesSource = Operand.extension() == ".py";
  if (!NamesSource && !fs::is_directory(Operand))
    return std::nullopt;
  std::vector<fs::path> Cases = tritonCasesOf(Args);
  oracle::Variant V = readVariant(Args);
  if (!NamesSource) {
    if (std::ranges::none_of(Cases,
                             [&](const fs::path &C) { return triage::startsFromSource(C, V); }))
      return std::nullopt;
    Cases = foldersWith("kernel.json", Operand);
  }
  for (const std::string Name : {"launch", "against", "stages", "junit"})
    if (Args.has(Name))
      throw inputError("usage", "--" + Name + " is for the case's kernel.ll, not for its source");
  triage::Options Opts{{.Directory = Args.text("output")}};
  if (Wanted == triage::Steps::Reduce)
    Opts = readReductionOptions(Args);
  std::optional<ResultFolder> Folder;
  if (!Opts.Reduce.Directory.empty())
    Folder.emplace(Opts.Reduce, ResultFolder::Holds::Reports);

  capture::Summary Saved;
  for (const fs::path &Case : Cases)
    Saved.Saved.push_back({.Folder = Case});
  triage::LaunchJudge Judge("", V, Out);
  Judge.RunsAnySource = NamesSource;
  catchInterrupts();
  triage::ProgramRecord R = triage::triageProgram(std::move(Saved), Judge, Wanted, Opts);
  if (Folder)
    Folder->setAsideOutdated(R.Result, R.wroteReports(), Out);
  if (Out.wantsJson()) {
    Json Object = toJson(R);
    Object.erase("capture");
    Out.print(Object);
  } else {
    Out.print(summary(R));
  }
  if (interrupted())
    return Exit::Skip;
  return Wanted == triage::Steps::Judge ? exitOfCheck(R.Result) : exitOfJob(R.Result);
}

} // namespace culprit::cli
