#include "IdleOptions.h"

#include "Table.h"

#include <algorithm>

namespace culprit::oracle {

std::vector<std::string> idleOptions(const Description &D, const Variant &V) {
  auto Has = [&](std::initializer_list<std::string_view> Kinds) {
    return std::ranges::any_of(
        D.Stages, [&](const StageSpec &S) { return std::ranges::count(Kinds, S.Kind->Name) > 0; });
  };
  const struct {
    const char *Name;
    bool Given, Read;
  } Options[] = {
      {"--opt-flag", !V.OptFlags.empty(), Has({"opt"})},
      {"--llc-flag", !V.LlcFlags.empty(), Has({"llc", "ptx", "amdgpu", "spirv"})},
      {"--nvvm", !V.Nvvm.empty(), Has({"ptx"})},
      {"--ptxas", !V.Ptxas.empty(), Has({"ptxas"})},
      {"--ptxas-flag", !V.PtxasFlags.empty(), Has({"ptxas"}) || D.Runner.Api == "cuda"},
      {"--spirv-translator", !V.SpirvTranslator.empty(), Has({"spirv"})},
      {"--opencl-icd", !V.OpenclIcd.empty(), D.Runner.Api == "opencl"},
      {"--runner", !V.Runner.empty(), !D.Runner.Api.empty()},
  };
  std::vector<std::string> Idle;
  for (const auto &Option : Options)
    if (Option.Given && !Option.Read)
      Idle.emplace_back(Option.Name);
  return Idle;
}

} // namespace culprit::oracle
