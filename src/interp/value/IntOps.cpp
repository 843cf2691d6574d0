// Each operation is computed on the operands' samples; LLVM's known-bits rules then say which bits
// of the result are the same for every other possibility. Where only rounding leaves the operands
// open, their intervals say more (IntBounds.h).
#include "value/IntOps.h"

#include "value/FloatOps.h"
#include "value/IntBounds.h"
#include "value/IntRules.h"
#include "value/Residuals.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace culprit::interp {

Integer::Integer(Context &C, const Value *Slots, unsigned Width)
    : Bits(Width, 0), Unknown(Width, 0) {
  for (unsigned Low = 0; Low < Width; Low += 64) {
    unsigned Size = std::min(64U, Width - Low);
    Value V = Slots[Low / 64];
    if (!V.isExact())
      V = C.flatten(V, Size);
    if (Width <= 64)
      Bits = V.Bits;
    else
      Bits.insertBits(V.Bits, Low, Size);
    if (V.isExact())
      continue;
    Unknown.insertBits(C.unknownBits(V) & lowBits(Size), Low, Size);
    From = isExact() ? C.originOf(V) : C.stronger(From, C.originOf(V));
    How = isExact() ? V.state() : std::min(How, V.state());
  }
  if (Width <= 64 && How == State::Free && Slots->state() >= State::Range)
    Interval = *Slots;
}

void Integer::store(Context &C, Value *Slots) const {
  if (How == State::Free && !Interval.isExact() && Interval.Bits == Bits) {
    *Slots = Interval;
    return;
  }
  for (unsigned I = 0; I < slotsFor(width()); ++I)
    Slots[I] = isPoison() ? Context::poison(From)
                          : C.unknown(How, Bits.getRawData()[I], Unknown.getRawData()[I], From);
}

Value Integer::value(Context &C) const {
  assert(width() <= 64 && "the integer does not fit one slot");
  Value V;
  store(C, &V);
  return V;
}

