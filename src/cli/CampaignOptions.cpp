#include "CampaignOptions.h"

#include "culprit/report/Record.h"
#include "culprit/support/Files.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cstdlib>

namespace culprit::cli {
namespace {

target::Family readTarget(const std::string &Name) {
  if (const target::Target *Found = target::findTarget(Name))
    return Found->Id;
  std::vector<std::string> Names;
  for (const target::Target &T : target::allTargets())
    Names.emplace_back(T.Name);
  throw inputError("usage",
                   fmt::format("--target: '{}' is not one of {}", Name, join(Names, ", ")));
}

double readWeight(const std::string &Feature, const std::string &Text) {
  char *End = nullptr;
  double Weight = std::strtod(Text.c_str(), &End);
  if (Text.empty() || *End)
    throw inputError("usage", fmt::format("--weight {}: '{}' is not a number", Feature, Text));
  return Weight;
}

} // namespace

OptionGroup kernelOptions(const std::string &DefaultTarget) {
  return {"Kernel options",
          {{"target", "NAME",
            fmt::format("nvptx, amdgpu, spir, air or host. Default: {}.", DefaultTarget)},
           {"size", "N",
            fmt::format("Instructions in a kernel, on average. Default: {}.",
                        generate::Options().Size)},
           {"weight", "FEATURE=X",
            "Make a feature X times as common; 'culprit generate --list' names them.", true},
           {"exclude", "FEATURE,...", "Leave these features out.", true},
           {"no-fuel", "",
            "Leave out the counters that end a miscompiled loop. Only for devices that are safe to "
            "hang."}}};
}

generate::Options readKernelOptions(const Arguments &Args,
                                    const std::function<target::Family()> &Default) {
  generate::Options Kernels;
  Kernels.Target = Args.has("target") ? readTarget(Args.text("target")) : Default();
  Kernels.Size = Args.number("size", 0, UINT32_MAX).value_or(Kernels.Size);
  Kernels.Fuel = !Args.has("no-fuel");
  for (const auto &[Feature, Text] : Args.assignments("weight"))
    Kernels.Weights[Feature] = readWeight(Feature, Text);
  for (const std::string &List : Args.all("exclude"))
    for (const std::string &Feature : split(List, ','))
      Kernels.Weights[std::string(trim(Feature))] = 0;
  generate::validate(Kernels);
  return Kernels;
}

uint64_t readFirstSeed(const Arguments &Args) {
  return Args.number("seed", 0, INT64_MAX).value_or(0);
}

std::optional<uint64_t> readSeedCount(const Arguments &Args) {
  return Args.number("count", 1, INT64_MAX);
}

Option knownOption() {
  return {"known", "FILE",
          "Accepted signatures, one a line: only other findings give exit code 1."};
}

std::vector<campaign::Cause> readKnown(const Arguments &Args) {
  return Args.has("known") ? campaign::readKnown(Args.required("known"))
                           : std::vector<campaign::Cause>();
}

Option junitOption() { return {"junit", "FILE", "Also write the results as JUnit XML."}; }

Exit finishCampaign(const Arguments &Args, const campaign::Index &State, const Json &More,
                    Console &Out) {
  if (Args.has("junit"))
    writeFile(Args.required("junit"), campaign::toJUnit(State));
  Verdict Result = campaign::overallVerdict(State);
  if (Out.wantsJson()) {
    Json Object = report::jsonHead(Result);
    Object["campaign"] = campaign::toJson(State);
    Object["campaign"].update(More);
    Out.print(Object);
  } else {
    report::Document Page = campaign::summary(State);
    fs::path Index = fs::path(Args.text("output")) / "index.html";
    Page.add(report::Facts{{{"saved", {report::code(Index.string())}}}});
    Out.print(Page);
  }
  return exitOfCheck(Result);
}

} // namespace culprit::cli
