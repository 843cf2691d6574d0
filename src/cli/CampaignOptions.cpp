#include "CampaignOptions.h"
#include "CaseOptions.h"

#include "culprit/report/Record.h"
#include "culprit/support/Files.h"
#include "culprit/triage/Diff.h"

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

void readOriginals(const Arguments &Args, generate::Options &Kernels, Progress &P) {
  for (const char *Name : {"target", "size", "weight", "exclude"})
    if (Args.has(Name))
      throw inputError("usage", fmt::format("--{} is for random kernels, not for --mutate", Name));
  fs::path Cases = Kernels.OriginalsPath = Args.required("mutate");
  std::vector<std::string> Notes;
  std::vector<generate::Original> Originals;
  std::set<target::Family> Targets;
  std::vector<fs::path> Files{Cases};
  if (fs::is_directory(Cases)) {
    Files = triage::casesBelow(Cases, Notes);
    for (fs::path &File : Files)
      File = Cases / File;
  }
  for (const fs::path &File : Files) {
    P.status("reading " + File.string());
    ir::Case C = readLoader(Args)(File);
    if (!C.HasLaunch)
      throw inputError("usage", fmt::format("--mutate: {} has no launch file", File.string()));
    try {
      Originals.push_back(generate::prepareOriginal(std::move(C)));
      Targets.insert(target::targetOf(*ir::parse(Originals.back().Case.Ir)).Id);
    } catch (const Error &Problem) {
      Notes.push_back(fmt::format("{} is not mutated: {}", File.string(), Problem.what()));
    }
  }
  for (const std::string &Note : Notes)
    P.warn(Note);
  if (Targets.empty())
    throw unsupportedError("no-originals", "--mutate: none of the cases can be mutated");
  if (Targets.size() > 1)
    throw inputError("no-common-target",
                     "--mutate: the cases are for different targets; give those of one");
  Kernels.Target = *Targets.begin();
  Kernels.Originals = std::make_shared<std::vector<generate::Original>>(std::move(Originals));
}

} // namespace

OptionGroup kernelOptions(const std::string &DefaultTarget) {
  return {"Kernel options",
          {{"mutate", "CASES",
            "Make valid mutants of this case, or of the cases in this folder, in place of random "
            "kernels."},
           {"target", "NAME",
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
                                    const std::function<target::Family()> &Default, Progress &P) {
  generate::Options Kernels;
  if (Args.has("mutate"))
    readOriginals(Args, Kernels, P);
  else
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

OptionGroup languageOptions() {
  return {"Language options",
          {{"language", "NAME", "Of the kernels: llvm or triton. Default: llvm."},
           {"triton", "RELEASE",
            "A version, or a Python that has Triton. Default: the newest fetched, else python3."}}};
}

bool asksForTriton(const Arguments &Args, const std::vector<OptionGroup> &OnlyForIr) {
  std::string Language = Args.has("language") ? Args.text("language") : "llvm";
  if (Language == "llvm") {
    if (Args.has("triton"))
      throw inputError("usage", "--triton needs --language triton");
    return false;
  }
  if (Language != "triton")
    throw inputError("usage", "--language takes llvm or triton, not '" + Language + "'");
  for (const OptionGroup &Group : OnlyForIr)
    for (const Option &O : Group.Options)
      if (Args.has(O.Name))
        throw inputError("usage", fmt::format("--{} does not apply to --language triton", O.Name));
  return true;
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