namespace {

KnownBits knownBits(const Integer &A) {
  KnownBits Known(A.width());
  Known.One = A.Bits & ~A.Unknown;
  Known.Zero = ~A.Bits & ~A.Unknown;
  return Known;
}

/// The possibilities that are likeliest to break a promise.
SmallVector<APInt, 4> extremes(const Integer &A) {
  if (A.isExact())
    return {A.Bits};
  KnownBits Known = knownBits(A);
  return {Known.getMinValue(), Known.getMaxValue(), Known.getSignedMinValue(),
          Known.getSignedMaxValue()};
}

Integer poisonFrom(unsigned Width, OriginId From) {
  Integer Result(APInt(Width, 0));
  Result.How = State::Poison;
  Result.From = From;
  return Result;
}

Integer newPoison(Context &C, unsigned Width, const char *Reason,
                  ArrayRef<const Integer *> Operands) {
  Origin O{Cause::Operation, Reason};
  for (const Integer *Operand : Operands) {
    // An operand that was already unknown is the better explanation, and a race must not be lost.
    if (!Operand->isExact() && C[Operand->From].Source >= Cause::Unknowable)
      return poisonFrom(Width, Operand->From);
    if (Operand->width() <= 64 && O.OperandCount < O.Operands.size())
      O.Operands[O.OperandCount++] = Operand->Bits.getSExtValue();
  }
  return poisonFrom(Width, C.detailedOrigin(O));
}

/// The result of an operation of which some operand is undef or free.
Integer uncertain(Context &C, APInt Sample, APInt Unknown, ArrayRef<const Integer *> Operands,
                  bool MayBePoison) {
  Integer Result(std::move(Sample));
  if (MayBePoison)
    Unknown.setAllBits();
  if (Unknown.isZero())
    return Result;
  Result.Unknown = std::move(Unknown);
  for (const Integer *Operand : Operands) {
    if (Operand->isExact())
      continue;
    Result.From = Result.isExact() ? Operand->From : C.stronger(Result.From, Operand->From);
    Result.How = Result.isExact() ? Operand->How : std::min(Result.How, Operand->How);
  }
  // The compiler may pick the value of an undef that breaks the promise.
  if (MayBePoison && Result.How == State::Undef && !C.Concrete)
    Result.How = State::Poison;
  return Result;
}

/// The bounds of all the operands, if each has some.
std::optional<std::pair<IntBounds, IntBounds>> boundsOfBoth(Context &C, const Integer &A,
                                                            const Integer &B) {
  std::optional<IntBounds> X = intBoundsOf(C, A), Y = X ? intBoundsOf(C, B) : std::nullopt;
  return Y ? std::optional(std::pair(std::move(*X), std::move(*Y))) : std::nullopt;
}

/// What the function gives for each possibility, if one operand has a few and the rest are exact.
std::optional<IntBounds> tryEach(Context &C, ArrayRef<Integer> Operands,
                                 MutableArrayRef<APInt> Samples, IntFunction F) {
  constexpr uint64_t MaxPossibilities = 32;
  auto IsOpen = [](const Integer &Operand) { return !Operand.isExact(); };
  const Integer *Open = find_if(Operands, IsOpen);
  std::optional<IntBounds> Given = intBoundsOf(C, *Open);
  if (!Given || count_if(Operands, IsOpen) > 1)
    return std::nullopt;
  IntBounds Results{.Loose = Given->Loose};
  APInt &Bits = Samples[Open - Operands.begin()];
  for (const ConstantRange &Range : Given->Ranges) {
    if (Range.isSizeLargerThan(MaxPossibilities))
      return std::nullopt;
    for (Bits = Range.getLower(); Bits != Range.getUpper(); ++Bits) {
      std::optional<APInt> Result = F(Samples);
      if (!Result)
        return std::nullopt;
      Results.add(*Result, *Result);
    }
  }
  return Results;
}

APInt unknownIn(const KnownBits &Known) { return ~(Known.Zero ^ Known.One); }

bool mayEqual(const Integer &A, const APInt &Bits) { return (A.Bits ^ Bits).isSubsetOf(A.Unknown); }

void decide(Context &C, const Integer &A) {
  if (!A.isExact())
    C.decide(A.isPoison() ? Context::poison(A.From) : C.unknown(A.How, 0, 1, A.From), 1,
             Demand::Divisor);
}

void checkDivision(Context &C, const Integer &A, const Integer &B, bool Signed) {
  unsigned Width = A.width();
  if (B.isPoison() || mayEqual(B, APInt(Width, 0)))
    decide(C, B);
  if (B.Bits.isZero())
    C.invalid("division-by-zero", "division by zero");
  APInt Least = APInt::getSignedMinValue(Width);
  if (!Signed || !mayEqual(B, APInt::getAllOnes(Width)) || !(A.isPoison() || mayEqual(A, Least)))
    return;
  decide(C, B);
  if (!B.Bits.isAllOnes())
    return;
  if (A.How == State::Free)
    decide(C, A);
  if (A.Bits == Least || A.isPoison() || (A.How == State::Undef && !C.Concrete))
    C.invalid("division-overflow", "the least signed value is divided by -1",
              A.isExact() ? std::vector<Diagnostic::Detail>() : C.explain(A.From));
}

bool holdsFloat(Value V) { return V.state() == State::Range || V.state() == State::Mixed; }

/// Logic that only flips, clears or sets the sign of a bounded float.
std::optional<Value> changeSign(Context &C, IntOp Op, unsigned Width, Value A, Value Mask) {
  Format F = range::format(A);
  if (!isRangeOf(A, F) || Width != widthOf(F) || !Mask.isExact())
    return std::nullopt;
  if (Op == IntOp::And && Mask.Bits == signBit(F) - 1)
    return floatOp(C, FloatOp::Abs, F, A);
  if ((Op != IntOp::Xor && Op != IntOp::Or) || (Mask.Bits & ~signBit(F)))
    return std::nullopt;
  if (!Mask.Bits)
    return A;
  return floatOp(C, FloatOp::Neg, F, Op == IntOp::Or ? floatOp(C, FloatOp::Abs, F, A) : A);
}

/// Shifts by whole bytes, and logic in which each byte either passes or is a constant.
std::optional<Value> moveBytes(Context &C, IntOp Op, unsigned Width, Value A, Value B) {
  if (Op == IntOp::Shl || Op == IntOp::LShr) {
    if (!B.isExact() || B.Bits % 8 != 0 || B.Bits == 0 || B.Bits >= Width)
      return std::nullopt;
    auto Amount = static_cast<unsigned>(B.Bits);
    Piece Kept{C.slice({A, Width}, Op == IntOp::Shl ? 0 : Amount, Width - Amount), Width - Amount};
    Piece Zeros{exact(0), Amount};
    return Op == IntOp::Shl ? C.concat({Zeros, Kept}) : C.concat({Kept, Zeros});
  }
  if (Op != IntOp::And && Op != IntOp::Or)
    return std::nullopt;
  Value Passes = exact(Op == IntOp::And ? 0xff : 0), Wins = exact(~Passes.Bits, 8);
  SmallVector<Piece, 8> Bytes;
  for (unsigned Low = 0; Low < Width; Low += 8) {
    Value X = C.slice({A, Width}, Low, 8), Y = C.slice({B, Width}, Low, 8);
    if (X != Passes && Y != Passes && (Op == IntOp::Or || (X != Wins && Y != Wins)))
      return std::nullopt;
    Bytes.push_back({X == Passes ? Y : Y == Passes ? X : Wins, 8});
  }
  return C.concat(Bytes);
}

} // namespace

