#include "Routes.h"

#include "KnownOptions.h"
#include "Mentions.h"
#include "culprit/backend/Doctor.h"
#include "culprit/backend/Options.h"
#include "culprit/blame/Bisect.h"
#include "culprit/ir/Module.h"
#include "culprit/toolchain/Host.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace culprit::intake {
namespace {

using oracle::Variant;
using target::Family;

constexpr size_t MostCommandRoutes = 3;

class RoutePlanner {
public:
  RoutePlanner(oracle::Oracle &O, const Report &From, const Candidate &For)
      : O(O), From(From), For(For), Base(From.Asked.Variants.front()), M(ir::parse(For.Case.Ir)),
        Target(target::targetOf(*M).Id), Anywhere(From.Asked.Allowed == Freedom::Anywhere) {}

  RoutePlan plan() && {
    if (!settlesRoute(Base))
      addReported();
    add(Base, /*Optional=*/false);
    if (std::optional<Variant> Passes = oracle::withDefaultPasses(Base))
      add(*Passes);
    if (Anywhere)
      addOthers();
    return std::move(Plan);
  }

private:
  void add(Variant V, bool Optional = true) {
    Variant Resolved = V;
    try {
      Resolved = O.resolve(For.Case, V);
    } catch (const Error &) {
      if (Optional)
        return;
    }
    V.Optional = Optional;
    if (Planned.insert(toArguments(Resolved)).second)
      Plan.Variants.push_back(std::move(V));
  }

  void addOthers() {
    for (Variant &Other : blame::otherVariants(O, For.Case, Base)) {
      // No compiler of a source hands its back end what the front end made, except at -O0.
      if (For.IsSource && Target != Family::Spir && !settlesRoute(Base) &&
          Other.Oracle != backend::InterpreterOracle)
        Other.Passes = Plan.Variants.front().Passes.value_or("default<O2>");
      if (Other.Cpu != Base.Cpu)
        Plan.FirstOtherCpu = std::min(Plan.FirstOtherCpu, Plan.Variants.size());
      add(std::move(Other));
    }
  }

  /// The installed ones that the report names, then the newest, then the others.
  std::vector<std::string> releases(const std::string &OfCommand) {
    if (!Base.Llvm.empty())
      return {Base.Llvm};
    std::vector<unsigned> Installed = backend::installedLlvmMajors(), Wanted;
    if (!OfCommand.empty())
      Wanted.push_back(std::stoi(OfCommand.substr(0, 4)));
    if (From.IsProse)
      llvm::append_range(Wanted, mentionedReleases(From.Text));
    if (!Wanted.empty() && !llvm::is_contained(Installed, Wanted[0]) && Plan.Variants.empty())
      Plan.Notes.push_back(
          fmt::format("the report names LLVM {}, which is not installed", Wanted[0]));
    Wanted.push_back(ir::LinkedLlvm);
    llvm::append_range(Wanted, llvm::reverse(Installed));
    std::vector<std::string> Names;
    for (unsigned Major : Wanted)
      if (llvm::is_contained(Installed, Major) && (Anywhere || Names.empty()))
        Names.push_back(Major == ir::LinkedLlvm ? "" : std::to_string(Major));
    return Names;
  }

  void addInEachRelease(Variant V, const std::string &First = {}) {
    for (const std::string &Release : releases(First)) {
      V.Llvm = Release;
      add(V);
    }
  }

  bool isForeign() const {
    return Target == Family::Host && !toolchain::isHostTriple(M->getTargetTriple().str());
  }

  /// Nothing if the command is for another target, or the user's oracle has no use for it.
  std::optional<Variant> variantOf(const CompileCommand &C) const {
    Variant V = Base;
    bool SameTarget = C.Triple.empty() ||
                      llvm::Triple(C.Triple).getArch() == M->getTargetTriple().getArch() ||
                      (Target == Family::Spir && target::targetOfTriple(C.Triple).Id == Target);
    bool OnlyPasses = !C.GeneratesCode || Base.Oracle == backend::InterpreterOracle;
    if (OnlyPasses && !C.Passes)
      return std::nullopt;
    V.Passes = C.Passes;
    auto Take = [&](std::vector<std::string> &Into, const std::vector<std::string> &Flags) {
      llvm::copy_if(Flags, std::back_inserter(Into), [&](llvm::StringRef Flag) {
        return SameTarget || !Flag.starts_with("-mattr");
      });
    };
    if (C.Passes)
      Take(V.OptFlags, C.OptFlags);
    if (V.Cpu.empty() && SameTarget && !For.IsSource)
      V.Cpu = C.Cpu.empty() ? mentionedCpu() : C.Cpu;
    if (OnlyPasses) {
      V.Oracle = V.Oracle.empty() ? backend::InterpreterOracle : V.Oracle;
      return V;
    }
    // An OpenCL runtime compiles a source itself, whatever compiled the host's code.
    if (Target == Family::Spir && For.IsSource && !C.TranslatesToSpirv &&
        (C.Triple.empty() || !SameTarget))
      return std::nullopt;
    Take(V.LlcFlags, C.LlcFlags);
    if (Target != Family::Spir)
      return withCodeGenerator(V);
    V.Oracle = "opencl";
    if (!C.TranslatesToSpirv)
      V.Variables.emplace("route", "spirv");
    else if (V.SpirvTranslator = translatorPath(); V.SpirvTranslator.empty())
      return std::nullopt;
    return V;
  }

