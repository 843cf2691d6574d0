// A plugin whose pass "add-to-sub" is wrong.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;

namespace {

struct AddToSub : PassInfoMixin<AddToSub> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : instructions(F))
      if (I.getOpcode() == Instruction::Add)
        I.setOperand(1, BinaryOperator::CreateNeg(I.getOperand(1), "", I.getIterator()));
    return PreservedAnalyses::none();
  }
};

bool parse(StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "add-to-sub")
    Passes.addPass(AddToSub());
  return Name == "add-to-sub";
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "wrong", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(parse); }};
}
