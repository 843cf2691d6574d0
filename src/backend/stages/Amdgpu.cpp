// From IR to an AMDGPU object, and from that to a code object, as a HIP runtime loads it.
#include "LlvmTools.h"
#include "culprit/support/Files.h"
#include "culprit/toolchain/DeviceLibraries.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace culprit::toolchain;
using llvm::StringRef;

namespace culprit::backend {
namespace {

/// Version 5 of the code object laid the hidden arguments out anew, and version 6 kept that.
constexpr unsigned NewLayoutVersion = 5;
/// The first LLVM that writes version 6 and has today's name for the module's flag.
constexpr unsigned Version6Llvm = 19;
constexpr StringRef VersionFlag = "amdhsa_code_object_version";

std::optional<unsigned> ownVersion(const llvm::Module &M) {
  for (StringRef Flag : {VersionFlag, StringRef("amdgpu_code_object_version")})
    if (auto *Hundreds =
            llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(M.getModuleFlag(Flag)))
      return Hundreds->getLimitedValue(UINT32_MAX) / 100;
  return std::nullopt;
}

bool readsHiddenArguments(const llvm::Module &M) {
  const llvm::Function *Hidden = M.getFunction("llvm.amdgcn.implicitarg.ptr");
  return Hidden && !Hidden->use_empty();
}

/// Version 6 needs ROCm 6.3.
bool deviceLoadsVersion6(const Compilation &R) {
  StringRef Driver = R.Device ? StringRef(R.Device->Driver) : "";
  llvm::VersionTuple Rocm;
  return !Driver.consume_front("HIP ") || Rocm.tryParse(Driver) || Rocm >= llvm::VersionTuple(6, 3);
}

/// Asks for version 5 where 6 would be refused, or where an older default would move the hidden
/// arguments that the kernel reads. Returns llc's flags.
std::vector<std::string> chooseVersion(Compilation &R) {
  std::optional<unsigned> Own = ownVersion(R.module());
  bool OldLlvm = R.Llvm.Major < Version6Llvm;
  bool TooNew = (OldLlvm || !deviceLoadsVersion6(R)) && (Own ? *Own > NewLayoutVersion : !OldLlvm);
  bool TooOld = OldLlvm && readsHiddenArguments(R.module()) &&
                Own.value_or(NewLayoutVersion) >= NewLayoutVersion;
  if (!TooNew && !TooOld)
    return {};
  // From LLVM 17 on, the module's flag counts for more than llc's.
  if (R.Llvm.Major >= 17 && (Own || OldLlvm)) {
    std::unique_ptr<llvm::Module> M = llvm::CloneModule(R.module());
    M->setModuleFlag(llvm::Module::Error, VersionFlag, NewLayoutVersion * 100);
    R.replaceCode(Stage::Codegen, "version5.ll",
                  ir::print(*M, std::min(R.Llvm.Major, ir::LinkedLlvm)));
    R.note("the IR was written anew for version 5 of the code object, which can hide a bug");
  }
  if (R.Llvm.Major <= ir::OldestLlvm)
    return {};
  return {fmt::format("-amdhsa-code-object-version={}", NewLayoutVersion)};
}

void checkHiddenArguments(Compilation &R) {
  StringRef Object = R.code();
  if (!Object.starts_with(llvm::ELF::ElfMagic) || !readsHiddenArguments(R.module()))
    return;
  bool IsNew = Object[llvm::ELF::EI_ABIVERSION] >= llvm::ELF::ELFABIVERSION_AMDGPU_HSA_V5;
  if (IsNew != (ownVersion(R.module()).value_or(NewLayoutVersion) >= NewLayoutVersion))
    throw unsupportedError("code-object-version",
                           fmt::format("the kernel reads hidden arguments that LLVM {} lays out in "
                                       "another way",
                                       R.Llvm.Version));
}

} // namespace

void linkRocmLibraries(Compilation &R, const StageSpec &S) {
  // Without the libraries, a kernel still runs if it calls them only where the launch does not go.
  if (usesDeviceLibraries(R.module()) && attempt(findDeviceLibraries))
    defineUnreached(R, S);
  if (!usesDeviceLibraries(R.module()))
    return;
  fs::path Folder = findDeviceLibraries();
  ProcessResult Child = runForked(
      [&] {
        std::unique_ptr<llvm::Module> M = llvm::CloneModule(R.module());
        LibrarySettings Settings{.Cpu = R.Cpu,
                                 .CodeObjectVersion = ownVersion(*M).value_or(NewLayoutVersion)};
        if (auto Kernel = llvm::find_if(*M, target::isKernel); Kernel != M->end()) {
          Settings.Kernel = &*Kernel;
          Settings.WaveSize = target::fixedSubgroupSize(*Kernel, R.Tested.Cpu)
                                  .value_or(target::fixedSubgroupSize(*Kernel, R.Cpu).value_or(64));
        }
        linkDeviceLibraries(*M, Folder, Settings);
        return ir::print(*M, std::min(R.Llvm.Major, ir::LinkedLlvm));
      },
      {R.compileTimeout()});
  // Linking is our doing, and no part of what is under test.
  if (!Child.succeeded())
    throw unsupportedError(
        Diagnostic{"cannot-compile", "linking ROCm's device libraries " + Child.describe()}.add(
            "log", excerpt(Child.Errors)));
  R.replaceCode(S.Part, S.Output, std::move(Child.Output));
  R.note("linked with the device libraries in " + Folder.string());
}

void emitAmdgpu(Compilation &R, const StageSpec &S) {
  if (R.Case.module().getTargetTriple().getOS() != llvm::Triple::AMDHSA)
    throw unsupportedError("wrong-target", fmt::format("a kernel for {} is not launched as HIP "
                                                       "launches one; use amdgcn-amd-amdhsa",
                                                       R.Case.triple()));
  std::vector<std::string> Flags = chooseVersion(R);
  Flags.emplace_back("-filetype=obj");
  R.accept(S, toolName(R, LlvmTool::Llc), callLlc(R, llcArguments(R, S, Flags)));
  checkHiddenArguments(R);
}

void runLld(Compilation &R, const StageSpec &S) {
  // With a flag such as -stop-after, llc has written text, and nothing is left to do.
  if (!R.code().starts_with(llvm::ELF::ElfMagic))
    return;
  TempDir Scratch;
  fs::path Input = Scratch / "in" / R.fileName(), Output = Scratch / S.Output;
  writeFile(Input, R.code());
  std::vector<std::string> Words{
      findLld(R.Llvm), "-shared", "--no-undefined", "--threads=1", Input, "-o", Output};
  llvm::append_range(Words, R.arguments(S));
  runHelper(R, "ld.lld", {Words, {}, "", Scratch.path()});
  R.replaceCode(S.Part, S.Output, readFile(Output));
  // A reproducer compiles only from the last stage that has no command.
  R.Trace.Artifacts.back().Command = std::move(Words);
}

} // namespace culprit::backend
