// A kernel that also logs some of its own values, so that an oracle compares those too.
//
// Each element type gets one more buffer, and the kernel one more parameter for it, since every
// device can be given that. A probe owns a stretch of its buffer, with a row for each thread and in
// it a place for each time that the thread computes the value.
#pragma once

#include "culprit/interp/Compare.h"
#include "culprit/ir/Case.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace culprit::blame {

struct Probe {
  unsigned Instruction = 0; ///< Its place in the kernel.
  uint64_t Times = 0;       ///< The most that any thread computes it in the reference.
};

/// One value, as one thread computed it once.
struct Moment {
  unsigned Instruction = 0;
  uint64_t Thread = 0; ///< As `threadNumber` gives it.
  uint64_t Time = 0;
  auto operator<=>(const Moment &) const = default;
};

uint64_t threadNumber(const launch::Dispatch &D, const interp::ThreadId &Id);
/// Integers, floats and vectors of them can be. Addresses differ from run to run.
bool canProbe(const llvm::Instruction &I);

class ProbedCase {
public:
  /// Throws an unsupported error if the logs would be too large, or the kernel cannot take them.
  ProbedCase(const ir::Case &C, const std::vector<Probe> &Probes, unsigned LlvmMajor);

  const ir::Case &get() const { return Probed; }

  struct Entry {
    Moment When;
    std::optional<unsigned> Lane;
    bool NeverComputed = false; ///< The device left the entry as it was.
  };
  /// What a difference in a log stands for. Nothing for one in the case's own buffers.
  std::optional<Entry> locate(const interp::Difference &D) const;

private:
  struct Stretch {
    Probe Of;
    launch::ElementType Type;
    unsigned Lanes;
    uint64_t Start = 0;
    /// The last place of a row takes whatever a device computes more often than the reference.
    uint64_t rowLength() const { return (Of.Times + 1) * Lanes; }
  };
  ir::Case Probed;
  std::vector<Stretch> Stretches;
  uint64_t Threads;
};

} // namespace culprit::blame
