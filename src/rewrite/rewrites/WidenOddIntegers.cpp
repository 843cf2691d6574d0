// Each operation is redone in the next usual width, and a `trunc` stands in for its result. Users
// look through that `trunc`, so it is gone once they are all widened. The high bits of a wide value
// are arbitrary: an operation that needs them clears or sign-fills them itself.
//
// On the targets that have no i128, that is then split in two. Parameters, calls and the fields of
// aggregates keep their types, and so does any width above 128.
#include "Table.h"
#include "Values.h"
#include "WideIntegers.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

enum class Fill { Any, Zero, Sign };

unsigned bitsOf(const Value *V) { return V->getType()->getScalarSizeInBits(); }

bool isOdd(const Value *V) {
  unsigned Bits = bitsOf(V);
  return V->getType()->isIntOrIntVectorTy() && Bits > 1 && Bits < 128 &&
         (Bits < 8 || !isPowerOf2_32(Bits));
}

class Widener {
public:
  explicit Widener(Instruction &I) : I(I), B(&I) {}
  void run();

private:
  static Type *wideType(const Value *V) {
    return isOdd(V) ? V->getType()->getWithNewBitWidth(std::max(8u, bit_ceil(bitsOf(V))))
                    : V->getType();
  }
  Value *wide(IRBuilderBase &At, Value *V, Fill How) const;
  Value *operand(unsigned Index, Fill How) { return wide(B, I.getOperand(Index), How); }
  Value *compute();
  Value *binary();
  Value *convert();
  Value *reinterpret();
  Value *access();

  Instruction &I;
  IRBuilder<> B;
};

Value *Widener::wide(IRBuilderBase &At, Value *V, Fill How) const {
  if (!isOdd(V))
    return V;
  auto *Narrowed = dyn_cast<TruncInst>(V);
  if (!Narrowed || isOdd(Narrowed->getOperand(0)))
    return At.CreateIntCast(V, wideType(V), How == Fill::Sign);
  Value *Wide = At.CreateTrunc(Narrowed->getOperand(0), wideType(V));
  unsigned Spare = bitsOf(Wide) - bitsOf(V);
  if (How == Fill::Sign)
    return At.CreateAShr(At.CreateShl(Wide, Spare), Spare);
  return How == Fill::Any ? Wide
                          : At.CreateAnd(Wide, APInt::getLowBitsSet(bitsOf(Wide), bitsOf(V)));
}

/// Without the flags, which speak of the narrow type.
Value *Widener::binary() {
  auto Opcode = cast<BinaryOperator>(I).getOpcode();
  Fill How = Fill::Any;
  if (is_contained({Instruction::UDiv, Instruction::URem, Instruction::LShr}, Opcode))
    How = Fill::Zero;
  if (is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr}, Opcode))
    How = Fill::Sign;
  Value *Left = operand(0, How);
  return B.CreateBinOp(Opcode, Left, operand(1, I.isShift() ? Fill::Zero : How));
}

Value *Widener::convert() {
  auto Opcode = cast<CastInst>(I).getOpcode();
  bool IsSigned = Opcode == Instruction::SExt || Opcode == Instruction::SIToFP;
  Value *Source = operand(0, isa<TruncInst>(I) ? Fill::Any : IsSigned ? Fill::Sign : Fill::Zero);
  return isa<TruncInst, ZExtInst, SExtInst>(I) ? B.CreateIntCast(Source, wideType(&I), IsSigned)
                                               : B.CreateCast(Opcode, Source, wideType(&I));
}

/// A bitcast between an integer and a vector of integers, lane by lane.
Value *Widener::reinterpret() {
  Value *Source = frozen(B, operand(0, Fill::Zero));
  if (auto *Vector = dyn_cast<FixedVectorType>(Source->getType())) {
    Value *Packed = Constant::getNullValue(wideType(&I));
    for (unsigned Lane = 0; Lane < Vector->getNumElements(); ++Lane) {
      Value *Piece = B.CreateZExt(B.CreateExtractElement(Source, Lane), Packed->getType());
      Packed = B.CreateOr(B.CreateShl(Piece, Lane * bitsOf(I.getOperand(0))), Packed);
    }
    return Packed;
  }
  auto *Vector = cast<FixedVectorType>(wideType(&I));
  Value *Lanes = PoisonValue::get(Vector);
  for (unsigned Lane = 0; Lane < Vector->getNumElements(); ++Lane)
    Lanes = B.CreateInsertElement(
        Lanes, B.CreateTrunc(B.CreateLShr(Source, Lane * bitsOf(&I)), Vector->getElementType()),
        Lane);
  return Lanes;
}

