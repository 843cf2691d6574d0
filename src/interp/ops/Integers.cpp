#include "ops/Ops.h"

#include "ops/Swaps.h"

using namespace llvm;

namespace culprit::interp {

namespace {

using Predicate = CmpInst::Predicate;

void setFlags(Op &O, IntFlags Flags) {
  O.NoUnsignedWrap = Flags.NoUnsignedWrap;
  O.NoSignedWrap = Flags.NoSignedWrap;
  O.Exact = Flags.Exact;
  O.Disjoint = Flags.Disjoint;
  O.NonNegative = Flags.NonNegative;
  O.SameSign = Flags.SameSign;
}

[[gnu::noinline]] const Op *slowBinary(const Op *O, Value *R, Machine &M) {
  M.C.At = O->I;
  R[O->D] = intOp(M.C, static_cast<IntOp>(O->Code), O->Width, R[O->A], R[O->B], O->flags());
  return O + 1;
}

/// Whether the operation overflows. With the operands moved to the top of a word, the host's own
/// flags answer for any width.
template <IntOp Kind, class Word> bool overflows(uint64_t A, uint64_t B, unsigned Width) {
  unsigned Shift = 64 - Width;
  auto X = static_cast<Word>(A << Shift), Y = static_cast<Word>(B << Shift);
  if constexpr (Kind == IntOp::Add)
    return __builtin_add_overflow(X, Y, &X);
  else if constexpr (Kind == IntOp::Sub)
    return __builtin_sub_overflow(X, Y, &X);
  else if constexpr (Kind == IntOp::Mul)
    return __builtin_mul_overflow(X, Y >> Shift, &X);
  else
    return static_cast<Word>(uint64_t(X) << B) >> B != X;
}

/// Whether the result is defined, and the flags hold.
template <IntOp Kind, bool Flagged> bool isPlain(const Op &O, uint64_t A, uint64_t B) {
  using enum IntOp;
  if ((Kind == Shl || Kind == LShr || Kind == AShr) && B >= O.Width)
    return false;
  if constexpr (Kind == UDiv || Kind == URem)
    return B != 0 && !(Flagged && A % B);
  else if constexpr (Kind == SDiv || Kind == SRem)
    return B != 0 && B != O.Mask && !(Flagged && signExtend(A, O.Width) % signExtend(B, O.Width));
  else if constexpr (!Flagged)
    return true;
  else if constexpr (Kind == LShr || Kind == AShr)
    return !(A & lowBits(B));
  else if constexpr (Kind == Or)
    return !(A & B);
  else
    return !(O.NoUnsignedWrap && overflows<Kind, uint64_t>(A, B, O.Width)) &&
           !(O.NoSignedWrap && overflows<Kind, int64_t>(A, B, O.Width));
}

template <IntOp Kind> uint64_t compute(uint64_t A, uint64_t B, unsigned Width) {
  switch (Kind) {
  case IntOp::Add:
    return A + B;
  case IntOp::Sub:
    return A - B;
  case IntOp::Mul:
    return A * B;
  case IntOp::UDiv:
    return A / B;
  case IntOp::SDiv:
    return signExtend(A, Width) / signExtend(B, Width);
  case IntOp::URem:
    return A % B;
  case IntOp::SRem:
    return signExtend(A, Width) % signExtend(B, Width);
  case IntOp::Shl:
    return A << B;
  case IntOp::LShr:
    return A >> B;
  case IntOp::AShr:
    return signExtend(A, Width) >> B;
  case IntOp::And:
    return A & B;
  case IntOp::Or:
    return A | B;
  case IntOp::Xor:
    return A ^ B;
  case IntOp::UMin:
    return std::min(A, B);
  case IntOp::UMax:
    return std::max(A, B);
  case IntOp::SMin:
    return std::min(signExtend(A, Width), signExtend(B, Width));
  default:
    return std::max(signExtend(A, Width), signExtend(B, Width));
  }
}

template <IntOp Kind, bool Flagged> const Op *binary(const Op *O, Value *R, Machine &M) {
  const Value &A = R[O->A], &B = R[O->B];
  if ((A.Tag | B.Tag) || !isPlain<Kind, Flagged>(*O, A.Bits, B.Bits)) [[unlikely]]
    CULPRIT_TAIL slowBinary(O, R, M);
  R[O->D] = {compute<Kind>(A.Bits, B.Bits, O->Width) & O->Mask, 0, 0};
  CULPRIT_GO(O + 1);
}

Handler binaryHandler(IntOp Kind, bool Flagged) {
  static constexpr auto Handlers = []<size_t... I>(std::index_sequence<I...>) {
    return std::array{std::array<Handler, 2>{binary<IntOp(I), false>,
                                             binary<IntOp(I), (IntOp(I) <= IntOp::Or)>}...};
  }(std::make_index_sequence<size_t(IntOp::SMax) + 1>());
  return Kind <= IntOp::SMax ? Handlers[size_t(Kind)][Flagged] : slowBinary;
}

[[gnu::noinline]] const Op *slowCompareIntegers(const Op *O, Value *R, Machine &M) {
  M.C.At = O->I;
  R[O->D] = intCompare(M.C, static_cast<Predicate>(O->Code), Integer(M.C, R + O->A, O->Width),
                       Integer(M.C, R + O->B, O->Width), O->flags())
                .value(M.C);
  return O + 1;
}

/// `Imm` is the sign bit of a signed comparison, and `Mask` that of one marked `samesign`.
template <class Relation> const Op *compareIntegers(const Op *O, Value *R, Machine &M) {
  const Value &A = R[O->A], &B = R[O->B];
  if ((A.Tag | B.Tag) || ((A.Bits ^ B.Bits) & O->Mask)) [[unlikely]]
    CULPRIT_TAIL slowCompareIntegers(O, R, M);
  R[O->D] = {Relation()(A.Bits ^ O->Imm, B.Bits ^ O->Imm), 0, 0};
  CULPRIT_GO(O + 1);
}

Handler compareHandler(Predicate P) {
  switch (ICmpInst::getUnsignedPredicate(P)) {
  case CmpInst::ICMP_EQ:
    return compareIntegers<std::equal_to<>>;
  case CmpInst::ICMP_NE:
    return compareIntegers<std::not_equal_to<>>;
  case CmpInst::ICMP_UGT:
    return compareIntegers<std::greater<>>;
  case CmpInst::ICMP_UGE:
    return compareIntegers<std::greater_equal<>>;
  case CmpInst::ICMP_ULT:
    return compareIntegers<std::less<>>;
  default:
    return compareIntegers<std::less_equal<>>;
  }
}

const GlobalValue *globalOf(const Object *O) {
  return O ? dyn_cast_or_null<GlobalValue>(O->Owner) : nullptr;
}

/// Whether pointers into two objects may be equal: one lies past the end of its own, or the two may
/// share their storage. The launch's buffers never touch.
bool mayCoincide(Machine &M, Value A, Value B, unsigned Space) {
  const Object *X = M.Use.objectOf(A, Space), *Y = M.Use.objectOf(B, Space);
  for (const GlobalValue *G : {globalOf(X), globalOf(Y)})
    if (G && G->hasExternalWeakLinkage() && X != Y)
      return true;
  if (!A.provenance() || !B.provenance() || (X && X == Y))
    return false;
  if (!X || !Y)
    return true;
  if (!X->Name.empty() && !Y->Name.empty() && !globalOf(X) && !globalOf(Y))
    return false;
  auto Outside = [&](const Object &O, Value P) {
    bool IsCode = isa_and_nonnull<Function>(O.Owner);
    return O.Now != Object::Life::Alive ||
           (!IsCode && P.Bits + M.Mem.window(Space) - O.Base >= O.Size);
  };
  // Equal constants may be merged, if the address of one means nothing.
  const GlobalValue *G = globalOf(X), *H = globalOf(Y);
  const auto *U = dyn_cast_or_null<GlobalVariable>(G), *V = dyn_cast_or_null<GlobalVariable>(H);
  bool Twins = U && V && U->isConstant() && V->isConstant() && U->hasInitializer() &&
               V->hasInitializer() && U->getInitializer() == V->getInitializer();
  return Outside(*X, A) || Outside(*Y, B) ||
         (Twins && (G->hasGlobalUnnamedAddr() || H->hasGlobalUnnamedAddr()));
}

/// Where two objects lie is a choice, and so is whether an address equals a number. It skips the
/// comparison that follows if that may go either way.
const Op *noteAddressComparison(const Op *O, Value *R, Machine &M) {
  const Value &A = R[O->A], &B = R[O->B];
  if (A.Object != B.Object) [[unlikely]] {
    if (O->Code && A.isExact() && B.isExact() && mayCoincide(M, A, B, O->Imm)) {
      M.C.At = O->I;
      R[O->D] = M.C.anything(1, "whether these two objects share an address");
      return O + 2;
    }
    bool WithNull = (!A.Object && !A.Bits) || (!B.Object && !B.Bits);
    M.C.Seen.Exposed |= !WithNull && !(O->Code && A.Object && B.Object);
  }
  CULPRIT_GO(O + 1);
}

[[gnu::noinline]] const Op *slowResize(const Op *O, Value *R, Machine &M) {
  M.C.At = O->I;
  Value Result = intResize(M.C, R[O->A], O->WidthB, O->Width, O->Code, O->flags());
  if (Result.state() != State::Range)
    Result.Object = 0;
  R[O->D] = Result;
  return O + 1;
}

/// `Imm` has the bits that a flag says are zero.
template <bool Signed> const Op *resize(const Op *O, Value *R, Machine &M) {
  const Value &A = R[O->A];
  if (A.Tag || (A.Bits & O->Imm)) [[unlikely]]
    CULPRIT_TAIL slowResize(O, R, M);
  R[O->D] = {(Signed ? signExtend(A.Bits, O->WidthB) : A.Bits) & O->Mask, 0, 0};
  CULPRIT_GO(O + 1);
}

IntOp binaryOp(unsigned Opcode) {
  switch (Opcode) {
  case Instruction::Add:
    return IntOp::Add;
  case Instruction::Sub:
    return IntOp::Sub;
  case Instruction::Mul:
    return IntOp::Mul;
  case Instruction::UDiv:
    return IntOp::UDiv;
  case Instruction::SDiv:
    return IntOp::SDiv;
  case Instruction::URem:
    return IntOp::URem;
  case Instruction::SRem:
    return IntOp::SRem;
  case Instruction::Shl:
    return IntOp::Shl;
  case Instruction::LShr:
    return IntOp::LShr;
  case Instruction::AShr:
    return IntOp::AShr;
  case Instruction::And:
    return IntOp::And;
  case Instruction::Or:
    return IntOp::Or;
  default:
    return IntOp::Xor;
  }
}

IntFlags flagsOf(const Operator &U) {
  IntFlags Flags;
  if (const auto *Wraps = dyn_cast<OverflowingBinaryOperator>(&U))
    Flags = {Wraps->hasNoUnsignedWrap(), Wraps->hasNoSignedWrap()};
  else if (const auto *Trunc = dyn_cast<TruncInst>(&U))
    Flags = {Trunc->hasNoUnsignedWrap(), Trunc->hasNoSignedWrap()};
  else if (const auto *Divides = dyn_cast<PossiblyExactOperator>(&U))
    Flags.Exact = Divides->isExact();
  else if (const auto *Or = dyn_cast<PossiblyDisjointInst>(&U))
    Flags.Disjoint = Or->isDisjoint();
  else if (const auto *Extends = dyn_cast<PossiblyNonNegInst>(&U))
    Flags.NonNegative = Extends->hasNonNeg();
  else if (const auto *Compare = dyn_cast<ICmpInst>(&U))
    Flags.SameSign = Compare->hasSameSign();
  return Flags;
}

} // namespace

void emitInteger(Emitter &E, IntOp Kind, Reg Result, Reg A, Reg B, IntFlags Flags) {
  unsigned Width = E.width(Result);
  for (unsigned I = 0; I < laneCount(Result.Type); ++I) {
    Slot D = Result.lane(I).First, X = A.lane(I).First, Y = B.lane(I).First;
    if (Width > 64) {
      E.step([=](Lane &L) {
        Context &C = L.context();
        intOp(C, Kind, Integer(C, &L[X], Width), Integer(C, &L[Y], Width), Flags).store(C, &L[D]);
      });
      continue;
    }
    bool Flagged = Flags.NoUnsignedWrap || Flags.NoSignedWrap || Flags.Exact || Flags.Disjoint;
    Op &O = E.emit(binaryHandler(Kind, Flagged), D, X, Y);
    O.Mask = lowBits(Width);
    O.Width = Width;
    O.Code = static_cast<uint8_t>(Kind);
    setFlags(O, Flags);
  }
}

void emitCompare(Emitter &E, Predicate P, Reg Result, Reg A, Reg B, IntFlags Flags) {
  unsigned Width = E.width(A);
  for (unsigned I = 0; I < laneCount(Result.Type); ++I) {
    Slot D = Result.lane(I).First, X = A.lane(I).First, Y = B.lane(I).First;
    if (Width > 64) {
      E.step([=](Lane &L) {
        Context &C = L.context();
        L[D] = intCompare(C, P, Integer(C, &L[X], Width), Integer(C, &L[Y], Width), Flags).value(C);
      });
      continue;
    }
    if (A.Type->isPtrOrPtrVectorTy()) {
      Op &Note = E.emit(noteAddressComparison, D, X, Y);
      Note.Code = ICmpInst::isEquality(P);
      Note.Imm = A.Type->getPointerAddressSpace();
    }
    uint64_t Sign = uint64_t(1) << (Width - 1);
    Op &O = E.emit(compareHandler(P), D, X, Y);
    O.Imm = CmpInst::isSigned(P) ? Sign : 0;
    O.Mask = Flags.SameSign ? Sign : 0;
    O.Width = Width;
    O.Code = P;
    setFlags(O, Flags);
  }
}

void emitResize(Emitter &E, Reg Result, Reg A, bool Signed, IntFlags Flags) {
  unsigned From = E.width(A), To = E.width(Result);
  for (unsigned I = 0; I < laneCount(Result.Type); ++I) {
    Slot D = Result.lane(I).First, X = A.lane(I).First;
    if (From > 64 || To > 64) {
      E.step([=](Lane &L) {
        Context &C = L.context();
        intResize(C, Integer(C, &L[X], From), To, Signed, Flags).store(C, &L[D]);
      });
      continue;
    }
    Op &O = E.emit(Signed ? resize<true> : resize<false>, D, X);
    O.Imm = Flags.NonNegative      ? ~lowBits(From - 1)
            : Flags.NoSignedWrap   ? ~lowBits(To - 1)
            : Flags.NoUnsignedWrap ? ~lowBits(To)
                                   : 0;
    O.Mask = lowBits(To);
    O.Width = To;
    O.WidthB = From;
    O.Code = Signed;
    setFlags(O, Flags);
  }
}

void decodeInteger(Emitter &E, const Operator &U, Reg Result) {
  Reg A = E.operand(U, 0);
  if (Instruction::isCast(U.getOpcode()))
    emitResize(E, Result, A, U.getOpcode() == Instruction::SExt, flagsOf(U));
  else if (const auto *Compare = dyn_cast<ICmpInst>(&U))
    emitCompare(E, Compare->getPredicate(), Result, A, E.operand(U, 1), flagsOf(U));
  else
    emitInteger(E, binaryOp(U.getOpcode()), Result, A, E.operand(U, 1), flagsOf(U));
  if (U.getOpcode() == Instruction::Xor)
    followSwap(E, U, Result);
}

} // namespace culprit::interp
