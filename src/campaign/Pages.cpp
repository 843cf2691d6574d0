// The index for people, and for CI servers.
#include "Folder.h"

#include "culprit/report/Answer.h"
#include "culprit/report/JUnit.h"
#include "culprit/support/Text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace culprit::campaign {
namespace {

using namespace report;

std::string number(uint64_t N) { return fmt::to_string(fmt::group_digits(N)); }

Line describe(const VerdictCounts &Counts) {
  Line Text;
  for (auto [Result, Count] : Counts)
    Text.insert(Text.end(), {(Text.empty() ? "" : ", ") + number(Count) + " ", styled(Result)});
  return Text;
}

/// New ones first, then the most frequent.
std::vector<Finding> byInterest(std::vector<Finding> Findings) {
  std::ranges::sort(Findings, [](const Finding &A, const Finding &B) {
    return std::tie(A.Known, B.Count, A.Name) < std::tie(B.Known, A.Count, B.Name);
  });
  return Findings;
}

/// By symptom, the failures that belong to no finding.
std::map<std::string, uint64_t> openFailures(const Index &I) {
  std::map<std::string, uint64_t> Open = I.Unexamined;
  for (const Failure &F : I.Waiting)
    ++Open[F.Symptom];
  return Open;
}

std::string tallyOf(const Index &I) {
  size_t Known = std::ranges::count(I.Findings, true, &Finding::Known);
  std::string Text =
      fmt::format("{} in {}", plural(I.Findings.size(), "finding"), plural(I.Kernels, "kernel"));
  return Known ? fmt::format("{}, {} known", Text, Known) : Text;
}

Opening openingOf(const Index &I) {
  Opening First = report::openingOf(overallVerdict(I), {});
  First.Problem = {tallyOf(I)};
  std::vector<Finding> Findings = byInterest(I.Findings);
  if (!Findings.empty() && !Findings[0].Known)
    First.Next = {"start with the most frequent, in ", code(pathOf(Findings[0]).string()),
                  " of the campaign's folder"};
  else if (isBug(First.Result))
    First.Next = withCode(
        I.Merged ? "run each shard's `culprit fuzz` again to examine the failures, and merge again"
                 : "run the same `culprit fuzz` again to examine the failures");
  else if (First.Result != Verdict::Match)
    First.Next =
        withCode("see what was not tested below, and what works here with `culprit doctor`");
  else if (!Findings.empty())
    First.Fault = {"no new fault was found"};
  return First;
}

/// Where there is no report, as after a hang, the folder holds only the kernel.
Span linkTo(const Finding &F, std::string_view Report) {
  std::string File(F.Instructions || F.Lines ? Report : "");
  return {F.Name, Style::Code, Report.empty() ? "" : (pathOf(F) / File).string()};
}

std::string sizeOf(const Finding &F) {
  if (F.Lines)
    return plural(F.Lines, "line");
  return F.Instructions ? plural(F.Instructions, "instruction") : "not reduced";
}

Table findingTable(const Index &I, std::string_view Report) {
  Table T{{"finding", "hits", "size", "what"}};
  for (const Finding &F : byInterest(I.Findings))
    T.Rows.push_back({linkTo(F, Report), number(F.Count), sizeOf(F),
                      F.Known ? dim("known: " + F.Summary) : Span(F.Summary)});
  return T;
}

Table countTable(std::string What, const std::map<std::string, uint64_t> &Counts) {
  Table T{{"runs", std::move(What)}};
  for (const auto &[Text, Count] : Counts)
    T.Rows.push_back({number(Count), Text});
  return T;
}

Table variantTable(const Index &I) {
  Table T{{"variant"}};
  std::set<Verdict> Seen;
  for (const auto &[Label, Counts] : I.Variants)
    for (auto [Result, Count] : Counts)
      Seen.insert(Result);
  for (Verdict Result : Seen)
    T.Columns.emplace_back(toString(Result));
  for (auto [Label, Counts] : I.Variants) {
    Line &Row = T.Rows.emplace_back(Line{code(Label)});
    for (Verdict Result : Seen)
      Row.emplace_back(number(Counts[Result]));
  }
  return T;
}

Facts details(const Finding &F) {
  Facts Rows;
  Rows.add("signature", {code(signature(F.Reason))});
  for (const std::string &Label : F.Variants)
    Rows.add(Label == *F.Variants.begin() ? "seen with" : "", {code(Label)});
  Rows.add("first seeds", {fmt::to_string(fmt::join(F.Seeds, ", "))});
  if (!F.Command.empty())
    Rows.add("reduced from", {code(F.Command)});
  return Rows;
}

Document overview(Document D, const Index &I, std::string_view Report) {
  Facts Totals;
  Totals.add("kernels", describe(I.Verdicts));
  Totals.add("time", {formatDuration(Duration(static_cast<int64_t>(I.Seconds * 1000))) +
                      (I.Merged ? " in " + plural(I.Shares.size(), "shard") : "")});
  if (!I.Generator.empty())
    Totals.add("made by", {code(I.Generator)});
  for (const std::string &Gap : gapsIn(I))
    Totals.add("not tested", {Gap});
  D.add(std::move(Totals));
  auto Every = [](size_t) { return true; };
  // A page has room for all findings, and links to each.
  if (Report.empty())
    addTable(D, findingTable(I, Report), "All " + plural(I.Findings.size(), "finding"), Every);
  else if (!I.Findings.empty())
    D.add(findingTable(I, Report));
  addTable(D, variantTable(I), "All " + plural(I.Variants.size(), "variant"), Every);
  addTable(D, countTable("failures not put down to a finding", openFailures(I)),
           "All failures that are not put down to a finding", Every);
  addTable(D, countTable("neither a match nor a bug", I.Skipped),
           "All reasons for which kernels were not judged", Every);
  return D;
}

Document page(const Index &I, std::string_view Report) {
  Opening First = openingOf(I);
  Line Title = Line{styled(First.Result), ": "} + std::exchange(First.Problem, {});
  Document D = overview(startReport(std::move(Title), First), I, Report);
  for (const Finding &F : byInterest(I.Findings)) {
    D.add(Heading{F.Name});
    D.add(details(F));
  }
  return D;
}

} // namespace

Document summary(const Index &I) { return overview(startAnswer(openingOf(I)), I, ""); }
std::string toMarkdown(const Index &I) { return toMarkdown(page(I, "report.md")); }
std::string toHtml(const Index &I) { return toHtml(page(I, "report.html")); }

std::string toJUnit(const Index &I) {
  std::vector<TestResult> Tests;
  for (const Finding &F : I.Findings) {
    Diagnostic Reason{"finding", F.Summary};
    Reason.add("signature", signature(F.Reason)).add("hits", number(F.Count));
    Reason.add("files", pathOf(F).string());
    Tests.push_back({"findings", F.Name, F.Reason.Result, Reason, F.Known});
  }
  for (const auto &[Symptom, Result] : unexplained(I))
    Tests.push_back({"failures", Symptom, Result, {"unexamined", "not put down to a finding yet"}});
  for (const auto &[Label, Counts] : I.Variants)
    if (anyJudged(Counts))
      Tests.push_back({"variants", Label});
  // A skipped test would pass the build.
  for (const std::string &Gap : gapsIn(I))
    Tests.push_back({"not tested", Gap, Verdict::Error, {"not-tested", Gap}});
  return report::toJUnit("culprit fuzz", Tests);
}

} // namespace culprit::campaign
