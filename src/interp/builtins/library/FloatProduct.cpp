// Products of floats of 32 bits or fewer are exact in a double, and their sums are good to far more
// digits than any matrix unit keeps. So each cell is its exact sum, widened by what the unit may
// lose. A unit that keeps few digits loses too much for that, and is followed term by term.
//
// The bounds of such a unit, and of one that cuts its factors short, do not hold the exact result.
// A second run adds that at the outputs, since bounds that held both would grow with each product.
#include "builtins/library/FloatProduct.h"

#include "builtins/library/Numbers.h"
#include "builtins/library/SingleSums.h"
#include "value/Residuals.h"

using namespace llvm;

namespace culprit::interp {

namespace {

/// No matrix unit keeps fewer digits of a sum of 8-bit floats.
constexpr int SmallFloatPrecision = 12;
constexpr int SingleBits = fractionBits(Format::Single);

/// The arithmetic of a unit on exact factors of eight bits, bit for bit.
class TermByTerm {
public:
  TermByTerm(const Product &How, const Tile &Left, const Tile &Right)
      : Unit(*How.Unit), Result(How.D.Float), Depth(Left.Depth), A(Left), B(Right),
        LeastAddend(std::ilogb(leastNormalOf(How.C))) {}

  /// Nothing if the addend spans too many exponents.
  std::optional<Bounds> operator()(Cell At, std::optional<Bounds> Sum) const {
    for (unsigned K = 0; Sum && K < Depth; K += Unit.BlockSize)
      Sum = addBlock(At.Row * Depth + K, At.Column * Depth + K, *Sum);
    return Sum;
  }

private:
  static constexpr int16_t NoExponent = -100, MaxExponents = 3;

  /// Line by line.
  struct Factors {
    std::vector<float> Numbers;
    std::vector<int16_t> Exponents;

    explicit Factors(const Tile &From) {
      for (unsigned Index = 0; Index < From.Lines.size(); ++Index) {
        for (unsigned At = Index; At < From.Sample.size(); At += From.Pitch) {
          Numbers.push_back(static_cast<float>(From.Sample[At]));
          Exponents.push_back(From.Weight[At] == 0 ? 2 * NoExponent : exponentOf(From.Weight[At]));
        }
      }
    }
  };

  static int16_t exponentOf(double Size) {
    return static_cast<int16_t>((std::bit_cast<uint64_t>(Size) >> 52 & 0x7ff) - 1023);
  }
  static double power(int Exponent) {
    return std::bit_cast<double>(uint64_t(Exponent + 1023) << 52);
  }

  std::optional<Bounds> addBlock(unsigned Row, unsigned Column, const Bounds &Addend) const {
    int16_t Top = NoExponent;
    for (unsigned K = 0; K < Unit.BlockSize; ++K)
      Top = std::max(Top, static_cast<int16_t>(A.Exponents[Row + K] + B.Exponents[Column + K]));
    auto Alignment = [&](double Number) {
      return Number == 0 ? Top : std::max<int>({Top, exponentOf(Number), LeastAddend});
    };
    int Least = Alignment(std::clamp(0.0, Addend.Low, Addend.High));
    int Most = std::max(Alignment(Addend.Low), Alignment(Addend.High));
    if (Most - Least > MaxExponents || Least == NoExponent)
      return std::nullopt;
    Bounds Sum{HUGE_VAL, 0, -HUGE_VAL, Addend.Loose};
    for (int Exponent = Least; Exponent <= Most; ++Exponent) {
      double Scale = power(Unit.AlignedBits - Exponent), Step = power(Exponent - Unit.AlignedBits);
      int32_t Units = 0;
      for (unsigned K = 0; K < Unit.BlockSize; ++K)
        Units += static_cast<int32_t>(A.Numbers[Row + K] * B.Numbers[Column + K] *
                                      static_cast<float>(Scale));
      auto With = [&](double Number) {
        return round((Units + static_cast<int32_t>(Number * Scale)) * Step);
      };
      Sum.Low = std::min(Sum.Low, With(Addend.Low));
      Sum.High = std::max(Sum.High, With(Addend.High));
      if (Exponent == Alignment(Addend.Sample))
        Sum.Sample = With(Addend.Sample);
    }
    return Sum;
  }

  double round(double Sum) const {
    if (Result != Format::Single)
      return toDouble(Result, fromDouble(Result, Sum));
    return std::bit_cast<double>(std::bit_cast<uint64_t>(Sum) & ~lowBits(52 - Unit.ResultBits));
  }

