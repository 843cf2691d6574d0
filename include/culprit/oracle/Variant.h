#pragma once

#include "culprit/interp/Options.h"
#include "culprit/rewrite/Rewrite.h"
#include "culprit/support/Process.h"

namespace culprit {
class WireReader;
class WireWriter;
} // namespace culprit

namespace culprit::oracle {

/// One way to compile and run a case: the oracle options. What is empty takes the oracle's default.
struct Variant {
  std::string Oracle; ///< A name or a file. Empty: the best that works here for the target.
  std::string Llvm;   ///< A major version or a folder. Empty: the linked LLVM.
  std::optional<std::string> Passes;
  std::vector<std::string> Plugins;
  std::vector<std::string> OptFlags;
  std::vector<rewrite::Request> Rewrites;     ///< Before the passes.
  std::vector<rewrite::Request> LateRewrites; ///< After them.
  /// IR that some other program made from the case. It stands in for the output of the passes.
  std::optional<std::string> Against;
  std::string Cpu;
  std::vector<std::string> LlcFlags;
  std::string Ptxas; ///< A path or a version.
  std::vector<std::string> PtxasFlags;
  std::string Nvvm;
  std::string SpirvTranslator;
  std::string OpenclIcd;
  std::string Image; ///< A file of compiled code that is run in place of all stages.
  std::string Runner;
  Environment Env;
  /// The oracle's own variables (`--set NAME=VALUE`), such as "device" or "build-options".
  std::map<std::string, std::string> Variables;
  std::string KeepFiles;
  std::optional<Duration> CompileTimeout;
  std::optional<Duration> RunTimeout;
  unsigned Repeat = 1; ///< Runs behind a match.
  /// Spend a few more runs on a wrong result: for its rate, and to see whether it depends on hints
  /// or on the image. A search turns this off.
  bool Examine = true;
  interp::Tolerance Tolerance;
  interp::Limits Limits;
  uint64_t Seed = 0;
  /// What stands in for the interpreter: "expect", or oracle options. Validity is then unchecked.
  std::string Reference;
};

/// The options that ask for this variant on the command line.
std::vector<std::string> toArguments(const Variant &V);

void fields(WireWriter &Visit, Variant &V);
void fields(WireReader &Visit, Variant &V);

} // namespace culprit::oracle
