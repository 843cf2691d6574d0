// Taking the code through the stages.
#include "Table.h"
#include "culprit/ir/EntryKernels.h"
#include "culprit/ir/Older.h"
#include "culprit/ir/PtxCase.h"
#include "culprit/rewrite/Checked.h"
#include "culprit/support/Files.h"
#include "culprit/toolchain/IrText.h"

#include <fmt/format.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace culprit::toolchain;

namespace culprit::backend {
namespace {

using Outcome = ToolResult::Outcome;
using End = Failure::Kind;

/// The first release that reads `ptr` without a flag.
constexpr unsigned OpaquePointersLlvm = 15;

bool isFromNewerLlvm(const std::string &Bitcode, unsigned Major) {
  auto Producer = llvm::expectedToOptional(llvm::getBitcodeProducerString({Bitcode, ""}));
  llvm::StringRef Version = Producer ? llvm::StringRef(*Producer) : "";
  unsigned Writer = 0;
  return !Version.consume_front("LLVM") || Version.consumeInteger(10, Writer) || Writer > Major;
}

/// It starts with the tool, whose version is left out so that one bug has one signature.
std::string signature(llvm::StringRef ToolName, const std::string &What) {
  return fmt::format("{}: {}", ToolName.split(' ').first.str(), What);
}

} // namespace

std::string excerpt(std::string_view Log) {
  constexpr size_t MostLines = 16, MostColumns = 200;
  std::vector<std::string> Lines = split(trim(Log), '\n');
  std::erase_if(Lines, [](const std::string &Line) {
    return Line.starts_with("PLEASE submit") || Line.starts_with("Stack dump without");
  });
  for (std::string &Line : Lines)
    if (Line.size() > MostColumns)
      Line.replace(MostColumns, std::string::npos, "...");
  if (Lines.size() > MostLines) {
    Lines.resize(MostLines);
    Lines.emplace_back("...");
  }
  return join(Lines, "\n");
}

void Compilation::compile(Stage Last) {
  bool FromIr = Tested.Image.empty() && !ir::isPtx(Case.source());
  if (!Tested.Image.empty()) {
    Code = readFile(Tested.Image);
    FileName = fs::path(Tested.Image).filename().string();
  } else if (FromIr) {
    Trace.Reached = Stage::Rewrites;
    rewrite(Tested.Rewrites, "rewritten.ll");
    if (Tested.Against)
      takeForeignIr(*Tested.Against, "--against");
    exportKernels();
    makeLaunchable();
    prepareText();
  }
  auto RunPart = [&](Stage Part) {
    for (const StageSpec &S : Oracle.Stages)
      if (S.Part == Part && Part <= Last) {
        Trace.Reached = Part;
        S.Kind->Run(*this, S);
      }
  };
  if (FromIr) {
    if (!Tested.Against)
      RunPart(Stage::Passes);
    if (Last > Stage::Passes)
      rewrite(Tested.LateRewrites, "rewritten-late.ll");
    RunPart(Stage::Codegen);
  }
  RunPart(Stage::Driver);
}

void Compilation::setIr(std::string Text) {
  Code = std::move(Text);
  ChangedIr = Code;
  Changed.reset();
}

void Compilation::replaceCode(Stage Part, std::string Name, std::string NewCode) {
  // Our writer gives the layout as the linked LLVM reads it, which an older one may not.
  if (OtherLayout && Part <= Stage::Passes)
    NewCode = replaceTargetString(std::move(NewCode), "datalayout", *OtherLayout);
  Trace.Artifacts.push_back({Part, Name, NewCode});
  FileName = std::move(Name);
  Unread = false;
  if (Part == Stage::Rewrites || (Part == Stage::Codegen && FileName.ends_with(".ll")))
    setIr(std::move(NewCode));
  else
    Code = std::move(NewCode);
}

void Compilation::takeForeignIr(std::string Ir, const std::string &Name) {
  try {
    setIr(ir::makeCase(std::move(Ir), "", {.Target = Case.triple()}).Ir);
  } catch (const Error &Unreadable) {
    Diagnostic Reason = Unreadable.diagnostic();
    Reason.Message = replaceAll(Reason.Message, "<ir>", Name);
    throw Error(Unreadable.verdict(), Reason);
  }
  Unread = true;
  FileName = "against.ll";
  std::string LastStage;
  for (const Snapshot &Step : Tested.Snapshots) {
    LastStage = Step.Name;
    if (Step.Ir == Tested.Against)
      break;
    Trace.Artifacts.push_back(
        {.FileName = Step.Name + ".ll", .Data = Step.Ir, .OwnStage = std::exchange(LastStage, "")});
  }
  Trace.Artifacts.push_back({.FileName = FileName, .Data = Code, .OwnStage = LastStage});
  if (auto What =
          layoutDifference(module(), Case.module().getDataLayoutStr(), module().getDataLayoutStr()))
    throw unsupportedError("data-layout", "the two modules disagree on " + *What);
}

void Compilation::rewrite(const std::vector<rewrite::Request> &Requests, const std::string &Name) {
  if (Requests.empty())
    return;
  ir::Case Current = Case.source();
  Current.Ir = ChangedIr.value_or(Code);
  Current.Launch.SubgroupSize = subgroupSize();
  Current.HasLaunch &= Tested.Reference.empty();
  // After the passes the code may be wrong already, and is held only against itself.
  rewrite::RewriteOptions Options{std::min(Llvm.Major, ir::LinkedLlvm), interpreterOptions(),
                                  ChangedIr || OtherLayout ? nullptr : knownReference()};
  if (ChangedIr && !Llvm.Linked)
    module();
  rewrite::Rewritten Result = rewrite::applyRewrites(Current, Requests, Options);
  llvm::append_range(Trace.RewriteSites, Result.Sites);
  if (Result.How == rewrite::Rewritten::Outcome::Dropped) {
    Trace.Reached = Stage::Rewrites;
    throw unsupportedError("rewrite-dropped", "the rewrite was dropped: " + Result.Reason);
  }
  for (auto [Request, Sites] : llvm::zip_equal(Requests, Result.Sites))
    if (Sites == 0)
      note(Request.Name + " found nothing to change");
  if (Result.How == rewrite::Rewritten::Outcome::NoSite)
    return;
  if (!Result.Checked)
    note("the interpreter could not check the rewrite: " + Result.Reason);
  replaceCode(Stage::Rewrites, Name, std::move(Result.Ir));
}

bool Compilation::readsAlike() const {
  return !(isBitcode(Code) && isFromNewerLlvm(Code, Llvm.Major)) &&
         !ir::misreadBy(Code, Llvm.Major);
}

void Compilation::writeFor(unsigned Major) {
  replaceCode(Stage::Parser, "input.ll", ir::print(module(), std::min(Major, ir::LinkedLlvm)));
  note(fmt::format("the IR was written anew for LLVM {}, which can hide a bug", Major));
  if (!Tested.Cpu.empty())
    prepareText();
}

/// A compiler would delete a kernel that is internal, or hide it.
void Compilation::exportKernels() {
  if (!Case.source().HasLaunch || isBitcode(Code))
    return;
  for (const launch::BoundDispatch &D : Case.bound().Dispatches)
    if (const llvm::Function *F = module().getFunction(D.Kernel); F && F->hasLocalLinkage()) {
      note(fmt::format("@{} was given external linkage", D.Kernel));
      setIr(exportFunction(Code, D.Kernel));
    }
}

/// The executors that load an image are those of GPUs.
bool Compilation::startsKernels() const {
  return Oracle.Runner.Kind->Loads && Tested.Image.empty();
}

void Compilation::makeLaunchable() {
  if (!Case.source().HasLaunch || !Oracle.Runner.Kind->Launch)
    return;
  const launch::BoundLaunch &Launch = Case.bound();
  auto Defined = [&](const launch::BoundDispatch &D) { return module().getFunction(D.Kernel); };
  bool Enters = startsKernels() && llvm::all_of(Launch.Dispatches, Defined) &&
                ir::needsEntryKernels(module(), Launch);
  if (!Enters && !ir::needsDefinitions(module(), Launch))
    return;
  std::unique_ptr<llvm::Module> M = llvm::CloneModule(module());
  ir::defineGivenVariables(*M, Launch);
  if (Enters) {
    ir::addEntryKernels(*M, Launch);
    note(fmt::format("@{} is no kernel, so one was added that calls it",
                     Launch.Dispatches.back().Kernel));
  }
  replaceCode(Stage::Rewrites, "launchable.ll",
              ir::print(*M, std::min(Llvm.Major, ir::LinkedLlvm)));
}

void Compilation::prepareText() {
  Trace.Reached = Stage::Parser;
  if (Unread && Llvm.Major < ir::LinkedLlvm && !readsAlike())
    return writeFor(Llvm.Major);

  // llc prefers a function's own attributes to its -mcpu.
  bool HasOwn = llvm::any_of(module(), [](const llvm::Function &F) {
    return F.hasFnAttribute("target-cpu") || F.hasFnAttribute("target-features");
  });
  if (Tested.Cpu.empty() || !HasOwn)
    return;
  if (isBitcode(Code))
    return writeFor(Llvm.Major);
  std::string Name = Cpu == "native" ? llvm::sys::getHostCPUName().str() : Cpu;
  // Stages that work on the module, as the linking of libraries does, must see this CPU too.
  setIr(replaceAttribute(replaceAttribute(Code, "target-cpu", Name), "target-features", ""));
  std::erase_if(Trace.Artifacts, [](const Artifact &S) { return S.Part == Stage::Parser; });
  Trace.Artifacts.push_back({Stage::Parser, "input.ll", Code});
}

ToolResult Compilation::runLlvm(LlvmTool Which, std::vector<std::string> Arguments) {
  bool AddedOpaquePointers = false;
  auto Run = [&](LlvmTool Program, std::vector<std::string> Flags) {
    AddedOpaquePointers = Llvm.Major < OpaquePointersLlvm && !isBitcode(Code) &&
                          ir::usesOpaquePointers(Code) &&
                          !llvm::is_contained(Flags, "-opaque-pointers");
    if (AddedOpaquePointers)
      Flags.emplace_back("-opaque-pointers");
    if (!AllowWarm)
      Tools.Compiler.refresh();
    UsedWarm |= Llvm.Linked && Tools.Compiler.isWarm();
    return Tools.Compiler.run(Llvm,
                              {Program, std::move(Flags), Code, Tested.Env, compileTimeout()});
  };
  ToolResult Result = Run(Which, Arguments);

  // The parser verifies a module that has debug information, with the words that the verifier also
  // has for a pass's output. So ask whether the input alone does it.
  bool Died = Result.How == Outcome::InvalidOutput || Result.How == Outcome::Crashed;
  if (Died && !Llvm.Linked && Result.Log.find("Running pass") == std::string::npos) {
    ToolResult Alone =
        Run(LlvmTool::Opt, {"-passes=verify", "-mtriple=unknown", "-disable-output"});
    if (Alone.How == Outcome::Crashed && Unread)
      Trace.Reached = Stage::Parser;
    else if (Alone.How == Outcome::Crashed || Alone.How == Outcome::InvalidOutput)
      Result.How = Outcome::RejectedInput;
  }
  // LLVM 14 supports opaque pointers only in part, so its deaths count only with typed ones.
  bool Retype = AddedOpaquePointers && !Result.succeeded() && Result.How != Outcome::BadOption &&
                Result.How != Outcome::BadPipeline;
  if (Retype || (Result.How == Outcome::RejectedInput && Unread && !Llvm.Linked)) {
    Stage Current = Trace.Reached;
    writeFor(Llvm.Major);
    Trace.Reached = Current;
    return runLlvm(Which, std::move(Arguments));
  }
  return Result;
}

void Compilation::accept(const StageSpec &S, const std::string &ToolName, ToolResult Result) {
  Trace.Artifacts.push_back({S.Part, S.Output, Result.Output, Result.Log, Result.Command, S.Name});
  if (Result.How != Outcome::TimedOut)
    Trace.CompileTime += Result.Elapsed;
  if (!Result.succeeded())
    reject(ToolName, Result);
  FileName = S.Output;
  // What a user's command made has yet to be read by the LLVM under test.
  Unread = S.Part == Stage::Passes && S.Kind->isUsersOwn();
  if (S.Part == Stage::Passes)
    setIr(std::move(Result.Output));
  else
    Code = std::move(Result.Output);
}

void Compilation::reject(const std::string &ToolName, const ToolResult &Result) {
  auto Explain = [&](const char *Kind, std::string_view What) {
    Diagnostic Reason{Kind, fmt::format("{} {}: {}", ToolName, What, Result.Message)};
    if (Result.Log.find('\n') < trim(Result.Log).size())
      Reason.add("log", excerpt(Result.Log));
    return Reason;
  };
  auto Unsupported = [&](const char *Kind, std::string_view What) {
    Diagnostic Reason = Explain(Kind, What);
    // Where it stopped matters only if that is its fault.
    for (Diagnostic::Detail &Log : Reason.Details)
      Log.Text = Log.Text.substr(0, Log.Text.find("\nStack dump:"));
    return unsupportedError(Reason);
  };
  switch (Result.How) {
  case Outcome::Succeeded:
  case Outcome::CannotStart:
    throw Unsupported("toolchain-missing", "cannot be started");
  case Outcome::BadOption:
    throw Unsupported("unknown-flag", "does not take a flag");
  case Outcome::BadPipeline:
    throw Unsupported("unknown-pass", "does not take the pipeline");
  case Outcome::BadPlugin:
    throw Unsupported("bad-plugin", "cannot load the plugin");
  case Outcome::RejectedInput:
    throw Unsupported("unreadable-ir", "cannot read the IR");
  case Outcome::Refused:
    throw Unsupported("cannot-compile", "cannot compile this kernel");
  case Outcome::OutOfMemory:
    throw Failure{End::Unfinished, Explain("memory-limit", "ran out of memory")};
  case Outcome::Crashed:
    throw Failure{End::Crashed, Explain("compiler-crash", "crashed"),
                  signature(ToolName, Result.Signature)};
  case Outcome::InvalidOutput:
    throw Failure{End::Crashed, Explain("invalid-output", "made invalid code"),
                  signature(ToolName, "invalid output: " + Result.Signature)};
  case Outcome::TimedOut:
    throw Failure{End::TimedOut,
                  {"compile-timeout", fmt::format("{} did not finish within {}", ToolName,
                                                  formatDuration(compileTimeout()))},
                  signature(ToolName, "timeout")};
  }
  llvm_unreachable("every outcome throws");
}

} // namespace culprit::backend
