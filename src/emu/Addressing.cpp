#include "Addressing.h"

namespace culprit::emu {
namespace {

/// Reads a buffer descriptor into `Result`, and returns what to add to each lane's offset.
uint64_t bufferBase(const Addressing &A, Wave &W, Addresses &Result) {
  const unsigned Reg = A.Descriptor.Reg;
  const uint64_t Start = W.read(Operand::scalar(Reg, 2), Type::U64);
  const uint64_t Base = Start & lowBits(48);
  const uint32_t Offset = W.read(A.Scalar, Type::U32);
  const bool AddsLane = W.scalar(Reg + 3) >> 23 & 1;
  if (AddsLane) {
    Result.In = Space::Private;
    return W.stackOffset(Base + int32_t(Offset));
  }
  if (Start != Base)
    throw unsupported("a buffer descriptor with a stride or a swizzle is not emulated");
  // As LLVM documents its intrinsics, the scalar offset is not part of the range check.
  Result.Begin = Base + Offset;
  Result.End = Result.Begin + W.scalar(Reg + 2);
  return Result.Begin;
}

} // namespace

void Addressing::compute(Wave &W, Addresses &Result) const {
  uint64_t Base = 0;
  switch (Kind) {
  case MemoryKind::Flat:
    Result.In = Space::Flat;
    break;
  case MemoryKind::Global:
    Base = W.read(Scalar, Type::U64);
    break;
  case MemoryKind::Scratch:
    Result.In = Space::Private;
    Base = W.flatScratchOffset() + W.read(Scalar, Type::U32);
    break;
  case MemoryKind::Buffer:
    Base = bufferBase(*this, W, Result);
    break;
  case MemoryKind::Local:
    Result.In = Space::Local;
    break;
  }
  const uint32_t *Low = Vector.isVector() ? W.vector(Vector.Reg) : nullptr;
  const uint32_t *High = Vector.Count == 2 ? W.vector(Vector.Reg + 1) : nullptr;
  forEachLane(W.exec(), [&](unsigned Lane) {
    const uint64_t Own = (Low ? Low[Lane] : 0) + (High ? uint64_t(High[Lane]) << 32 : 0) + Offset;
    Result.Of[Lane] = Base + (Kind == MemoryKind::Buffer ? uint32_t(Own) : Own);
  });
}

} // namespace culprit::emu
