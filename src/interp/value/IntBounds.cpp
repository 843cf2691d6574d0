#include "value/IntBounds.h"

#include "value/IntRules.h"

using namespace llvm;

namespace culprit::interp {

namespace {

/// An integer's `Range` holds four fields: how many low bits are fixed, a shift, and the distances
/// down and up, which count in units of that shift.
constexpr unsigned ShiftBits = 6, UnitBits = 20;

struct Distances {
  uint64_t Down = 0, Up = 0;
  unsigned FixedBits = 0;
};

Distances distancesOfInteger(Value V) {
  uint64_t Fields = uint64_t(V.Tag) << 32 | V.Object;
  unsigned Shift = Fields >> ShiftBits & lowBits(ShiftBits);
  return {(Fields >> 2 * ShiftBits & lowBits(UnitBits)) << Shift,
          (Fields >> (2 * ShiftBits + UnitBits) & lowBits(UnitBits)) << Shift,
          static_cast<unsigned>(Fields & lowBits(ShiftBits))};
}

/// Rounds the distances outward if they are long.
Value integerRange(const APInt &Sample, const Distances &To, bool Loose) {
  unsigned Length = std::bit_width(To.Down | To.Up);
  unsigned Shift = Length <= To.FixedBits + UnitBits ? To.FixedBits : Length - UnitBits + 1;
  auto Units = [&](uint64_t Distance) { return divideCeil(Distance, uint64_t(1) << Shift); };
  uint64_t Fields = To.FixedBits | Shift << ShiftBits | Units(To.Down) << 2 * ShiftBits |
                    Units(To.Up) << (2 * ShiftBits + UnitBits);
  return {Sample.getZExtValue(), static_cast<uint32_t>(Fields),
          makeTag(State::Range, Log2_32(Sample.getBitWidth() / 8) << range::FormatShift |
                                    range::IntegerFlag | (Loose ? range::LooseFlag : 0) |
                                    Fields >> 32)};
}

/// Of some bytes of a float whose sign is in the others.
Distances distancesOfFloat(Value V) {
  uint64_t Codes = uint64_t(V.Tag) << 32 | V.Object, Most = 0;
  for (uint64_t Code :
       {Codes & range::ToPlusZero, Codes >> range::DistanceBits & range::ToPlusZero})
    Most = std::max(Most, Code >= range::ToMinusZero || (V.Tag & range::NaNFlag)
                              ? ~uint64_t(0)
                              : (Code & lowBits(range::MantissaBits))
                                    << (Code >> range::MantissaBits));
  return {Most, Most};
}

/// Of the top bytes of a float, or all of them. Any below are not at hand, and may be anything.
void addTopOfFloat(IntBounds &To, Value V, unsigned Width) {
  Format F = range::format(V);
  unsigned Below = widthOf(F) - Width;
  uint64_t Least = V.Bits << Below, Most = Least | lowBits(Below);
  Span S = toSpan(F, {Least, V.Object, V.Tag});
  if (!isNaN(F, Most)) {
    Span Other = toSpan(F, {Most, V.Object, V.Tag});
    S.include(Other.Low);
    S.include(Other.High);
  }
  auto Add = [&](uint64_t Low, uint64_t High) {
    To.add(APInt(Width, Low >> Below), APInt(Width, High >> Below));
  };
  if (S.AnyNaN) {
    Add(infinityBits(F) + 1, signBit(F) - 1);
    Add(signBit(F) | (infinityBits(F) + 1), lowBits(widthOf(F)));
    return;
  }
  if (S.High >= 0)
    Add(fromOrdinal(F, std::max<int64_t>(S.Low, 0)), fromOrdinal(F, S.High));
  if (S.Low < 0)
    Add(fromOrdinal(F, std::min<int64_t>(S.High, -1)), fromOrdinal(F, S.Low));
}

/// Nothing if one of the integers is a NaN.
std::optional<Span> spanOf(Format F, uint64_t Sample, const IntBounds &Bounds) {
  Span S = Span::point(toOrdinal(F, Sample));
  S.Loose = Bounds.Loose;
  for (const ConstantRange &Range : Bounds.Ranges) {
    if (isNaN(F, Range.getUnsignedMax().getZExtValue()))
      return std::nullopt;
    S.include(toOrdinal(F, Range.getUnsignedMin().getZExtValue()));
    S.include(toOrdinal(F, Range.getUnsignedMax().getZExtValue()));
  }
  return S;
}

/// Drops the integers that lack the known bits from the ends of each range.
IntBounds restrict(const IntBounds &Bounds, const APInt &Sample, const APInt &Unknown) {
  unsigned Width = Sample.getBitWidth();
  APInt Fixed = APInt::getLowBitsSet(Width, Unknown.countr_zero()),
        Sign = APInt::getSignMask(Width);
  IntBounds Kept{.Loose = Bounds.Loose};
  for (const ConstantRange &Range : Bounds.Ranges) {
    APInt Low = Range.getUnsignedMin(), High = Range.getUnsignedMax();
    APInt Known = (Sample & ~(Unknown & Sign)) | (Low & Unknown & Sign), Open = Unknown & ~Sign;
    Low = APIntOps::umax(Low, Known & ~Open);
    High = APIntOps::umin(High, Known | Open);
    APInt Rise = (Sample - Low) & Fixed, Fall = (High - Sample) & Fixed;
    if (Low.ule(High) && Rise.ule(High - Low))
      Kept.add(Low + Rise, High - Fall);
  }
  return Kept;
}

std::optional<IntBounds> boundsOfPiece(Context &C, Piece Whole);

/// The top piece decides, and the others may add anything from their least to their greatest.
std::optional<IntBounds> boundsOfMix(Context &C, Piece Whole) {
  APInt Least(Whole.Width, 0), Most(Whole.Width, 0);
  IntBounds Result;
  unsigned Position = 0;
  for (const Piece &Each : C.pieces(Whole)) {
    std::optional<IntBounds> Own = boundsOfPiece(C, Each);
    if (!Own)
      return std::nullopt;
    Result.Loose |= Own->Loose;
    auto Placed = [&](const APInt &Bits) { return Bits.zext(Whole.Width) << Position; };
    if (Position + Each.Width == Whole.Width)
      for (const ConstantRange &Range : Own->Ranges)
        Result.add(Placed(Range.getUnsignedMin()) | Least, Placed(Range.getUnsignedMax()) | Most);
    Least |= Placed(Own->hull().getUnsignedMin());
    Most |= Placed(Own->hull().getUnsignedMax());
    Position += Each.Width;
  }
  return Result;
}

std::optional<IntBounds> boundsOfPiece(Context &C, Piece Whole) {
  auto [V, Width] = Whole;
  if (V.state() == State::Mixed)
    return boundsOfMix(C, Whole);
  if (V.state() == State::Range && !isProduct(V))
    return boundsOfRange(V, Width);
  return intBoundsOf(C, Integer(C, &V, Width));
}

/// Logic with a constant keeps the order of a range if it passes the upper of the bits that vary.
std::optional<ConstantRange> applyMask(IntOp Op, const ConstantRange &A, const APInt &Mask) {
  APInt Low = A.getUnsignedMin(), High = A.getUnsignedMax();
  APInt Varying = APInt::getLowBitsSet(A.getBitWidth(), (Low ^ High).getActiveBits());
  APInt Changed = (Op == IntOp::And ? ~Mask : Mask) & Varying;
  if (!Changed.isZero() && (Op == IntOp::Xor ? Changed != Varying : !Changed.isMask()))
    return std::nullopt;
  APInt X = compute(Op, Low, Mask, {}).Bits, Y = compute(Op, High, Mask, {}).Bits;
  return ConstantRange::getNonEmpty(APIntOps::umin(X, Y), APIntOps::umax(X, Y) + 1);
}

ConstantRange applyLogic(IntOp Op, const ConstantRange &A, const ConstantRange &B) {
  for (auto [Range, Other] : {std::pair(&A, &B), std::pair(&B, &A)})
    if (const APInt *Mask = Other->getSingleElement())
      if (std::optional<ConstantRange> Ordered = applyMask(Op, *Range, *Mask))
        return *Ordered;
  return Op == IntOp::And ? A.binaryAnd(B) : Op == IntOp::Or ? A.binaryOr(B) : A.binaryXor(B);
}

/// Unlike LLVM's, it stays narrow when the bits that are shifted out are not zeros.
ConstantRange shiftLeft(const ConstantRange &A, const ConstantRange &By) {
  const APInt *Amount = By.getSingleElement();
  APInt Low = A.getUnsignedMin(), High = A.getUnsignedMax();
  if (!Amount || Amount->ugt((High - Low).countl_zero()))
    return A.shl(By);
  return ConstantRange::getNonEmpty(Low << *Amount, (High << *Amount) + 1);
}

ConstantRange apply(IntOp Op, const ConstantRange &A, const ConstantRange &B) {
  using Function = ConstantRange (ConstantRange::*)(const ConstantRange &) const;
  static constexpr std::pair<IntOp, Function> Functions[] = {
      {IntOp::Add, &ConstantRange::add},      {IntOp::Sub, &ConstantRange::sub},
      {IntOp::Mul, &ConstantRange::multiply}, {IntOp::UDiv, &ConstantRange::udiv},
      {IntOp::SDiv, &ConstantRange::sdiv},    {IntOp::URem, &ConstantRange::urem},
      {IntOp::SRem, &ConstantRange::srem},    {IntOp::LShr, &ConstantRange::lshr},
      {IntOp::AShr, &ConstantRange::ashr},    {IntOp::UMin, &ConstantRange::umin},
      {IntOp::UMax, &ConstantRange::umax},    {IntOp::SMin, &ConstantRange::smin},
      {IntOp::SMax, &ConstantRange::smax}};
  if (Op == IntOp::And || Op == IntOp::Or || Op == IntOp::Xor)
    return applyLogic(Op, A, B);
  if (Op == IntOp::Shl)
    return shiftLeft(A, B);
  const auto *Row = find_if(Functions, [&](const auto &Each) { return Each.first == Op; });
  return Row == std::end(Functions) ? ConstantRange::getFull(A.getBitWidth()) : (A.*Row->second)(B);
}

} // namespace

void IntBounds::add(const ConstantRange &Range) {
  if (Range.isFullSet())
    return add(APInt::getZero(Range.getBitWidth()), APInt::getAllOnes(Range.getBitWidth()));
  if (!Range.isEmptySet())
    add(Range.getLower(), Range.getUpper() - 1);
}

void IntBounds::add(const APInt &Low, const APInt &High) {
  APInt End = Low | APInt::getSignedMaxValue(Low.getBitWidth());
  bool GoesOn = (High - Low).ugt(End - Low);
  Ranges.emplace_back(Low, (GoesOn ? End : High) + 1);
  if (GoesOn)
    add(End + 1, High);
}

ConstantRange IntBounds::hull() const {
  ConstantRange Hull = Ranges.front();
  for (const ConstantRange &Range : drop_begin(Ranges))
    Hull = Hull.unionWith(Range);
  return Hull;
}

APInt IntBounds::varying() const {
  APInt First = Ranges.front().getLower(), Varying(First.getBitWidth(), 0);
  for (const ConstantRange &Range : Ranges) {
    Varying |= Range.getLower() ^ First;
    Varying.setLowBits((Range.getLower() ^ Range.getUnsignedMax()).getActiveBits());
  }
  return Varying;
}

IntBounds boundsOfRange(Value V, unsigned Width) {
  IntBounds Bounds{.Loose = (V.Tag & range::LooseFlag) != 0};
  bool IsInteger = V.Tag & range::IntegerFlag;
  unsigned Below = range::part(V) * 8;
  if (!IsInteger && Below + Width == range::width(V)) {
    addTopOfFloat(Bounds, V, Width);
    return Bounds;
  }
  Distances To = IsInteger ? distancesOfInteger(V) : distancesOfFloat(V);
  // The lower bytes are not at hand, and may carry into these.
  uint64_t Down = divideCeil(To.Down, uint64_t(1) << Below),
           Up = divideCeil(To.Up, uint64_t(1) << Below);
  APInt Sample(Width, V.Bits);
  if (SaturatingAdd(Down, Up) >= lowBits(Width))
    Bounds.add(ConstantRange::getFull(Width));
  else
    Bounds.add(Sample - Down, Sample + Up);
  return restrict(Bounds, Sample, ~APInt(Width, fixedLowBits(V, Width)));
}

uint64_t fixedLowBits(Value V, unsigned Width) {
  if (!(V.Tag & range::IntegerFlag))
    return 0;
  return lowBits(distancesOfInteger(V).FixedBits) >> range::part(V) * 8 & lowBits(Width);
}

std::optional<IntBounds> intBoundsOf(Context &C, const Integer &A) {
  if (!A.isExact() && (A.How != State::Free || C[A.From].Source != Cause::Rounding))
    return std::nullopt;
  std::optional<IntBounds> Bounds;
  if (!A.Interval.isExact())
    Bounds = boundsOfPiece(C, {A.Interval, A.width()});
  else
    Bounds.emplace().add(ConstantRange::getFull(A.width()));
  if (Bounds)
    Bounds = restrict(*Bounds, A.Bits, A.Unknown);
  return Bounds && !Bounds->Ranges.empty() ? Bounds : std::nullopt;
}

void narrow(Context &C, Integer &Result, const IntBounds &Bounds) {
  unsigned Width = Result.width();
  if (Result.How != State::Free || C[Result.From].Source != Cause::Rounding)
    return;
  IntBounds Kept = restrict(Bounds, Result.Bits, Result.Unknown);
  if (none_of(Kept.Ranges, [&](const ConstantRange &R) { return R.contains(Result.Bits); }))
    return;
  if (!Kept.Loose)
    Result.Unknown &= Kept.varying();
  if (Result.Unknown.isZero()) {
    Result = Integer(Result.Bits);
    return;
  }
  if (Width < 8 || Width > 64 || !isPowerOf2_32(Width))
    return;
  ConstantRange Hull = Kept.hull();
  if (!Result.Unknown.isNegative() || !Hull.isSizeLargerThan(uint64_t(1) << (Width - 2))) {
    Result.Interval = integerRange(Result.Bits,
                                   {(Result.Bits - Hull.getLower()).getZExtValue(),
                                    (Hull.getUpper() - 1 - Result.Bits).getZExtValue(),
                                    Result.Unknown.countr_zero()},
                                   Kept.Loose);
  } else if (Width >= 32 && Result.Unknown.popcount() > 1) {
    // Integers that lie far apart because their signs differ are most likely floats.
    Format F = Width == 32 ? Format::Single : Format::Double;
    if (std::optional<Span> S = spanOf(F, Result.Bits.getZExtValue(), Kept))
      Result.Interval = fromSpan(F, *S);
  }
}

std::optional<IntBounds> propagate(IntOp Op, const IntBounds &A, const IntBounds &B,
                                   IntFlags Flags) {
  bool Divides = Op >= IntOp::UDiv && Op <= IntOp::SRem;
  IntBounds Result{.Loose = A.Loose || B.Loose};
  for (const ConstantRange &X : A.Ranges) {
    for (const ConstantRange &Y : B.Ranges) {
      if (Divides && Y.getLower().isZero())
        return std::nullopt;
      for (const APInt &Left : {X.getUnsignedMin(), X.getUnsignedMax()})
        for (const APInt &Right : {Y.getUnsignedMin(), Y.getUnsignedMax()})
          if (compute(Op, Left, Right, Flags).Poison)
            return std::nullopt;
      Result.add(apply(Op, X, Y));
    }
  }
  return Result;
}

bool settles(CmpInst::Predicate P, const IntBounds &A, const IntBounds &B) {
  auto AlwaysHolds = [&](CmpInst::Predicate Relation) {
    return all_of(A.Ranges, [&](const ConstantRange &X) {
      return all_of(B.Ranges, [&](const ConstantRange &Y) { return X.icmp(Relation, Y); });
    });
  };
  return AlwaysHolds(P) || AlwaysHolds(CmpInst::getInversePredicate(P));
}

std::optional<Value> wordOfDouble(Context &C, Value V, bool Upper) {
  Span S = toSpan(Format::Double, V);
  uint64_t Low = fromOrdinal(Format::Double, S.Low), High = fromOrdinal(Format::Double, S.High);
  if (S.Product || S.AnyNaN || S.Loose || (Low ^ High) >> 32)
    return std::nullopt;
  if (Upper)
    return exact(V.Bits >> 32);
  uint64_t Sample = fromOrdinal(Format::Double, C.Choose.within(S.Low, S.Sample, S.High));
  return integerRange(APInt(32, Sample & lowBits(32)),
                      {Sample - std::min(Low, High), std::max(Low, High) - Sample}, false);
}

Value asFloat(Context &C, Format F, Value V) {
  if (V.state() < State::Free || isRangeOf(V, F) ||
      (V.state() == State::Free && C.unknownBits(V) == lowBits(widthOf(F))))
    return V;
  std::optional<IntBounds> Bounds = boundsOfPiece(C, {V, widthOf(F)});
  std::optional<Span> S = Bounds ? spanOf(F, V.Bits, *Bounds) : std::nullopt;
  return S ? fromSpan(F, *S) : V;
}

} // namespace culprit::interp
