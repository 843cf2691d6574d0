// A pass plugin whose passes are wrong on purpose, so that any kernel can be given a bug:
//
//   --load-pass-plugin planted-bugs.so --passes 'plant<EFFECT;PATTERN>'
//
// The pattern is a chain such as `add;mul`: an add with an operand that is a mul. Each link is an
// opcode, or else a part of a callee's name or of inline assembly. `loop` first asks for a match in
// a cycle, and `shared` for one that takes a pointer to shared memory.
//
//   wrong  flips a bit of the result      drop   erases the instruction
//   swap   swaps the first two operands   crash  aborts the compiler
//   trap   makes the kernel trap          spin   makes the kernel loop for ever

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace {

constexpr unsigned SharedSpace = 3;

bool isNamed(const Instruction &I, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || Name == "call")
    return Name == I.getOpcodeName();
  if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return Asm->getAsmString().contains(Name);
  return Call->getCalledFunction() && Call->getCalledFunction()->isDeclaration() &&
         Call->getCalledFunction()->getName().contains(Name);
}

bool matches(const Instruction &I, ArrayRef<std::string> Chain, bool InCycle) {
  if (Chain.front() == "loop")
    return InCycle && matches(I, Chain.drop_front(), InCycle);
  if (Chain.front() == "shared")
    return matches(I, Chain.drop_front(), InCycle) &&
           any_of(I.operand_values(), [](const Value *V) {
             return V->getType()->isPointerTy() &&
                    V->getType()->getPointerAddressSpace() == SharedSpace;
           });
  return isNamed(I, Chain.front()) &&
         (Chain.size() == 1 || any_of(I.operand_values(), [&](const Value *V) {
            return isa<Instruction>(V) &&
                   matches(*cast<Instruction>(V), Chain.drop_front(), InCycle);
          }));
}

void flipBit(Instruction &I) {
  Type *Result = I.getType();
  if (!Result->isIntOrIntVectorTy() && !Result->isFPOrFPVectorTy())
    return;
  SmallVector<Use *> Uses(make_pointer_range(I.uses()));
  IRBuilder<> B(I.getParent(), *I.getInsertionPointAfterDef());
  Value *Wrong = Result->isFPOrFPVectorTy() ? B.CreateFNeg(&I) : B.CreateXor(&I, 1);
  for (Use *U : Uses)
    U->set(Wrong);
}

void spinAt(Instruction &I) {
  BasicBlock *Loop =
      SplitBlockAndInsertIfThen(ConstantInt::getTrue(I.getContext()), &I, true)->getParent();
  ReplaceInstWithInst(Loop->getTerminator(), BranchInst::Create(Loop));
}

void damage(Instruction &I, StringRef Effect) {
  if (Effect == "wrong")
    flipBit(I);
  else if (Effect == "swap")
    I.getOperandUse(0).swap(I.getOperandUse(1));
  else if (Effect == "drop" && I.use_empty())
    I.eraseFromParent();
  else if (Effect == "trap")
    IRBuilder<>(&I).CreateIntrinsic(Intrinsic::trap, {});
  else if (Effect == "spin")
    spinAt(I);
  else if (Effect == "crash")
    report_fatal_error("a planted crash");
}

struct Plant : PassInfoMixin<Plant> {
  std::vector<std::string> Words;

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) const {
    SmallVector<Instruction *> Found;
    for (auto Component = scc_begin(&F); !Component.isAtEnd(); ++Component)
      for (BasicBlock *Block : *Component)
        for (Instruction &I : *Block)
          if (matches(I, ArrayRef(Words).drop_front(), Component.hasCycle()))
            Found.push_back(&I);
    for (Instruction *I : Found)
      damage(*I, Words.front());
    return Found.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
  }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) const {
    Out << "plant<" << join(Words, ";") << ">";
  }
  static bool isRequired() { return true; }
};

bool parse(StringRef Text, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
  if (!Text.consume_front("plant<") || !Text.consume_back(">") || !Text.contains(';'))
    return false;
  Plant Pass;
  for (StringRef Word : split(Text, ';'))
    Pass.Words.push_back(Word.str());
  Passes.addPass(std::move(Pass));
  return true;
}

} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "planted-bugs", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(parse);
            if (PassInstrumentationCallbacks *Names = Builder.getPassInstrumentationCallbacks())
              Names->addClassToPassName(Plant::name(), "plant");
          }};
}
