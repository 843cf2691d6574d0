// run.sh repeats the commands of the oracle's stages, then builds and runs a host program.
#include "Parts.h"
#include "culprit/ir/Bind.h"
#include "culprit/ir/EntryKernels.h"
#include "culprit/ir/Module.h"
#include "culprit/ir/PtxCase.h"
#include "culprit/launch/RunnerClient.h"
#include "culprit/support/Embedded.h"
#include "culprit/support/Output.h"
#include "culprit/toolchain/Host.h"
#include "culprit/toolchain/IrText.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace culprit {
std::span<const EmbeddedFile> reproAssets();
} // namespace culprit

namespace culprit::repro {
namespace {

using backend::Artifact;
using launch::ImageKind;

/// Below the prefix of an OpenCL runtime.
constexpr const char *Vendors = "etc/OpenCL/vendors";

std::string quote(const std::string &Word) { return quoteCommand({Word}); }

/// The script of that name in assets/, with each @KEY@ replaced by its value, which must be quoted.
std::string script(const std::string &Name, const std::map<std::string, std::string> &Values = {}) {
  std::string Template = replaceAll(reproAsset(Name + ".sh"), "# shellcheck shell=sh\n", ""), Text;
  static const llvm::Regex Placeholder("@([A-Z_]+)@");
  llvm::StringRef Rest = Template;
  for (llvm::SmallVector<llvm::StringRef, 2> Found; Placeholder.match(Rest, &Found);) {
    Text.append(Rest.begin(), Found[0].begin()).append(Values.at(Found[1].str()));
    Rest = Rest.drop_front(Found[0].end() - Rest.begin());
  }
  return Text + Rest.str();
}

class Builder {
public:
  Builder(oracle::Oracle &O, const Failure &F) : O(O), F(F), Major(O.llvmMajor(F.Route)) {}

  Files build() {
    if (F.Obs.Setup.Foreign && F.Route.Image.empty())
      return {{"kernel.ll", ir::print(*ir::parse(F.Case.Ir))},
              {"run.sh", script("recording", {{"FINDINGS", findings()}})}};
    // A fresh compile has the stages' outputs, which a search does not keep.
    oracle::Variant V = F.Route;
    V.KeepFiles.clear();
    Compiled = O.compile(F.Case, V, oracle::Stage::Driver);
    if (Compiled.Result != Verdict::Ok && !isBug(Compiled.Result))
      throw Error(Verdict::Unsupported, Compiled.Reason);
    std::string Exports;
    for (const auto &[Name, Value] : F.Route.Env)
      Exports += "export " + quote(Name + "=" + Value) + "\n";
    std::string Summary = "As tested, with LLVM " + F.Obs.Setup.Llvm + ": " + F.Obs.Reason.Message;
    std::string Script =
        script("prologue",
               {{"SUMMARY", quote(Summary)}, {"EXPORTS", Exports}, {"COMMANDS", compilation()}});
    if (isBug(Compiled.Result))
      Script += script("compiles");
    else if (Last.Part <= oracle::Stage::Passes && F.Route.Image.empty())
      Script += passCheck();
    else
      Script += execution();
    Result["run.sh"] = Script;
    if (std::optional<std::string> Test = litTest(O, F))
      Result["test.ll"] = *Test;
    return Result;
  }

private:
  /// The arguments of find_tool.
  std::string toolQuery(const std::string &AsTested) const {
    std::string Name = fs::path(AsTested).filename();
    Name = Name.substr(0, Name.rfind(fmt::format("-{}", Major)));
    bool OfLlvm = Name == "opt" || Name == "llc" || Name.starts_with("llvm-");
    return quoteCommand({Name, AsTested, OfLlvm ? std::to_string(Major) : ""});
  }

  /// A stage's files lay in a scratch folder, or were its standard input and output.
  std::string commandLine(const Artifact &S, const std::string &Input, bool Fails) const {
    std::vector<std::string> Words(S.Command.begin() + 1, S.Command.end());
    std::string Redirections;
    for (const auto &[Arrow, Name] : {std::pair{" < ", Input}, {" > ", S.FileName}}) {
      auto Named = std::ranges::find(
          Words, Name, [](const std::string &Word) { return fs::path(Word).filename().string(); });
      if (Named == Words.end())
        Redirections += Arrow + quote(Name);
      else
        *Named = Name;
    }
    return script("tool", {{"TOOL", toolQuery(S.Command[0])},
                           {"LIMIT", Fails ? timeLimit() : ""},
                           {"ARGUMENTS", quoteCommand(Words) + Redirections},
                           {"EXPECTED", Fails ? "expected" : "unexpected"}});
  }

