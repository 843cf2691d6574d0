#include "builtins/library/SingleSums.h"

#include <cfloat>

using namespace llvm;

namespace culprit::interp {

namespace {

constexpr uint32_t SingleRange =
    makeTag(State::Range, uint32_t(Format::Single) << range::FormatShift);
/// A distance below this is kept in a value as it is.
constexpr uint32_t LongDistance = 1U << range::MantissaBits;
/// No narrow interval round a single below this reaches infinity.
constexpr uint32_t HugeSingle = 0x7e00'0000;

/// Between the bits of a single and its ordinal, either way.
constexpr uint32_t flipNegative(uint32_t Word) { return Word ^ (-(Word >> 31) >> 1); }
double singleAt(uint32_t Ordinal) { return std::bit_cast<float>(flipNegative(Ordinal)); }
int32_t ordinalOf(float Number) {
  return static_cast<int32_t>(flipNegative(std::bit_cast<uint32_t>(Number)));
}

struct RowOfSums {
  const double *Samples, *Magnitudes, *Middles, *Radii, *ColumnGrains;
  double Grain;
};

/// Adds a row of sums to singles, each with its distances to its bounds. One that is `LongDistance`
/// or more marks a cell that is not done here. It has no branch, so that it is vectorised.
CULPRIT_VECTORIZED void addRow(RowOfSums Row, SumError Error, size_t Count,
                               uint32_t *__restrict Bits, uint32_t *__restrict Below,
                               uint32_t *__restrict Above) {
  for (size_t I = 0; I < Count; ++I) {
    uint32_t Given = flipNegative(Bits[I]), Spread = Below[I] | Above[I];
    double Least = singleAt(Given - Below[I]), Most = singleAt(Given + Above[I]);
    double Products = Row.Magnitudes[I], Size = std::max(std::abs(Least), std::abs(Most));
    double Lost = Error(Products, Size), Total = Products + Size;
    bool Done = (Spread < LongDistance) & (Total + Lost <= FLT_MAX) & (Total != 0);

    double OfFactors = Row.Grain * Row.ColumnGrains[I], OfAddend = grainOf(Size);
    double Grain = std::min(Products == 0 ? HUGE_VAL : OfFactors, Least == Most ? OfAddend : 0);
    bool IsExact = (Grain >= FLT_MIN) & Error.isExact(Total, Grain);
    double Radius = (IsExact ? 0 : Lost) + Row.Radii[I];
    double Low = Least + Row.Middles[I] - Radius, High = Most + Row.Middles[I] + Radius;

    auto Sample = static_cast<float>(Row.Samples[I] + singleAt(Given));
    auto NearLow = static_cast<float>(Low), NearHigh = static_cast<float>(High);
    int32_t Middle = ordinalOf(Sample);
    int32_t First = std::min(Middle, ordinalOf(NearLow) - (NearLow > Low));
    int32_t Last = std::max(Middle, ordinalOf(NearHigh) + (NearHigh < High));
    Bits[I] = std::bit_cast<uint32_t>(Sample);
    Below[I] = Done ? uint32_t(Middle) - uint32_t(First) : UINT32_MAX;
    Above[I] = uint32_t(Last) - uint32_t(Middle);
  }
}

} // namespace

std::vector<uint32_t> addToSingles(const Tile &Left, const Tile &Right, const TileSums &Sums,
                                   const SumError &Error, bool Concrete, const Matrix &Addend,
                                   Matrix &Result) {
  size_t Columns = Result.Columns, Count = Result.Values.size();
  auto Words = std::make_unique_for_overwrite<uint32_t[]>(3 * Count);
  uint32_t *Bits = Words.get(), *Below = Bits + Count, *Above = Below + Count;
  for (auto [I, V] : enumerate(Addend.Values)) {
    uint64_t Distances = V.Tag ? uint64_t(V.Tag ^ SingleRange) << 32 | V.Object : 0;
    // Any other state or flag lands among the high bits of a distance.
    bool Fits =
        !(Distances >> 2 * range::DistanceBits) && magnitude(Format::Single, V.Bits) < HugeSingle;
    Bits[I] = V.Bits;
    Below[I] = Fits ? Distances & lowBits(range::DistanceBits) : LongDistance;
    Above[I] = Distances >> range::DistanceBits;
  }

  std::vector<double> Zeros(Columns), Grains(Columns);
  for (auto [Grain, Column] : zip(Grains, Right.Lines))
    Grain = Column.Grain;
  for (auto [Index, Row] : enumerate(Left.Lines)) {
    size_t From = Index * Right.Pitch, To = Index * Columns;
    const double *Samples = &Sums.Samples[From];
    auto RowOr = [&](const std::vector<double> &All, const double *Otherwise) {
      return All.empty() ? Otherwise : &All[From];
    };
    addRow({Samples, &Sums.Magnitudes[From], RowOr(Sums.Middles, Samples),
            RowOr(Sums.Radii, Zeros.data()), Grains.data(), Row.Grain},
           Error, Columns, Bits + To, Below + To, Above + To);
  }

  std::vector<uint32_t> Others;
  for (auto [I, V] : enumerate(Result.Values)) {
    if ((Below[I] | Above[I]) >= LongDistance) [[unlikely]]
      Others.push_back(I);
    uint64_t Distances = Concrete ? 0 : Below[I] | uint64_t(Above[I]) << range::DistanceBits;
    V = {Bits[I], static_cast<uint32_t>(Distances),
         Distances ? SingleRange | static_cast<uint32_t>(Distances >> 32) : 0};
  }
  return Others;
}

} // namespace culprit::interp
