// Every family can pass a pointer to global memory, and all but Metal a plain number. Any other
// value goes by the address of a copy, and shared memory that the launch sizes becomes a variable.
#include "Common.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;
using culprit::launch::Arg;
using culprit::launch::Dispatch;

namespace culprit::rewrite {
namespace {

constexpr uint64_t SharedAlignment = 16;

/// A launch file cannot rely on the names of a module's types.
Type *withoutNames(Type *T) {
  if (auto *Array = dyn_cast<ArrayType>(T))
    return ArrayType::get(withoutNames(Array->getElementType()), Array->getNumElements());
  auto *Struct = dyn_cast<StructType>(T);
  if (!Struct)
    return T;
  return StructType::get(T->getContext(), to_vector(map_range(Struct->elements(), withoutNames)),
                         Struct->isPacked());
}

GlobalVariable *sharedVariable(Module &M, const Twine &Name, uint64_t Size) {
  Type *T = ArrayType::get(Type::getInt8Ty(M.getContext()), std::max<uint64_t>(Size, 1));
  auto *G =
      new GlobalVariable(M, T, false, GlobalValue::InternalLinkage, UndefValue::get(T), Name,
                         nullptr, GlobalValue::NotThreadLocal, target::targetOf(M).SharedSpace);
  G->setAlignment(Align(SharedAlignment));
  return G;
}

/// All declarations of shared variables name the one dynamic block.
void fixDynamicShared(Module &M, ArrayRef<Dispatch *> Dispatches) {
  uint64_t Size = 0;
  for (Dispatch *D : Dispatches)
    Size = std::max(Size, std::exchange(D->SharedBytes, 0));
  GlobalVariable *Block = nullptr;
  for (GlobalVariable &G : make_early_inc_range(M.globals())) {
    if (!G.isDeclaration() || G.getAddressSpace() != target::targetOf(M).SharedSpace)
      continue;
    Block = Block ? Block : sharedVariable(M, "dynamic_shared", Size);
    Block->setAlignment(std::max(*Block->getAlign(), G.getAlign().valueOrOne()));
    G.replaceAllUsesWith(Block);
    G.eraseFromParent();
  }
}

/// A stack slot that holds what `Source` points to, in the address space of the parameter.
Value *copyToStack(IRBuilderBase &B, const Argument &P, Type *Pointee, Value *Source) {
  const DataLayout &Layout = P.getParent()->getDataLayout();
  AllocaInst *Slot = B.CreateAlloca(Pointee);
  Slot->setAlignment(std::max(Slot->getAlign(), P.getParamAlign().valueOrOne()));
  B.CreateMemCpy(Slot, Slot->getAlign(), Source, MaybeAlign(), Layout.getTypeAllocSize(Pointee));
  return B.CreateAddrSpaceCast(Slot, P.getType());
}

/// The space of a `byval` pointer is fixed by each family's ABI, so the callee makes the copy.
void copyByValue(Function &F) {
  for (Argument &P : F.args()) {
    if (!P.hasByValAttr())
      continue;
    auto Uses = to_vector(make_pointer_range(P.uses()));
    IRBuilder<> B(&F.front().front());
    Value *Copy = copyToStack(B, P, P.getParamByValType(), &P);
    for (Use *U : Uses)
      U->set(Copy);
  }
}

class KernelRebuilder {
public:
  KernelRebuilder(Function &Old, ArrayRef<Dispatch *> Dispatches, SpaceMap &Spaces)
      : Old(Old), Dispatches(Dispatches), Spaces(Spaces), Air(target::airParameters(Old)),
        B(&Old.front().front()) {}

