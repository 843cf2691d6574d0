#include "CampaignOptions.h"

#include "culprit/capture/Capture.h"
#include "culprit/launch/LaunchFile.h"
#include "culprit/report/Record.h"
#include "culprit/support/Output.h"
#include "culprit/triton/Triton.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace culprit::cli {
namespace {

Exit listFeatures(Console &Out) {
  report::Table Rows{{"feature", "kernels", "what"}};
  Json Object = report::jsonHead(Verdict::Ok);
  for (const auto &[Name, Percent, Summary] : generate::allFeatures()) {
    Rows.Rows.push_back(
        {report::code(std::string(Name)), fmt::format("{}%", Percent), std::string(Summary)});
    Object["features"].push_back({{"name", Name}, {"percent", Percent}, {"summary", Summary}});
  }
  Out.wantsJson() ? Out.print(Object) : Out.print(report::Document{{}, {Rows}});
  return Exit::Done;
}

using SeedWriter = std::function<void(uint64_t Seed, const fs::path &Folder)>;

SeedWriter irWriter(const Arguments &Args, Progress &P) {
  if (Args.has("cpu"))
    throw inputError("usage", "--cpu needs --language triton");
  generate::Options Kernels = readKernelOptions(Args, [] { return generate::Options().Target; }, P);
  Kernels.Llvm = Args.number("llvm", ir::OldestLlvm, ir::LinkedLlvm).value_or(Kernels.Llvm);
  return [=](uint64_t Seed, const fs::path &Folder) {
    ir::Case C = generate::generateChecked(Seed, Kernels);
    // Neither file is replaced unless both can be.
    if (ownershipOf(Folder / "kernel.ll") != Ownership::Foreign)
      checkReplaceable(Folder / "kernel.json");
    writeOutput(Folder / "kernel.ll", C.Ir);
    launch::writeLaunch(C.Launch, Folder / "kernel.json", writeOutput);
  };
}

SeedWriter tritonWriter(const Arguments &Args, Progress &P) {
  std::string Gpu = Args.has("cpu") ? Args.text("cpu") : capture::UsualGpu;
  capture::checkSimulatedGpu(Gpu);
  auto Triton = std::make_shared<triton::Checker>(oracle::Variant(), P);
  std::string Release = Args.text("triton");
  // A missing Triton is not the fault of a seed.
  Triton->versionOf(Release);
  return [=](uint64_t Seed, const fs::path &Folder) {
    Triton->generate({Seed, Gpu, Release}, Folder);
  };
}

Exit generateMain(const Arguments &Args, Console &Out) {
  Args.expectNoOperand();
  bool IsTriton = asksForTriton(Args, {kernelOptions(""), {"", {{"llvm"}, {"list"}}}});
  if (Args.has("list"))
    return listFeatures(Out);
  SeedWriter Write = IsTriton ? tritonWriter(Args, Out) : irWriter(Args, Out);
  fs::path Directory = Args.required("output");
  FolderLock Lock(Directory);
  uint64_t First = readFirstSeed(Args), Count = readSeedCount(Args).value_or(1), Dropped = 0;
  for (uint64_t Seed = First; Seed < First + Count; ++Seed) {
    Out.status(fmt::format("seed {}", Seed));
    try {
      Write(Seed, Args.has("count") ? Directory / std::to_string(Seed) : Directory);
    } catch (const Error &Problem) {
      if (Problem.verdict() == Verdict::Error || ++Dropped == Count)
        throw;
      Out.warn(fmt::format("dropped seed {}: {}", Seed, Problem.what()));
    }
  }
  if (Out.wantsJson()) {
    Json Object = report::jsonHead(Verdict::Ok);
    Object["generated"] = {
        {"path", Directory.string()}, {"kernels", Count - Dropped}, {"dropped", Dropped}};
    Out.print(Object);
  } else {
    Out.print(report::Document{{report::styled(Verdict::Ok),
                                fmt::format(": wrote {} to ", plural(Count - Dropped, "kernel")),
                                report::code(Directory.string())}});
  }
  return Exit::Done;
}

} // namespace

Command generateCommand() {
  OptionGroup Language = languageOptions();
  Language.Options.push_back(
      {"cpu", "GPU", fmt::format("What Triton compiles for. Default: {}.", capture::UsualGpu)});
  return {"generate",
          "--seed N -o DIR [options]",
          "Write a random kernel and its launch.",
          "Writes kernel.ll and kernel.json, the same bytes on every machine. The interpreter "
          "confirms that the kernel is "
          "valid, and gives the launch its expect. With --language triton it writes kernel.py, and "
          "what Triton makes of it.",
          {{"Options",
            {{.Name = "output", .Value = "DIR", .Help = "Where the files go.", .Short = 'o'},
             {"seed", "N", "Default: 0."},
             {"count", "N", "Write this many seeds, each in a folder of its number."},
             {"llvm", "MAJOR", "Write text that this release reads. Default: 22."},
             {"list", "", "List the features, and the share of kernels that have each."}}},
           Language,
           kernelOptions("nvptx")},
          generateMain};
}

} // namespace culprit::cli
