// Triton kernels, judged from their Python source. docs/triton.md is the manual.
#pragma once

#include "culprit/blame/Bisect.h"
#include "culprit/report/Record.h"

namespace culprit::triton {

/// A case's folder holds these beside kernel.ll and kernel.json.
constexpr const char *SourceFile = "kernel.py", *SpecFile = "triton.json";
/// The case that a reduction leaves, beside its reports.
constexpr const char *ReducedFolder = "reduced";
/// The reports that only Triton's cases have.
constexpr std::string_view PassFiles[] = {"before.mlir", "after.mlir"};

struct Cause {
  /// As MLIR prints it. Nothing if the fault is in a pass that cannot be left out.
  std::optional<std::string> Pass;
  bool TriggerOnly = false;
  std::string IrBefore, IrAfter;
  std::vector<std::string> Evidence;
};

/// A change after which the launch is right.
struct Cure {
  std::string Kind; ///< "option", "environment" or "line".
  std::string Advice;
  std::string Edit; ///< Of a "line": the name of the change, which may be made in other kernels.
};

struct Reduction {
  std::string Source;                        ///< Of the kernel alone.
  std::string Script;                        ///< It needs only Triton and PyTorch.
  std::map<std::string, std::string> Inputs; ///< Files that it reads.
  size_t LinesBefore = 0, LinesAfter = 0;
  uint64_t Candidates = 0;
  Duration Elapsed{};
  reduce::Result::Stop Stopped = reduce::Result::Stop::FixedPoint;
  oracle::Observation Obs;
};

/// A case of IR, for a fault that lies below Triton's own passes.
struct Handover {
  ir::Case Case;
  oracle::Variant Route;
};

struct Finding {
  report::Record Record; ///< With no blame and no reduction: those are the next members.
  std::optional<Cause> Blame;
  std::vector<Cure> Cures;
  std::optional<Reduction> Reduced;
  std::optional<Handover> InLlvm;
};

/// A seed gives the same valid source for any GPU and release.
struct RandomKernel {
  uint64_t Seed = 0;
  std::string Gpu;
  std::string Release; ///< A version or a Python. Empty: the newest fetched, else PATH's python3.
};

/// A verdict and, for a bug, where it comes from, with no search for a cure.
struct Probe {
  oracle::Observation Obs;
  std::string Pass; ///< Empty if no optional pass of Triton's is at fault.
};

struct Job {
  bool Reduces = true;
  reduce::Options Reduce; ///< Its folder, if it has one, receives the reports.
};

/// Keeps one Python warm for each Triton that it is asked about. It runs the case's kernel.py.
class Checker {
public:
  /// Of `Asked`, only the limits, the seed and the tolerance count.
  Checker(oracle::Variant Asked, Progress &P);
  ~Checker();

  /// Holds the IR that the program's Triton made against the meaning of the source. Throws an input
  /// error for files that cannot be read; all else is a verdict.
  oracle::Observation judge(const std::filesystem::path &Folder);
  /// The same for what another Triton makes of the source: a version, or the path of a Python.
  oracle::Observation judgeWith(const std::filesystem::path &Folder, const std::string &Release);
  /// For a bug that `judge` saw: the pass, the cures, a small script and the reports.
  Finding investigate(const std::filesystem::path &Folder, const oracle::Observation &Obs,
                      const Job &Wanted);
  /// Whether the launch is right once a cure's `Edit` is made wherever it can be.
  bool isCuredBy(const std::filesystem::path &Folder, const std::string &Edit);

  std::string versionOf(const std::string &Release);
  /// Saves it as a case. Throws an unsupported error if that Triton cannot compile it.
  void generate(const RandomKernel &K, const std::filesystem::path &Folder);
  /// As `judge`, but a pass that dies gives `Crash`, since the kernel is known to be valid.
  Probe probe(const RandomKernel &K);
  /// For a crash that `probe` saw: a small script and the reports. Nothing if it does not repeat.
  std::optional<Finding> investigateCrash(const RandomKernel &K, const reduce::Options &Options);

private:
  struct State;
  std::unique_ptr<State> S;
};

/// A release is bad if any of the cases shows a bug with it.
blame::Bisection bisect(Checker &Judge, const std::vector<std::filesystem::path> &Folders,
                        const std::vector<std::string> &Releases, Progress &P);

report::Document summary(const Finding &F);
Json toJson(const Finding &F);

} // namespace culprit::triton
