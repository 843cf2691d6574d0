// Our writer goes back as far as LLVM 14. These are the further steps from there to 7.
#include "NvvmText.h"

#include "culprit/ir/Module.h"
#include "culprit/support/Text.h"
#include "culprit/toolchain/IrText.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace culprit::toolchain {
namespace {

/// Attributes that came after LLVM 7. Each only allows more to be optimised.
constexpr const char *LaterAttributes[] = {"noundef",      "nofree",     "nosync", "willreturn",
                                           "mustprogress", "nocallback", "immarg", "nomerge"};

/// Null if LLVM 7 has the instruction, or nothing that does the same.
Value *lower(Instruction &I) {
  IRBuilder<> B(&I);
  Type *T = I.getType();
  if (I.getOpcode() == Instruction::FNeg)
    return B.CreateFSubFMF(ConstantFP::getNegativeZero(T), I.getOperand(0), &I);
  if (auto *Choice = dyn_cast<MinMaxIntrinsic>(&I))
    return B.CreateSelect(B.CreateICmp(Choice->getPredicate(), Choice->getLHS(), Choice->getRHS()),
                          Choice->getLHS(), Choice->getRHS());
  if (auto *Call = dyn_cast<IntrinsicInst>(&I); Call && Call->getIntrinsicID() == Intrinsic::abs) {
    Value *X = Call->getArgOperand(0);
    return B.CreateSelect(B.CreateIsNeg(X), B.CreateNeg(X), X);
  }
  if (isa<FreezeInst>(I) && T->isIntegerTy() && T->getIntegerBitWidth() <= 64) {
    // A move that the optimiser cannot see through has one value, whatever goes in.
    Type *Wide = B.getInt64Ty();
    auto *Move = InlineAsm::get(FunctionType::get(Wide, {Wide}, false), "mov.b64 $0, $1;", "=l,l",
                                /*hasSideEffects=*/true);
    return B.CreateTrunc(B.CreateCall(Move, {B.CreateZExt(I.getOperand(0), Wide)}), T);
  }
  return nullptr;
}

void lower(Function &F) {
  // LLVM 7 cannot be told the number of either.
  for (Argument &A : F.args())
    if (!A.hasName() && !F.isDeclaration())
      A.setName("arg");
  for (BasicBlock &Block : F)
    if (!Block.hasName())
      Block.setName("block");
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (isa<PHINode, SelectInst>(I) && isa<FPMathOperator>(I))
      I.copyFastMathFlags(FastMathFlags());
    if (Value *Replacement = lower(I)) {
      I.replaceAllUsesWith(Replacement);
      I.eraseFromParent();
    }
  }
}

void stamp(Module &M, std::array<int, 2> Version) {
  auto Number = [&](int N) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(M.getContext()), N));
  };
  NamedMDNode *Stamp = M.getOrInsertNamedMetadata("nvvmir.version");
  Stamp->clearOperands();
  Stamp->addOperand(MDNode::get(M.getContext(), {Number(Version[0]), Number(Version[1])}));
}

std::string respell(std::string Line) {
  StringRef Text = Line;
  if (Text.contains("= atomicrmw ") || Text.contains("= cmpxchg "))
    Line = Text.rsplit(", align ").first.str();
  for (const char *Word : LaterAttributes)
    Line = replaceKeyword(std::move(Line), Word, "");
  for (const char *Word : {"byval", "sret"})
    Line = replaceKeyword(std::move(Line), Word, Word);
  Line = replaceKeyword(std::move(Line), "poison", "undef");
  // A group may not be empty.
  bool EmptyGroup =
      Line.starts_with("attributes #") && trim(StringRef(Line).split('{').second) == "}";
  return EmptyGroup ? replaceAll(Line, "}", "\"empty\" }") : Line;
}

} // namespace

std::string writeForNvvm(const std::string &Ir, std::array<int, 2> Version) {
  ir::OwnedModule M = ir::parse(Ir);
  StripDebugInfo(*M);
  for (Function &F : *M)
    lower(F);
  stamp(*M, Version);
  std::string Text;
  for (std::string &Line : culprit::split(ir::print(*M, ir::OldestLlvm), '\n'))
    Text += respell(std::move(Line)) + '\n';
  return Text;
}

} // namespace culprit::toolchain
