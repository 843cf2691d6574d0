// What a campaign tests where the user does not say.
//
// An oracle's routes are `default<O2>` and, one change at a time: no passes, `default<O1>`,
// `default<O3>`, `llc -O0`, each other CPU and, for AMDGPU, GlobalISel. A seed and a target always
// give the same kernel, but which route gets a seed depends on timing. A route that judges nothing
// gets almost no time, and does not change the exit code.
#include "Jobs.h"

#include "culprit/backend/Doctor.h"
#include "culprit/backend/Options.h"
#include "culprit/capture/Capture.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/triton/Triton.h"

#include <algorithm>

namespace culprit::campaign {
namespace {

using oracle::Variant;
using target::Family;

/// The targets that the variant can be meant for. Empty: any.
std::vector<Family> targetsOf(const Variant &V) {
  if (!V.Oracle.empty())
    if (std::vector<Family> Taken = backend::oracleTargets(V.Oracle); !Taken.empty())
      return Taken;
  if (V.Cpu.starts_with("sm_") || !V.Ptxas.empty() || !V.Nvvm.empty())
    return {Family::Nvptx};
  if (V.Cpu.starts_with("gfx"))
    return {Family::Amdgpu};
  if (!V.OpenclIcd.empty() || !V.SpirvTranslator.empty())
    return {Family::Spir};
  return V.Cpu.empty() ? std::vector<Family>() : std::vector{Family::Host};
}

bool leavesRouteOpen(const Variant &V) {
  return namesNoRoute(V) && !V.Passes && V.Cpu.empty() && V.Plugins.empty() && V.OptFlags.empty() &&
         V.Rewrites.empty() && V.LateRewrites.empty();
}

/// The usual route of an oracle, and then those that differ from it in one respect.
std::vector<Variant> routesAround(Variant Usual, Family Target, bool VariesCpu) {
  Usual.Passes = "default<O2>";
  std::vector<Variant> Routes{Usual};
  auto Add = [&](const char *Passes, std::vector<std::string> LlcFlags) {
    Routes.push_back(Usual);
    Routes.back().Passes = Passes;
    Routes.back().LlcFlags = std::move(LlcFlags);
  };
  // The other back ends' GlobalISel refuses most kernels, or is the only selector.
  if (Target == Family::Amdgpu) {
    Add("default<O2>", {"-global-isel"});
    Add("", {"-global-isel"});
  }
  for (const char *Passes : {"", "default<O1>", "default<O3>"})
    Add(Passes, {});
  if (Target != Family::Spir && Target != Family::Air)
    Add("", {"-O0"});
  if (VariesCpu) {
    std::string Default =
        oracle::makeOracle()->resolve(generate::generate(0, {.Target = Target}), Usual).Cpu;
    for (const std::string &Cpu : backend::runnableCpus(Usual))
      if (Cpu != Default)
        Routes.emplace_back(Usual).Cpu = Cpu;
  }
  return Routes;
}

std::vector<Variant> workingRoutes(Variant Asked, const generate::Options &Kernels,
                                   bool TargetIsFixed) {
  std::vector<Variant> Routes;
  for (const backend::Component &C : backend::examine(Asked)) {
    if (C.What != backend::Component::Kind::Oracle || !C.Works)
      continue;
    std::vector<Family> Taken = backend::oracleTargets(C.Name);
    if (Taken.empty() || (TargetIsFixed && Taken.front() != Kernels.Target))
      continue;
    Asked.Oracle = C.Name;
    // A user's kernel is for the CPU that it names.
    std::ranges::move(routesAround(Asked, Taken.front(), !Kernels.Originals),
                      std::back_inserter(Routes));
  }
  return Routes;
}

Variant withOracle(Variant V, const std::string &Oracle) {
  V.Oracle = Oracle;
  if (!V.Passes && backend::runsPasses(Oracle))
    V.Passes = "default<O2>";
  return V;
}

/// The default oracle depends on the machine and on the release of culprit. Only built-in ones are
/// taken from the index, which may be somebody else's.
Variant withSavedOracle(const Variant &V, const Index &Saved) {
  if (V.Oracle.empty())
    for (const std::string &Oracle : backend::oracleNames())
      if (Variant Earlier = withOracle(V, Oracle); Saved.Variants.contains(labelOf(Earlier)))
        return Earlier;
  return V;
}

} // namespace

Family defaultTarget(const std::vector<Variant> &Variants) {
  std::optional<std::vector<Family>> Common;
  for (const Variant &V : Variants) {
    std::vector<Family> Own = targetsOf(V);
    if (Own.empty())
      continue;
    if (!Common)
      Common = Own;
    std::erase_if(*Common, [&](Family F) { return std::ranges::count(Own, F) == 0; });
    if (Common->empty())
      throw inputError("no-common-target",
                       "these variants take kernels of different targets; run a campaign for each, "
                       "and join them with 'culprit merge'");
  }
  return Common ? Common->front() : generate::Options().Target;
}

std::vector<Variant> completeVariants(std::vector<Variant> Variants,
                                      const generate::Options &Kernels) {
  ir::Case Sample =
      Kernels.Originals ? Kernels.Originals->front().Case : generate::generate(0, Kernels);
  std::unique_ptr<oracle::Oracle> O = oracle::makeOracle();
  std::vector<Variant> Distinct;
  for (Variant &V : Variants) {
    V = withOracle(V, O->resolve(Sample, V).Oracle);
    if (std::ranges::count(Distinct, toArguments(V), backend::toArguments) == 0)
      Distinct.push_back(std::move(V));
  }
  return Distinct;
}

void chooseRoutes(Options &Opts, std::vector<Variant> Asked, bool TargetIsFixed) {
  // A campaign that began on one route goes on with it.
  std::optional<Index> Saved = readIndex(Opts.Directory);
  bool IsFixed = Saved && !Saved->Spread && anyJudged(Saved->Verdicts);
  if (IsFixed)
    for (Variant &V : Asked)
      V = withSavedOracle(V, *Saved);
  if (Asked.size() == 1 && leavesRouteOpen(Asked.front()) && !IsFixed)
    Opts.Variants = workingRoutes(Asked.front(), Opts.Kernels, TargetIsFixed);
  Opts.Spread = !Opts.Variants.empty();
  if (!Opts.Spread)
    Opts.Variants = completeVariants(std::move(Asked), Opts.Kernels);
}

void chooseTritonRoutes(Options &Opts, std::vector<Variant> Asked, const std::string &Release) {
  // One for each of the ways in which Triton lowers loops and products.
  constexpr const char *Gpus[] = {"sm_90", "gfx942", "sm_80", "gfx1100"};
  Opts.Spread = Asked.front().Cpu.empty();
  if (Opts.Spread)
    for (const char *Gpu : Gpus)
      Opts.Variants.emplace_back(Asked.front()).Cpu = Gpu;
  else
    for (Variant &V : Asked) {
      capture::checkSimulatedGpu(V.Cpu);
      if (std::ranges::count(Opts.Variants, V.Cpu, &Variant::Cpu) == 0)
        Opts.Variants.push_back(std::move(V));
    }
  Progress Silent;
  Opts.Triton = {Release, triton::Checker({}, Silent).versionOf(Release)};
  Opts.Batch = 1;
}

} // namespace culprit::campaign
