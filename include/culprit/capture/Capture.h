// Runs a program unchanged and saves its kernel launches as cases. docs/capture.md is the manual.
#pragma once

#include "culprit/capture/Sources.h"
#include "culprit/support/Json.h"
#include "culprit/support/Process.h"
#include "culprit/support/Progress.h"

namespace culprit::capture {

struct Options {
  std::vector<std::string> Program;
  std::filesystem::path Directory;
  bool OutputToErrors = false; ///< Send the program's standard output to standard error.

  std::string KernelPattern; ///< Searched for in a kernel's name, mangled and not.
  uint64_t Skip = 0;         ///< Launches of each kernel to let pass first.
  uint64_t MaxPerKernel = 8;
  uint64_t MaxLaunches = 200;
  uint64_t MaxLaunchBytes = uint64_t(256) << 20;
  uint64_t MaxTotalBytes = uint64_t(2) << 30;

  /// Files, folders and glob patterns of IR, for kernels that bring none. With any, all CUDA
  /// launches are watched.
  std::vector<std::string> Ir;
  std::string Cupti;
  SourceOptions Sources;
};

struct SavedLaunch {
  std::string Folder; ///< Below `Options::Directory`.
  std::string Kernel;
  std::string Front; ///< "opencl", "cuda", "triton" or "numba".
  uint64_t Bytes = 0;
  bool HasOutputs = false;
  bool HasImage = false;
  std::vector<std::string> Notes;
};

struct SkippedLaunches {
  std::string Kernel;
  std::string Reason;
  uint64_t Count = 0;
};

struct Summary {
  ProcessResult Ended; ///< How the program did.
  std::vector<SavedLaunch> Saved;
  std::vector<SkippedLaunches> Skipped;
  std::vector<std::string> Notes;
};

/// Throws only before the program has started. Also writes the summary as capture.json.
Summary capture(const Options &O, Progress &Out);

Json toJson(const Summary &S);

/// A kernel's name as its source has it, without parameters.
std::string sourceName(const std::string &Kernel);

/// Reads "4096", "64K" or "2GiB". All prefixes are powers of 1024.
std::optional<uint64_t> parseSize(std::string_view Text);
std::string formatSize(uint64_t Bytes);

} // namespace culprit::capture
