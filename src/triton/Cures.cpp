// Changes that a user can ship, each compiled with all passes and run.
#include "Investigation.h"
#include "culprit/backend/Failure.h"

#include <fmt/format.h>

namespace culprit::triton {
namespace {

constexpr size_t EnoughCures = 3;
/// Of changes that compile, over all kinds.
constexpr unsigned MostLineTrials = 24;

/// Of python/culprit/triton_cures.py, those that cost least speed first.
constexpr const char *LineEdits[] = {"empty-ranges",     "loop-options",   "assumptions",
                                     "reduced-operands", "constancy-1",    "constancy-2",
                                     "contiguity-1",     "contiguity-2",   "wide-offsets",
                                     "loaded-values",    "volatile-loads", "barriers"};

struct Variable {
  std::string_view GpuPrefix;
  const char *Name, *Value;
};
constexpr Variable Variables[] = {{"gfx", "AMDGCN_USE_BUFFER_OPS", "0"},
                                  {"gfx", "TRITON_HIP_USE_BLOCK_PINGPONG", "0"},
                                  {"gfx", "TRITON_HIP_USE_IN_THREAD_TRANSPOSE", "0"},
                                  {"sm_90", "DISABLE_MMA_V3", "1"},
                                  {"sm_10", "DISABLE_MMA_V5", "1"},
                                  {"", "DISABLE_LLVM_OPT", "1"}};
constexpr std::pair<const char *, int> LaunchOptions[] = {
    {"num_stages", 1}, {"num_warps", 1}, {"num_warps", 8}, {"num_warps", 16}};

class LineSearch {
public:
  explicit LineSearch(const Investigation &I) : I(I) {}

  std::optional<Cure> find(const char *Kind) {
    std::optional<Edited> Found = narrow(Kind, 0, I.Python.edit(I.Source, Kind, 0, 0).Count);
    if (!Found)
      return std::nullopt;
    std::vector<std::string> Lines;
    for (const Json &Line : Found->Details.at("lines"))
      Lines.push_back(fmt::format("at {}, write `{}` for `{}`", Line.at("at").get<std::string>(),
                                  Line.at("new").get<std::string>(),
                                  Line.at("old").get<std::string>()));
    return Cure{"line", join(Lines, "; "), Kind};
  }

private:
  /// The fewest of these sites that cure. A change may not compile at some of them, as a hint of
  /// the wrong rank does not, so their halves are then tried too.
  std::optional<Edited> narrow(const char *Kind, size_t Begin, size_t End) {
    if (Begin == End || Trials == MostLineTrials || interrupted())
      return std::nullopt;
    std::optional<Edited> All = I.Python.edit(I.Source, Kind, Begin, End);
    if (backend::attempt([&] { I.Python.build(All->Result.value()); })) {
      All.reset();
    } else {
      ++Trials;
      if (!I.Verdicts.isRight(*All->Result))
        return std::nullopt;
    }
    if (size_t Middle = (Begin + End) / 2; Middle != Begin)
      for (auto [From, To] : {std::pair(Begin, Middle), std::pair(Middle, End)})
        if (std::optional<Edited> Half = narrow(Kind, From, To))
          return Half;
    return All;
  }

  const Investigation &I;
  unsigned Trials = 0;
};

} // namespace

std::vector<Cure> findCures(const Investigation &I) {
  std::vector<Cure> Cures;
  auto Wanted = [&] {
    I.P.status("looking for a cure");
    return Cures.size() < EnoughCures && !interrupted();
  };
  auto Try = [&](const char *Group, const char *Key, const Json &Value, Cure Named) {
    Case Changed = I.Source;
    Changed.Spec[Group][Key] = Value;
    if (Wanted() && Changed.Spec != I.Source.Spec && I.Verdicts.isRight(Changed))
      Cures.push_back(std::move(Named));
  };
  LineSearch Lines(I);
  for (const char *Kind : LineEdits)
    if (std::optional<Cure> Found = Cures.empty() && Wanted() ? Lines.find(Kind) : std::nullopt)
      Cures.push_back(std::move(*Found));
  for (const auto &[GpuPrefix, Name, Value] : Variables)
    if (I.Source.gpu().starts_with(GpuPrefix))
      Try("environment", Name, Value, {"environment", fmt::format("set `{}={}`", Name, Value)});
  for (auto [Name, Value] : LaunchOptions)
    Try("options", Name, Value, {"option", fmt::format("launch with `{}={}`", Name, Value)});
  return Cures;
}

} // namespace culprit::triton
