// Follows the data of one lane, and of the scalar unit, from instruction to instruction.
//
// It knows nothing of other lanes or waves: a value that comes from one is shown, but not its
// origin. Of control flow it keeps only the last conditional branches.
#pragma once

#include "culprit/emu/Emulator.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace culprit::emu {

struct Instruction;

/// A scalar register, one lane of a vector register, or a byte at a flat address.
struct Location {
  enum class Kind : uint8_t { Scalar, Vector, Memory };
  Kind Is;
  uint8_t Lane;
  uint64_t Index;

  static Location scalar(unsigned Reg) { return {Kind::Scalar, 0, Reg}; }
  static Location vector(unsigned Reg, unsigned Lane) { return {Kind::Vector, uint8_t(Lane), Reg}; }
  static Location memory(uint64_t Address) { return {Kind::Memory, 0, Address}; }
  uint64_t key() const { return Index << 8 | Lane << 2 | unsigned(Is); }
};

class Tracer {
public:
  /// How many of a wave's last instructions are worth recording.
  static constexpr uint64_t Window = 100'000;

  explicit Tracer(unsigned Lane) : Lane(Lane) {}
  unsigned lane() const { return Lane; }
  /// Nothing stands for the whole wave.
  bool follows(std::optional<unsigned> Other) const { return Other.value_or(Lane) == Lane; }

  void begin(const Instruction &I);
  void read(Location From, uint32_t Value);
  void wrote(Location To, uint32_t Value);

  /// What led to the last instruction that began.
  Explanation explain(llvm::function_ref<std::string(uint64_t Address)> PlaceOf) const;

private:
  struct Access {
    Location At;
    uint32_t Value;
  };
  struct Step {
    const Instruction *Of;
    std::vector<Access> Reads, Writes;
    std::vector<size_t> Producers;
  };
  struct Origin {
    size_t Step;
    uint32_t Value;
  };
  std::string describe(const std::vector<Access> &Accesses) const;
  std::vector<size_t> roots() const;

  unsigned Lane;
  std::vector<Step> Steps;
  llvm::DenseMap<uint64_t, Origin> Origins;
};

} // namespace culprit::emu
