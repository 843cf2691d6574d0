// LLVM's `scalarizer` takes a whole function; here each operation is a site. Vectors remain only
// where they are put together or taken apart: at parameters, calls, shuffles and bitcasts.
#include "Table.h"
#include "Values.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

/// 0 for anything but a vector of a fixed, manageable size.
unsigned lanesOf(const Type *T) {
  auto *Vector = dyn_cast<FixedVectorType>(T);
  return Vector && Vector->getNumElements() <= MaxPieces ? Vector->getNumElements() : 0;
}

Value *lane(IRBuilderBase &B, Value *Vector, unsigned Index) {
  Value *Known = findScalarElement(Vector, Index);
  return Known ? Known : B.CreateExtractElement(Vector, Index);
}

void rebuild(Instruction &Old, IRBuilderBase &B, function_ref<Value *(unsigned)> Lane) {
  Value *Whole = PoisonValue::get(Old.getType());
  for (unsigned Index = 0; Index < lanesOf(Old.getType()); ++Index)
    Whole = B.CreateInsertElement(Whole, Lane(Index), Index);
  replaceAggregate(Old, Whole);
}

bool isLanewise(const Instruction &I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isTriviallyVectorizable(Call->getIntrinsicID());
  if (isa<CastInst>(I))
    return lanesOf(I.getOperand(0)->getType()) == lanesOf(I.getType());
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, FreezeInst, GetElementPtrInst>(I);
}

void splitLanewise(Instruction &I) {
  IRBuilder<> B(&I);
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  SmallVector<Value *> Operands(drop_end(I.operand_values(), Call ? 1 : 0));
  // All lanes must agree on an operand that they share.
  for (Value *&Operand : Operands)
    if (!Operand->getType()->isVectorTy())
      Operand = frozen(B, Operand);
  Type *Scalar = I.getType()->getScalarType();
  rebuild(I, B, [&](unsigned Index) -> Value * {
    SmallVector<Value *> Lanes(map_range(Operands, [&](Value *Operand) {
      return Operand->getType()->isVectorTy() ? lane(B, Operand, Index) : Operand;
    }));
    if (Call)
      return B.CreateIntrinsic(Scalar, Call->getIntrinsicID(), Lanes,
                               isa<FPMathOperator>(I) ? &I : nullptr);
    Instruction *Copy = I.clone();
    Copy->mutateType(Scalar);
    for (auto [Operand, Lane] : zip(Copy->operands(), Lanes))
      Operand.set(Lane);
    return B.Insert(Copy);
  });
}

void splitPhi(PHINode &Phi) {
  IRBuilder<> After(&Phi);
  insertAfter(After, Phi);
  rebuild(Phi, After, [&](unsigned Index) {
    return mapPhi(Phi, Phi.getType()->getScalarType(),
                  [&](IRBuilderBase &B, Value *Input) { return lane(B, Input, Index); });
  });
}

/// Lanes that are no whole bytes are packed in memory.
bool isSplittableAccess(const Instruction &I) {
  if (!isa<LoadInst, StoreInst>(I) || I.isVolatile() || I.isAtomic())
    return false;
  Type *T = getLoadStoreType(&I);
  return lanesOf(T) && I.getDataLayout().typeSizeEqualsStoreSize(T->getScalarType());
}

void splitAccess(Instruction &Access) {
  IRBuilder<> B(&Access);
  Type *Vector = getLoadStoreType(&Access), *Scalar = Vector->getScalarType();
  auto AccessLane = [&](unsigned Index) -> Value * {
    uint64_t Offset = Index * Access.getDataLayout().getTypeStoreSize(Scalar);
    Value *Base = getLoadStorePointerOperand(&Access);
    Value *Address = Offset ? B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Base, Offset) : Base;
    Align Known = commonAlignment(getLoadStoreAlignment(&Access), Offset);
    if (isa<LoadInst>(Access))
      return B.CreateAlignedLoad(Scalar, Address, Known);
    return B.CreateAlignedStore(lane(B, Access.getOperand(0), Index), Address, Known);
  };
  if (isa<LoadInst>(Access)) {
    rebuild(Access, B, AccessLane);
    return;
  }
  for (unsigned Index = 0; Index < lanesOf(Vector); ++Index)
    AccessLane(Index);
  replaceAndSweep(Access, nullptr);
}

bool isReduction(const IntrinsicInst &Call) {
  return Call.getCalledFunction()->getName().starts_with("llvm.vector.reduce.") &&
         lanesOf(Call.getArgOperand(Call.arg_size() - 1)->getType());
}

/// From the first lane to the last, which is the order that a float reduction asks for.
void splitReduction(IntrinsicInst &Call) {
  IRBuilder<> B(&Call);
  if (isa<FPMathOperator>(Call))
    B.setFastMathFlags(Call.getFastMathFlags());
  Intrinsic::ID Id = Call.getIntrinsicID();
  auto Combine = [&](Value *Left, Value *Right) {
    if (Id == Intrinsic::vector_reduce_fminimum || Id == Intrinsic::vector_reduce_fmaximum)
      return B.CreateBinaryIntrinsic(Id == Intrinsic::vector_reduce_fminimum ? Intrinsic::minimum
                                                                             : Intrinsic::maximum,
                                     Left, Right);
    unsigned Opcode = getArithmeticReductionInstruction(Id);
    return Instruction::isBinaryOp(Opcode)
               ? B.CreateBinOp(Instruction::BinaryOps(Opcode), Left, Right)
               : B.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(Id), Left, Right);
  };
  Value *Vector = Call.getArgOperand(Call.arg_size() - 1);
  Value *Total = Call.arg_size() == 2 ? Call.getArgOperand(0) : nullptr;
  for (unsigned Index = 0; Index < lanesOf(Vector->getType()); ++Index)
    Total = Total ? Combine(Total, lane(B, Vector, Index)) : lane(B, Vector, Index);
  replaceAndSweep(Call, Total);
}

} // namespace

void findVectorOperations(Module &M, EditList &Edits) {
  for (Instruction &I : all(M)) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (isSplittableAccess(I))
      Edits.add(I, splitAccess);
    else if (Call && isReduction(*Call))
      Edits.add(*Call, splitReduction);
    else if (lanesOf(I.getType()) && isa<PHINode>(I))
      Edits.add(cast<PHINode>(I), splitPhi);
    else if (lanesOf(I.getType()) && isLanewise(I))
      Edits.add(I, splitLanewise);
  }
}

} // namespace culprit::rewrite