Integer intOp(Context &C, IntOp Op, const Integer &A, const Integer &B, IntFlags Flags) {
  bool Signed = Op == IntOp::SDiv || Op == IntOp::SRem;
  bool Divides = Signed || Op == IntOp::UDiv || Op == IntOp::URem;
  if (Divides)
    checkDivision(C, A, B, Signed);
  if (A.isPoison() || B.isPoison())
    return A.isPoison() ? A : B;
  Computed Sample = compute(Op, A.Bits, B.Bits, Flags);
  if (Sample.Poison)
    return newPoison(C, A.width(), Sample.Poison, {&A, &B});
  if (A.isExact() && B.isExact())
    return Integer(std::move(Sample.Bits));
  bool MayBePoison = false;
  for (const APInt &X : extremes(A))
    for (const APInt &Y : extremes(B))
      MayBePoison |= !(Divides && Y.isZero()) && compute(Op, X, Y, Flags).Poison;
  // The ends of two intervals do not show whether these promises hold between them.
  auto Given =
      MayBePoison && (Flags.Disjoint || Flags.Exact) ? std::nullopt : boundsOfBoth(C, A, B);
  std::optional<IntBounds> Bounds =
      Given ? propagate(Op, Given->first, Given->second, Flags) : std::nullopt;
  Integer Result = uncertain(C, Sample.Bits, unknownIn(propagate(Op, knownBits(A), knownBits(B))),
                             {&A, &B}, MayBePoison && !Bounds);
  if (Bounds)
    narrow(C, Result, *Bounds);
  return Result;
}

Integer intCompare(Context &C, CmpInst::Predicate P, const Integer &A, const Integer &B,
                   IntFlags Flags) {
  if (A.isPoison() || B.isPoison())
    return poisonFrom(1, A.isPoison() ? A.From : B.From);
  if (Flags.SameSign && A.Bits.isNegative() != B.Bits.isNegative())
    return newPoison(C, 1, "the signs differ despite samesign", {&A, &B});
  bool Sample = ICmpInst::compare(A.Bits, B.Bits, P);
  if (A.isExact() && B.isExact())
    return Integer(APInt(1, Sample));
  bool Open = !ICmpInst::compare(knownBits(A), knownBits(B), P);
  if (auto Given = Open ? boundsOfBoth(C, A, B) : std::nullopt)
    Open = !settles(P, Given->first, Given->second);
  Integer Result = uncertain(C, APInt(1, Sample), APInt(1, Open), {&A, &B},
                             Flags.SameSign && (A.Unknown | B.Unknown).isNegative());
  if (Open && Result.How == State::Free && C[Result.From].Source != Cause::Schedule) {
    C.Seen.Ambiguous = true;
    Result.Bits = C.Choose.guess(Sample);
  }
  return Result;
}

