// The syntax of PTX as it stands inside a function: statements, blocks, labels and registers.
#pragma once

#include "code/Op.h"

namespace culprit::interp::ptx {

struct Operand {
  enum class Kind : uint8_t {
    Name,
    Integer,
    Single,  ///< `0f...`
    Double,  ///< `0d...`, or a decimal fraction.
    Address, ///< `[Items[0] + Bits]`
    List,    ///< `{a, b}`
    Pair,    ///< `d|p`
  };
  Kind Is = Kind::Name;
  llvm::StringRef Name;
  uint64_t Bits = 0;
  bool Negated = false; ///< `!p`
  std::vector<Operand> Items;

  // What a name stands for, once it is looked up. The sink `_` stands for nothing.
  Reg Register;
  unsigned Space = 0; ///< Of the pointer that an intrinsic was given.
};

struct Statement {
  enum class Kind : uint8_t { Instruction, Declaration, Label };
  Kind Is = Kind::Instruction;
  /// An opcode with its modifiers, a register's type, or a label.
  llvm::StringRef Name;
  std::optional<Operand> Guard;
  /// Of a declaration, the names; `Bits` is the count of `r<4>`.
  std::vector<Operand> Operands;
  unsigned Block = 0;
};

struct Listing {
  std::vector<Statement> Statements;
  /// The block around each block. Block 0 is the whole text.
  std::vector<unsigned> Parents{0};
};

/// A name may be `#N`, which is no PTX: it stands for an operand of the call. The listing points
/// into the text. Throws an unsupported error for what it cannot read.
Listing parse(llvm::StringRef Text);

} // namespace culprit::interp::ptx
