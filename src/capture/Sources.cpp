#include "Compile.h"
#include "culprit/ir/Module.h"
#include "culprit/ir/Places.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/support/Embedded.h"
#include "culprit/support/Files.h"
#include "culprit/support/Process.h"
#include "culprit/support/SourceFiles.h"
#include "culprit/toolchain/Find.h"
#include "culprit/toolchain/Metallib.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VersionTuple.h>

using namespace std::chrono_literals;

namespace culprit {
std::span<const EmbeddedFile> gpuHeaders();
} // namespace culprit

namespace culprit::capture {
namespace {

using Words = std::vector<std::string>;

fs::path findClang(const SourceOptions &Options) {
  if (!Options.Clang.empty()) {
    if (auto Found = findProgram(Options.Clang))
      return *Found;
    throw inputError("no-clang", fmt::format("--clang: '{}' is not a program", Options.Clang));
  }
  for (unsigned Major = ir::LinkedLlvm; Major >= ir::OldestLlvm; --Major)
    if (auto Found = findProgram(fmt::format("clang-{}", Major)))
      return *Found;
  if (auto Found = findProgram("clang"))
    return *Found;
  throw unsupportedError("no-clang", "no clang is installed");
}

/// Gives what the tool wrote to its standard output.
std::string runConverter(const Command &C, const std::string &Subject) {
  ProcessResult Ended = runCommand(C, {.Time = 5min});
  if (Ended.succeeded())
    return std::move(Ended.Output);
  std::string Log = replaceAll(std::string(trim(Ended.Errors)), "<stdin>", Subject);
  size_t Error = Log.find("error");
  size_t Line = Error == std::string::npos ? 0 : Log.rfind('\n', Error) + 1;
  Diagnostic D{"bad-source",
               fmt::format("{} {} on {}: {}", fs::path(C.Arguments[0]).filename().string(),
                           Ended.describe(), Subject,
                           Log.substr(Line, Log.find('\n', Line) - Line))};
  throw culprit::Error(Verdict::Error,
                       D.add("command", quoteCommand(C.Arguments)).add("log", Log.substr(0, 4000)));
}

/// A file or, where there is none, a text.
struct Source {
  std::string Name; ///< For messages.
  fs::path File;
  std::string Text;
};

/// `Flags` come before the user's, so that those win.
std::string runClang(const Words &Flags, const Source &From, const SourceOptions &Options) {
  const fs::path &File = From.File;
  // With these, the IR is what -O2 starts from. A pass could hide the kernel's own faults.
  Words Line{findClang(Options), "-S", "-emit-llvm", "-O2", "-fno-discard-value-names", "-o", "-"};
  if (llvm::none_of(Options.ClangFlags, [](auto &Flag) { return Flag.starts_with("-O"); }))
    llvm::append_values(Line, "-Xclang", "-disable-llvm-passes");
  llvm::append_range(Line, Flags);
  llvm::append_range(Line, Options.ClangFlags);
  Line.push_back(File.empty() ? "-" : (File.is_absolute() ? File : "." / File).string());
  return runConverter({.Arguments = Line, .Input = From.Text}, From.Name);
}

/// The places come from a second run, so that the code is just what the first one made.
std::string runClangWithPlaces(Words Flags, const Source &From, const SourceOptions &Options) {
  std::string Plain = runClang(Flags, From, Options);
  if (llvm::any_of(Options.ClangFlags, [](auto &Flag) { return Flag.starts_with("-g"); }))
    return Plain;
  Flags.emplace_back("-gline-tables-only");
  return ir::withPlaces(Plain, runClang(Flags, From, Options), [&](const std::string &File) {
    if (From.File.empty())
      return File == "<stdin>" ? From.Name : "";
    return isLibraryFile(File) ? "" : fs::path(File).lexically_normal().string();
  });
}

/// Drivers are built on older releases of clang, for which these are only warnings.
const Words Lenient{"-Wno-unknown-warning-option", "-Wno-error=incompatible-pointer-types",
                    "-Wno-error=int-conversion", "-Wno-error=incompatible-function-pointer-types",
                    "-Wno-error=implicit-int"};

Words openclFlags(const std::string &Version = "CL1.2") {
  Words Flags{"-x", "cl", "--target=spir64-unknown-unknown", "-cl-std=" + Version};
  llvm::append_range(Flags, Lenient);
  return Flags;
}

/// Compiles with the first flags that work. If none do, the error is that of `Ways[Telling]`.
std::string runClangSomeWay(const std::vector<Words> &Ways, size_t Telling, const Source &From,
                            const SourceOptions &Options) {
  std::vector<Error> Failures;
  for (const Words &Flags : Ways)
    try {
      return runClangWithPlaces(Flags, From, Options);
    } catch (const Error &Failure) {
      Failures.push_back(Failure);
    }
  throw Error(Failures.at(Telling));
}

/// With the vendor's headers, or with ours where those are missing or too new for this clang. Ours
/// compile much faster, so a report's source tries them first.
std::string compileGpuSource(const Source &From, const SourceOptions &Options, Words Vendors,
                             const Words &OnlyForVendors) {
  llvm::append_values(Vendors, "--cuda-device-only", "-nogpulib", "-fuse-cuid=none",
                      "-Wno-c++11-narrowing");
  TempDir Folder;
  // By this name, `isLibraryFile` knows the headers for none of the user's.
  fs::path Include = Folder / "include";
  for (const EmbeddedFile &Header : gpuHeaders())
    writeFile(Include / std::string(Header.Name), Header.Bytes);
  for (const char *Name :
       {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "cuda_fp16.h", "cuda_bf16.h",
        "hip/hip_bf16.h", "device_launch_parameters.h", "vector_types.h", "hip/hip_runtime.h",
        "hip/hip_runtime_api.h", "hip/hip_fp16.h", "hip/hip_vector_types.h"})
    writeFile(Include / Name, "");
  for (const char *Name : {"cooperative_groups.h", "hip/hip_cooperative_groups.h"})
    writeFile(Include / Name, "#include <gpu_groups.h>\n");
  Words Ours = Vendors;
  llvm::append_values(Ours, "-nogpuinc", "-fdeclspec", "-isystem", Include.string(), "-include",
                      (Include / "gpu_runtime.h").string());
  llvm::append_range(Vendors, OnlyForVendors);
  return From.File.empty() ? runClangSomeWay({Ours, Vendors}, /*Telling=*/0, From, Options)
                           : runClangSomeWay({Vendors, Ours}, /*Telling=*/1, From, Options);
}

std::string compileAs(Language Kind, const Source &From, const SourceOptions &Options) {
  Words Plain{"-x", Kind == Language::C ? "c" : "c++", "-fPIE", "-fno-exceptions"};
  switch (Kind) {
  case Language::OpenCl:
    // A source does not say which version of the language its program asks for.
    return runClangSomeWay({openclFlags(), openclFlags("CL2.0"), openclFlags("CLC++2021")},
                           /*Telling=*/0, From, Options);
  case Language::Cuda:
    // Without libdevice, clang assumes a PTX and a runtime too old for the toolkit's own headers.
    return compileGpuSource(From, Options,
                            {"-x", "cuda",
                             "--cuda-gpu-arch=" + (Options.Cpu.empty() ? "sm_80" : Options.Cpu),
                             "--cuda-feature=+ptx80", "-Xclang", "-target-sdk-version=12.0",
                             "-Wno-unknown-cuda-version"},
                            {});
  case Language::Hip: {
    std::string Cpu = Options.Cpu.empty() ? "gfx90a" : Options.Cpu;
    // Headers from before ROCm 7 need a macro that clang no longer defines. From gfx1010 on, a
    // processor's name has four digits and its waves have 32 lanes.
    std::string WaveSize = Cpu.starts_with("gfx1") ? "32" : "64";
    return compileGpuSource(
        From, Options, {"-x", "hip", "--offload-arch=" + Cpu},
        {"-D__AMDGCN_WAVEFRONT_SIZE=" + WaveSize, "-include", "hip/hip_runtime.h"});
  }
  case Language::C:
    llvm::append_range(Plain, Lenient);
    llvm::append_values(Plain, "-Wno-error=implicit-function-declaration",
                        "-Wno-error=return-mismatch");
    break;
  case Language::Cxx:
    break;
  }
  return runClangWithPlaces(Plain, From, Options);
}

template <Language Kind>
std::string fromSource(const fs::path &Path, const SourceOptions &Options) {
  return compileAs(Kind, {.Name = Path.string(), .File = Path}, Options);
}

std::string fromSpirv(const fs::path &Path, const SourceOptions &Options) {
  return readSpirv(readFile(Path), Options);
}

/// A library holds a module for each function. As one text, they are chosen from and linked in the
/// same way as modules that were pasted together.
std::string fromMetallib(const fs::path &Path, const SourceOptions & /*Options*/) {
  std::vector<toolchain::MetalFunction> Functions = toolchain::readMetallib(readFile(Path));
  if (llvm::none_of(Functions, [](const auto &F) { return F.IsKernel; }))
    throw inputError("no-kernel", Path.string() + ": the library holds no kernel");
  if (Functions.size() == 1)
    return Functions[0].Bitcode;
  std::string Text;
  for (const toolchain::MetalFunction &F : Functions)
    Text += ir::print(*ir::parse(ir::makeCase(F.Bitcode, "").Ir, F.Name)) + "\n";
  return Text;
}

struct Format {
  std::string_view Extension;
  std::string (*Read)(const fs::path &, const SourceOptions &);
  bool IsImage;
};
constexpr Format Formats[] = {{".cl", fromSource<Language::OpenCl>, false},
                              {".c", fromSource<Language::C>, false},
                              {".cu", fromSource<Language::Cuda>, false},
                              {".hip", fromSource<Language::Hip>, false},
                              {".spv", fromSpirv, true},
                              {".metallib", fromMetallib, true}};

const Format *formatOf(const fs::path &Path) {
  const Format *Found = std::ranges::find(Formats, Path.extension().string(), &Format::Extension);
  return Found == std::end(Formats) ? nullptr : Found;
}

/// Drivers take options of their own, which clang would refuse.
bool clangTakes(llvm::StringRef Option) {
  return Option.starts_with("-D") || Option.starts_with("-U") || Option.starts_with("-I") ||
         Option.starts_with("-cl-std=") ||
         llvm::is_contained({"-cl-single-precision-constant", "-cl-denorms-are-zero",
                             "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-mad-enable",
                             "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations",
                             "-cl-finite-math-only", "-cl-fast-relaxed-math",
                             "-cl-uniform-work-group-size"},
                            Option);
}

} // namespace

std::string compileOpencl(const OpenclProgram &P, const SourceOptions &Options) {
  Words Flags = openclFlags();
  // Drivers differ over strict aliasing, and programs rely on those that have none.
  llvm::append_values(Flags, "-w", "-fno-strict-aliasing");
  llvm::VersionTuple Version;
  if (!Version.tryParse(llvm::StringRef(P.Version).split(' ').second.split(' ').first))
    Flags.push_back(fmt::format("-D__OPENCL_VERSION__={}{}0", Version.getMajor(),
                                Version.getMinor().value_or(0)));
  // The source may ask the preprocessor what the device has.
  Flags.push_back(P.HasImages ? "-D__IMAGE_SUPPORT__=1" : "-U__IMAGE_SUPPORT__");
  for (const std::string &Extension : splitCommand(P.Extensions))
    Flags.push_back("-D" + Extension + "=1");
  if (!P.Extensions.empty())
    for (std::string Type : {"fp16", "fp64"})
      if (P.Extensions.find("cl_khr_" + Type) == std::string::npos)
        llvm::append_values(Flags, "-Xclang", "-cl-ext=-cl_khr_" + Type + ",-__opencl_c_" + Type);
  llvm::copy_if(P.Options, std::back_inserter(Flags), clangTakes);
  return runClang(Flags, {.Name = "the program's source", .Text = P.Source}, Options);
}

std::string_view toString(Language Kind) {
  constexpr std::array Names = {"OpenCL C", "CUDA", "HIP", "C", "C++"};
  return Names.at(static_cast<size_t>(Kind));
}

std::string compileSource(const std::string &Text, Language Kind, const SourceOptions &Options,
                          const std::string &Name) {
  return compileAs(Kind, {.Name = Name, .Text = Text}, Options);
}

std::string readSpirv(const std::string &Binary, const SourceOptions &Options) {
  if (!Binary.starts_with("\x03\x02\x23\x07"))
    throw inputError("bad-source", "the file is not SPIR-V: it lacks the magic number");
  TempDir Folder;
  writeFile(Folder / "in.spv", Binary);
  runConverter({{toolchain::findSpirvTranslator(Options.SpirvTranslator).Path, "-r",
                 "--spirv-target-env=CL2.0", Folder / "in.spv", "-o", Folder / "out.bc"}},
               "the SPIR-V");
  // Its LLVM may be any, so what the compilers under test get is text.
  return ir::print(*ir::parse(ir::makeCase(readFile(Folder / "out.bc"), "").Ir));
}

bool needsConversion(const fs::path &Path) { return formatOf(Path) != nullptr; }

std::string readAsIr(const fs::path &Path, const SourceOptions &Options) {
  const Format *F = formatOf(Path);
  // Also for a source, so that a missing file is said to be that.
  std::string Data = readFile(Path);
  return F ? F->Read(Path, Options) : Data;
}

ir::Case loadCase(const fs::path &Path, const ir::LoadOptions &Load, const SourceOptions &Options) {
  const Format *F = formatOf(Path);
  if (!F)
    return ir::loadCase(Path, Load);
  ir::Case C = ir::loadCase(Path, readAsIr(Path, Options), Load);
  if (F->IsImage && C.Launch.Image.empty())
    C.Launch.Image = fs::absolute(Path);
  return C;
}

} // namespace culprit::capture
