// Each expansion works at any width and on vectors, and uses no wider type than its operands'.
// Operands are frozen first, since nearly all are used twice and some are divided by.
#include "Table.h"
#include "Values.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

/// The operands of one call, and arithmetic in their type.
struct Expander : IRBuilder<> {
  explicit Expander(IntrinsicInst &Call)
      : IRBuilder(&Call), Call(Call), X(operand(0)), Y(operand(Call.arg_size() > 1)),
        Bits(X->getType()->getScalarSizeInBits()) {}

  Value *operand(unsigned Index) {
    Value *Given = Call.getArgOperand(Index);
    return Index && Given == Call.getArgOperand(0) ? X : frozen(*this, Given);
  }
  Constant *constant(const APInt &Number) { return ConstantInt::get(X->getType(), Number); }
  Constant *constant(uint64_t Number) { return constant(APInt(64, Number).zextOrTrunc(Bits)); }

  Value *minMax() {
    return CreateSelect(CreateICmp(cast<MinMaxIntrinsic>(Call).getPredicate(), X, Y), X, Y);
  }
  Value *abs() { return CreateSelect(CreateIsNeg(X), CreateNeg(X), X); }
  Value *compare() {
    auto &Three = cast<CmpIntrinsic>(Call);
    return CreateSub(CreateZExt(CreateICmp(Three.getGTPredicate(), X, Y), Call.getType()),
                     CreateZExt(CreateICmp(Three.getLTPredicate(), X, Y), Call.getType()));
  }

  Value *productOverflows(Value *Product, bool IsSigned) {
    Value *IsZero = CreateIsNull(X);
    if (!IsSigned)
      return CreateAnd(CreateNot(IsZero),
                       CreateICmpNE(CreateUDiv(Product, CreateSelect(IsZero, constant(1), X)), Y));
    // Dividing by -1 can itself overflow.
    Value *IsMinusOne = CreateICmpEQ(X, constant(APInt::getAllOnes(Bits)));
    Value *IsSpecial = CreateOr(IsZero, IsMinusOne);
    Value *Back = CreateSDiv(Product, CreateSelect(IsSpecial, constant(1), X));
    return CreateSelect(
        IsSpecial, CreateAnd(IsMinusOne, CreateICmpEQ(Y, constant(APInt::getSignedMinValue(Bits)))),
        CreateICmpNE(Back, Y));
  }
  /// The wrapped result, and whether it wrapped.
  std::pair<Value *, Value *> checked() {
    auto &Op = cast<BinaryOpIntrinsic>(Call);
    Value *Result = CreateBinOp(Op.getBinaryOp(), X, Y);
    bool Adds = Op.getBinaryOp() == Instruction::Add;
    if (Op.getBinaryOp() == Instruction::Mul)
      return {Result, productOverflows(Result, Op.isSigned())};
    if (!Op.isSigned())
      return {Result, Adds ? CreateICmpULT(Result, X) : CreateICmpULT(X, Y)};
    Value *Flipped = CreateXor(Result, X);
    return {Result, CreateIsNeg(CreateAnd(Flipped, CreateXor(Adds ? Result : X, Y)))};
  }
  Value *withOverflow() {
    auto [Result, Wrapped] = checked();
    return CreateInsertValue(CreateInsertValue(PoisonValue::get(Call.getType()), Result, 0),
                             Wrapped, 1);
  }
  Value *saturating() {
    auto [Result, Wrapped] = checked();
    Value *Limit = constant(Call.getIntrinsicID() == Intrinsic::uadd_sat ? APInt::getAllOnes(Bits)
                                                                         : APInt::getZero(Bits));
    if (cast<BinaryOpIntrinsic>(Call).isSigned())
      Limit = CreateSelect(CreateIsNeg(X), constant(APInt::getSignedMinValue(Bits)),
                           constant(APInt::getSignedMaxValue(Bits)));
    return CreateSelect(Wrapped, Limit, Result);
  }

  Value *unsignedHigh() { return productHigh(*this, X, Y); }
  Value *signedHigh() {
    Value *Result = unsignedHigh();
    for (auto [Negative, Other] : {std::pair(X, Y), std::pair(Y, X)})
      Result = CreateSub(Result, CreateAnd(CreateAShr(Negative, Bits - 1), Other));
    return Result;
  }

