#include "ops/Swaps.h"

#include "run/Machine.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace culprit::interp {

namespace {

struct LaneOf {
  const llvm::Value *Whole;
  unsigned Index;

  LaneOf operand(unsigned Number) const { return {cast<User>(Whole)->getOperand(Number), Index}; }
  Slot slot(Emitter &E) const { return E.reg(Whole).lane(Index).First; }
  bool isZero() const { return isa<Constant>(Whole) && cast<Constant>(Whole)->isNullValue(); }
};

/// Where the lane was computed, before a vectoriser moved it.
LaneOf sourceOf(LaneOf At) {
  // Code that is never reached may go round in a circle.
  constexpr unsigned MaxMoves = 32;
  for (unsigned Moves = 0; Moves < MaxMoves; ++Moves) {
    if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(At.Whole)) {
      int From = Shuffle->getMaskValue(At.Index);
      unsigned Count = laneCount(Shuffle->getOperand(0)->getType());
      if (From < 0)
        break;
      At = {Shuffle->getOperand(From / Count), From % Count};
      continue;
    }
    if (!isa<ExtractElementInst, InsertElementInst>(At.Whole))
      break;
    const auto *Move = cast<Instruction>(At.Whole);
    const auto *Place = dyn_cast<ConstantInt>(Move->getOperand(Move->getNumOperands() - 1));
    if (!Place || Place->getValue().uge(laneCount(Move->getOperand(0)->getType())))
      break;
    auto Index = static_cast<unsigned>(Place->getZExtValue());
    At = isa<ExtractElementInst>(Move) ? LaneOf{Move->getOperand(0), Index}
         : Index == At.Index           ? LaneOf{Move->getOperand(1), 0}
                                       : At.operand(0);
  }
  return At;
}

[[gnu::noinline]] const Op *slowSwap(const Op *O, Value *R, Machine &M) {
  Value Own = R[O->A], Left = R[O->B], Right = R[O->C];
  bool IsDefined = R[O->D].state() != State::Undef && !R[O->D].isPoison();
  if (IsDefined && (Own == Left || Own == Right)) {
    M.C.At = O->I;
    Value Other = Own == Left ? Right : Left;
    R[O->D] = O->Code ? select(M.C, R[O->E], O->Width, Other, Own)
                      : select(M.C, R[O->E], O->Width, Own, Other);
  }
  return O + 1;
}

/// `A` is `x`, `B` and `C` are the pair, and `E` is the condition, which swaps if it equals `Code`.
const Op *chooseOfPair(const Op *O, Value *R, Machine &M) {
  if (R[O->D].Tag) [[unlikely]]
    CULPRIT_TAIL slowSwap(O, R, M);
  CULPRIT_GO(O + 1);
}

bool emitSwap(Emitter &E, LaneOf Own, LaneOf Choice, Reg Result) {
  if (!isa<SelectInst>(Choice.Whole) || Choice.operand(1).isZero() == Choice.operand(2).isZero())
    return false;
  bool SwapsIfTrue = Choice.operand(2).isZero();
  LaneOf Pair = sourceOf(Choice.operand(SwapsIfTrue ? 1 : 2));
  const auto *Both = dyn_cast<BinaryOperator>(Pair.Whole);
  if (!Both || Both->getOpcode() != Instruction::Xor)
    return false;
  Op &O = E.emit(chooseOfPair, Result.First, Own.slot(E), Pair.operand(0).slot(E),
                 Pair.operand(1).slot(E));
  O.E = Choice.operand(0).slot(E);
  O.Width = E.width(Result);
  O.Code = SwapsIfTrue;
  return true;
}

} // namespace

void followSwap(Emitter &E, const Operator &Xor, Reg Result) {
  if (E.M.C.Concrete || E.width(Result) < 8 || E.width(Result) > 64)
    return;
  for (unsigned Index = 0; Index < laneCount(Result.Type); ++Index) {
    LaneOf First{Xor.getOperand(0), Index}, Second{Xor.getOperand(1), Index};
    if (!emitSwap(E, First, sourceOf(Second), Result.lane(Index)))
      emitSwap(E, Second, sourceOf(First), Result.lane(Index));
  }
}

} // namespace culprit::interp
