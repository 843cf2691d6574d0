// Decoded code. Each operation names its handler and its slots; vectors are already split into
// lanes, constants are slots, and phis are copies on edges.
#pragma once

#include "value/IntOps.h"

#include <memory>
#include <vector>

namespace culprit::interp {

class Machine;
struct Op;

using Slot = uint32_t;

/// Runs an operation, and perhaps those after it. Gives the next one, or null to end the turn.
/// `R` is the frame: a handler that changes frames must return rather than go on.
using Handler = const Op *(*)(const Op *O, Value *R, Machine &M);

#if __has_cpp_attribute(clang::musttail)
#define CULPRIT_TAIL [[clang::musttail]] return
#define CULPRIT_GO(Next) CULPRIT_TAIL(Next)->Run(Next, R, M)
#else
#define CULPRIT_TAIL return
#define CULPRIT_GO(Next) return Next
#endif

struct Op {
  Handler Run = nullptr;
  Slot D = 0, A = 0, B = 0, C = 0; ///< The result and the operands, unless the handler says else.
  uint64_t Mask = 0;               ///< The bits of the result.
  union {
    uint64_t Imm = 0;
    const void *Extra;
  };
  const llvm::Instruction *I = nullptr;
  uint32_t E = 0, F = 0;
  uint8_t Width = 0, WidthB = 0, WidthC = 0;
  uint8_t Code = 0;
  bool NoUnsignedWrap : 1 = false, NoSignedWrap : 1 = false, Exact : 1 = false,
                        Disjoint : 1 = false, NonNegative : 1 = false, SameSign : 1 = false;

  template <class T> const T &extra() const { return *static_cast<const T *>(Extra); }
  IntFlags flags() const {
    return {NoUnsignedWrap, NoSignedWrap, Exact, Disjoint, NonNegative, SameSign};
  }
};

/// Handlers write a slot in two halves, and reading it whole at once would stall the processor.
[[gnu::always_inline]] inline void copySlot(Value &To, const Value &From) {
  uint64_t Bits = From.Bits;
  asm("" : "+r"(Bits));
  To = {Bits, From.Object, From.Tag};
}

/// One function.
struct Code {
  const llvm::Function *Source = nullptr;
  std::vector<Op> Ops;
  /// A frame holds the parameters, then the results of instructions, then a copy of `Constants`.
  Slot ValueSlots = 0;
  std::vector<Value> Constants;
  std::vector<std::shared_ptr<const void>> Extras;

  size_t frameSlots() const { return ValueSlots + Constants.size(); }
};

/// The slots of one value.
struct Reg {
  Slot First = 0;
  llvm::Type *Type = nullptr;

  /// Of a vector; a scalar stands for itself in every lane.
  Reg lane(unsigned Index) const;
  /// Of a struct or an array.
  Reg field(unsigned Index) const;
};

} // namespace culprit::interp