  /// Even where no device can run the code, the passes alone must not pass for the whole route.
  Variant withCodeGenerator(Variant V) const {
    if (V.Oracle.empty() && Target == Family::Host)
      V.Oracle = "host";
    else if (V.LlcFlags.empty())
      V.LlcFlags = {"-O2"};
    return V;
  }

  static std::string translatorPath() {
    try {
      return toolchain::findSpirvTranslator("").Path.string();
    } catch (const Error &) {
      return {};
    }
  }

  std::string mentionedCpu() const {
    bool HasOwn =
        llvm::any_of(*M, [](const llvm::Function &F) { return F.hasFnAttribute("target-cpu"); });
    return From.IsProse && !HasOwn ? mentionedGpu(From.Text, Target) : "";
  }

  void addCommands() {
    size_t Count = 0;
    for (const CompileCommand &C : From.Commands) {
      std::optional<Variant> V = variantOf(C);
      size_t Before = Plan.Variants.size();
      if (V && Count < MostCommandRoutes)
        addInEachRelease(*V, C.Release);
      if (Plan.Variants.size() == Before)
        continue;
      if (Count++ == 0)
        Plan.Reported = Plan.Variants.size();
      std::string Note =
          fmt::format("from the command on line {}, took: {}", C.Line + 1, join(C.Taken, " "));
      Plan.Notes.push_back(C.Ignored.empty() ? Note : Note + "; left out: " + join(C.Ignored, " "));
      // The interpreter also sees poison that a device happens to get right.
      if (Anywhere && C.GeneratesCode && C.Passes && Base.Oracle.empty() && Count == 1) {
        CompileCommand Passes = C;
        Passes.GeneratesCode = false;
        addInEachRelease(*variantOf(Passes), C.Release);
      }
    }
  }

  /// AMD's OpenCL driver is LLVM's back end, which the runtime here may not be.
  void addVendorsCompiler(const std::string &Level) {
    Variant V = Base;
    V.Oracle = "amdgpu-emu";
    V.Passes = "default<" + (Level.empty() ? "O3" : Level) + ">";
    V.Cpu = V.Cpu.empty() ? mentionedGpu(From.Text, Family::Amdgpu) : V.Cpu;
    if (V.Cpu.starts_with("gfx") || mentions(From.Text.headline(), "rocm|amdgpu|radeon") ||
        mentions(From.Text.opening(), "amdgcn"))
      addInEachRelease(V);
  }

  /// With no command, the target, GPU, level and release that the report names make its route.
  void addDescribed(const std::string &Level, bool NamesPass) {
    Variant V = Base;
    V.Cpu = V.Cpu.empty() ? mentionedCpu() : V.Cpu;
    if (For.IsSource && Target != Family::Spir)
      V.Passes = "default<" + (Level.empty() ? "O2" : Level) + ">";
    bool RunsLlc = Target != Family::Spir && Target != Family::Air;
    if (RunsLlc && !isForeign() && (Level == "O1" || Level == "O3"))
      V.LlcFlags = {"-" + Level};
    bool AboutBackEnd = isForeign() && !NamesPass && !mentionedTriple(From.Text).empty();
    addInEachRelease(AboutBackEnd ? withCodeGenerator(V) : V);
    Plan.Reported = Plan.Variants.size();
    if (RunsLlc && mentions(From.Text.headline(), "global[- ]?isel|\\bgisel")) {
      V.LlcFlags = {"-global-isel"};
      addInEachRelease(withCodeGenerator(V));
    }
    // Alone, this level is as often the one that works as the one that fails.
    if (RunsLlc && Level.empty() && mentions(From.Text.headline(), "-O0\\b")) {
      V.Passes.reset();
      V.LlcFlags = {"-O0"};
      addInEachRelease(withCodeGenerator(V));
    }
  }

  void addReported() {
    addCommands();
    if (!From.IsProse || !Anywhere || !Base.Oracle.empty())
      return;
    std::optional<std::string> Pipeline = pipelineNamedIn(From.Text.headline());
    std::string Level = mentionedLevel(From.Text);
    if (For.IsSource && Target == Family::Spir) {
      addVendorsCompiler(Level);
      Plan.Reported = Plan.Reported ? Plan.Reported : Plan.Variants.size();
    }
    if (!Plan.Reported && !For.Against) {
      addDescribed(Level, Pipeline.has_value());
      if (!Pipeline && !Level.empty())
        Pipeline = "default<" + Level + ">";
    }
    if (Pipeline || For.Against) {
      Variant V = Base;
      V.Oracle = backend::InterpreterOracle;
      V.Passes = Pipeline.value_or("instcombine");
      addInEachRelease(V);
    }
  }

  oracle::Oracle &O;
  const Report &From;
  const Candidate &For;
  const Variant &Base;
  const ir::OwnedModule M;
  const Family Target;
  const bool Anywhere;
  RoutePlan Plan;
  std::set<std::vector<std::string>> Planned;
};

} // namespace

bool settlesRoute(const Variant &V) {
  return V.Passes || V.Against || !V.Plugins.empty() || !V.Rewrites.empty() ||
         !V.LateRewrites.empty() || !V.OptFlags.empty() || backend::needsDevice(V);
}

RoutePlan withOptimizer(const std::vector<Variant> &Variants) {
  RoutePlan Plan{Variants};
  for (const Variant &V : Variants)
    if (std::optional<Variant> Passes = oracle::withDefaultPasses(V))
      Plan.Variants.push_back(std::move(*Passes));
  return Plan;
}

RoutePlan planRoutes(oracle::Oracle &O, const Report &From, const Candidate &For) {
  return RoutePlanner(O, From, For).plan();
}

} // namespace culprit::intake
