#include "Folder.h"

#include "culprit/support/Diagnostic.h"
#include "culprit/support/Text.h"
#include "culprit/triage/ResultFolder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace culprit::campaign {
namespace {

constexpr size_t MaxSeeds = 8, MaxTriggers = 8, MaxReasons = 40;
/// So many explained failures speak for one that looks the same and has not been examined.
constexpr uint64_t HitsPerWaiting = 10;
constexpr const char *Scratch = ".culprit-work";
constexpr const char *HtmlName = "index.html", *MarkdownName = "index.md",
                     *SignaturesName = "signatures.txt";

void keepFirstSeeds(Finding &F, const std::vector<uint64_t> &More) {
  std::set<uint64_t> All(F.Seeds.begin(), F.Seeds.end());
  All.insert(More.begin(), More.end());
  F.Seeds.assign(All.begin(), All.end());
  F.Seeds.resize(std::min(F.Seeds.size(), MaxSeeds));
}

void absorb(Finding &Into, const Finding &Other) {
  Into.Count += Other.Count;
  keepFirstSeeds(Into, Other.Seeds);
  Into.Variants.insert(Other.Variants.begin(), Other.Variants.end());
  Into.Symptoms.insert(Other.Symptoms.begin(), Other.Symptoms.end());
  for (const std::string &Trigger : Other.Triggers)
    if (Into.Triggers.size() < MaxTriggers)
      Into.Triggers.insert(Trigger);
}

/// Such as "mismatch-instcombine-3fa2c1": readable, safe in a path, and the same in every shard.
std::string nameFor(const Cause &C) {
  std::string Name = fmt::format("{}-{}", toString(C.Result), C.Pass.empty() ? C.Stage : C.Pass);
  std::ranges::replace_if(Name, [](unsigned char Letter) { return !std::isalnum(Letter); }, '-');
  return fmt::format("{:.48}-{:06x}", Name, stableHash(signature(C)) & 0xffffff);
}

bool isPlainer(const Finding &A, const Finding &B) {
  return std::pair(A.Reason.Shape.size(), A.Instructions + A.Lines) <
         std::pair(B.Reason.Shape.size(), B.Instructions + B.Lines);
}

void removeTree(const fs::path &Path) {
  std::error_code Ignored;
  fs::remove_all(Path, Ignored);
}

void makeFolder(const fs::path &Path) {
  std::error_code Problem;
  fs::create_directories(Path, Problem);
  if (Problem)
    throw inputError("cannot-write", fmt::format("cannot make the folder {}: {}", Path.string(),
                                                 Problem.message()));
}

void moveFinding(const fs::path &From, const fs::path &To) {
  // A run that was killed may have got this far and not saved the index.
  removeOutputs(To);
  moveOutputs(From, To);
}

std::string signatureList(const Index &I) {
  std::string Text = "# The lines of bugs that you accept can go in a file for --known.\n";
  for (const Finding &F : I.Findings)
    Text += fmt::format("# {}\n{}\n", F.Name, signature(F.Reason));
  return Text;
}

/// Earlier releases kept no record of their files.
void adoptEarlierCampaign(const fs::path &Path, const Index &I) {
  for (const Finding &F : I.Findings) {
    triage::adoptEarlierResult(Path / pathOf(F));
    for (const char *Name : {"original.ll", "original.json"})
      adoptOutput(Path / pathOf(F) / Name);
  }
  for (const char *Name : {HtmlName, MarkdownName, SignaturesName})
    adoptOutput(Path / Name);
}

} // namespace

Folder::Folder(fs::path Directory) : Path(std::move(Directory)), Lock(Path) {
  // An index.json that can be read is a campaign's.
  if (std::optional<Index> Saved = readIndex(Path); Saved && !hasOutputRecord(Path))
    adoptEarlierCampaign(Path, *Saved);
  for (const char *Name : {HtmlName, MarkdownName, SignaturesName})
    checkReplaceable(Path / Name);
  removeTree(Path / Scratch);
}

Folder::~Folder() { removeTree(Path / Scratch); }

fs::path Folder::scratch(const std::string &Name) const {
  fs::path Made = Path / Scratch / Name;
  removeTree(Made);
  makeFolder(Made);
  return Made;
}

void Folder::discard(const fs::path &Scratch) { removeTree(Scratch); }

void Folder::checkpoint(const Index &I) const { writeFile(Path / "index.json", formatIndex(I)); }

void Folder::publish(const Index &I) const {
  checkpoint(I);
  // One that the user edits while the campaign runs stays as it is.
  for (const auto &[Name, Text] : {std::pair{MarkdownName, toMarkdown(I)},
                                   {HtmlName, toHtml(I)},
                                   {SignaturesName, signatureList(I)}})
    if (ownershipOf(Path / Name) != Ownership::Edited)
      writeOutput(Path / Name, Text);
}

