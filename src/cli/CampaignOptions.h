// What `generate`, `fuzz` and `merge` share.
#pragma once

#include "Command.h"
#include "culprit/campaign/Campaign.h"
#include "culprit/support/Diagnostic.h"

namespace culprit::cli {

OptionGroup kernelOptions(const std::string &DefaultTarget);
/// `Default` is asked only if there is no --target and no --mutate.
generate::Options readKernelOptions(const Arguments &Args,
                                    const std::function<target::Family()> &Default, Progress &P);
OptionGroup languageOptions();
/// Whether --language asks for Triton's kernels. Then none of `OnlyForIr` may be given.
bool asksForTriton(const Arguments &Args, const std::vector<OptionGroup> &OnlyForIr);
/// Both are bounded so that no seed wraps round.
uint64_t readFirstSeed(const Arguments &Args);
std::optional<uint64_t> readSeedCount(const Arguments &Args);

Option knownOption();
std::vector<campaign::Cause> readKnown(const Arguments &Args);
Option junitOption();

/// Prints the index, with `More` under "campaign" in JSON, and writes --junit.
Exit finishCampaign(const Arguments &Args, const campaign::Index &State, const Json &More,
                    Console &Out);

} // namespace culprit::cli
