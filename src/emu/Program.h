#pragma once

#include "CodeObject.h"
#include "Decode.h"

namespace culprit::emu {

/// A code object's instructions for one wave size. Each is decoded when a wave first reaches it, so
/// one that we do not know only matters if it runs.
class Program {
public:
  Program(const CodeObject &Object, Memory &Global, unsigned WaveSize);

  /// Stops with a fault for an address outside the code.
  const Instruction &at(uint64_t Address) {
    const uint64_t Index = std::rotr(Address - Object.Code.Address, 2);
    return Index < Decoded.size() && Decoded[Index] ? *Decoded[Index] : decodeAt(Address);
  }

private:
  const Instruction &decodeAt(uint64_t Address);

  const CodeObject &Object;
  Memory &Global;
  unsigned WaveSize;
  std::vector<std::unique_ptr<Instruction>> Decoded; ///< One per word.
};

} // namespace culprit::emu
