#include "Investigation.h"
#include "culprit/report/Source.h"
#include "culprit/support/Output.h"
#include "culprit/support/Version.h"

#include <fmt/format.h>

namespace culprit::triton {
namespace {

using report::code;
using report::Style;

constexpr const char *ScriptFile = "repro/repro.py";

bool isCrash(const Finding &F) { return F.Record.verdict() == Verdict::Crash; }

report::Facts causeFacts(const Finding &F) {
  report::Facts Rows;
  if (F.Blame) {
    Rows.add("stage", {"Triton's own passes, above LLVM"});
    if (F.Blame->Pass)
      Rows.add("pass", {{*F.Blame->Pass, Style::Bad}});
    if (F.Blame->TriggerOnly)
      Rows.add("caution",
               {"the pass may be only the trigger: it changes nothing but layouts, so the "
                "cause may be an analysis that it shares with the lowering, such as AxisInfo"});
    for (const std::string &Line : F.Blame->Evidence)
      Rows.add("evidence", {Line});
    for (const Cure &C : F.Cures)
      Rows.add("cure", report::withCode(C.Advice));
    if (F.Cures.empty() && !isCrash(F))
      Rows.add("cure", {"none of the options, variables and changed lines that were tried"});
  }
  if (const auto &R = F.Reduced)
    Rows.add(
        "reduced",
        {fmt::format("{} to ", R->LinesBefore),
         {plural(R->LinesAfter, "line"), Style::Strong},
         fmt::format(" of kernel, in {} and {}{}", plural(R->Candidates, "candidate"),
                     formatDuration(R->Elapsed),
                     R->Stopped == reduce::Result::Stop::FixedPoint ? "" : "; stopped early")});
  return Rows;
}

report::Opening openingOf(const Finding &F) {
  report::Opening First = report::openingOf(F.Record);
  if (!F.Blame)
    return First;
  if (!F.Blame->Pass)
    First.Fault = {"the fault is in Triton's compiler"};
  else if (F.Blame->TriggerOnly)
    First.Fault = {"the fault is in Triton's compiler, and ", code(*F.Blame->Pass),
                   " brings it out"};
  else
    First.Fault = {"the fault is in Triton's compiler, in ", code(*F.Blame->Pass)};
  First.Next =
      F.Record.Files.empty()
          ? report::withCode("run `culprit triage` to shrink the kernel and get a report to file")
          : report::Line{"file ", code((F.Record.Directory / "report.md").string()),
                         " as a bug report"};
  if (!F.Cures.empty())
    First.Next.emplace_back("; until it is fixed, use the cure below");
  return First;
}

std::vector<report::Mark> marksOfCures(const Finding &F) {
  std::vector<report::Mark> Marks;
  Marks.reserve(F.Cures.size());
  for (const Cure &C : F.Cures)
    Marks.push_back({C.Advice, "the cure applies here"});
  return Marks;
}

void addPassChange(report::Document &D, const Finding &F, size_t MostLines) {
  if (F.Blame && !F.Blame->IrBefore.empty())
    report::PassChange(*F.Blame->Pass, F.Blame->IrBefore, F.Blame->IrAfter)
        .addTo(D, "the IR", MostLines);
}

/// In the order of the form that Triton's tracker asks for. It holds no path of this machine.
report::Document issueText(const Finding &F) {
  const oracle::Observation &Obs = F.Reduced ? F.Reduced->Obs : F.Record.main().Obs;
  report::Line Title{(isCrash(F) ? "Crash for " : "Wrong code for ") + Obs.Setup.Cpu};
  if (F.Blame && F.Blame->Pass)
    Title.insert(Title.end(), {isCrash(F) ? " in " : " after ", code(*F.Blame->Pass)});
  report::Opening First = openingOf(F);
  First.Problem = {Obs.Reason.Message};
  First.Next = {};
  if (F.Reduced)
    First.Next = {"to see it, run the script below, which needs only Triton and PyTorch"};
  report::Document D = startReport(std::move(Title), First);
  D.add(report::Heading{"Describe the bug"});
  report::Facts Failure;
  addDetails(Failure, Obs.Reason);
  std::ranges::copy(causeFacts(F).Rows, std::back_inserter(Failure.Rows));
  D.add(std::move(Failure));
  if (F.Reduced)
    addListing(D, {"python", F.Reduced->Script}, ScriptFile);
  addLongDetails(D, Obs.Reason);
  addPassChange(D, F, report::LinesOnPage);
  if (F.Blame && !F.Blame->IrBefore.empty()) {
    addListing(D, {"mlir", F.Blame->IrBefore, "The IR before the pass"}, "before.mlir");
    addListing(D, {"mlir", F.Blame->IrAfter, "The IR after the pass"}, "after.mlir");
  }
  D.add(report::Heading{"Environment details"});
  D.add(report::Paragraph{{fmt::format(
      "{}, compiling for {}. Found with culprit {}{}; the script was not run on a GPU.",
      Obs.Setup.Oracle, Obs.Setup.Cpu, version(),
      isCrash(F) ? "" : ", which ran Triton's LLVM IR in an interpreter")}});
  return D;
}

} // namespace

report::Document summary(const Finding &F) {
  report::Document D = report::summary(F.Record, openingOf(F), causeFacts(F));
  quoteSource(D, marksOfCures(F), F.Record.Case, F.Record.QuotesAnyFile);
  addPassChange(D, F, report::LinesOnScreen);
  if (F.Reduced)
    D.add(report::Listing{"python", F.Reduced->Script, "The reduced script"});
  return D;
}

Json toJson(const Finding &F) {
  Json Object = report::toJson(F.Record);
  if (F.Blame) {
    Json Cures = Json::array();
    for (const Cure &C : F.Cures)
      Cures.push_back({{"kind", C.Kind}, {"advice", C.Advice}});
    Object["blame"] = {{"stage", toString(oracle::Stage::Frontend)},
                       {"pass", F.Blame->Pass ? Json(*F.Blame->Pass) : Json()},
                       {"trigger_only", F.Blame->TriggerOnly},
                       {"fixed_by", Cures},
                       {"evidence", F.Blame->Evidence}};
  }
  if (const auto &R = F.Reduced)
    Object["reduction"] = {
        {"lines_before", R->LinesBefore},
        {"lines_after", R->LinesAfter},
        {"oracle_runs", R->Candidates},
        {"seconds", std::chrono::duration<double>(R->Elapsed).count()},
        {"stopped", R->Stopped == reduce::Result::Stop::FixedPoint ? "fixed-point"
                    : R->Stopped == reduce::Result::Stop::Budget   ? "budget"
                                                                   : "interrupted"}};
  return Object;
}

void writeReports(Finding &F) {
  report::Record &R = F.Record;
  auto Write = [&](const std::string &Name, const std::string &Data) {
    writeOutput(R.Directory / Name, Data);
    R.Files.push_back(Name);
  };
  for (std::string_view Earlier : PassFiles)
    removeOutput(R.Directory / Earlier);
  if (F.Reduced) {
    removeOutputs(R.Directory / "repro");
    Write(ScriptFile, F.Reduced->Script);
    for (const auto &[Name, Data] : F.Reduced->Inputs)
      Write("repro/" + Name, Data);
  }
  if (F.Blame && !F.Blame->IrBefore.empty()) {
    Write("before.mlir", F.Blame->IrBefore);
    Write("after.mlir", F.Blame->IrAfter);
  }
  report::Document D = issueText(F);
  Write("report.md", toMarkdown(D));
  Write("report.html", toHtml(D));
  R.Files.emplace_back("report.json");
  writeOutput(R.Directory / "report.json", formatJson(toJson(F)));
}

} // namespace culprit::triton
