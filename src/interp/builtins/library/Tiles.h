// A matrix of values as plain arrays of numbers, which the host multiplies with vector
// instructions.
#pragma once

#include "builtins/library/Matrices.h"

// Has a function compiled for wider vectors too, which the loader picks if the host has them. Both
// versions round alike, since nothing is contracted.
#if defined(__x86_64__) && defined(__GLIBC__)
#define CULPRIT_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define CULPRIT_VECTORIZED
#endif

namespace culprit::interp {

/// One factor of a product. A line is a row of the left factor, or a column of the right one.
class Tile {
public:
  /// Lines are padded with zeros to a multiple of this.
  static constexpr unsigned Chunk = 8;

  struct Line {
    /// Every entry is a multiple of this power of two. It is 0 if one is an interval.
    double Grain = HUGE_VAL;
    bool Bounded = true; ///< No entry is poison, undef, free, infinite or a NaN.
    bool Loose = false;
    /// In a high-precision run: the largest share of error in an entry, and where it comes from.
    double Share = 0;
    OriginId From = 0;
  };

  /// Without `Modelled`, a denormal may be flushed, and TensorFloat-32 rounded either way.
  Tile(Context &C, const Entry &Type, const Matrix &From, bool ByColumns, bool Modelled);

  unsigned Depth, Pitch;
  std::vector<Line> Lines;
  /// Each of these has entry `K` of line `I` at `K * Pitch + I`.
  std::vector<double> Sample;
  std::vector<double> Weight;         ///< What an adder takes the magnitude for.
  std::vector<double> Middle, Radius; ///< Empty while all entries are exact.
  std::vector<double> Untruncated;    ///< Of TensorFloat-32: with the bits that it lacks.

  const std::vector<double> &middle() const { return Middle.empty() ? Sample : Middle; }
  bool lostDigits() const { return !Untruncated.empty() && Untruncated != Sample; }

private:
  bool setExact(const Entry &Type, const Matrix &From, bool ByColumns, bool Modelled);
  void set(unsigned Index, unsigned K, const Bounds &Number, double LeastNormal);
};

/// Adds the product of an array of `Left` and one of `Right` to `Sums`, which has a row of
/// `Right.Pitch` numbers for each line of `Left`. An empty array stands for zeros.
void multiplyAdd(const Tile &Left, const std::vector<double> &A, const Tile &Right,
                 const std::vector<double> &B, std::vector<double> &Sums);

/// The lowest bit that is set, as a number; infinity for 0.
inline double grainOf(double Number) {
  uint64_t Bits = std::bit_cast<uint64_t>(std::abs(Number));
  return Bits == 0            ? HUGE_VAL
         : Bits & lowBits(52) ? std::abs(Number) - std::bit_cast<double>(Bits & (Bits - 1))
                              : std::abs(Number);
}

/// As `boundsOf`, but quick for what matrices mostly hold.
[[gnu::always_inline]] inline std::optional<Bounds> quickBoundsOf(Context &C, Format F, Value V) {
  double Number = toDouble(F, V.Bits);
  if (V.isExact())
    return Bounds{Number, Number, Number};
  if (!isRangeOf(V, F) || (V.Tag & (range::ProductFlag | range::NaNFlag)))
    return boundsOf(C, F, V);
  Span S = toSpan(F, V);
  return Bounds{toDouble(F, fromOrdinal(F, S.Low)), Number, toDouble(F, fromOrdinal(F, S.High)),
                S.Loose};
}

double leastNormalOf(const Entry &Type);

} // namespace culprit::interp
