// Copies a module into one for another family, with that family's address spaces. Attributes and
// metadata that belong to a family, or to the bits of its pointers, stay behind.
#include "Common.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using culprit::target::Space;

namespace culprit::rewrite {
namespace {

/// Constant memory becomes global memory where it can: OpenCL has no generic pointers to it, and on
/// NVPTX it cannot hold a buffer.
unsigned numberOf(Space Kind, const target::Target &To) {
  switch (Kind) {
  case Space::Generic:
    return To.GenericSpace;
  case Space::Constant:
    return To.Id == Family::Air ? To.ConstantSpace : To.GlobalSpace;
  case Space::Global:
    return To.GlobalSpace;
  case Space::Shared:
    return To.SharedSpace;
  case Space::Private:
    return To.PrivateSpace;
  }
  llvm_unreachable("every kind of space has a number");
}

AttributeList portable(LLVMContext &Context, AttributeList Old, unsigned Parameters) {
  AttrBuilder OfFunction(Context);
  for (Attribute A : Old.getFnAttrs())
    if (A.isStringAttribute()
            ? A.getKindAsString() == KernelMark
            : is_contained({Attribute::NoInline, Attribute::AlwaysInline, Attribute::OptimizeNone,
                            Attribute::NoUnwind, Attribute::Convergent},
                           A.getKindAsEnum()))
      OfFunction.addAttribute(A);
  AttributeList New = AttributeList().addFnAttributes(Context, OfFunction);
  // The alignment of a memcpy is among the attributes of its parameters.
  for (unsigned I = 0; I < Parameters; ++I)
    if (Attribute Aligned = Old.getParamAttr(I, Attribute::Alignment);
        Aligned.isValid() && !Old.hasParamAttr(I, Attribute::ByVal))
      New = New.addParamAttribute(Context, I, Aligned);
  return New;
}

class Mover final : ValueMaterializer {
public:
  Mover(Module &Source, SpaceMap &Spaces)
      : Source(Source), Spaces(Spaces), To(Spaces.To),
        M(std::make_unique<Module>(Source.getModuleIdentifier(), Source.getContext())) {}

  std::unique_ptr<Module> run() {
    if (!Source.alias_empty() || !Source.ifunc_empty())
      throw cannotRetarget("it has an alias");
    M->setTargetTriple(Triple(StringRef(To.Triple)));
    M->setDataLayout(To.Layout);
    for (GlobalVariable &G : Source.globals())
      declare(G);
    for (Function &F : Source)
      declare(F);
    for (GlobalVariable &G : Source.globals())
      if (G.hasInitializer())
        cast<GlobalVariable>(Map[&G]->stripPointerCasts())->setInitializer(map(G.getInitializer()));
    for (Function &F : Source)
      if (!F.isDeclaration())
        define(F);
    for (Function &F : make_early_inc_range(*M))
      if (auto Renamed = Intrinsic::remangleIntrinsicFunction(&F)) {
        F.replaceAllUsesWith(*Renamed);
        F.eraseFromParent();
      }
    for (NamedMDNode &List : make_early_inc_range(M->named_metadata()))
      List.eraseFromParent();
    return std::move(M);
  }

private:
  Constant *map(Constant *C) { return MapValue(C, Map, RF_None, &Spaces, this); }

  /// A cast may find that its two spaces have become one.
  Value *materialize(Value *V) override {
    auto *Cast = dyn_cast<ConstantExpr>(V);
    if (!Cast || Cast->getOpcode() != Instruction::AddrSpaceCast)
      return nullptr;
    return ConstantExpr::getPointerCast(map(Cast->getOperand(0)), Spaces.remapType(V->getType()));
  }

  void declare(GlobalVariable &G) {
    Type *Address = Spaces.remapType(G.getType());
    unsigned Space = Address->getPointerAddressSpace();
    if (G.hasAppendingLinkage() || G.isThreadLocal())
      throw cannotRetarget("it has the variable @" + G.getName());
    if (Space != To.SharedSpace) {
      if (To.Id == Family::Air && (!G.isConstant() || G.isExternallyInitialized()))
        throw cannotRetarget("Metal has no variables in device memory, such as @" + G.getName());
      Space = numberOf(Space::Constant, To);
    }
    auto *New = new GlobalVariable(*M, Spaces.remapType(G.getValueType()), G.isConstant(),
                                   G.getLinkage(), nullptr, G.getName(), nullptr,
                                   GlobalValue::NotThreadLocal, Space, G.isExternallyInitialized());
    New->setAlignment(G.getPointerAlignment(Source.getDataLayout()));
    Map[&G] = ConstantExpr::getPointerCast(New, Address);
  }

