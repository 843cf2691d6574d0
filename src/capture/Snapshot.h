// Turns the raw bytes of a launch and the memory behind them into a launch file.
#pragma once

#include "Regions.h"

namespace llvm {
class Function;
} // namespace llvm

namespace culprit::capture {

struct Snapshot {
  /// Reads the device as it is before the launch. Throws a refusal.
  Snapshot(const llvm::Function &Kernel, const Request &R, Device &From, uint64_t MaxBytes);

  launch::Launch Launch;
  Regions Memory;
  std::vector<std::string> Notes;
  /// False if the device's launch may rightly differ from this one, so that holding its outputs
  /// against the reference could blame a correct compiler. `Notes` then says why.
  bool IsFaithful = true;
};

/// Whether each argument has the size of its parameter.
bool fitsExactly(const llvm::Function &Kernel, const Request &R);

} // namespace culprit::capture