std::optional<Folder::Added> Folder::add(Index &I, Finding New, const fs::path &Files) const {
  New.Name = nameFor(New.Reason);
  auto Alike = std::ranges::partition(
      I.Findings, [&](const Finding &F) { return !sameCause(F.Reason, New.Reason); });
  std::vector<Finding> Old(Alike.begin(), Alike.end());
  I.Findings.erase(Alike.begin(), Alike.end());
  std::ranges::sort(Old, [](const Finding &A, const Finding &B) {
    return isPlainer(A, B) || (!isPlainer(B, A) && A.Name < B.Name);
  });

  bool Replaces = std::ranges::all_of(
      Old, [&](const Finding &F) { return isPlainer(New, F) && F.Name != New.Name; });
  if (Replaces) {
    for (const Finding &F : Old)
      absorb(New, F);
    moveFinding(Files, Path / pathOf(New));
    I.Findings.push_back(New);
  } else {
    // A reproducer that holds two shapes is no reason to think that they are one bug.
    absorb(Old.front(), New);
    I.Findings.insert(I.Findings.end(), Old.begin(), Old.end());
  }
  std::ranges::sort(I.Findings, {}, &Finding::Name);
  checkpoint(I);
  removeTree(Files);
  removeUnlisted(Old, I);
  if (!Replaces)
    return std::nullopt;
  Added Result{std::move(New)};
  for (const Finding &F : Old)
    Result.Replaced.push_back(F.Name);
  return Result;
}

void Folder::removeUnlisted(const std::vector<Finding> &Findings, const Index &I) const {
  for (const Finding &F : Findings)
    if (std::ranges::find(I.Findings, F.Name, &Finding::Name) == I.Findings.end())
      removeOutputs(Path / pathOf(F));
}

void adoptCopy(const fs::path &Folder) {
  for (const fs::path &File : std::vector<fs::path>(fs::recursive_directory_iterator(Folder), {}))
    adoptOutput(File);
}

fs::path pathOf(const Finding &F) { return fs::path("findings") / F.Name; }

void record(Finding &F, const Failure &Hit) {
  ++F.Count;
  keepFirstSeeds(F, Hit.Seeds);
  F.Variants.insert(Hit.Variant);
  F.Symptoms.insert(Hit.Symptom);
}

void addCounts(Index &To, const Index &From) {
  auto Add = [](auto &Sum, const auto &More) {
    for (const auto &[Key, Count] : More)
      Sum[Key] += Count;
  };
  To.Kernels += From.Kernels;
  To.Seconds += From.Seconds;
  Add(To.Verdicts, From.Verdicts);
  Add(To.Unexamined, From.Unexamined);
  for (const auto &[Name, Counts] : From.Variants)
    Add(To.Variants[Name], Counts);
  for (const auto &[Reason, Count] : From.Skipped)
    To.Skipped[To.Skipped.size() < MaxReasons || To.Skipped.contains(Reason) ? Reason : "other"] +=
        Count;
}

void markKnown(Index &I, const std::vector<Cause> &Known) {
  for (Finding &F : I.Findings)
    F.Known = std::ranges::any_of(Known, [&](const Cause &C) { return sameCause(C, F.Reason); });
}

bool anyJudged(const VerdictCounts &Counts) {
  return std::ranges::any_of(Counts, [](const auto &Entry) {
    return Entry.first == Verdict::Match || isBug(Entry.first);
  });
}

std::map<std::string, Verdict> unexplained(const Index &I) {
  std::map<std::string, uint64_t> Hits, Waiting;
  for (const Finding &F : I.Findings)
    for (const std::string &Symptom : F.Symptoms)
      Hits[Symptom] += F.Count;
  std::map<std::string, Verdict> Symptoms;
  for (const Failure &F : I.Waiting)
    if (HitsPerWaiting * ++Waiting[F.Symptom] > Hits[F.Symptom])
      Symptoms.emplace(F.Symptom, F.Result);
  return Symptoms;
}

std::vector<std::string> gapsIn(const Index &I) {
  std::vector<std::string> Gaps;
  for (const auto &[Label, Counts] : I.Variants)
    if (!I.Spread && !anyJudged(Counts))
      Gaps.push_back(Label + ": no kernel could be judged");
  if (I.Spread && !anyJudged(I.Verdicts))
    Gaps.emplace_back("no kernel could be judged");
  if (!I.Merged)
    return Gaps;
  std::map<std::pair<uint64_t, uint64_t>, std::set<uint64_t>> Shards;
  for (const Share &S : I.Shares) {
    Shards[{S.FirstSeed, S.Shards}].insert(S.Shard);
    if (S.Incomplete)
      Gaps.push_back(
          fmt::format("shard {}/{} from seed {}: on some variant no kernel could be judged",
                      S.Shard, S.Shards, S.FirstSeed));
  }
  for (const auto &[Split, Present] : Shards)
    if (Present.size() < Split.second)
      Gaps.push_back(fmt::format("{} of {} from seed {}; the merge has only {}",
                                 Split.second - Present.size(), plural(Split.second, "shard"),
                                 Split.first, fmt::join(Present, ", ")));
  return Gaps;
}

Verdict overallVerdict(const Index &I) {
  if (auto New = std::ranges::find(I.Findings, false, &Finding::Known); New != I.Findings.end())
    return New->Reason.Result;
  if (auto Open = unexplained(I); !Open.empty())
    return Open.begin()->second;
  if (!anyJudged(I.Verdicts))
    return I.Verdicts.contains(Verdict::Unsupported) ? Verdict::Unsupported : Verdict::Inconclusive;
  return gapsIn(I).empty() ? Verdict::Match : Verdict::Inconclusive;
}

} // namespace culprit::campaign