Integer intResize(Context &C, const Integer &A, unsigned Width, bool Signed, IntFlags Flags) {
  if (A.isPoison())
    return poisonFrom(Width, A.From);
  auto Breaks = [&](const APInt &Bits) {
    return (Flags.NoUnsignedWrap && !Bits.isIntN(Width)) ||
           (Flags.NoSignedWrap && !Bits.isSignedIntN(Width)) ||
           (Flags.NonNegative && Bits.isNegative());
  };
  auto Resize = [&](const APInt &Bits) {
    return Signed ? Bits.sextOrTrunc(Width) : Bits.zextOrTrunc(Width);
  };
  if (Breaks(A.Bits))
    return newPoison(C, Width,
                     Flags.NonNegative ? "the operand is negative despite nneg"
                                       : "the truncation lost bits despite nuw or nsw",
                     {&A});
  if (A.isExact())
    return Integer(Resize(A.Bits));
  bool MayBePoison = any_of(extremes(A), Breaks);
  Integer Result = uncertain(C, Resize(A.Bits), Resize(A.Unknown), {&A}, MayBePoison);
  if (std::optional<IntBounds> Given = MayBePoison ? std::nullopt : intBoundsOf(C, A)) {
    IntBounds Resized{.Loose = Given->Loose};
    for (const ConstantRange &Range : Given->Ranges)
      Resized.add(Signed ? Range.sextOrTrunc(Width) : Range.zextOrTrunc(Width));
    narrow(C, Result, Resized);
  }
  return Result;
}

Integer intFunction(Context &C, unsigned Width, ArrayRef<Integer> Operands, IntFunction F) {
  SmallVector<APInt, 4> Samples;
  SmallVector<const Integer *, 4> All;
  for (const Integer &Operand : Operands) {
    if (Operand.isPoison())
      return poisonFrom(Width, Operand.From);
    Samples.push_back(Operand.Bits);
    All.push_back(&Operand);
  }
  std::optional<APInt> Sample = F(Samples);
  if (!Sample)
    return newPoison(C, Width, "the result is poison for these operands", All);
  if (all_of(Operands, [](const Integer &Operand) { return Operand.isExact(); }))
    return Integer(std::move(*Sample));
  bool MayBePoison = false;
  for (auto [Index, Operand] : enumerate(Operands)) {
    for (const APInt &Extreme : extremes(Operand)) {
      Samples[Index] = Extreme;
      MayBePoison |= !F(Samples);
    }
    Samples[Index] = Operand.Bits;
  }
  Integer Result = uncertain(C, *Sample, APInt::getAllOnes(Width), All, MayBePoison);
  if (std::optional<IntBounds> Bounds = tryEach(C, Operands, Samples, F))
    narrow(C, Result, *Bounds);
  return Result;
}

Value intOp(Context &C, IntOp Op, unsigned Width, Value A, Value B, IntFlags Flags) {
  // Triton hands a value to another thread by multiplying it with 1 and adding zeros.
  if (Op == IntOp::Add || Op == IntOp::Mul)
    for (auto [Kept, Other] : {std::pair(A, B), std::pair(B, A)})
      if (Kept.state() == State::Range && Other == exact(Op == IntOp::Mul))
        return Kept;
  Value Result = intOp(C, Op, Integer(C, &A, Width), Integer(C, &B, Width), Flags).value(C);
  if (Result.isPoison() || (!holdsFloat(A) && !holdsFloat(B)))
    return Result;
  if (C.Precise && Width >= 32)
    if (Value Kept = holdsFloat(A) ? keepResidual(Result, A, B) : keepResidual(Result, B, A);
        Kept != Result && range::width(Kept) == Width)
      return Kept;
  auto MayHoldProduct = [](Value V) { return isProduct(V) || V.state() == State::Mixed; };
  if (Result.isExact() && !MayHoldProduct(A) && !MayHoldProduct(B))
    return Result;
  if (std::optional<Value> Signed =
          holdsFloat(A) ? changeSign(C, Op, Width, A, B) : changeSign(C, Op, Width, B, A))
    return *Signed;
  return moveBytes(C, Op, Width, A, B).value_or(Result);
}

