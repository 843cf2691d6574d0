// A night of random kernels, ending in a short list of distinct bugs.
#pragma once

#include "culprit/campaign/Index.h"
#include "culprit/generate/Generate.h"
#include "culprit/oracle/Observation.h"
#include "culprit/support/Progress.h"

namespace culprit::campaign {

struct TritonRelease {
  std::string Asked; ///< As `triton::Checker` takes it.
  std::string Version;
};

struct Options {
  std::filesystem::path Directory;
  std::vector<oracle::Variant> Variants;
  bool Spread = false; ///< Each kernel runs on one of the variants, not on all, and is made for it.
  generate::Options Kernels;
  /// With this, the kernels are Triton's in place of those, and a variant is a GPU.
  std::optional<TritonRelease> Triton;
  uint64_t FirstSeed = 0;
  std::optional<uint64_t> Count; ///< Of all shards and all runs in the folder together.
  std::optional<Duration> Time;  ///< Of this run.
  uint64_t Shard = 0, Shards = 1;
  unsigned Jobs = 1;
  unsigned Batch = 16;                           ///< The most kernels in one module.
  Duration TriageTime = std::chrono::minutes(2); ///< For one failure.
  bool Examine = true;                           ///< Otherwise failures wait for a later run.
  bool ContinueAfterHang = false;
  std::vector<Cause> Known;
};

struct Result {
  enum class Stop { Finished, OutOfTime, Interrupted, DeviceHang, NothingRuns };
  Index State;
  Stop Stopped = Stop::Finished;
  uint64_t Kernels = 0; ///< Of this run.
  Duration Elapsed{};
};

/// The target that all the variants take. Throws an input error if there is none.
target::Family defaultTarget(const std::vector<oracle::Variant> &Variants);
/// Without repeats, and each with its oracle named and its passes, so that a campaign means the
/// same when it goes on.
std::vector<oracle::Variant> completeVariants(std::vector<oracle::Variant> Variants,
                                              const generate::Options &Kernels);

/// Sets the variants of `Opts`: those asked for or, if they name no route, those that work here, to
/// spread over. With `TargetIsFixed` these are only the routes that take `Opts.Kernels`.
void chooseRoutes(Options &Opts, std::vector<oracle::Variant> Asked, bool TargetIsFixed);
/// The same for Triton's kernels. Throws an unsupported error if that release is missing.
void chooseTritonRoutes(Options &Opts, std::vector<oracle::Variant> Asked,
                        const std::string &Release);

/// "530 a second", or "41 a minute".
std::string formatRate(uint64_t Kernels, double Seconds);

/// Starts the campaign in the folder, or goes on with it. Throws an input error if the folder holds
/// a different one, or one that is running.
Result run(const Options &Opts, Progress &P);

/// Joins campaigns into a folder of their own, and leaves them as they are. Throws an input error
/// if two of them ran the same kernels in the same way.
Index merge(const std::vector<std::filesystem::path> &Inputs, const std::filesystem::path &Output,
            const std::vector<Cause> &Known);

} // namespace culprit::campaign
