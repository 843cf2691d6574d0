#include "PairModules.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ScopedPrinter.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace culprit::intake {

bool alignPair(Module &Original, const std::string &Before, Module &Changed,
               const std::string &After) {
  Function *First = Original.getFunction(Before), *Second = Changed.getFunction(After);
  // The two modules have a context each.
  if (!First || !Second ||
      llvm::to_string(*First->getFunctionType()) != llvm::to_string(*Second->getFunctionType()))
    return false;
  if (Before == After)
    return true;
  if (Function *Old = Changed.getFunction(Before); Old && Old->use_empty())
    Old->eraseFromParent();
  else if (Old)
    Old->setName(Before + ".old");
  Second->setName(Before);
  if (Function *Spare = Original.getFunction(After); Spare && Spare->use_empty())
    Spare->eraseFromParent();
  return true;
}

const char *uncheckedPromiseOf(const Function &F) {
  for (const Argument &P : F.args()) {
    if (P.hasNoCaptureAttr() && any_of(P.users(), IsaPred<PtrToIntInst>))
      return "makes a number of an address that it promises not to capture";
    if (P.hasByValAttr() && F.onlyReadsMemory() && any_of(P.users(), IsaPred<StoreInst>))
      return "stores to a `byval` copy, and promises not to write";
  }
  for (const Instruction &I : instructions(F))
    if (const auto *Load = dyn_cast<LoadInst>(&I);
        Load && !F.getDataLayout().typeSizeEqualsStoreSize(Load->getType()) &&
        any_of(instructions(F), [&](const Instruction &Other) {
          const auto *Store = dyn_cast<StoreInst>(&Other);
          return Store && Store->getPointerOperand() == Load->getPointerOperand() &&
                 Store->getValueOperand()->getType() != Load->getType();
        }))
      return "loads a type that is no whole number of bytes from where it stores another";
  auto EndsAnObject = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return isa<AllocaInst>(I) || (Call && Call->getCalledOperand()->getName() == "free");
  };
  AttributeSet OfResult = F.getAttributes().getRetAttrs();
  if ((OfResult.getDereferenceableBytes() || OfResult.getDereferenceableOrNullBytes()) &&
      any_of(instructions(F), EndsAnObject))
    return "promises that its result is dereferenceable, and may return an object that has ended";
  return nullptr;
}

bool promiseDefinedResult(Function &First, Function &Second) {
  auto MayReturnUndefined = [](const Instruction &I) {
    return isa<ReturnInst>(I) && !isGuaranteedNotToBeUndefOrPoison(I.getOperand(0));
  };
  bool MayBeFree = any_of(instructions(First), [&](const Instruction &I) {
    return isa<FreezeInst>(I) || (isa<AllocaInst>(I) && First.getReturnType()->isPointerTy());
  });
  // An attribute such as `range` makes poison of a value that was none.
  if (First.getReturnType()->isVoidTy() || !MayBeFree || First.getAttributes().hasRetAttrs() ||
      any_of(instructions(First), MayReturnUndefined))
    return false;
  First.addRetAttr(Attribute::NoUndef);
  Second.addRetAttr(Attribute::NoUndef);
  return true;
}

bool returnBitsOfFloats(Function &F) {
  Type *Floats = F.getReturnType();
  if (!Floats->getScalarType()->isIEEELikeFPTy() || F.isVarArg() || !F.use_empty())
    return false;
  Type *Bits =
      Floats->getWithNewType(Type::getIntNTy(F.getContext(), Floats->getScalarSizeInBits()));
  Function *Outer = Function::Create(FunctionType::get(Bits, F.getFunctionType()->params(), false),
                                     Function::ExternalLinkage, "", F.getParent());
  Outer->takeName(&F);
  F.setName(Outer->getName() + ".float");
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", Outer));
  CallInst *Call = B.CreateCall(&F, to_vector_of<Value *>(make_pointer_range(Outer->args())));
  Call->setCallingConv(F.getCallingConv());
  for (const Argument &P : F.args()) {
    AttrBuilder Promised(F.getContext(), F.getAttributes().getParamAttrs(P.getArgNo()));
    Call->addParamAttrs(P.getArgNo(), Promised);
    Outer->addParamAttrs(P.getArgNo(), Promised.removeAttribute(Attribute::Returned));
  }
  B.CreateRet(B.CreateBitCast(Call, Bits));
  return true;
}

void separateUsesOfUndef(Function &F) {
  // Each copy uses its operands once more, so their number can double with every instruction.
  unsigned Copies = 400;
  for (BasicBlock *Block : post_order(&F))
    for (Instruction &I : make_early_inc_range(reverse(*Block)))
      for (; isa<BinaryOperator, CastInst, CmpInst, SelectInst, MinMaxIntrinsic>(I) &&
             I.hasNUsesOrMore(2) && Copies;
           --Copies) {
        Instruction *Copy = I.clone();
        Copy->insertAfter(I.getIterator());
        I.use_begin()->set(Copy);
      }
  for (Instruction &I : instructions(F))
    for (Use &U : I.operands())
      if (const auto *Literal = dyn_cast<Constant>(U);
          (isa<Argument, UndefValue>(U) || (Literal && Literal->containsUndefElement())) &&
          U->getType()->isIntOrIntVectorTy() && !isa<PHINode, FreezeInst>(I) &&
          canReplaceOperandWithVariable(&I, U.getOperandNo()))
        U.set(new FreezeInst(U, "", I.getIterator()));
}

} // namespace culprit::intake
