#include "Linked.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace culprit::toolchain {
namespace {

struct Settings {
  explicit Settings(Arguments &Args) : Choice(Args) {
    std::string Digit = Args.takeLevel().value_or("2");
    auto Parsed = Digit.size() == 1 ? CodeGenOpt::parseLevel(Digit[0]) : std::nullopt;
    if (!Parsed)
      Args.fail("error: invalid optimization level.");
    Level = *Parsed;
    Verify = !Args.takeFlag("disable-verify");
    // The usual values are taken here, so that they leave the libraries' options alone.
    bool Object = Args.takeFlag("filetype=obj");
    bool Pic = Args.takeFlag("relocation-model=pic");
    Args.setGlobalOptions();
    FileType = Object ? CodeGenFileType::ObjectFile : codegen::getFileType();
    Relocation = Pic ? Reloc::PIC_ : codegen::getExplicitRelocModel();
  }

  TargetChoice Choice;
  CodeGenOptLevel Level;
  bool Verify;
  CodeGenFileType FileType;
  std::optional<Reloc::Model> Relocation;
};

std::unique_ptr<TargetMachine> makeMachine(const Arguments &Args, const Settings &S, Triple TT) {
  if (TT.getTriple().empty())
    TT = Triple(sys::getDefaultTargetTriple());
  std::string Problem;
  const Target *Backend = TargetRegistry::lookupTarget(codegen::getMArch(), TT, Problem);
  if (!Backend)
    Args.fail("error: " + Problem);
  TargetOptions Options = codegen::InitTargetOptionsFromCodeGenFlags(TT);
  Options.MCOptions.AsmVerbose = true;
  Options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DefaultDwarfDirectory;
  Options.VerifyArgABICompliance = false;
  return std::unique_ptr<TargetMachine>(
      Backend->createTargetMachine(TT, S.Choice.Cpu, S.Choice.Features, Options, S.Relocation,
                                   codegen::getExplicitCodeModel(), S.Level));
}

} // namespace

std::string linkedLlc(Arguments &Args, const std::string &Input) {
  Settings S(Args);
  LLVMContext Context;
  std::unique_ptr<TargetMachine> Machine;
  std::unique_ptr<Module> M = parseInput(Args, Input, Context, [&](StringRef Own, StringRef) {
    Machine = makeMachine(Args, S, Triple(S.Choice.Triple.value_or(Own.str())));
    return std::optional(Machine->createDataLayout().getStringRepresentation());
  });
  if (S.Choice.Triple)
    M->setTargetTriple(Triple(*S.Choice.Triple));
  if (auto Model = M->getCodeModel(); Model && !codegen::getExplicitCodeModel())
    Machine->setCodeModel(*Model);
  if (S.Verify && verifyModule(*M, &errs()))
    Args.fail("error: input module cannot be verified");
  codegen::setFunctionAttributes(S.Choice.Cpu, S.Choice.Features, *M);

  SmallString<0> Output;
  raw_svector_ostream Stream(Output);
  {
    const Triple &TT = M->getTargetTriple();
    const TargetOptions &Options = Machine->Options;
    legacy::PassManager Passes;
    Passes.add(new TargetLibraryInfoWrapperPass(TargetLibraryInfoImpl(TT, Options.VecLib)));
    Passes.add(new RuntimeLibraryInfoWrapper(TT, Options.ExceptionModel, Options.FloatABIType,
                                             Options.EABIVersion, Options.MCOptions.ABIName,
                                             Options.VecLib));
    auto *Info = new MachineModuleInfoWrapperPass(Machine.get());
    if (Machine->addPassesToEmitFile(Passes, Stream, nullptr, S.FileType, !S.Verify, Info))
      Args.fail("error: target does not support generation of this file type");
    Machine->getObjFileLowering()->Initialize(Info->getMMI().getContext(), *Machine);
    Passes.run(*M);
  }
  if (Context.getDiagHandlerPtr()->HasErrors)
    Args.fail("error: code generation failed");
  return Output.str().str();
}

} // namespace culprit::toolchain