  MatrixUnit Unit;
  Format Result;
  unsigned Depth;
  Factors A, B;
  int LeastAddend;
};

int anyOrderPrecision(const Product &How) {
  int Precision = static_cast<int>(fractionBits(How.D.Float)) - (How.D.Float == Format::Single);
  return How.A.Small ? std::min(Precision, SmallFloatPrecision) : Precision;
}

/// Any cell, slowly: of doubles, or with an operand that has no finite bounds.
class CellByCell {
public:
  CellByCell(Context &C, const Product &How, Matrix &Left, Matrix &Right)
      : C(C), How(How), Depth(Left.Columns), Columns(Right.Columns) {
    for (Value V : Left.Values)
      Lefts.push_back(factorOf(How.A, V));
    for (Value V : Right.Values)
      Rights.push_back(factorOf(How.B, V));
  }

  Value operator()(Cell At, Value Addend) const {
    AnyOrderSum Sum(How.D.Float, anyOrderPrecision(How));
    Sum.add(C, How.C.Float, Addend);
    for (unsigned K = 0; K < Depth; ++K)
      Sum.add(Lefts[At.Row * Depth + K], Rights[K * Columns + At.Column]);
    return Sum.total(C);
  }

private:
  AnyOrderSum::Factor factorOf(const Entry &Type, Value V) const {
    constexpr float TensorFloatUlps = 0x1p13F;
    if (Type.Small)
      return {C, Format::Half, widenSmallFloat(C, *Type.Small, V)};
    if (Type.Is == Entry::Kind::TensorFloat)
      V = widen(C, Format::Single, V, TensorFloatUlps);
    return {C, Type.Float, V};
  }

  Context &C;
  const Product &How;
  unsigned Depth, Columns;
  std::vector<AnyOrderSum::Factor> Lefts, Rights;
};

class TileProduct {
public:
  TileProduct(Context &C, const Product &How, Matrix &Left, Matrix &Right)
      : C(C), How(How), A(C, How.A, Left, false, How.Unit.has_value()),
        B(C, How.B, Right, true, How.Unit.has_value()),
        Error(How.Unit ? SumError(How.D.Float, A.Depth, *How.Unit)
                       : SumError(How.D.Float, A.Depth, anyOrderPrecision(How))),
        Largest(toDouble(How.D.Float, infinityBits(How.D.Float) - 1)),
        LeastNormal(leastNormalOf(How.D)) {
    multiplyAdd(A, A.Sample, B, B.Sample, Sums.Samples);
    multiplyAdd(A, A.Weight, B, B.Weight, Sums.Magnitudes);
    if (C.Precise)
      multiplyAdd(A, A.Untruncated, B, B.Untruncated, Untruncated);
    if (!A.Middle.empty() || !B.Middle.empty()) {
      multiplyAdd(A, A.middle(), B, B.middle(), Sums.Middles);
      multiplyAdd(A, A.Radius, B, B.Weight, Sums.Radii);
      multiplyAdd(A, A.Weight, B, B.Radius, Sums.Radii);
    }
    if (How.Unit && How.Unit->AlignedBits < SingleBits)
      Terms.emplace(How, A, B);
    // Without a unit, the factors' own bounds hold what truncation drops.
    C.Seen.Truncated |= Terms || (How.Unit && (A.lostDigits() || B.lostDigits()));
  }

  /// Sets the cells that need no special care, and gives the indices of the others. Nothing if
  /// that is all of them.
  std::optional<std::vector<uint32_t>> computeCommon(const Matrix &Addend, Matrix &Result) const {
    auto IsPlain = [](const Tile::Line &Each) { return Each.Bounded && !Each.Loose; };
    if (!addsSingles() || Terms || C.Precise || !all_of(A.Lines, IsPlain) ||
        !all_of(B.Lines, IsPlain))
      return std::nullopt;
    return addToSingles(A, B, Sums, Error, C.Concrete, Addend, Result);
  }

  /// False if an operand or the result has no finite bounds.
  bool compute(Cell At, Value Given, Value &Result) const {
    // Nearly all sums are singles, and knowing that makes their code several times shorter.
    if (addsSingles())
      return compute(Format::Single, Format::Single, At, Given, Result);
    return compute(How.D.Float, How.C.Float, At, Given, Result);
  }

private:
  bool addsSingles() const {
    return How.D.Float == Format::Single && How.C.Float == Format::Single;
  }

