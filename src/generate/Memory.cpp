// Accesses to the regions that belong to one thread, in bounds by construction.
#include "Body.h"

using namespace llvm;

namespace culprit::generate {
namespace {

unsigned bytesOf(Type *Ty) { return Ty->getPrimitiveSizeInBits() / 8; }

/// Whether every bit of the bytes that it occupies belongs to the value.
bool fillsItsBytes(Type *Ty) {
  unsigned Bits = Ty->getScalarSizeInBits();
  return Bits % 8 == 0 && (!Ty->isVectorTy() || isPowerOf2_32(Bits)) &&
         bytesOf(Ty) <= Region::Bytes;
}

Type *storableType(Body &C) {
  Type *Ty = C.P.anyType();
  return fillsItsBytes(Ty) ? Ty : C.B.getInt32Ty();
}

/// A whole number of bytes, and of them a power of two.
IntegerType *plainType(Body &C) {
  IntegerType *Ty = C.P.scalarType();
  unsigned Bits = Ty->getBitWidth();
  return Bits >= 8 && Bits <= 64 && isPowerOf2_32(Bits) ? Ty : C.B.getInt32Ty();
}

std::vector<Value *> writableBases(const Body &C) {
  std::vector<Value *> Bases;
  for (const Region &R : C.Regions)
    if (R.Writable)
      Bases.push_back(R.Base);
  return Bases;
}

bool canWrite(const Body &C) { return !writableBases(C).empty(); }

Value *anyBase(Body &C, bool Writable) {
  if (C.Pointer && C.D.percent(50))
    return C.read(C.Pointer);
  Value *Base = Writable ? C.D.pick(writableBases(C)) : C.D.pick(C.Regions).Base;
  return C.D.has(Feature::Spaces) && C.D.percent(30) ? toGeneric(C, Base) : Base;
}

struct Place {
  Value *Address;
  Align Alignment;
};

/// Room for `Bytes` bytes.
Place anyPlace(Body &C, unsigned Bytes, bool Writable) {
  Value *Base = anyBase(C, Writable);
  unsigned Stride = bit_ceil(Bytes);
  if (Stride > 1 && C.D.percent(15))
    Stride = 1U << C.D.below(Log2_32(Stride));
  Value *Index = index(C, (Region::Bytes - Bytes) / Stride + 1);
  if (C.P.allowsWidth(64) && !isa<Constant>(Index) && C.D.percent(40))
    Index = convert(C, Index, C.B.getInt64Ty());
  Type *Step = C.B.getIntNTy(8 * std::min(Stride, 4U));
  if (Stride > 4)
    Step = ArrayType::get(Step, Stride / 4);
  return {C.element(Step, Base, Index), Align(std::min(Stride, Region::Alignment))};
}

Place after(Body &C, const Place &Start, unsigned Bytes) {
  if (Bytes == 0)
    return Start;
  return {C.element(C.B.getInt8Ty(), Start.Address, C.B.getInt32(Bytes)),
          commonAlignment(Start.Alignment, Bytes)};
}

Value *loadFrom(Body &C, Type *Ty, const Place &At) {
  return C.B.CreateAlignedLoad(Ty, At.Address, At.Alignment, /*isVolatile=*/C.D.percent(3));
}

void storeTo(Body &C, Value *V, const Place &At) {
  C.B.CreateAlignedStore(V, At.Address, At.Alignment, /*isVolatile=*/C.D.percent(3));
}

/// A value as neighbouring pieces in memory, which compilers merge into one access.
struct Pieces {
  explicit Pieces(Body &C) : Ty(plainType(C)), Count(C.D.pick({2, 2, 3, 4})) {
    Reversed = C.D.percent(25);
  }
  unsigned bytes() const { return Count * bytesOf(Ty); }
  unsigned offset(unsigned I) const { return (Reversed ? Count - 1 - I : I) * bytesOf(Ty); }