  Value *funnel() {
    Value *Amount = CreateURem(operand(2), constant(Bits));
    Value *Rest = CreateSub(constant(Bits), Amount);
    bool Left = Call.getIntrinsicID() == Intrinsic::fshl;
    Value *Upper = CreateShl(X, Left ? Amount : Rest);
    Value *Shifted = CreateOr(Upper, CreateLShr(Y, Left ? Rest : Amount));
    return CreateSelect(CreateIsNull(Amount), Left ? X : Y, Shifted);
  }
  Value *countOnes(Value *V) {
    for (unsigned Group = 1; Group < Bits; Group *= 2) {
      APInt Mask(Bits, 0);
      for (unsigned Bit = 0; Bit < Bits; ++Bit)
        Mask.setBitVal(Bit, (Bit & Group) == 0);
      Value *Even = CreateAnd(V, Mask);
      V = CreateAdd(Even, CreateAnd(CreateLShr(V, Group), Mask));
    }
    return V;
  }
  Value *population() { return countOnes(X); }
  Value *leadingZeros() {
    Value *Smeared = X;
    for (unsigned Shift = 1; Shift < Bits; Shift *= 2)
      Smeared = CreateOr(Smeared, CreateLShr(Smeared, Shift));
    return countOnes(CreateNot(Smeared));
  }
  Value *trailingZeros() {
    Value *Below = CreateSub(X, constant(1));
    return countOnes(CreateAnd(Below, CreateNot(X)));
  }
  Value *reverse() {
    unsigned Piece = Call.getIntrinsicID() == Intrinsic::bswap ? 8 : 1;
    Value *Result = nullptr;
    for (unsigned From = 0; From < Bits; From += Piece) {
      Value *Taken = CreateAnd(CreateLShr(X, From), APInt::getLowBitsSet(Bits, Piece));
      Value *Moved = CreateShl(Taken, Bits - Piece - From);
      Result = Result ? CreateOr(Result, Moved) : Moved;
    }
    return Result;
  }

  /// -0 counts as less than +0. `minimum` and `maximum` keep a NaN, and the others drop it.
  Value *floatMinMax() {
    Intrinsic::ID Id = Call.getIntrinsicID();
    bool IsMin = Id == Intrinsic::minnum || Id == Intrinsic::minimum || Id == Intrinsic::minimumnum;
    Value *Sign = CreateIsNeg(CreateBitCast(X, X->getType()->getWithNewType(getIntNTy(Bits))));
    Value *Tie = CreateAnd(IsMin ? Sign : CreateNot(Sign), CreateFCmpOEQ(X, Y));
    Value *Wins = CreateOr(Tie, IsMin ? CreateFCmpOLT(X, Y) : CreateFCmpOGT(X, Y));
    Value *Decides = Id == Intrinsic::minimum || Id == Intrinsic::maximum ? X : Y;
    return CreateSelect(CreateOr(Wins, CreateFCmpUNO(Decides, Decides)), X, Y);
  }

  IntrinsicInst &Call;
  Value *X, *Y;
  unsigned Bits;
};

using Expansion = Value *(Expander::*)();

Expansion expansionOf(const IntrinsicInst &Call) {
  using namespace Intrinsic;
  static const std::pair<Expansion, std::vector<ID>> Expansions[] = {
      {&Expander::minMax, {smin, smax, umin, umax}},
      {&Expander::abs, {Intrinsic::abs}},
      {&Expander::compare, {scmp, ucmp}},
      {&Expander::withOverflow,
       {sadd_with_overflow, uadd_with_overflow, ssub_with_overflow, usub_with_overflow,
        smul_with_overflow, umul_with_overflow}},
      {&Expander::saturating, {sadd_sat, uadd_sat, ssub_sat, usub_sat}},
      {&Expander::unsignedHigh, {nvvm_mulhi_us, nvvm_mulhi_ui, nvvm_mulhi_ull}},
      {&Expander::signedHigh, {nvvm_mulhi_s, nvvm_mulhi_i, nvvm_mulhi_ll}},
      {&Expander::funnel, {fshl, fshr}},
      {&Expander::population, {ctpop}},
      {&Expander::leadingZeros, {ctlz}},
      {&Expander::trailingZeros, {cttz}},
      {&Expander::reverse, {bswap, bitreverse}},
      {&Expander::floatMinMax,
       {Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimum, Intrinsic::maximum,
        Intrinsic::minimumnum, Intrinsic::maximumnum}}};
  // The expansions need 1 and -1 to differ.
  for (const auto &[Expand, Ids] : Expansions)
    if (is_contained(Ids, Call.getIntrinsicID()) &&
        Call.getArgOperand(0)->getType()->getScalarSizeInBits() > 1)
      return Expand;
  return nullptr;
}

} // namespace

void findArithmeticIntrinsics(Module &M, EditList &Edits) {
  for (IntrinsicInst &Call : all<IntrinsicInst>(M))
    if (Expansion Expand = expansionOf(Call))
      Edits.add(Call, [Expand](IntrinsicInst &C) { replaceAggregate(C, (Expander(C).*Expand)()); });
}

} // namespace culprit::rewrite
