#include "CampaignOptions.h"
#include "CaseOptions.h"
#include "OracleOptions.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <charconv>

namespace culprit::cli {
namespace {

using Stop = campaign::Result::Stop;

void readShard(const std::string &Text, campaign::Options &Opts) {
  auto Read = [](const std::string &Digits, uint64_t &Into) {
    uint32_t Number = 0;
    auto [End, Problem] = std::from_chars(Digits.data(), Digits.data() + Digits.size(), Number);
    Into = Number;
    return Problem == std::errc() && End == Digits.data() + Digits.size();
  };
  std::vector<std::string> Parts = split(Text, '/');
  if (Parts.size() != 2 || !Read(Parts[0], Opts.Shard) || !Read(Parts[1], Opts.Shards) ||
      Opts.Shard >= Opts.Shards)
    throw inputError("usage", fmt::format("--shard: '{}' is not I/N with I from 0 to N-1", Text));
}

campaign::Options campaignOptions(const Arguments &Args, Progress &P) {
  Args.expectNoOperand();
  if (Args.has("image") || Args.text("reference") == "expect")
    throw inputError("usage",
                     "--image and --reference expect belong to one case, not to a campaign");
  campaign::Options Opts;
  Opts.Directory = Args.required("output");
  Opts.FirstSeed = readFirstSeed(Args);
  Opts.Count = readSeedCount(Args);
  Opts.Time = Args.duration("time");
  if (Args.has("shard"))
    readShard(Args.text("shard"), Opts);
  Opts.Jobs = Args.has("jobs") ? readJobs(Args) : availableCores();
  Opts.Batch = Args.number("batch", 1, 256).value_or(Opts.Batch);
  Opts.TriageTime = Args.duration("reduce-time").value_or(Opts.TriageTime);
  Opts.Examine = !Args.has("test-only");
  Opts.ContinueAfterHang = Args.has("continue-after-hang");
  Opts.Known = readKnown(Args);
  OptionGroup Routes = oracleOptions(Variants::Several);
  std::erase_if(Routes.Options, [](const Option &O) { return O.Name == "cpu"; });
  std::vector<oracle::Variant> Variants = readVariants(Args);
  if (asksForTriton(Args, {kernelOptions(""), Routes})) {
    campaign::chooseTritonRoutes(Opts, std::move(Variants), Args.text("triton"));
    return Opts;
  }
  if (Args.has("mutate"))
    Opts.Batch = 1;
  Opts.Kernels = readKernelOptions(Args, [&] { return campaign::defaultTarget(Variants); }, P);
  campaign::chooseRoutes(Opts, std::move(Variants), Args.has("target") || Args.has("mutate"));
  for (oracle::Variant &V : Opts.Variants)
    V.Budget.SparesGpu = Opts.Kernels.Fuel && !Args.has("allow-irreducible");
  return Opts;
}

std::string_view nameOf(Stop Reason) {
  switch (Reason) {
  case Stop::Finished:
    return "finished";
  case Stop::OutOfTime:
    return "time";
  case Stop::Interrupted:
    return "interrupted";
  case Stop::DeviceHang:
    return "device-hang";
  case Stop::NothingRuns:
    break;
  }
  return "nothing-runs";
}

Exit fuzzMain(const Arguments &Args, Console &Out) {
  retireJUnit(Args);
  campaign::Options Opts = campaignOptions(Args, Out);
  catchInterrupts();
  campaign::Result R = campaign::run(Opts, Out);
  double Seconds = std::max(std::chrono::duration<double>(R.Elapsed).count(), 1e-3);
  if (R.Kernels)
    Out.note(fmt::format("ran {} in {}, {}", plural(R.Kernels, "kernel"), formatDuration(R.Elapsed),
                         campaign::formatRate(R.Kernels, Seconds)));
  if (R.Stopped == Stop::DeviceHang)
    Out.warn("a launch hung the device, so the campaign stopped with that kernel saved; the same "
             "command goes on without it");
  else if (R.Stopped == Stop::NothingRuns)
    Out.warn("no kernel could be judged, so the campaign stopped; 'culprit doctor' says what works "
             "here");
  else if (!R.State.Waiting.empty())
    Out.note(fmt::format("{} still to examine; a later run goes on with them",
                         plural(R.State.Waiting.size(), "failure")));
  Json ThisRun{{"kernels", R.Kernels}, {"seconds", Seconds}, {"stopped", nameOf(R.Stopped)}};
  return finishCampaign(Args, R.State, {{"run", ThisRun}}, Out);
}

} // namespace

Command fuzzCommand() {
  Option Jobs = jobsOption();
  Jobs.Help = "Processes to work with. Default: the cores.";
  return {
      "fuzz",
      "-o DIR [options]",
      "Test with random kernels, and list the distinct bugs.",
      "Runs random kernels on every variant or, if no route is named, spreads its time over "
      "those that work here. Failures are confirmed, blamed and reduced as by "
      "triage, and grouped by "
      "cause. With neither --count nor --time it runs until it is interrupted. However it "
      "ends, the same command goes "
      "on where it stopped.",
      {{"Campaign options",
        {{.Name = "output",
          .Value = "DIR",
          .Help = "The folder of the index and the findings.",
          .Short = 'o'},
         {"seed", "N", "The first seed. Default: 0."},
         {"count", "N", "Seeds to run, over all shards and all runs in the folder."},
         {"time", "DURATION", "Stop this run after so long, such as 8h."},
         {"shard", "I/N", "Take every Nth seed, from the Ith; I is 0 to N-1."},
         knownOption(),
         junitOption(),
         {"reduce-time", "DURATION", "The most to spend on one reduction. Default: 2m."},
         {"batch", "N",
          fmt::format("The most kernels to compile as one module. Default: {}.",
                      campaign::Options().Batch)},
         {"test-only", "", "Only list the failures, for a later run in the folder to examine."},
         {"continue-after-hang", "", "Go on when a launch hangs a GPU."},
         irreducibleOption(),
         Jobs}},
       languageOptions(),
       kernelOptions("that of the oracle, else every one that runs here"),
       oracleOptions(Variants::Several),
       referenceOptions()},
      fuzzMain,
      {"output", "time", "count", "oracle", "llvm", "cpu", "language", "mutate", "known", "jobs"}};
}

} // namespace culprit::cli
