// Whether a folder holds the campaign that is asked for.
#include "Jobs.h"

#include "culprit/backend/Doctor.h"

#include <fmt/format.h>

namespace culprit::campaign {
namespace {

std::string describeSetup(const Index &I) {
  const Share &S = I.Shares.front();
  std::string Text =
      fmt::format("'{}', seed {}, shard {}/{}", I.Generator, S.FirstSeed, S.Shard, S.Shards);
  if (I.Spread)
    return Text + ", on the routes that work";
  for (const auto &[Label, Counts] : I.Variants)
    Text += fmt::format(", variant '{}'", Label);
  return Text;
}

std::string describeKernels(const Options &Opts) {
  if (Opts.Triton)
    return generatorCommand(*Opts.Triton);
  generate::Options Kernels = Opts.Kernels;
  if (Kernels.Originals) {
    std::string Cases;
    for (const generate::Original &Each : *Kernels.Originals)
      Cases += encode(Each.Case);
    return fmt::format("{} # cases {:016x}", generatorCommand(Kernels), stableHash(Cases));
  }
  auto HasOtherTarget = [&](const oracle::Variant &V) {
    return backend::oracleTargets(V.Oracle).front() != Kernels.Target;
  };
  std::string Command = generatorCommand(Kernels);
  if (Opts.Spread && std::ranges::any_of(Opts.Variants, HasOtherTarget))
    return replaceAll(Command, target::targetOf(Kernels.Target).Name, "TARGET");
  return Command;
}

} // namespace

Index openIndex(const Options &Opts) {
  Index Fresh{.Generator = describeKernels(Opts),
              .Shares = {{Opts.FirstSeed, Opts.Shard, Opts.Shards}},
              .Spread = Opts.Spread};
  if (!Opts.Spread)
    for (const oracle::Variant &V : Opts.Variants)
      Fresh.Variants[labelOf(V)];
  std::optional<Index> Saved = readIndex(Opts.Directory);
  if (!Saved || !anyJudged(Saved->Verdicts))
    return Fresh;
  if (Saved->Merged)
    throw inputError("merged-campaign",
                     fmt::format("{} holds merged campaigns, which go on only in their own folders",
                                 Opts.Directory.string()));
  if (describeSetup(*Saved) == describeSetup(Fresh))
    return *Saved;
  Diagnostic Reason{"different-campaign",
                    fmt::format("{} holds a campaign with other options", Opts.Directory.string())};
  Reason.add("there", describeSetup(*Saved)).add("here", describeSetup(Fresh));
  throw Error(Verdict::Error, Reason.add("try", "the same options, or another folder"));
}

} // namespace culprit::campaign
