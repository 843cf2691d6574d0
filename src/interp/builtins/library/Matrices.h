// Products of matrices that are spread over the lanes of a warp.
#pragma once

#include "builtins/library/Library.h"

namespace culprit::interp {

/// What a matrix holds.
struct Entry {
  enum class Kind : uint8_t { Unsigned, Signed, Float, TensorFloat, SmallFloat };
  Kind Is = Kind::Unsigned;
  unsigned Width = 0;
  Format Float = Format::Single;
  const llvm::fltSemantics *Small = nullptr;

  static Entry of(Format F) { return {Kind::Float, widthOf(F), F}; }
  bool isInteger() const { return Is <= Kind::Signed; }
};

/// A float of eight bits as a half, which holds it exactly.
Value widenSmallFloat(Context &C, const llvm::fltSemantics &Small, Value Byte);

struct Cell {
  unsigned Row = 0, Column = 0;
};

class Matrix {
public:
  Matrix(unsigned Rows, unsigned Columns) : Rows(Rows), Columns(Columns), Values(Rows * Columns) {}
  Value &operator[](Cell At) { return Values.at(At.Row * Columns + At.Column); }

  unsigned Rows, Columns;
  std::vector<Value> Values;
};

/// Each lane's share of a matrix.
struct Fragment {
  /// The cell that a lane holds as its `Index`th entry, counting from the lowest bits.
  using Layout = std::function<Cell(unsigned Lane, unsigned Index)>;

  Reg Held;
  Entry Of;
  Layout At;
  /// Where each lane's entries are among a matrix's values, once that has been asked.
  mutable std::vector<uint32_t> Places = {};

  llvm::SmallVector<Value, 16> entries(Lane &L) const;
  void assign(Lane &L, llvm::function_ref<Value(unsigned Index)> EntryAt) const;
  Matrix gather(Participants &All, unsigned Rows, unsigned Columns) const;
  void scatter(Participants &All, Matrix &From) const;

private:
  const uint32_t *placesOf(Lane &L, unsigned Count, unsigned Columns) const;
};

/// How a chip's matrix unit adds. It takes a block of exact products and the sum so far, aligns
/// them to the largest exponent, cuts each off after so many fraction bits, and adds them exactly.
struct MatrixUnit {
  unsigned BlockSize = 0;
  int AlignedBits = 0;
  int ResultBits = 0;   ///< The fraction bits that it keeps of a sum of single precision.
  bool Checked = false; ///< Against that chip.
};

struct Product {
  Entry D, A, B, C;
  bool Saturate = false;
  bool CountsDifferences = false; ///< Of bits: `xor` in place of multiplication.
  std::optional<MatrixUnit> Unit = std::nullopt;

  /// `A * B + C`. A float's bounds hold the unit's result and, unless `Facts::Truncated` is set,
  /// the exact one. Without a unit, they hold those of any order and any truncation.
  Matrix operator()(Context &In, Matrix &Left, Matrix &Right, Matrix &Addend) const;
};

/// Has all the lanes of a warp, which must have `Lanes` of them, do something together.
void meetWholeWarp(Site &S, unsigned Lanes, Site::Together Run);

struct Shape {
  unsigned M = 0, N = 0, K = 0;
};
/// `How` says all but the types, which are those of the fragments.
void emitMatrixProduct(Site &S, unsigned Lanes, Shape Size, const Fragment &D, const Fragment &A,
                       const Fragment &B, const Fragment &C, Product How = {});

} // namespace culprit::interp
