#pragma once

#include "Numbers.h"

#include <llvm/ADT/StringRef.h>

namespace culprit::emu {

/// What an atomic instruction leaves in memory, in any address space.
struct Atomic {
  struct Inputs {
    uint64_t Old, First, Second; ///< Extended to 64 bits, as `As` says.
    Type As;
    FloatMode Mode;
  };
  uint64_t (*Update)(const Inputs &) = nullptr;
  Type As = Type::None; ///< For a packed addition, the type of each half.
  unsigned Words = 1;   ///< Of the value in memory.
  unsigned Operands = 1;

  uint64_t apply(uint64_t Old, uint64_t First, uint64_t Second, FloatMode Mode) const {
    const auto Widen = [&](uint64_t Value) { return extend(Value, 32 * Words, isSigned(As)); };
    return Update({Widen(Old), Widen(First), Widen(Second), As, Mode});
  }
};

/// By what follows `ds_` or `atomic_` in any generation's spelling: "smin_x2", "min_rtn_i64".
std::optional<Atomic> findAtomic(llvm::StringRef Name);

} // namespace culprit::emu