  std::string timeLimit() const { return F.Obs.Result == Verdict::Hang ? "timeout 60 " : ""; }

  /// What only culprit can make, such as rewritten IR, is saved, and the commands start from there.
  std::string compilation() {
    Last = {oracle::Stage::Parser, toolchain::isBitcode(F.Case.Ir) ? "kernel.bc" : "kernel.ll",
            F.Case.Ir};
    if (ir::isPtx(F.Case))
      Last = {oracle::Stage::Codegen, "kernel.ptx", F.Case.Ir};
    Result[Last.FileName] = Last.Data;
    if (!F.Route.Image.empty()) {
      Last = {oracle::Stage::Codegen, "image" + fs::path(F.Route.Image).extension().string(),
              readFile(F.Route.Image)};
      Result[Last.FileName] = Last.Data;
    }
    Start = Last;
    std::string Body;
    for (const Artifact &S : Compiled.Artifacts) {
      bool Fails = isBug(Compiled.Result) && &S == &Compiled.Artifacts.back();
      if (S.Command.empty() && Fails)
        throw unsupportedError("no-repro", "no command stands for the stage that fails");
      if (S.Command.empty()) {
        Body.clear();
        Start = S;
      } else {
        Body += commandLine(S, Last.FileName, Fails);
      }
      Last = S;
    }
    Result[Start.FileName] = Start.Data;
    return Body.empty() ? ":" : replaceAll(std::string(trim(Body)), "\n", "\n  ");
  }

  void addHostProgram(const DeviceProgram &Program, bool OnCpu = false) {
    ir::OwnedModule M = ir::parse(F.Case.Ir);
    launch::BoundLaunch Launch = ir::bind(*M, F.Case.Launch);
    if (!OnCpu && F.Route.Image.empty())
      Launch = ir::throughEntryKernels(*M, std::move(Launch));
    // Not every host program can reach a variable, so it asks only for those that went wrong.
    std::erase_if(Launch.Globals, [&](const launch::Buffer &G) {
      return G.Unlisted &&
             !std::ranges::count(F.Obs.Differences, G.Name, &interp::Difference::Buffer);
    });
    addLaunchData(Result, F, Launch, *O.reference(F.Case, F.Route));
    Result[Program.FileName] = Program.Source;
  }

  /// The functions through which assets/cpu.c enters the kernels. Returns the lines that build
  /// them.
  std::string addEntries() {
    ir::OwnedModule M = ir::parse(F.Case.Ir);
    llvm::Module Entries("entry", M->getContext());
    bool OnHost = target::targetOf(*M).Id == target::Family::Host;
    if (OnHost)
      Entries.setTargetTriple(M->getTargetTriple());
    size_t Index = 0;
    for (const launch::BoundDispatch &D : ir::bind(*M, F.Case.Launch).Dispatches) {
      llvm::Function &Kernel = *M->getFunction(D.Kernel);
      if (!OnHost) {
        Kernel.setCallingConv(llvm::CallingConv::C);
        Kernel.removeFnAttr("target-cpu");
        Kernel.removeFnAttr("target-features");
      }
      toolchain::buildThunk(Entries, Kernel, fmt::format("repro_enter_{}", Index++),
                            D.Results.size());
    }
    Result["entry.ll"] = ir::print(Entries, std::min(Major, ir::LinkedLlvm));
    std::vector<std::string> Flags;
    if (Major < 15)
      Flags.emplace_back("-opaque-pointers");
    if (OnHost && !F.Obs.Setup.Cpu.empty())
      Flags.push_back("-mcpu=" + F.Obs.Setup.Cpu);
    addHostProgram({"main.c", reproAsset("common.c") + reproAsset("cpu.c")}, /*OnCpu=*/true);
    return script("cpu-tools", {{"LLC", toolQuery(fmt::format("llc-{}", Major))},
                                {"FLAGS", quoteCommand(Flags)}});
  }

  /// What is wrong, as quoted words.
  std::string findings() const {
    std::vector<std::string> Findings;
    constexpr size_t Most = 16;
    for (const interp::Difference &D :
         std::span(F.Obs.Differences).first(std::min(Most, F.Obs.Differences.size())))
      Findings.push_back(
          fmt::format("{}[{}]: expected {}, got {}  WRONG", D.Buffer, D.Index,
                      launch::formatElement(D.Type, D.Expected.Bits),
                      D.GotInstead.empty() ? launch::formatElement(D.Type, D.Got) : D.GotInstead));
    if (F.Obs.Differences.empty())
      Findings.push_back(F.Obs.Reason.str());
    return quoteCommand(Findings);
  }

