// The commonest cells of a product, many at a time: singles with finite and narrow bounds. Each
// gets the value that FloatProduct.cpp defines.
#pragma once

#include "builtins/library/Tiles.h"

#include <llvm/Support/MathExtras.h>

namespace culprit::interp {

/// How far a sum may be from the exact one, given the magnitudes of its products and its addend.
class SumError {
public:
  /// In any order, where each addition keeps `Precision` bits below the sum of all magnitudes.
  SumError(Format Result, unsigned Depth, int Precision)
      : OfTotal((Depth + 1) * std::ldexp(2.0, -Precision)),
        Least((Depth + 1) * leastNormalOf(Entry::of(Result))),
        ExactBelow(std::ldexp(1.0, Precision)) {}

  /// The last rounding to the result's own format is left to the caller.
  SumError(Format Result, unsigned Depth, const MatrixUnit &Unit)
      : Least((Depth + 1) * ulpAt(Result, 0)) {
    unsigned Blocks = llvm::divideCeil(Depth, Unit.BlockSize);
    int Kept = std::min<int>(Unit.ResultBits, fractionBits(Result));
    unsigned Roundings = Blocks - (Kept == static_cast<int>(fractionBits(Result)));
    (Blocks == 1 ? OfLargest : OfTotal) = std::ldexp(Depth + Blocks, -Unit.AlignedBits);
    OfTotal += std::ldexp(Roundings, -Kept);
    ExactBelow = std::ldexp(1.0, std::min(Kept, Unit.AlignedBits));
  }

  double operator()(double Products, double Addend) const {
    return OfLargest * std::max(Products, Addend) + OfTotal * (Products + Addend) + Least;
  }
  /// Whether nothing is lost of terms that are all multiples of `Grain`.
  bool isExact(double Total, double Grain) const { return Total < Grain * ExactBelow; }

private:
  double OfLargest = 0, OfTotal = 0, Least = 0, ExactBelow = 0;
};

/// Of each cell, as `multiplyAdd` lays them out. All but the first two may be empty.
struct TileSums {
  std::vector<double> Samples, Magnitudes, Middles, Radii;
};

/// Sets what cells it can, and gives the indices of the others. All lines must be bounded, and none
/// loose. With `Concrete`, a result is only its sample.
std::vector<uint32_t> addToSingles(const Tile &Left, const Tile &Right, const TileSums &Sums,
                                   const SumError &Error, bool Concrete, const Matrix &Addend,
                                   Matrix &Result);

} // namespace culprit::interp