Value intCompare(Context &C, CmpInst::Predicate P, unsigned Width, Value A, Value B) {
  return intCompare(C, P, Integer(C, &A, Width), Integer(C, &B, Width)).value(C);
}

Value intResize(Context &C, Value A, unsigned From, unsigned To, bool Signed, IntFlags Flags) {
  if (From == To)
    return A;
  Value Result = intResize(C, Integer(C, &A, From), To, Signed, Flags).value(C);
  bool IsInteger =
      A.state() == State::Range && (A.Tag & range::IntegerFlag) && range::width(A) == From;
  if (Result.isPoison() || !holdsFloat(A) || IsInteger || To % 8 != 0)
    return Result;
  if (To < From)
    return C.slice({A, From}, 0, To);
  // A slice of an interval is never exact, though these bits mostly are.
  Value Extension = C.slice({C.flatten(Result, To), To}, From, To - From);
  return C.concat({{A, From}, {Extension, To - From}});
}

Value intFunction(Context &C, unsigned Width, ArrayRef<Piece> Operands,
                  function_ref<uint64_t(ArrayRef<uint64_t>)> F) {
  SmallVector<Integer, 4> Integers;
  for (const Piece &Operand : Operands)
    Integers.emplace_back(C, &Operand.V, Operand.Width);
  auto OnWords = [&](ArrayRef<APInt> Samples) {
    SmallVector<uint64_t, 4> Words;
    for (const APInt &Sample : Samples)
      Words.push_back(Sample.getZExtValue());
    return std::optional(APInt(Width, F(Words) & lowBits(Width)));
  };
  return intFunction(C, Width, Integers, OnWords).value(C);
}

Value select(Context &C, Value Condition, unsigned Width, Value IfTrue, Value IfFalse,
             std::optional<Format> F) {
  if (Condition.isPoison())
    return Condition;
  Value Taken = Condition.Bits ? IfTrue : IfFalse, Other = Condition.Bits ? IfFalse : IfTrue;
  if (Condition.isExact() || Taken == Other)
    return Taken;
  // The condition's sample may be one that no run gives, or come from a race.
  if (Taken.isPoison())
    return C[C.originOf(Condition)].Source >= Cause::Unknowable
               ? Context::poison(C.originOf(Condition))
               : Taken;
  if (Other.isPoison()) {
    if (Condition.state() == State::Undef && !C.Concrete)
      return Other;
    return C.free(Taken, Width, C.originOf(Condition));
  }
  bool ByRounding = !C.Concrete && C[C.originOf(Condition)].Source == Cause::Rounding;
  // PTX, and optimised code, choose between floats as integers.
  for (Value V : {Taken, Other})
    if (!F && isRangeOf(V, range::format(V)) && range::width(V) == Width)
      F = range::format(V);
  auto MakeNumber = [&](Value &V) {
    V = asFloat(C, *F, V);
    return (V.isExact() || isRangeOf(V, *F)) && !isNaN(*F, V.Bits);
  };
  if (F && ByRounding && MakeNumber(Taken) && MakeNumber(Other)) {
    Span Both = toSpan(*F, Taken), Second = toSpan(*F, Other);
    Both.include(Second.Low);
    Both.include(Second.High);
    Both.Product = false;
    Both.Loose |= Second.Loose;
    return fromSpan(*F, Both);
  }
  Integer Chooses(C, &Condition, 1), A(C, &Taken, Width), B(C, &Other, Width);
  Integer Either =
      uncertain(C, A.Bits, (A.Bits ^ B.Bits) | A.Unknown | B.Unknown, {&Chooses, &A, &B}, false);
  if (auto Given = ByRounding && !Taken.provenance() ? boundsOfBoth(C, A, B) : std::nullopt) {
    Given->first.Ranges.append(Given->second.Ranges);
    Given->first.Loose |= Given->second.Loose;
    narrow(C, Either, Given->first);
    return Either.value(C);
  }
  Value Result = Either.value(C);
  Result.Object = Taken.provenance();
  return Result;
}

} // namespace culprit::interp
