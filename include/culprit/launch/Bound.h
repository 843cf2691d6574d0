// A launch laid out against a module's signatures (ir/Bind.h): all that the interpreter, the
// emulator and a device need to run it.
#pragma once

#include "culprit/launch/Launch.h"

namespace culprit::launch {

/// One per IR parameter.
struct BoundArg {
  enum class Kind : uint8_t {
    Value,        ///< `Data` is the value as it would lie in memory.
    Pointer,      ///< The same, for a parameter of pointer type: null, or one entry of `Pointers`.
    ByValue,      ///< A `byval` or `byref` pointer. `Data` is what it points to.
    Local,        ///< A pointer to `LocalBytes` of work-group memory.
    DeviceFilled, ///< Such as Metal's thread positions. `Name` says which.
  };
  Kind How = Kind::Value;
  std::string Data;
  uint32_t Align = 1;
  std::vector<Pointer> Pointers; ///< Addresses to store into `Data`.
  uint64_t LocalBytes = 0;
  std::string Name;
  uint32_t Slot = 0; ///< Metal's buffer index; elsewhere the parameter's number.
};

struct BoundDispatch {
  std::string Kernel;
  Dim3 Grid{1, 1, 1};
  Dim3 Block{1, 1, 1};
  uint64_t SharedBytes = 0;
  std::vector<BoundArg> Args;
};

struct BoundLaunch {
  std::vector<BoundDispatch> Dispatches; ///< In the order in which they run; the main one is last.
  std::vector<Buffer> Buffers;
  std::vector<Buffer> Copies; ///< Read-only buffers behind `Arg::Copy`. They are not compared.
  std::vector<Buffer> Globals;
  std::optional<unsigned> SubgroupSize;
  std::vector<Dim3> CheckGroups;
};

/// What became of a bound launch on anything but the reference: a device, the host, an emulator.
struct RunResult {
  enum class Status : uint8_t {
    Finished,
    Unsupported,    ///< No such device, a launch beyond its limits, or our own failure.
    CompileRefused, ///< The driver's compiler gave an orderly error.
    CompileCrashed,
    CompileTimedOut,
    Faulted, ///< A trap, a dead runtime, or a write into a guard band.
    TimedOut,
  };
  Status How = Status::Finished;
  std::string Message; ///< Why it did not finish.
  std::string Log;
  std::vector<Output> Outputs; ///< Buffers, then globals. Bytes under `Pointers` mean nothing.
  std::string Printed;
  std::string Device;
  std::vector<std::string> Libraries; ///< The driver files really loaded.
};

} // namespace culprit::launch
