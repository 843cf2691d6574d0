#pragma once

#include "Wave.h"

namespace culprit::emu {

/// Where each lane of a memory instruction points.
struct Addresses {
  Space In = Space::Global;
  std::array<uint64_t, MaxLanes> Of;
  /// A buffer's range check: beyond these addresses reads give zero and writes are dropped.
  uint64_t Begin = 0, End = UINT64_MAX;

  bool inRange(uint64_t Address, unsigned Bytes) const {
    return End == UINT64_MAX || (Address >= Begin && Address + Bytes <= End);
  }
};

enum class MemoryKind : uint8_t { Flat, Global, Scratch, Buffer, Local };

/// The operands that make an address. Those that an instruction lacks are absent.
struct Addressing {
  MemoryKind Kind = MemoryKind::Flat;
  Operand Vector;
  Operand Scalar;
  Operand Descriptor;
  int64_t Offset = 0;

  void compute(Wave &W, Addresses &Result) const;
};

} // namespace culprit::emu
