// A bitcast from <2 x i64> stands in for each result. Users look through it, so it is gone once
// they are all split. Division and conversions to and from floats are left.
#include "WideIntegers.h"
#include "Values.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

using Halves = std::array<Value *, 2>; ///< Low, then high.

bool isWide(const Value *V) { return V->getType()->isIntegerTy(128); }

bool isPair(const Value *V) {
  return V->getType() == FixedVectorType::get(Type::getInt64Ty(V->getContext()), 2);
}

bool isStandIn(const Value *V) {
  return isa<BitCastInst>(V) && isWide(V) && isPair(cast<Instruction>(V)->getOperand(0));
}

Value *half(IRBuilderBase &B, Value *V, unsigned Index) {
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return B.getInt(Number->getValue().extractBits(64, 64 * Index));
  Value *Pair = isStandIn(V) ? cast<Instruction>(V)->getOperand(0)
                             : B.CreateBitCast(V, FixedVectorType::get(B.getInt64Ty(), 2));
  Value *Known = findScalarElement(Pair, Index);
  return Known ? Known : B.CreateExtractElement(Pair, Index);
}

struct Splitter : IRBuilder<> {
  explicit Splitter(Instruction &I) : IRBuilder(&I), I(I) {}

  Halves operand(unsigned Index) {
    return {half(*this, I.getOperand(Index), 0), half(*this, I.getOperand(Index), 1)};
  }
  Halves frozenOperand(unsigned Index) {
    auto [Low, High] = operand(Index);
    return {frozen(*this, Low), frozen(*this, High)};
  }
  Value *join(Halves H) {
    Value *Pair = PoisonValue::get(FixedVectorType::get(getInt64Ty(), 2));
    Pair = CreateInsertElement(CreateInsertElement(Pair, H[0], uint64_t(0)), H[1], 1);
    return CreateBitCast(Pair, getInt128Ty());
  }
  Value *address(unsigned Index) {
    Value *Base = getLoadStorePointerOperand(&I);
    return Index ? CreateConstInBoundsGEP1_64(getInt8Ty(), Base, 8) : Base;
  }
  Align alignment(unsigned Index) { return commonAlignment(getLoadStoreAlignment(&I), 8 * Index); }

  Halves shift(Halves X, Value *Amount) {
    bool Left = I.getOpcode() == Instruction::Shl;
    // `From` is the half whose bits cross into the other.
    Value *From = X[!Left], *Other = X[Left];
    Value *Small = CreateAnd(Amount, 63), *Rest = CreateXor(Small, 63);
    Value *Moved = CreateBinOp(cast<BinaryOperator>(I).getOpcode(), From, Small);
    Value *Crossing =
        Left ? CreateLShr(CreateLShr(From, 1), Rest) : CreateShl(CreateShl(From, 1), Rest);
    Value *Mixed = CreateOr(Left ? CreateShl(Other, Small) : CreateLShr(Other, Small), Crossing);
    Value *Fill = I.getOpcode() == Instruction::AShr ? CreateAShr(From, 63) : getInt64(0);
    Value *IsLarge = CreateICmpUGE(Amount, getInt64(64));
    auto Choose = [&](Value *Large, Value *Little) {
      auto *Known = dyn_cast<ConstantInt>(IsLarge);
      return !Known ? CreateSelect(IsLarge, Large, Little) : Known->isOne() ? Large : Little;
    };
    Halves Result;
    Result[!Left] = Choose(Fill, Moved);
    Result[Left] = Choose(Moved, Mixed);
    return Result;
  }