  IntegerType *Ty;
  unsigned Count;
  bool Reversed = false;
};

/// One of the regions that the function's pointer variable can point to.
Value *pointee(Body &C, Type *PointerTy) {
  bool IsGeneric = C.P.Speaks.HasGenericPointers &&
                   PointerTy->getPointerAddressSpace() == C.P.Target.GenericSpace;
  std::vector<Value *> Bases = writableBases(C);
  std::erase_if(Bases, [&](Value *Base) { return !IsGeneric && Base->getType() != PointerTy; });
  return C.B.CreateAddrSpaceCast(C.D.pick(Bases), PointerTy);
}

} // namespace

Value *toGeneric(Body &C, Value *Address) {
  if (!C.P.Speaks.HasGenericPointers)
    return Address;
  Type *Generic = C.B.getPtrTy(C.P.Target.GenericSpace);
  if (auto *Global = dyn_cast<Constant>(Address); Global && C.D.percent(50))
    return ConstantExpr::getPointerCast(Global, Generic);
  return C.B.CreateAddrSpaceCast(Address, Generic);
}

void copyRegion(Body &C, Value *To, Value *From) {
  Align Alignment(Region::Alignment);
  if (C.D.percent(50)) {
    C.B.CreateMemCpy(To, Alignment, From, Alignment, Region::Bytes);
    return;
  }
  Type *Ty = ArrayType::get(C.B.getInt32Ty(), Region::Bytes / 4);
  if (C.D.has(Feature::Vectors) || !C.D.has(Feature::Aggregates))
    Ty = ArrayType::get(FixedVectorType::get(C.B.getInt32Ty(), 4), Region::Bytes / 16);
  C.B.CreateAlignedStore(C.B.CreateAlignedLoad(Ty, From, Alignment), To, Alignment);
}

void declarePointer(Body &C) {
  Value *First = C.D.pick(writableBases(C));
  C.Pointer = C.declare(C.D.percent(80) ? toGeneric(C, First) : First, "p");
}

Value *load(Body &C, Type *Ty, unsigned /*Depth*/) {
  if (!canWrite(C))
    return nullptr;
  Type *Loaded = fillsItsBytes(Ty) && C.D.percent(70) ? Ty : storableType(C);
  return convert(C, loadFrom(C, Loaded, anyPlace(C, bytesOf(Loaded), false)), Ty);
}

Value *loadPieces(Body &C, Type *Ty, unsigned /*Depth*/) {
  Pieces Parts(C);
  if (C.Regions.empty() || Ty->isVectorTy() || Parts.bytes() > bytesOf(Ty))
    return nullptr;
  Place Start = anyPlace(C, Parts.bytes(), false);
  Value *Whole = nullptr;
  for (unsigned I = 0; I < Parts.Count; ++I) {
    Value *Piece = loadFrom(C, Parts.Ty, after(C, Start, Parts.offset(I)));
    Piece = C.B.CreateIntCast(Piece, Ty, /*isSigned=*/C.D.percent(15));
    Whole = Whole ? C.B.CreateOr(Whole, C.B.CreateShl(Piece, I * Parts.Ty->getBitWidth())) : Piece;
  }
  return Whole;
}

bool store(Body &C) {
  if (!canWrite(C))
    return false;
  Type *Ty = storableType(C);
  Value *V = C.D.percent(15) ? C.P.constant(Ty) : value(C, Ty, C.D.below(2));
  storeTo(C, V, anyPlace(C, bytesOf(Ty), true));
  return true;
}

bool storePieces(Body &C) {
  Pieces Parts(C);
  IntegerType *Ty = C.P.scalarType();
  unsigned Bits = Parts.Ty->getBitWidth();
  if (!canWrite(C) || (Parts.Count - 1) * Bits >= Ty->getBitWidth())
    return false;
  Value *Whole = value(C, Ty, C.D.below(2));
  Place Start = anyPlace(C, Parts.bytes(), true);
  auto Shift = C.D.pick({Instruction::LShr, Instruction::LShr, Instruction::AShr});
  for (unsigned I = 0; I < Parts.Count; ++I) {
    Value *Piece = I ? C.B.CreateBinOp(Shift, Whole, ConstantInt::get(Ty, I * Bits)) : Whole;
    Piece = C.D.percent(10) ? value(C, Parts.Ty, 0) : C.B.CreateTrunc(Piece, Parts.Ty);
    storeTo(C, Piece, after(C, Start, Parts.offset(I)));
  }
  return true;
}

bool updateInPlace(Body &C) {
  if (!canWrite(C))
    return false;
  Type *Ty = storableType(C);
  Place At = anyPlace(C, bytesOf(Ty), true);
  Value *Old = loadFrom(C, Ty, At);
  C.Recent.push_back(Old);
  if (C.D.percent(20))
    store(C);
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty); Vector && C.D.percent(50)) {
    Value *Lane = value(C, Ty->getScalarType(), 0);
    storeTo(C, C.B.CreateInsertElement(Old, Lane, index(C, Vector->getNumElements())), At);
    return true;
  }
  Value *Operand = C.D.percent(50) ? C.P.constant(Ty) : value(C, Ty, 1);
  auto Op = C.D.pick({Instruction::Add, Instruction::And, Instruction::Or, Instruction::Xor});
  storeTo(C, C.B.CreateBinOp(Op, Old, Operand), At);
  return true;
}

