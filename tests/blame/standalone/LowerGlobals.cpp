// A front end's pass with a bug in the manner of CHIP-SPV/chipStar#1651. It gives each variable new
// storage, and stores the initialisers from the kernel `init`. It forgets addresses that are nested
// in constant aggregates, which become poison when the old variables go.
//
// It runs as "lower-globals", as "lower-globals<mended>", and early in `default<O2>`.
#include <llvm/IR/IRBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

struct LowerGlobalsPass : PassInfoMixin<LowerGlobalsPass> {
  explicit LowerGlobalsPass(bool Mended) : Mended(Mended) {}
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    SmallVector<GlobalVariable *> Old(make_pointer_range(M.globals()));
    ValueToValueMapTy Storage;
    for (GlobalVariable *G : Old)
      Storage[G] =
          new GlobalVariable(M, G->getValueType(), false, GlobalValue::ExternalLinkage,
                             Constant::getNullValue(G->getValueType()), G->getName() + ".storage",
                             nullptr, GlobalValue::NotThreadLocal, G->getAddressSpace());
    for (Function &F : M)
      RemapFunction(F, Storage, RF_IgnoreMissingLocals);

    auto *Init = Function::Create(FunctionType::get(Type::getVoidTy(M.getContext()), false),
                                  GlobalValue::ExternalLinkage, "init", M);
    Init->setCallingConv(CallingConv::SPIR_KERNEL);
    IRBuilder<> B(BasicBlock::Create(M.getContext(), "", Init));
    for (GlobalVariable *G : Old) {
      Constant *Value = G->getInitializer();
      bool Forgets = !Mended && isa<ConstantAggregate>(Value);
      B.CreateStore(Forgets ? Value : MapValue(Value, Storage), Storage[G]);
    }
    B.CreateRetVoid();
    for (GlobalVariable *G : Old) {
      G->replaceAllUsesWith(PoisonValue::get(G->getType()));
      G->eraseFromParent();
    }
    return PreservedAnalyses::none();
  }

  bool Mended;
};

static void registerPasses(PassBuilder &Builder) {
  if (PassInstrumentationCallbacks *Names = Builder.getPassInstrumentationCallbacks())
    Names->addClassToPassName(LowerGlobalsPass::name(), "lower-globals");
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "lower-globals" && Name != "lower-globals<mended>")
          return false;
        Passes.addPass(LowerGlobalsPass(Name != "lower-globals"));
        return true;
      });
  Builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, auto...) { Passes.addPass(LowerGlobalsPass(false)); });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lower-globals", "1", registerPasses};
}
