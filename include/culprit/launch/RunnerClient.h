// Our side of `culprit-runner`, which loads a compiled image on a device and returns the buffers.
#pragma once

#include "culprit/launch/Bound.h"
#include "culprit/support/Process.h"

namespace culprit::launch {

enum class ImageKind : uint8_t {
  Ptx,
  Cubin, ///< Or a fat binary.
  Spirv,
  Bitcode, ///< For an OpenCL runtime that takes SPIR as a binary.
  OpenclC,
  CodeObject,
  Metallib,
};

/// "PTX", "SPIR-V", ...
std::string_view toString(ImageKind Kind);
/// By its first bytes or, for OpenCL C, by the file's name. Nothing for any other file.
std::optional<ImageKind> recognizeImage(std::string_view Data, std::string_view FileName = {});

/// Which runner to start, and which of its devices to use.
struct DeviceChoice {
  std::string Api;    ///< "cuda", "opencl", "hip" or "metal".
  std::string Runner; ///< As `--runner` gives it. Empty: the one beside this program.
  Environment Env;    ///< Set where the runner runs, before the driver is loaded.
  /// "device" (a number, or part of a name), "library" (the driver's file), for CUDA "stack" (bytes
  /// per thread), and for OpenCL "platform" and "icd". Empty values and other keys are ignored.
  std::map<std::string, std::string> Settings;

  friend bool operator==(const DeviceChoice &, const DeviceChoice &) = default;
};

struct DeviceInfo {
  std::string Name;
  std::string Cpu;           ///< "sm_90", "gfx90a"; empty where the driver alone chooses.
  std::string Driver;        ///< Such as "CUDA 13.0".
  unsigned SubgroupSize = 0; ///< 0 where the device does not fix it.
  bool IsGpu = false;        ///< A launch that hangs there must not be repeated.
  std::vector<ImageKind> Accepts;
  std::vector<std::string> Extensions;
  std::vector<std::string> Libraries; ///< The driver files really loaded.
};

struct Job {
  ImageKind Kind = ImageKind::Ptx;
  Bytes Image;
  BoundLaunch Launch; ///< With no dispatch, the image is only compiled.
  /// For the driver's compiler: OpenCL's build options, or -O0 to -O4 for CUDA's.
  std::string BuildOptions;
  Duration CompileTimeout = std::chrono::seconds(60);
  Duration RunTimeout = std::chrono::seconds(10); ///< For each dispatch.
  /// The code recurses, calls through pointers or has a variable `alloca`, so the driver cannot
  /// size its stack.
  bool UnboundedStack = false;
};

struct JobResult : RunResult {
  Duration CompileTime{}, RunTime{};
};

/// Starts a runner when a device is first chosen and keeps it warm. The process that holds the
/// driver is replaced after a fault or a time-out, and a lost connection is made again. A forked
/// copy of a client starts runners of its own and leaves its parent's alone.
///
/// Both calls throw an input error for a runner of another protocol version or a bad setting.
class RunnerClient {
public:
  RunnerClient();
  RunnerClient(const RunnerClient &) = delete;
  RunnerClient &operator=(const RunnerClient &) = delete;
  ~RunnerClient();

  /// Throws an unsupported error that says why there is no such device. Either answer is
  /// remembered, in forked copies too, so asking again costs nothing.
  const DeviceInfo &probe(const DeviceChoice &Choice);
  /// Whatever becomes of the job is a status; a missing device is `Unsupported`.
  JobResult run(const DeviceChoice &Choice, const Job &J);

private:
  struct Connection;
  Connection &connection(const DeviceChoice &Choice);

  std::vector<std::unique_ptr<Connection>> Connections;
};

} // namespace culprit::launch