bool copyBytes(Body &C) {
  if (!canWrite(C))
    return false;
  unsigned Bytes = C.D.between(1, Region::Bytes / 2);
  Value *Size = C.D.percent(25) ? index(C, Bytes + 1) : C.B.getInt32(Bytes);
  Place To = anyPlace(C, Bytes, true);
  if (C.D.percent(40)) {
    Value *Byte = C.D.percent(50) ? C.P.constant(C.B.getInt8Ty()) : value(C, C.B.getInt8Ty(), 0);
    C.B.CreateMemSet(To.Address, Byte, Size, To.Alignment);
    return true;
  }
  Place From = anyPlace(C, Bytes, false);
  C.B.CreateMemMove(To.Address, To.Alignment, From.Address, From.Alignment, Size);
  return true;
}

/// A loop over neighbouring elements, for vectorisers, strength reduction and dependence tests.
bool sweep(Body &C) {
  if (!canWrite(C) || !C.D.has(Feature::Loops) || C.Nesting > 2)
    return false;
  IntegerType *Ty = plainType(C);
  unsigned Count = Region::Bytes / bytesOf(Ty);
  Type *IndexTy = C.P.allowsWidth(64) && C.D.percent(50) ? C.B.getInt64Ty() : C.B.getInt32Ty();
  Value *From = anyBase(C, false);
  Value *To = anyBase(C, true);
  unsigned Distance = C.D.below(2);
  Value *Last = C.D.percent(50) ? index(C, Count - Distance) : C.B.getInt32(Count - Distance - 1);
  Last = C.B.CreateZExt(Last, IndexTy);
  Variable Counter = C.declare(ConstantInt::get(IndexTy, 0), "at");
  C.write(Counter, ConstantInt::get(IndexTy, 0));
  Variable Fuel = declareFuel(C, /*Refill=*/true);

  BasicBlock *Top = C.newBlock("sweep"), *Latch = C.newBlock("next"), *Done = C.newBlock("swept");
  C.enter(Top);
  Align Alignment(bytesOf(Ty));
  Value *At = C.read(Counter);
  Value *Next = C.B.CreateAdd(At, ConstantInt::get(IndexTy, 1));
  Value *Element = loadFrom(C, Ty, {C.element(Ty, From, At), Alignment});
  C.Recent.assign(4, Element);
  Value *Result = C.D.percent(25) ? Element : C.B.CreateAdd(value(C, Ty, 1), Element);
  if (C.D.percent(40))
    absorb(C, Result);
  else
    storeTo(C, Result, {C.element(Ty, To, Distance ? Next : At), Alignment});
  C.write(Counter, Next);
  C.B.CreateCondBr(C.B.CreateICmpULT(At, Last), Latch, Done);
  C.enter(Latch);
  jumpBack(C, Top, Fuel, Done);
  C.enter(Done);
  return true;
}

bool movePointer(Body &C) {
  if (!C.Pointer)
    return false;
  Type *Ty = C.Pointer->getAllocatedType();
  Value *New = pointee(C, Ty);
  if (C.D.percent(20)) {
    absorb(C, C.B.CreateICmpEQ(C.read(C.Pointer), New));
    return true;
  }
  Value *Which = condition(C, 0);
  if (C.D.percent(50))
    C.write(C.Pointer, C.B.CreateSelect(Which, New, C.read(C.Pointer)));
  else
    when(C, Which, [&] { C.write(C.Pointer, New); });
  return true;
}

} // namespace culprit::generate
