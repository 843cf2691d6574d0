#include "Linked.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/CodeGen/LibcallLoweringInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRPrinter/IRPrintingPasses.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;

namespace culprit::toolchain {
namespace {

/// Null for a triple with no back end, such as spir64, on which opt works all the same.
std::unique_ptr<TargetMachine> makeMachine(const Triple &TT, const TargetChoice &Choice) {
  std::string Ignored;
  const Target *Backend = TT.getArch() ? TargetRegistry::lookupTarget(TT, Ignored) : nullptr;
  if (!Backend)
    return nullptr;
  return std::unique_ptr<TargetMachine>(Backend->createTargetMachine(
      TT, Choice.Cpu, Choice.Features, codegen::InitTargetOptionsFromCodeGenFlags(TT),
      codegen::getExplicitRelocModel(), codegen::getExplicitCodeModel(), CodeGenOptLevel::None));
}

/// Plugins may define options, so they are loaded before those are read.
std::vector<PassPlugin> loadPlugins(Arguments &Args) {
  std::vector<PassPlugin> Plugins;
  for (const std::string &Path : Args.takeValues("load-pass-plugin")) {
    Args.markGlobalChange();
    Expected<PassPlugin> Plugin = PassPlugin::Load(Path);
    if (!Plugin)
      Args.fail(llvm::toString(Plugin.takeError()));
    Plugins.push_back(*Plugin);
  }
  return Plugins;
}

std::unique_ptr<Module> readModule(const Arguments &Args, const std::string &Input,
                                   LLVMContext &Context, const TargetChoice &Choice) {
  auto InferLayout = [&](StringRef Own, StringRef Layout) -> std::optional<std::string> {
    auto Machine =
        Layout.empty() ? makeMachine(Triple(Choice.Triple.value_or(Own.str())), Choice) : nullptr;
    if (!Machine)
      return std::nullopt;
    return Machine->createDataLayout().getStringRepresentation();
  };
  std::unique_ptr<Module> M = parseInput(Args, Input, Context, InferLayout);
  if (Choice.Triple)
    M->setTargetTriple(Triple(*Choice.Triple));
  if (verifyModule(*M, &errs()))
    Args.fail("error: input module is broken!");
  return M;
}

} // namespace

std::string linkedOpt(Arguments &Args, const std::string &Input) {
  TargetChoice Choice(Args);
  std::string Pipeline = Args.takeValue("passes").value_or("");
  bool VerifyEach = Args.takeFlag("verify-each");
  bool Verify = !Args.takeFlag("disable-verify");
  bool Print = !Args.takeFlag("disable-output");
  bool LogPasses = Args.takeFlag("debug-pass-manager");
  Args.takeFlag("S");
  std::vector<PassPlugin> Plugins = loadPlugins(Args);
  Args.setGlobalOptions();

  LLVMContext Context;
  Context.enableDebugTypeODRUniquing();
  std::unique_ptr<Module> M = readModule(Args, Input, Context, Choice);
  const Triple &TT = M->getTargetTriple();
  std::unique_ptr<TargetMachine> Machine = makeMachine(TT, Choice);
  codegen::setFunctionAttributes(Choice.Cpu, Choice.Features, *M);
  TargetOptions Options = codegen::InitTargetOptionsFromCodeGenFlags(TT);
  TargetLibraryInfoImpl Library(TT, Options.VecLib);

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  StandardInstrumentations Instruments(Context, LogPasses, VerifyEach);
  Instruments.registerCallbacks(Callbacks, &Modules);
  PassBuilder Builder(Machine.get(), PipelineTuningOptions(), std::nullopt, &Callbacks);
  for (const PassPlugin &Plugin : Plugins)
    Plugin.registerPassBuilderCallbacks(Builder);
  Functions.registerPass([&] { return TargetLibraryAnalysis(Library); });
  Modules.registerPass([&] {
    return RuntimeLibraryAnalysis(TT, Options.ExceptionModel, Options.FloatABIType,
                                  Options.EABIVersion, Options.MCOptions.ABIName, Options.VecLib);
  });
  Modules.registerPass([] { return LibcallLoweringModuleAnalysis(); });
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);

  std::string Output;
  raw_string_ostream Stream(Output);
  ModulePassManager Passes;
  if (!Pipeline.empty())
    if (llvm::Error Problem = Builder.parsePassPipeline(Passes, Pipeline))
      Args.fail(llvm::toString(std::move(Problem)));
  if (Verify)
    Passes.addPass(VerifierPass());
  if (Print)
    Passes.addPass(PrintModulePass(Stream));

  if (PrintPipelinePasses) {
    Passes.printPipeline(Stream, [&](StringRef Class) {
      StringRef Name = Callbacks.getPassNameForClassName(Class);
      return Name.empty() ? Class : Name;
    });
    Stream << '\n';
  } else {
    Passes.run(*M, Modules);
  }
  return Output;
}

} // namespace culprit::toolchain