  void run() {
    if (!Old.use_empty() || !Old.getReturnType()->isVoidTy())
      throw cannotRetarget("@" + Old.getName() + " is called, or returns a value");
    SmallVector<Type *> Types;
    for (const Argument &P : Old.args())
      if (!isFilledIn(P) && !isShared(P))
        Types.push_back(staysAsItIs(P) ? P.getType() : B.getPtrTy(Spaces.From.GlobalSpace));
    Function *New = takeBody(Old, Types);
    New->addFnAttr(KernelMark);
    Argument *Next = New->arg_begin();
    for (Argument &P : Old.args()) {
      if (isFilledIn(P)) {
        if (!P.use_empty())
          P.replaceAllUsesWith(liftAirParameter(B, Air[P.getArgNo()].Kind, P.getType()));
      } else if (isShared(P)) {
        P.replaceAllUsesWith(takeShared(Next - New->arg_begin()));
      } else {
        Next->takeName(&P);
        P.replaceAllUsesWith(pass(P, *Next++));
      }
    }
    Old.eraseFromParent();
  }

private:
  bool isFilledIn(const Argument &P) const {
    return !Air.empty() && !P.getType()->isPointerTy() && Air[P.getArgNo()].Kind != "buffer";
  }
  bool isShared(const Argument &P) const {
    return P.getType() == PointerType::get(P.getContext(), Spaces.From.SharedSpace);
  }
  bool isPlainNumber(const Type *T) const {
    return Spaces.To.Id != Family::Air &&
           (T->isFloatTy() || T->isDoubleTy() ||
            (T->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, T->getIntegerBitWidth())));
  }

  bool staysAsItIs(const Argument &P) const {
    return isPlainNumber(P.getType()) ||
           P.getType() == PointerType::get(P.getContext(), Spaces.From.ConstantSpace);
  }

  std::string spell(Type *T) const {
    std::string Text;
    raw_string_ostream(Text) << *withoutNames(Spaces.remapType(T));
    return Text;
  }

  Value *takeShared(ptrdiff_t Index) {
    uint64_t Size = 0;
    for (Dispatch *D : Dispatches) {
      if (auto *Local = std::get_if<Arg::Local>(&D->Args[Index].Value))
        Size = std::max(Size, Local->Size);
      D->Args.erase(D->Args.begin() + Index);
    }
    return sharedVariable(*Old.getParent(), "shared_argument", Size);
  }

  /// Changes the launch's argument, and gives what the old parameter now is.
  Value *pass(const Argument &P, Argument &New) {
    if (isPlainNumber(P.getType()))
      return &New;
    Type *Pointee = P.hasByRefAttr() ? P.getParamByRefType() : P.getParamByValType();
    Type *Copied = P.getType()->isPointerTy() ? Pointee : P.getType();
    for (Dispatch *D : Dispatches) {
      Arg &A = D->Args[New.getArgNo()];
      if (auto *List = std::get_if<Arg::List>(&A.Value);
          List && Pointee && List->Items.size() == 1 && !Pointee->isAggregateType() &&
          !Pointee->isVectorTy())
        A = Arg(List->Items[0]);
      SMDiagnostic Ignored;
      if (Copied)
        A = {Arg::Copy{spell(Copied), {A}}};
      else if (auto *Copy = std::get_if<Arg::Copy>(&A.Value))
        if (Type *T = parseType(Copy->IrType, Ignored, *Old.getParent()))
          Copy->IrType = spell(T);
    }
    if (P.hasByValAttr())
      return copyToStack(B, P, Pointee, &New);
    return P.getType()->isPointerTy() ? B.CreateAddrSpaceCast(&New, P.getType())
                                      : B.CreateLoad(P.getType(), &New);
  }

  Function &Old;
  ArrayRef<Dispatch *> Dispatches;
  SpaceMap &Spaces;
  std::vector<target::AirParameter> Air;
  IRBuilder<> B;
};

} // namespace

void normalizeParameters(Module &M, launch::Launch &L, SpaceMap &Spaces) {
  SmallVector<Dispatch *> All(make_pointer_range(L.Before));
  All.push_back(&L.Main);
  fixDynamicShared(M, All);
  for (Function *F : to_vector(make_pointer_range(M))) {
    auto Own =
        to_vector(make_filter_range(All, [&](Dispatch *D) { return D->Kernel == F->getName(); }));
    if (!Own.empty())
      KernelRebuilder(*F, Own, Spaces).run();
    else if (!F->isDeclaration())
      copyByValue(*F);
  }
}

} // namespace culprit::rewrite
