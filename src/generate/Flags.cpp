// Flags that hold on this launch. They are proved from the ranges of the real inputs, so most are
// facts that the compiler could not have worked out, as a front end's are.
#include "Body.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace culprit::generate {
namespace {

class Prover {
public:
  explicit Prover(Program &P) : P(P) {}

  void visit(Instruction &I) {
    if (P.D.percent(75))
      addFlags(I);
    if (I.getType()->isIntOrIntVectorTy())
      P.Facts.try_emplace(&I, resultRange(I));
  }

private:
  /// A value that comes round a cycle has not been visited yet, and may be anything.
  ConstantRange rangeOf(const Value *V) const {
    if (const auto *Fixed = dyn_cast<Constant>(V))
      return Fixed->toConstantRange();
    auto Found = P.Facts.find(V);
    return Found != P.Facts.end() ? Found->second
                                  : ConstantRange::getFull(V->getType()->getScalarSizeInBits());
  }

  KnownBits bitsOf(const Value *V) const {
    return computeKnownBits(V, P.M.getDataLayout()).unionWith(rangeOf(V).toKnownBits());
  }

  ConstantRange resultRange(const Instruction &I) const {
    unsigned Bits = I.getType()->getScalarSizeInBits();
    if (const auto *Op = dyn_cast<BinaryOperator>(&I))
      return rangeOf(I.getOperand(0)).binaryOp(Op->getOpcode(), rangeOf(I.getOperand(1)));
    if (isa<TruncInst, ZExtInst, SExtInst>(I))
      return rangeOf(I.getOperand(0)).castOp(cast<CastInst>(I).getOpcode(), Bits);
    if (isa<PHINode, SelectInst>(I)) {
      ConstantRange Union = ConstantRange::getEmpty(Bits);
      for (const Value *Arm : drop_begin(I.operands(), isa<SelectInst>(I) ? 1 : 0))
        Union = Union.unionWith(rangeOf(Arm));
      return Union;
    }
    if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && ConstantRange::isIntrinsicSupported(Call->getIntrinsicID())) {
      SmallVector<ConstantRange, 2> Args;
      for (const Value *Arg : Call->args())
        Args.push_back(rangeOf(Arg));
      return ConstantRange::intrinsic(Call->getIntrinsicID(), Args);
    }
    return ConstantRange::getFull(Bits);
  }

  bool neverWraps(const BinaryOperator &Op, unsigned Kind) const {
    ConstantRange Right = rangeOf(Op.getOperand(1));
    return !Right.isEmptySet() &&
           ConstantRange::makeGuaranteedNoWrapRegion(Op.getOpcode(), Right, Kind)
               .contains(rangeOf(Op.getOperand(0)));
  }

  void addFlags(Instruction &I) const {
    if (I.getNumOperands() == 0 || !I.getOperand(0)->getType()->isIntOrIntVectorTy())
      return;
    ConstantRange Left = rangeOf(I.getOperand(0));
    switch (I.getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Mul:
    case Instruction::Shl:
      if (neverWraps(cast<BinaryOperator>(I), OverflowingBinaryOperator::NoSignedWrap))
        I.setHasNoSignedWrap();
      if (neverWraps(cast<BinaryOperator>(I), OverflowingBinaryOperator::NoUnsignedWrap))
        I.setHasNoUnsignedWrap();
      break;
    case Instruction::LShr:
    case Instruction::AShr:
      I.setIsExact(rangeOf(I.getOperand(1))
                       .getUnsignedMax()
                       .ule(bitsOf(I.getOperand(0)).countMinTrailingZeros()));
      break;
    case Instruction::Or:
      cast<PossiblyDisjointInst>(I).setIsDisjoint(
          KnownBits::haveNoCommonBitsSet(bitsOf(I.getOperand(0)), bitsOf(I.getOperand(1))));
      break;
    case Instruction::ZExt:
    case Instruction::UIToFP:
      I.setNonNeg(Left.isAllNonNegative());
      break;
    case Instruction::Trunc:
      I.setHasNoUnsignedWrap(Left.getActiveBits() <= I.getType()->getScalarSizeInBits());
      I.setHasNoSignedWrap(Left.getMinSignedBits() <= I.getType()->getScalarSizeInBits());
      break;
    case Instruction::ICmp:
      cast<ICmpInst>(I).setSameSign(Left.isAllNonNegative() &&
                                    rangeOf(I.getOperand(1)).isAllNonNegative());
      break;
    case Instruction::Call:
      if (auto *Call = dyn_cast<IntrinsicInst>(&I))
        ruleOutEdgeCase(*Call, Left);
      break;
    default:
      break;
    }
  }

  static void ruleOutEdgeCase(IntrinsicInst &Call, const ConstantRange &Operand) {
    Intrinsic::ID Id = Call.getIntrinsicID();
    if (!is_contained({Intrinsic::abs, Intrinsic::ctlz, Intrinsic::cttz}, Id))
      return;
    unsigned Bits = Operand.getBitWidth();
    if (!Operand.contains(Id == Intrinsic::abs ? APInt::getSignedMinValue(Bits)
                                               : APInt::getZero(Bits)))
      Call.setArgOperand(1, ConstantInt::getTrue(Call.getContext()));
  }

  Program &P;
};

} // namespace

void addTrueFlags(Program &P, Function &F) {
  Prover Proofs(P);
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      Proofs.visit(I);
}

} // namespace culprit::generate