  /// Poison may come out as the right value by luck, so a run that passes proves nothing here: the
  /// script then compares the IR with what the interpreter judged.
  std::string passCheck() {
    Result["wrong.ll"] = Last.Data;
    std::string OnCpu;
    ir::OwnedModule Before = ir::parse(F.Case.Ir), After = ir::parse(Last.Data);
    bool OnHost = target::targetOf(*Before).Id == target::Family::Host;
    std::optional<std::vector<std::string>> Edits = editsForCpu(*After);
    // On the CPU, all threads would return their values into one place.
    const launch::Dispatch &Main = F.Case.Launch.Main;
    bool ThreadsReturn = launch::volume(Main.Grid) * launch::volume(Main.Block) > 1 &&
                         !ir::findKernel(*Before, Main.Kernel).getReturnType()->isVoidTy();
    if (F.Obs.Result == Verdict::Mismatch && !toolchain::isBitcode(Start.Data) && !ThreadsReturn &&
        target::targetOf(*Before).Id != target::Family::Air &&
        (OnHost || (Edits && editsForCpu(*Before)))) {
      OnCpu = addEntries() +
              script("passes-on-cpu", {{"FILTER", OnHost ? "cat" : "sed " + quoteCommand(*Edits)},
                                       {"BEFORE", quote(Start.FileName)},
                                       {"AFTER", quote(Last.FileName)}});
    }
    return script(
        "passes",
        {{"RUN_ON_CPU", OnCpu}, {"AFTER", quote(Last.FileName)}, {"FINDINGS", findings()}});
  }

  /// Returns the lines that build it.
  std::string addDeviceProgram(ImageKind Kind) {
    DeviceProgram Program = deviceProgram(Kind);
    addHostProgram(Program);
    std::string Vendor;
    if (fs::path Icd = toolchain::findOpenclIcd(F.Route.OpenclIcd); fs::exists(Icd))
      Vendor = script(
          "opencl-vendor",
          {{"VENDORS", quote(fs::absolute(fs::exists(Icd / Vendors) ? Icd / Vendors : Icd))}});
    return Vendor + Program.BuildScript;
  }

  std::string execution() {
    Result[Last.FileName] = Last.Data;
    std::string Build;
    if (std::optional<ImageKind> Kind = launch::recognizeImage(Last.Data, Last.FileName);
        Kind && !F.Obs.Setup.OnHost)
      Build = addDeviceProgram(*Kind);
    else if (target::targetOf(*ir::parse(F.Case.Ir)).Id == target::Family::Host &&
             Last.FileName.ends_with(".o"))
      Build = addEntries() + "link " + quote(Last.FileName) + "\n";
    else
      throw unsupportedError("no-repro", "culprit has no host program for this oracle");
    return script("launch", {{"CODE", quote(Last.FileName)},
                             {"BUILD", Build},
                             {"GUARD", F.HangsGpu ? script("hang-guard") : ""},
                             {"LIMIT", timeLimit()}});
  }

  oracle::Oracle &O;
  const Failure &F;
  unsigned Major;
  oracle::Observation Compiled;
  Artifact Start, Last; ///< What the script's commands begin with, and what they end in.
  Files Result;
};

} // namespace

std::string reproAsset(std::string_view Name) {
  return std::string(findEmbedded(reproAssets(), Name));
}

DeviceProgram deviceProgram(ImageKind Kind) {
  auto Make = [](const char *FileName, const char *Device, const char *Api) {
    return DeviceProgram{FileName, reproAsset("common.c") + reproAsset(Device),
                         script("host-program", {{"API", Api}})};
  };
  switch (Kind) {
  case ImageKind::Ptx:
  case ImageKind::Cubin:
    return Make("main.c", "module.c", "cuda");
  case ImageKind::CodeObject:
    return Make("main.c", "module.c", "hip");
  case ImageKind::Metallib:
    return Make("main.m", "metal.m", "metal");
  default:
    return Make("main.c", "opencl.c", "opencl");
  }
}

void write(oracle::Oracle &O, const Failure &F, const fs::path &Directory) {
  // An earlier triage into this folder may have found another kind of bug.
  removeOutputs(Directory);
  Files Made = Builder(O, F).build();
  for (const auto &[Name, Data] : Made)
    checkReplaceable(Directory / Name);
  for (const auto &[Name, Data] : Made)
    writeOutput(Directory / Name, Data);
  fs::permissions(Directory / "run.sh",
                  fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

} // namespace culprit::repro
