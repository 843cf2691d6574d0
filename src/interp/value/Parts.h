// How a value of any type is spread over slots.
#pragma once

#include "value/Context.h"
#include "value/Span.h"

#include <llvm/IR/DataLayout.h>

namespace culprit::interp {

/// What one slot holds.
struct Part {
  unsigned Width = 0;
  std::optional<Format> Float;
};

/// Throws an unsupported error for a type that cannot be held.
unsigned slotCount(llvm::Type *T);
/// The first slot of the field that `extractvalue` would name by these indices.
unsigned fieldSlot(llvm::Type *T, llvm::ArrayRef<unsigned> Indices);
llvm::SmallVector<Part, 4> partsOf(llvm::Type *T, const llvm::DataLayout &DL);

/// In bits, of a scalar or of a vector's elements.
unsigned scalarWidth(llvm::Type *T, const llvm::DataLayout &DL);
/// 1 for anything but a vector.
unsigned laneCount(const llvm::Type *T);

/// Cuts a string of bits, lowest first, at other places. `To` may ask for fewer bits than there
/// are.
void regroup(Context &C, llvm::ArrayRef<Piece> From, llvm::ArrayRef<Part> To, Value *Result);

std::string toString(const llvm::Type &T);

} // namespace culprit::interp