  [[gnu::always_inline]] bool compute(Format Sum, Format Added, Cell At, Value Given,
                                      Value &Result) const {
    const Tile::Line &Row = A.Lines[At.Row], &Column = B.Lines[At.Column];
    std::optional<Bounds> Addend = quickBoundsOf(C, Added, Given);
    if (!Row.Bounded || !Column.Bounded || !Addend)
      return false;
    unsigned Index = At.Row * B.Pitch + At.Column;
    double Products = Sums.Magnitudes[Index], Grain = Row.Grain * Column.Grain;
    double Size = std::max(std::abs(Addend->Low), std::abs(Addend->High));
    double Lost = Error(Products, Size);
    if (!(Products + Size + Lost <= Largest))
      return keepsAddend(*Addend, Products, Result);
    std::optional<Bounds> Chip;
    if (Terms && Row.Grain != 0 && Column.Grain != 0)
      Chip = (*Terms)(At, Addend);
    uint64_t Sample = fromDouble(Sum, Chip ? Chip->Sample : Sums.Samples[Index] + Addend->Sample);
    if (C.Concrete) {
      Result = C.Precise ? withError(At, Given, exact(Sample)) : exact(Sample);
      return true;
    }
    if (Products == 0 || Error.isExact(Products, Grain)) {
      Grain = std::min(Products == 0 ? HUGE_VAL : Grain,
                       Addend->Low == Addend->High ? grainOf(Size) : 0);
      Lost = Grain >= LeastNormal && Error.isExact(Products + Size, Grain) ? 0 : Lost;
    }
    double Middle = Sums.Middles.empty() ? Sums.Samples[Index] : Sums.Middles[Index];
    double Radius = Lost + (Sums.Radii.empty() ? 0 : Sums.Radii[Index]);
    double Low = Chip ? Chip->Low : Addend->Low + Middle - Radius;
    double High = Chip ? Chip->High : Addend->High + Middle + Radius;
    Span S = Span::point(toOrdinal(Sum, Sample));
    S.include(ordinalBelow(Sum, Low));
    S.include(ordinalAbove(Sum, High));
    // Zeros that are all negative may sum to either.
    if (Products == 0 && Size == 0 && std::signbit(Addend->Low))
      S.include(-1);
    S.Loose = Row.Loose || Column.Loose || Addend->Loose;
    Result = fromSpan(Sum, S);
    return true;
  }

  /// An infinity, which attention adds to mask a score, outweighs all that is finite.
  bool keepsAddend(const Bounds &Addend, double Products, Value &Result) const {
    Result = floatOf(How.D.Float, Addend.Sample);
    return std::isinf(Addend.Low) && Addend.Low == Addend.High && 2 * Products <= Largest;
  }

  Value withError(Cell At, Value Given, Value Rounded) const {
    const Tile::Line &Row = A.Lines[At.Row], &Column = B.Lines[At.Column];
    unsigned Index = At.Row * B.Pitch + At.Column;
    PreciseFloat Addend = preciseOf(C, How.C.Float, Given);
    double Unrounded = (Untruncated.empty() ? Sums.Samples : Untruncated)[Index] +
                       toDouble(How.C.Float, Given.Bits);
    PreciseFloat Sum{Addend.Number + Sums.Middles[Index],
                     std::abs(Unrounded - toDouble(How.D.Float, Rounded.Bits)), roundingOrigin(C)};
    if (Sums.Radii[Index] > Sum.Share)
      Sum = {Sum.Number, Sums.Radii[Index], Row.Share > Column.Share ? Row.From : Column.From};
    // What the steps of one long sum lose adds up.
    if (Addend.Share > Sum.Share)
      Sum.From = Addend.From;
    Sum.Share += Addend.Share;
    return withResidual(How.D.Float, Rounded, Sum);
  }

  Context &C;
  const Product &How;
  Tile A, B;
  SumError Error;
  double Largest, LeastNormal;
  TileSums Sums;
  std::vector<double> Untruncated; ///< In a high-precision run: as `Sums.Samples`.
  std::optional<TermByTerm> Terms;
};

/// As a unit would have it that keeps the digits of a single.
Product widened(Product How) {
  if (How.Unit && How.A.Is == Entry::Kind::TensorFloat)
    How.A = How.B = Entry::of(Format::Single);
  if (How.Unit && How.Unit->AlignedBits < SingleBits)
    How.Unit->AlignedBits = How.Unit->ResultBits = SingleBits;
  return How;
}

} // namespace

Matrix multiplyFloats(Context &C, const Product &Given, Matrix &Left, Matrix &Right,
                      Matrix &Addend) {
  const Product How = C.WideProducts ? widened(Given) : Given;
  Matrix Result(Left.Rows, Right.Columns);
  std::optional<TileProduct> Quick;
  std::optional<CellByCell> Slow;
  if (How.D.Float != Format::Double)
    Quick.emplace(C, How, Left, Right);
  C.Seen.ModelUnchecked |= How.Unit && !How.Unit->Checked;
  auto Compute = [&](unsigned Index) {
    Cell At{Index / Result.Columns, Index % Result.Columns};
    if (Quick && Quick->compute(At, Addend.Values[Index], Result.Values[Index]))
      return;
    if (!Slow)
      Slow.emplace(C, How, Left, Right);
    Result.Values[Index] = (*Slow)(At, Addend.Values[Index]);
  };
  if (auto Others = Quick ? Quick->computeCommon(Addend, Result) : std::nullopt)
    for_each(*Others, Compute);
  else
    for_each(seq<unsigned>(Result.Values.size()), Compute);
  return Result;
}

} // namespace culprit::interp
