#include "Linked.h"

#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/InitializePasses.h>
#include <llvm/Linker/Linker.h>
#include <llvm/PassRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/Transforms/IPO/Internalize.h>

#include <cstdlib>

using namespace llvm;

namespace culprit::toolchain {
namespace {

/// An option without its one or two dashes; nothing for a positional argument.
StringRef undashed(StringRef Argument) {
  return Argument.consume_front("--") || Argument.consume_front("-") ? Argument : StringRef();
}

} // namespace

void initializeLinkedLlvm() {
  static bool Done = false;
  if (std::exchange(Done, true))
    return;
  static codegen::RegisterCodeGenFlags Flags;
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  // -stop-after and its like look passes up by name.
  for (auto *Initialize : {initializeCore, initializeCodeGen, initializeScalarOpts,
                           initializeVectorization, initializeTransformUtils, initializeAnalysis})
    Initialize(*PassRegistry::getPassRegistry());
}

bool Arguments::takeFlag(StringRef Name) {
  return std::erase_if(Rest, [&](const std::string &A) { return undashed(A) == Name; }) != 0;
}

std::vector<std::string> Arguments::takeValues(StringRef Name) {
  std::vector<std::string> Values;
  std::erase_if(Rest, [&](const std::string &Argument) {
    StringRef Value = undashed(Argument);
    bool Matches = Value.consume_front(Name) && Value.consume_front("=");
    if (Matches)
      Values.push_back(Value.str());
    return Matches;
  });
  return Values;
}

std::optional<std::string> Arguments::takeValue(StringRef Name) {
  std::vector<std::string> Values = takeValues(Name);
  return Values.empty() ? std::nullopt : std::optional(Values.back());
}

std::optional<std::string> Arguments::takeLevel() {
  std::optional<std::string> Level;
  std::erase_if(Rest, [&](const std::string &Argument) {
    StringRef Value = undashed(Argument);
    bool Matches = Value.consume_front("O");
    if (Matches)
      Level = Value.ltrim('=').str();
    return Matches;
  });
  return Level;
}

void Arguments::setGlobalOptions() {
  if (Rest.empty())
    return;
  markGlobalChange();
  std::vector<const char *> Pointers{Program.c_str()};
  for (const std::string &Argument : Rest)
    Pointers.push_back(Argument.c_str());
  cl::ParseCommandLineOptions(static_cast<int>(Pointers.size()), Pointers.data());
}

void Arguments::fail(const Twine &Message) const {
  errs() << Program << ": " << Message << '\n';
  std::exit(1);
}

TargetChoice::TargetChoice(Arguments &Args) : Cpu(Args.takeValue("mcpu").value_or("")) {
  if (auto Given = Args.takeValue("mtriple"))
    Triple = llvm::Triple::normalize(*Given);
  SubtargetFeatures All;
  if (Cpu == "native") {
    Cpu = sys::getHostCPUName().str();
    for (const auto &Feature : sys::getHostCPUFeatures())
      All.AddFeature(Feature.first(), Feature.second);
  }
  for (const std::string &List : Args.takeValues("mattr"))
    for (const std::string &Feature : culprit::split(List, ','))
      All.AddFeature(Feature);
  Features = All.getString();
}

std::unique_ptr<Module> parseInput(const Arguments &Args, const std::string &Input,
                                   LLVMContext &Context, DataLayoutCallbackTy ChooseLayout) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> M =
      parseIR(MemoryBufferRef(Input, "<stdin>"), Problem, Context, ParserCallbacks(ChooseLayout));
  if (!M) {
    Problem.print(Args.program().c_str(), errs());
    std::exit(1);
  }
  return M;
}

std::string linkedLink(Arguments &Args, const std::string &Input) {
  LLVMContext Context;
  std::unique_ptr<Module> M =
      parseInput(Args, Input, Context, [](StringRef, StringRef) { return std::nullopt; });
  SMDiagnostic Problem;
  std::unique_ptr<Module> Library = getLazyIRFileModule(Args.last(), Problem, Context);
  if (!Library)
    Args.fail("error: " + Args.last() + ": " + Problem.getMessage());
  Library->setTargetTriple(M->getTargetTriple());
  Library->setDataLayout(M->getDataLayout());
  auto Internalize = [](Module &Whole, const StringSet<> &Linked) {
    internalizeModule(Whole, [&](const GlobalValue &G) { return !Linked.contains(G.getName()); });
  };
  if (Linker::linkModules(*M, std::move(Library), Linker::LinkOnlyNeeded, Internalize))
    Args.fail("error: cannot link " + Args.last());
  std::string Text;
  raw_string_ostream(Text) << *M;
  return Text;
}

} // namespace culprit::toolchain
