#include "CaptureOptions.h"
#include "CaseOptions.h"
#include "culprit/triage/Launches.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace culprit::cli {
namespace {

std::string shortName(const std::string &Kernel) {
  constexpr size_t Longest = 48;
  std::string Name = capture::sourceName(Kernel);
  return Name.size() > Longest ? Name.substr(0, Longest) + "..." : Name;
}

/// One line for each reason, since a framework has hundreds of kernels.
report::Facts skippedFacts(const capture::Summary &S) {
  constexpr size_t MostNames = 4;
  std::map<std::string, std::pair<uint64_t, std::vector<std::string>>> ByReason;
  for (const capture::SkippedLaunches &Row : S.Skipped) {
    ByReason[Row.Reason].first += Row.Count;
    ByReason[Row.Reason].second.push_back(shortName(Row.Kernel));
  }
  report::Facts Lines;
  for (auto &[Reason, Group] : ByReason) {
    auto &[Count, Names] = Group;
    std::string More =
        Names.size() > MostNames ? fmt::format(" and {} more", Names.size() - MostNames) : "";
    Names.resize(std::min(Names.size(), MostNames));
    Lines.add(Lines.Rows.empty() ? "skipped" : "",
              {fmt::format("{} of {}{}: {}", Count, join(Names, ", "), More, Reason)});
  }
  return Lines;
}

report::Document describe(const capture::Summary &S, const capture::Options &O) {
  constexpr size_t MostRows = 20;
  report::Document D{{{"capture", report::Style::Strong},
                      fmt::format(": saved {} {} in {}; the program {}", S.Saved.size(),
                                  S.Saved.size() == 1 ? "launch" : "launches", O.Directory.string(),
                                  S.Ended.describe())}};
  if (!S.SimulatedGpu.empty())
    D.add(
        report::Facts{{{"simulated", {S.SimulatedGpu + ": " + join(S.SimulationMethods, "; ")}}}});
  report::Table Cases{{"case", "from", "buffers", "notes"}};
  for (const capture::SavedLaunch &L : S.Saved) {
    std::vector<std::string> Notes = L.Notes;
    if (!L.HasImage && L.SimulatedGpu.empty())
      Notes.emplace_back("no image");
    if (Cases.Rows.size() < MostRows ||
        (L.SimulatedGpu.empty() ? !L.HasOutputs : !L.Failure.empty()))
      Cases.Rows.push_back({L.Folder, L.Front, capture::formatSize(L.Bytes), join(Notes, "; ")});
  }
  if (!Cases.Rows.empty())
    D.add(Cases);

  report::Facts Rest = skippedFacts(S);
  if (Cases.Rows.size() < S.Saved.size())
    Rest.add("all", {report::code((O.Directory / "capture.json").string())});
  for (const std::string &Note : S.Notes)
    Rest.add("note", {Note});
  if (!S.Saved.empty())
    Rest.add("next", {report::code(quoteCommand({"culprit", "diff", O.Directory.string()}))});
  else if (S.Skipped.empty())
    Rest.add("note", {"no launch was seen. A CUDA program needs --simulate, or a card and CUPTI; "
                      "OpenCL needs a loader with layers, such as ocl-icd 2.3; Python must "
                      "run without -E, -I and -S"});
  D.add(Rest);
  return D;
}

Exit captureMain(const Arguments &Args, Console &Out) {
  capture::Options O = readCaptureOptions(Args);
  O.Directory = Args.required("output");
  triage::LaunchJudge Judge(O.Directory, {}, Out);
  O.CheckBatch = [&](const auto &Batch) { return Judge.checkBatch(Batch); };
  O.OutputToErrors = Out.wantsJson();
  capture::Summary S = capture::capture(O, Out);
  if (Out.wantsJson())
    Out.print(Json{{"schema", report::Schema}, {"capture", toJson(S)}});
  else
    Out.error(describe(S, O)); // Standard output is the program's.
  constexpr int SignalBase = 128;
  return static_cast<Exit>(S.Ended.Code + (S.Ended.How == Ending::Signalled ? SignalBase : 0));
}

} // namespace

Command captureCommand() {
  OptionGroup Launches = launchChoiceOptions();
  Launches.Options.insert(
      Launches.Options.begin(),
      {"kernel", "REGEX", "Only kernels in whose name, mangled or not, this is found."});
  return {"capture",
          "[options] -o DIR -- PROGRAM...",
          "Save a program's kernel launches as cases.",
          "Runs the program unchanged and saves each launch as a case, with the image that ran and "
          "the device's outputs. A HIP program needs --ir, and so does a CUDA program unless it "
          "carries PTX for one architecture or uses Triton or Numba. With --simulate it needs no "
          "GPU. The exit code is the program's.",
          {{"Options",
            {{.Name = "output", .Value = "DIR", .Help = "Where the cases go.", .Short = 'o'},
             {"cpu", "NAME", "What to compile a .cu file of --ir for, such as sm_90."},
             {"spirv-translator", "PATH", "Read SPIR-V with this llvm-spirv."}}},
           programOptions(),
           Launches,
           {"Source options", sourceOptions()}},
          captureMain,
          {"output", "simulate", "kernel", "ir", "skip", "max-per-kernel", "max-launches", "json"}};
}

} // namespace culprit::cli