  void declare(Function &F) {
    Function *New = Function::Create(cast<FunctionType>(Spaces.remapType(F.getFunctionType())),
                                     F.getLinkage(), F.getName(), *M);
    if (!F.isIntrinsic() && F.hasAddressTaken() && New->getType() != Spaces.remapType(F.getType()))
      throw cannotRetarget("it takes the address of @" + F.getName());
    Map[&F] = New;
    for (auto [From, Into] : zip(F.args(), New->args())) {
      Into.setName(From.getName());
      Map[&From] = &Into;
    }
  }

  void define(Function &F) {
    auto &New = cast<Function>(*Map[&F]);
    F.clearMetadata();
    F.setSection("");
    for (Instruction &I : instructions(F))
      I.dropUnknownNonDebugMetadata({LLVMContext::MD_range, LLVMContext::MD_loop});
    SmallVector<ReturnInst *> Returns;
    CloneFunctionInto(&New, &F, Map, CloneFunctionChangeType::DifferentModule, Returns, "", nullptr,
                      &Spaces, this);
    New.setAttributes(portable(New.getContext(), New.getAttributes(), New.arg_size()));
    New.setVisibility(GlobalValue::DefaultVisibility);
    for (Instruction &I : make_early_inc_range(instructions(New)))
      settle(I);
  }

  void settle(Instruction &I) const {
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      Call->setAttributes(portable(I.getContext(), Call->getAttributes(), Call->arg_size()));
    } else if (isa<AddrSpaceCastInst>(I) && I.getType() == I.getOperand(0)->getType()) {
      I.replaceAllUsesWith(I.getOperand(0));
      I.eraseFromParent();
    } else if (auto *Slot = dyn_cast<AllocaInst>(&I);
               Slot && Slot->getAddressSpace() != To.PrivateSpace) {
      IRBuilder<> B(Slot);
      AllocaInst *New = B.CreateAlloca(Slot->getAllocatedType(), Slot->getArraySize());
      New->setAlignment(Slot->getAlign());
      replace(*Slot, B.CreateAddrSpaceCast(New, Slot->getType()));
    }
  }

  Module &Source;
  SpaceMap &Spaces;
  const target::Target &To;
  std::unique_ptr<Module> M;
  ValueToValueMapTy Map;
};

} // namespace

Type *SpaceMap::remapType(Type *T) {
  if (Type *Found = Known.lookup(T))
    return Found;
  auto Parts = to_vector(map_range(T->subtypes(), [&](Type *Part) { return remapType(Part); }));
  Type *New = T;
  if (T->isPointerTy()) {
    auto Kind = From.space(T->getPointerAddressSpace());
    if (!Kind)
      throw cannotRetarget("it uses address space " + Twine(T->getPointerAddressSpace()));
    New = PointerType::get(T->getContext(), numberOf(*Kind, To));
  } else if (T->subtypes() == ArrayRef(Parts)) {
    return T;
  } else if (auto *Struct = dyn_cast<StructType>(T)) {
    New = StructType::get(T->getContext(), Parts, Struct->isPacked());
  } else if (T->isArrayTy()) {
    New = ArrayType::get(Parts[0], T->getArrayNumElements());
  } else if (T->isVectorTy()) {
    New = T->getWithNewType(Parts[0]);
  } else if (T->isFunctionTy()) {
    New = FunctionType::get(Parts[0], ArrayRef(Parts).drop_front(), T->isFunctionVarArg());
  }
  return Known[T] = New;
}

std::unique_ptr<Module> moveToSpaces(Module &M, SpaceMap &Spaces) {
  eraseUnused(M);
  // An error must not be thrown through LLVM's frames, so each type is mapped here first.
  SmallPtrSet<const Value *, 32> Seen;
  auto Visit = [&](auto &Self, const Value &V) -> void {
    if (!Seen.insert(&V).second)
      return;
    Spaces.remapType(V.getType());
    if (const auto *G = dyn_cast<GlobalValue>(&V))
      Spaces.remapType(G->getValueType());
    else if (const auto *Step = dyn_cast<GEPOperator>(&V))
      Spaces.remapType(Step->getSourceElementType());
    else if (const auto *Slot = dyn_cast<AllocaInst>(&V))
      Spaces.remapType(Slot->getAllocatedType());
    if (const auto *U = dyn_cast<User>(&V))
      for (const Value *Operand : U->operands())
        if (isa_and_nonnull<Constant>(Operand))
          Self(Self, *Operand);
  };
  for (GlobalValue &G : M.global_values())
    Visit(Visit, G);
  for (Instruction &I : all(M))
    Visit(Visit, I);
  return Mover(M, Spaces).run();
}

} // namespace culprit::rewrite