/// In pieces that cover exactly the bytes of the narrow access.
Value *Widener::access() {
  bool Loads = isa<LoadInst>(I);
  Value *Whole = Loads ? Constant::getNullValue(wideType(&I)) : operand(0, Fill::Zero);
  uint64_t Size = I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  if (!Loads && !isPowerOf2_64(Size))
    Whole = frozen(B, Whole);
  for (uint64_t Offset = 0; Offset < Size; Offset += bit_floor(Size - Offset)) {
    Type *Piece = B.getIntNTy(8 * bit_floor(Size - Offset));
    Value *Base = getLoadStorePointerOperand(&I);
    Value *Address = Offset ? B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Base, Offset) : Base;
    Align Known = commonAlignment(getLoadStoreAlignment(&I), Offset);
    if (Loads) {
      Value *Read = B.CreateZExt(B.CreateAlignedLoad(Piece, Address, Known), Whole->getType());
      Whole = Offset ? B.CreateOr(Whole, B.CreateShl(Read, 8 * Offset)) : Read;
    } else {
      Value *Part = Offset ? B.CreateLShr(Whole, 8 * Offset) : Whole;
      B.CreateAlignedStore(B.CreateTrunc(Part, Piece), Address, Known);
    }
  }
  return Loads ? Whole : nullptr;
}

/// The wide result, or null for an instruction that has none.
Value *Widener::compute() {
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    insertAfter(B, I);
    return mapPhi(*Phi, wideType(Phi),
                  [&](IRBuilderBase &At, Value *Input) { return wide(At, Input, Fill::Any); });
  }
  if (isa<BinaryOperator>(I))
    return binary();
  if (isa<CastInst>(I))
    return isa<BitCastInst>(I) ? reinterpret() : convert();
  if (isa<LoadInst, StoreInst>(I))
    return access();
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I)) {
    Fill How = Extreme->isSigned() ? Fill::Sign : Fill::Zero;
    Value *Left = operand(0, How);
    return B.CreateBinaryIntrinsic(Extreme->getIntrinsicID(), Left, operand(1, How));
  }
  // The rest mean the same at any width, given their operands in the right form.
  auto *Compare = dyn_cast<ICmpInst>(&I);
  bool IsSigned = isa<GetElementPtrInst>(I) || (Compare && Compare->isSigned());
  Instruction *Copy = I.clone();
  Copy->mutateType(wideType(&I));
  Copy->dropPoisonGeneratingFlags();
  for (Use &Operand : Copy->operands())
    Operand.set(wide(B, Operand, IsSigned ? Fill::Sign : Fill::Zero));
  if (auto *Switch = dyn_cast<SwitchInst>(Copy))
    for (auto Case : Switch->cases())
      Case.setValue(cast<ConstantInt>(wide(B, Case.getCaseValue(), Fill::Zero)));
  B.Insert(Copy);
  return isa<SwitchInst>(I) ? nullptr : Copy;
}

void Widener::run() {
  Value *Wide = compute();
  replaceAndSweep(I, Wide ? B.CreateTrunc(Wide, I.getType()) : nullptr);
}

bool needsWidening(const Instruction &I) {
  if (!isOdd(&I) && none_of(I.operand_values(), isOdd))
    return false;
  bool IsLittle = I.getDataLayout().isLittleEndian();
  if (isa<LoadInst, StoreInst>(I))
    return IsLittle && !I.isVolatile() && !I.isAtomic() && getLoadStoreType(&I)->isIntegerTy();
  if (isa<BitCastInst>(I)) {
    Type *From = I.getOperand(0)->getType(), *To = I.getType();
    return IsLittle && From->isIntOrIntVectorTy() && To->isIntOrIntVectorTy() &&
           From->isVectorTy() != To->isVectorTy();
  }
  // These are the borders between widened values and those that keep their type.
  if (isa<TruncInst>(I))
    return isOdd(I.getOperand(0)) && (isOdd(&I) || isa<TruncInst>(I.getOperand(0)));
  if (isa<ZExtInst, SExtInst>(I))
    return isOdd(&I) || isa<TruncInst>(I.getOperand(0));
  return isa<BinaryOperator, CastInst, ICmpInst, SelectInst, PHINode, FreezeInst, SwitchInst,
             GetElementPtrInst, ExtractElementInst, InsertElementInst, ShuffleVectorInst,
             MinMaxIntrinsic>(I);
}

} // namespace

void findOddIntegers(Module &M, EditList &Edits) {
  target::Family Family = target::targetOf(M).Id;
  bool HasI128 = Family != target::Family::Spir && Family != target::Family::Air;
  for (Instruction &I : all(M))
    if (needsWidening(I))
      Edits.add(I, [](Instruction &J) { Widener(J).run(); });
    else if (!HasI128 && canSplitInHalves(I))
      Edits.add(I, splitInHalves);
}

} // namespace culprit::rewrite