  Halves binary() {
    auto Opcode = cast<BinaryOperator>(I).getOpcode();
    Halves X = frozenOperand(0), Y = frozenOperand(1);
    if (I.isShift())
      return shift(X, Y[0]);
    Value *Low = CreateBinOp(Opcode, X[0], Y[0]);
    if (Opcode == Instruction::Mul) {
      Value *High = productHigh(*this, X[0], Y[0]);
      High = CreateAdd(High, CreateMul(X[0], Y[1]));
      return {Low, CreateAdd(High, CreateMul(X[1], Y[0]))};
    }
    Value *High = CreateBinOp(Opcode, X[1], Y[1]);
    if (I.isBitwiseLogicOp())
      return {Low, High};
    Value *Carry =
        Opcode == Instruction::Add ? CreateICmpULT(Low, X[0]) : CreateICmpULT(X[0], Y[0]);
    return {Low, CreateBinOp(Opcode, High, CreateZExt(Carry, getInt64Ty()))};
  }

  Value *compare() {
    auto &Compare = cast<ICmpInst>(I);
    Halves X = frozenOperand(0), Y = frozenOperand(1);
    Value *Low = CreateICmp(Compare.getUnsignedPredicate(), X[0], Y[0]);
    Value *High = CreateICmp(Compare.getPredicate(), X[1], Y[1]);
    return CreateSelect(CreateICmpEQ(X[1], Y[1]), Low, High);
  }

  Halves extend() {
    Value *Low = CreateIntCast(I.getOperand(0), getInt64Ty(), isa<SExtInst>(I));
    if (isa<ZExtInst>(I))
      return {Low, getInt64(0)};
    Low = frozen(*this, Low);
    return {Low, CreateAShr(Low, 63)};
  }

  /// What does the same to each half.
  Halves each() {
    Value *Condition = isa<SelectInst>(I) ? frozen(*this, I.getOperand(0)) : nullptr;
    Halves Result;
    for (unsigned Index : {0, 1}) {
      auto Half = [&](IRBuilderBase &B, Value *V) { return half(B, V, Index); };
      if (auto *Phi = dyn_cast<PHINode>(&I)) {
        Result[Index] = mapPhi(*Phi, getInt64Ty(), Half);
      } else if (Condition) {
        Value *Chosen = Half(*this, I.getOperand(1));
        Result[Index] = CreateSelect(Condition, Chosen, Half(*this, I.getOperand(2)));
      } else if (isa<FreezeInst>(I)) {
        Result[Index] = CreateFreeze(Half(*this, I.getOperand(0)));
      } else {
        Result[Index] = CreateAlignedLoad(getInt64Ty(), address(Index), alignment(Index));
      }
    }
    if (isa<PHINode>(I))
      insertAfter(*this, I);
    return Result;
  }

  /// Null for a store.
  Value *result() {
    if (isa<StoreInst>(I)) {
      for (auto [Index, Half] : enumerate(frozenOperand(0)))
        CreateAlignedStore(Half, address(Index), alignment(Index));
      return nullptr;
    }
    if (isa<BitCastInst>(I))
      return cast<Instruction>(I.getOperand(0))->getOperand(0);
    if (isa<TruncInst>(I))
      return CreateTrunc(half(*this, I.getOperand(0), 0), I.getType());
    if (isa<ICmpInst>(I))
      return compare();
    return join(isa<BinaryOperator>(I) ? binary() : isa<CastInst>(I) ? extend() : each());
  }

  Instruction &I;
};

} // namespace

bool canSplitInHalves(const Instruction &I) {
  if (isa<LoadInst, StoreInst>(I))
    return getLoadStoreType(&I)->isIntegerTy(128) && !I.isVolatile() && !I.isAtomic();
  if (isa<BitCastInst>(I))
    return isPair(&I) && isStandIn(I.getOperand(0));
  if (isa<TruncInst, ICmpInst>(I))
    return isWide(I.getOperand(0)) && I.getType()->getIntegerBitWidth() <= 64;
  if (isa<ZExtInst, SExtInst>(I))
    return isWide(&I) && I.getOperand(0)->getType()->getIntegerBitWidth() <= 64;
  return isWide(&I) && !I.isIntDivRem() && isa<BinaryOperator, PHINode, SelectInst, FreezeInst>(I);
}

void splitInHalves(Instruction &I) { replaceAggregate(I, Splitter(I).result()); }

} // namespace culprit::rewrite
