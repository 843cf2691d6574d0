#include "culprit/toolchain/DeviceLibraries.h"

#include "culprit/support/Diagnostic.h"
#include "culprit/support/Files.h"

#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/TargetParser.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace culprit::toolchain {
namespace {

std::vector<fs::path> deviceLibraryFolders() {
  std::vector<fs::path> Folders;
  for (const char *Variable : {"HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH"})
    if (const char *Folder = std::getenv(Variable); Folder && *Folder)
      Folders.emplace_back(Folder);
  const char *Rocm = std::getenv("ROCM_PATH");
  for (const char *Root : {Rocm && *Rocm ? Rocm : "/opt/rocm", "/usr/lib/x86_64-linux-gnu",
                           "/usr/lib/aarch64-linux-gnu", "/usr/lib64"})
    Folders.push_back(fs::path(Root) / "amdgcn/bitcode");
  // From Debian 13 on, they lie in the folder of the clang that built them.
  for (unsigned Major = 22; Major >= 17; --Major)
    Folders.emplace_back(fmt::format("/usr/lib/llvm-{0}/lib/clang/{0}/amdgcn/bitcode", Major));
  return Folders;
}

bool isOpenCl(const Module &M) { return M.getNamedMetadata("opencl.ocl.version"); }

/// The library that defines what the module declares, if any does.
std::optional<StringRef> libraryOf(const GlobalValue &G) {
  StringRef Name = G.getName();
  if (!G.isDeclaration() || G.use_empty())
    return std::nullopt;
  if (Name.starts_with("__ocml_"))
    return "ocml.bc";
  if (Name.starts_with("__ockl_") || Name.starts_with("__oclc_"))
    return "ockl.bc";
  if (Name == "__atomic_work_item_fence")
    return "hip.bc";
  if (Name.starts_with("_Z") && isOpenCl(*G.getParent()))
    return "opencl.bc";
  return std::nullopt;
}

/// Another clang built the libraries, and may have passed arguments in another way.
void requireSameTypes(const Function &F) {
  for (const User *Each : F.users())
    if (const auto *Call = dyn_cast<CallBase>(Each);
        Call && Call->getCalledOperand() == &F && Call->getFunctionType() != F.getFunctionType())
      throw unsupportedError("toolchain-broken",
                             fmt::format("the libraries give @{} another type", F.getName().str()));
}

/// Adds the names of what it links to `Linked`.
void linkDeviceLibrary(Module &M, const fs::path &File, StringSet<> &Linked) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> Library = getLazyIRFileModule(File.string(), Problem, M.getContext());
  if (!Library)
    throw unsupportedError("toolchain-broken", fmt::format("cannot read {}: {}", File.string(),
                                                           Problem.getMessage().str()));
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());
  if (NamedMDNode *Flags = Library->getModuleFlagsMetadata())
    Flags->eraseFromParent();
  auto Record = [&](Module &, const StringSet<> &Names) { Linked.insert_range(Names.keys()); };
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded, Record))
    throw unsupportedError("toolchain-broken", "cannot link " + File.string());
}

/// The constants that a compiler's options choose. Those here keep every result exact.
void defineControls(Module &M, const LibrarySettings &Settings) {
  AMDGPU::IsaVersion Isa = AMDGPU::getIsaVersion(Settings.Cpu);
  bool Flushes =
      Settings.Kernel && Settings.Kernel->getDenormalMode(APFloat::IEEEsingle()).outputsAreZero();
  for (auto [Name, Number] : std::initializer_list<std::pair<StringRef, unsigned>>{
           {"__oclc_ISA_version", Isa.Major * 1000 + Isa.Minor * 100 + Isa.Stepping},
           {"__oclc_ABI_version", Settings.CodeObjectVersion * 100},
           {"__oclc_wavefrontsize64", Settings.WaveSize == 64},
           {"__oclc_wavefrontsize_log2", Log2_32(Settings.WaveSize)},
           {"__oclc_daz_opt", Flushes},
           {"__oclc_correctly_rounded_sqrt32", 1},
           {"__oclc_finite_only_opt", 0},
           {"__oclc_unsafe_math_opt", 0}})
    if (GlobalVariable *G = M.getNamedGlobal(Name);
        G && G->isDeclaration() && G->getValueType()->isIntegerTy()) {
      G->setInitializer(ConstantInt::get(G->getValueType(), Number));
      G->setConstant(true);
      G->setLinkage(GlobalValue::InternalLinkage);
    }
}

/// The branches for other processors hold instructions that this one lacks.
void foldControls(Function &F) {
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (BasicBlock &Block : F) {
      Changed |= SimplifyInstructionsInBlock(&Block);
      Changed |= ConstantFoldTerminator(&Block);
    }
    Changed |= removeUnreachableBlocks(F);
  }
}

/// A callee with another wave size than its caller's would be compiled wrongly.
void inheritTarget(Function &F, const Function &Kernel) {
  for (StringRef Name :
       {"target-cpu", "target-features", "denormal-fp-math", "denormal-fp-math-f32"}) {
    std::string Value = Kernel.getFnAttribute(Name).getValueAsString().str();
    if (StringRef Own = F.getFnAttribute(Name).getValueAsString();
        Name == "target-features" && !Own.empty())
      Value = Value.empty() ? Own.str() : Own.str() + "," + Value;
    F.removeFnAttr(Name);
    if (!Value.empty())
      F.addFnAttr(Name, Value);
  }
}

} // namespace

fs::path findDeviceLibraries() {
  for (const fs::path &Folder : deviceLibraryFolders())
    if (std::error_code Ignored; fs::is_regular_file(Folder / "ocml.bc", Ignored))
      return Folder;
  throw Error(Verdict::Unsupported,
              Diagnostic{"toolchain-missing", "ROCm's device libraries are not installed"}.add(
                  "try", "install rocm-device-libs, or set ROCM_PATH or HIP_DEVICE_LIB_PATH"));
}

bool usesDeviceLibraries(const Module &M) {
  return any_of(M.global_values(), [](const GlobalValue &G) { return libraryOf(G).has_value(); });
}

void linkDeviceLibraries(Module &M, const fs::path &Folder, const LibrarySettings &Settings) {
  // The library's is a placeholder, for a call that the code generator is meant to replace.
  if (const Function *Printf = M.getFunction("printf");
      Printf && Printf->isDeclaration() && !Printf->use_empty() && isOpenCl(M))
    throw unsupportedError("cannot-compile", "OpenCL's printf is not supported on AMDGPU");
  StringSet<> Linked;
  // The last two each call a little of the other.
  for (const char *Name : {"opencl.bc", "hip.bc", "ocml.bc", "ockl.bc", "ocml.bc"})
    if (any_of(M.global_values(), [&](const GlobalValue &G) { return libraryOf(G) == Name; }))
      linkDeviceLibrary(M, Folder / Name, Linked);
  defineControls(M, Settings);
  for (GlobalValue &G : M.global_values()) {
    if (!Linked.contains(G.getName()) || G.isDeclaration() || G.hasAppendingLinkage())
      continue;
    G.setLinkage(GlobalValue::InternalLinkage);
    if (auto *F = dyn_cast<Function>(&G)) {
      requireSameTypes(*F);
      foldControls(*F);
      if (Settings.Kernel)
        inheritTarget(*F, *Settings.Kernel);
    }
  }
  for (bool Changed = true; std::exchange(Changed, false);)
    for (Function &F : make_early_inc_range(M))
      if (F.use_empty() && (F.isIntrinsic() || Linked.contains(F.getName()))) {
        F.eraseFromParent();
        Changed = true;
      }
}

} // namespace culprit::toolchain
