// Passes that are wrong on purpose.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;

namespace {

/// Three unrelated bugs in one pass, so that only their shapes tell them apart.
struct ThreeBugs : PassInfoMixin<ThreeBugs> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager & /*Analyses*/) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      IRBuilder<> B(&I);
      Value *Wrong = nullptr;
      if (I.getOpcode() == Instruction::AShr)
        Wrong = B.CreateLShr(I.getOperand(0), I.getOperand(1));
      else if (I.getOpcode() == Instruction::SRem)
        Wrong = B.CreateURem(I.getOperand(0), I.getOperand(1));
      else if (auto *Call = dyn_cast<IntrinsicInst>(&I);
               Call && Call->getIntrinsicID() == Intrinsic::umin)
        Wrong = B.CreateBinaryIntrinsic(Intrinsic::smin, I.getOperand(0), I.getOperand(1));
      if (Wrong) {
        I.replaceAllUsesWith(Wrong);
        I.eraseFromParent();
      }
    }
    return PreservedAnalyses::none();
  }
};

struct TrapsAtSwitch : PassInfoMixin<TrapsAtSwitch> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager & /*Analyses*/) {
    for (Instruction &I : instructions(F))
      if (isa<SwitchInst>(I))
        IRBuilder<>(&I).CreateIntrinsic(Intrinsic::trap, {});
    return PreservedAnalyses::none();
  }
};

struct CrashesAtSwitch : PassInfoMixin<CrashesAtSwitch> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager & /*Analyses*/) {
    if (any_of(instructions(F), IsaPred<SwitchInst>))
      std::abort();
    return PreservedAnalyses::all();
  }
};

bool addPass(StringRef Name, FunctionPassManager &Passes,
             ArrayRef<PassBuilder::PipelineElement> /*Inner*/) {
  if (Name == "three-bugs")
    Passes.addPass(ThreeBugs());
  else if (Name == "traps")
    Passes.addPass(TrapsAtSwitch());
  else if (Name == "crashes")
    Passes.addPass(CrashesAtSwitch());
  else
    return false;
  return true;
}

} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "planted-bugs", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(addPass); }};
}
