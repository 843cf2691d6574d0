// index.json. docs/fuzzing.md gives the format.
#include "Folder.h"

#include "culprit/support/Diagnostic.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace culprit::campaign {
namespace {

constexpr unsigned Schema = 1;

Json toJson(const VerdictCounts &Counts) {
  Json Object = Json::object();
  for (const auto &[Result, Count] : Counts)
    Object[std::string(toString(Result))] = Count;
  return Object;
}

Json toJson(const Finding &F) {
  return {{"signature", signature(F.Reason)},
          {"count", F.Count},
          {"path", pathOf(F).string()},
          {"verdict", toString(F.Reason.Result)},
          {"known", F.Known},
          {"summary", F.Summary},
          {"instructions", F.Instructions},
          {"lines", F.Lines},
          {"seeds", F.Seeds},
          {"command", F.Command},
          {"variants", F.Variants},
          {"symptoms", F.Symptoms},
          {"triggers", F.Triggers}};
}

Json toJson(const Failure &F) {
  return {{"seeds", F.Seeds},
          {"variant", F.Variant},
          {"verdict", toString(F.Result)},
          {"symptom", F.Symptom},
          {"screened", F.Screened}};
}

Json toJson(const Share &S) {
  return {{"seed", S.FirstSeed}, {"shard", S.Shard},           {"shards", S.Shards},
          {"next", S.Next},      {"unfinished", S.Unfinished}, {"incomplete", S.Incomplete}};
}

template <class T> Json listOf(const std::vector<T> &Items) {
  Json List = Json::array();
  for (const T &Item : Items)
    List.push_back(toJson(Item));
  return List;
}

/// What nlohmann_json cannot see is reported as it reports the rest.
template <class T> T required(std::optional<T> Value, std::string_view What) {
  if (!Value)
    throw std::invalid_argument(fmt::format("bad {}", What));
  return *Value;
}

VerdictCounts readCounts(const Json &Object) {
  VerdictCounts Counts;
  for (const auto &[Name, Count] : Object.items())
    Counts[required(parseVerdict(Name), "verdict")] = Count.get<uint64_t>();
  return Counts;
}

Finding readFinding(const Json &Object) {
  Finding F;
  F.Reason = required(parseSignature(Object.at("signature").get<std::string>()), "signature");
  std::string Path = Object.at("path");
  F.Name = fs::path(Path).filename();
  // The folder of a finding is copied, and removed when a better one comes.
  if (F.Name.empty() || F.Name.starts_with('.') || pathOf(F) != Path)
    throw std::invalid_argument(fmt::format("'{}' is not a folder in findings/", Path));
  Object.at("count").get_to(F.Count);
  Object.at("known").get_to(F.Known);
  Object.at("summary").get_to(F.Summary);
  Object.at("instructions").get_to(F.Instructions);
  F.Lines = Object.value("lines", 0);
  Object.at("seeds").get_to(F.Seeds);
  Object.at("command").get_to(F.Command);
  Object.at("variants").get_to(F.Variants);
  Object.at("symptoms").get_to(F.Symptoms);
  Object.at("triggers").get_to(F.Triggers);
  return F;
}

Failure readFailure(const Json &Object) {
  Failure F{Object.at("seeds"), Object.at("variant"),
            required(parseVerdict(Object.at("verdict").get<std::string>()), "verdict"),
            Object.at("symptom"), Object.at("screened")};
  if (F.Seeds.empty())
    throw std::invalid_argument("a failure has no seed");
  return F;
}

Share readShare(const Json &Object) {
  Share S{Object.at("seed"), Object.at("shard"),      Object.at("shards"),
          Object.at("next"), Object.at("unfinished"), Object.value("incomplete", false)};
  if (S.Shard >= S.Shards)
    throw std::invalid_argument("bad shard");
  return S;
}

Index readCampaign(const Json &Object) {
  Index I;
  Object.at("kernels").get_to(I.Kernels);
  I.Verdicts = readCounts(Object.at("verdicts"));
  for (const Json &Item : Object.at("findings"))
    I.Findings.push_back(readFinding(Item));
  for (const Json &Item : Object.at("waiting"))
    I.Waiting.push_back(readFailure(Item));
  Object.at("unexamined").get_to(I.Unexamined);
  Object.at("skipped").get_to(I.Skipped);
  for (const auto &[Name, Counts] : Object.at("variants").items())
    I.Variants[Name] = readCounts(Counts);
  Object.at("generator").get_to(I.Generator);
  Object.at("seconds").get_to(I.Seconds);
  Object.at("merged").get_to(I.Merged);
  I.Spread = Object.value("spread", false);
  for (const Json &Item : Object.at("shards"))
    I.Shares.push_back(readShare(Item));
  if (I.Shares.empty())
    throw std::invalid_argument("it lists no shard");
  return I;
}

} // namespace

Json toJson(const Index &I) {
  Json Variants = Json::object();
  for (const auto &[Name, Counts] : I.Variants)
    Variants[Name] = toJson(Counts);
  return {{"kernels", I.Kernels},
          {"verdicts", toJson(I.Verdicts)},
          {"findings", listOf(I.Findings)},
          {"waiting", listOf(I.Waiting)},
          {"unexamined", I.Unexamined},
          {"skipped", I.Skipped},
          {"variants", Variants},
          {"generator", I.Generator},
          {"seconds", std::round(I.Seconds * 100) / 100},
          {"merged", I.Merged},
          {"spread", I.Spread},
          {"shards", listOf(I.Shares)}};
}

std::string formatIndex(const Index &I) {
  return formatJson(
      {{"schema", Schema}, {"verdict", toString(overallVerdict(I))}, {"campaign", toJson(I)}});
}

std::optional<Index> readIndex(const fs::path &Directory) {
  fs::path Path = Directory / "index.json";
  if (std::error_code Ignored; !fs::exists(Path, Ignored))
    return std::nullopt;
  Json Root = parseJson(readFile(Path), Path.string());
  try {
    if (Root.at("schema") != Schema)
      throw std::invalid_argument(fmt::format("its schema is not {}", Schema));
    return readCampaign(Root.at("campaign"));
  } catch (const std::exception &Problem) {
    throw inputError("bad-index", fmt::format("{} is not the index of a campaign: {}",
                                              Path.string(), Problem.what()));
  }
}

} // namespace culprit::campaign
