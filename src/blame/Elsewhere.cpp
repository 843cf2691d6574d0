#include "Runs.h"

#include "culprit/backend/Doctor.h"
#include "culprit/backend/Options.h"
#include "culprit/blame/Bisect.h"
#include "culprit/ir/Module.h"
#include "culprit/ir/PtxCase.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Module.h>

namespace culprit::blame {
namespace {

std::vector<std::string> releasesToTry(const Variant &V) {
  std::vector<std::string> Releases{V.Llvm};
  // A plugin belongs to one release, and under any other its crash would be our doing.
  if (!V.Llvm.empty() || !V.Plugins.empty())
    return Releases;
  std::vector<unsigned> Majors = backend::installedLlvmMajors();
  for (unsigned Major : llvm::reverse(Majors))
    if (Major != ir::LinkedLlvm)
      Releases.push_back(std::to_string(Major));
  return Releases;
}

/// The oracle that would have been chosen, had its device been here.
std::optional<std::string> oracleOfTarget(const ir::Case &C) {
  target::Family Family = target::targetOf(*ir::parse(C.Ir)).Id;
  for (const std::string &Name : backend::oracleNames())
    if (llvm::is_contained(backend::oracleTargets(Name), Family))
      return Name;
  return std::nullopt;
}

} // namespace

std::vector<Variant> otherVariants(oracle::Oracle &O, const ir::Case &C, const Variant &V) {
  Variant Given = O.resolve(C, V);
  // This is the code that the user's device gets, so another compiler's bug is none of theirs.
  if (!Given.Image.empty() || ir::isPtx(C))
    return {};
  auto With = [&](const std::string &Oracle, const std::string &Release, const std::string &Cpu) {
    Variant Other = V;
    Other.Oracle = Oracle;
    Other.Llvm = Release;
    Other.Cpu = Cpu;
    Other.Optional = true;
    return Other;
  };
  std::vector<Variant> Others;
  // A code generator can crash without its device.
  if (auto Absent = namesNoRoute(V) && Given.Oracle == backend::InterpreterOracle
                        ? oracleOfTarget(C)
                        : std::nullopt)
    Others.push_back(With(*Absent, V.Llvm, V.Cpu));
  // A runtime that takes bitcode leaves out the back end that the triple names.
  if (namesNoRoute(V) && !V.Variables.contains("route") &&
      ir::parse(C.Ir)->getTargetTriple().isSPIRV()) {
    Others.push_back(With(*oracleOfTarget(C), V.Llvm, V.Cpu));
    Others.back().Variables["route"] = "spirv";
  }

  std::vector<std::string> Releases = releasesToTry(V);
  // Those of one oracle stand together, since they share a reference.
  for (const std::string &Release : llvm::drop_begin(Releases))
    Others.push_back(With(Given.Oracle, Release, V.Cpu));
  // A device's oracle runs no IR passes unless it is told to. Those of `V` have been tried.
  if (auto Passes = oracle::withDefaultPasses(V); Passes && Given.Passes->empty())
    for (const std::string &Release : llvm::drop_begin(Releases))
      Others.push_back(With(Passes->Oracle, Release, V.Cpu));
  if (V.Cpu.empty())
    for (const std::string &Cpu : backend::runnableCpus(Given))
      if (Cpu != Given.Cpu)
        for (const std::string &Release : Releases)
          Others.push_back(With(Given.Oracle, Release, Cpu));
  return Others;
}

std::optional<oracle::Answer> findOwnRoute(oracle::Oracle &O, const ir::Case &C, const Variant &V,
                                           const Observation &Foreign, Progress &P) {
  Variant Own = V;
  Own.KeepFiles.clear();
  Own.Passes = "";
  // A recording names no oracle that could run the case.
  if (std::exchange(Own.Image, "").empty())
    Own.Oracle.clear();
  bool Flaky = Foreign.FailedRuns < Foreign.Runs;
  for (const std::string &Release : releasesToTry(V))
    for (const char *Passes : {"", "default<O2>", "default<O3>"}) {
      Own.Llvm = Release;
      Own.Passes = Passes;
      P.status("looking for a compiler that makes the same mistake");
      try {
        Observation Said = O.observe(C, oracle::forSearch(Own, Foreign));
        // Another wrong result is another bug, whose cause says nothing of this one.
        if (Flaky ? sameFailure(Said, Foreign) : sameWrongValues(Said, Foreign))
          if (oracle::Answer Full{O.resolve(C, Own), O.observe(C, Own)}; isBug(Full.Obs.Result))
            return Full;
        if (interrupted() || hungSharedDevice(Said))
          return std::nullopt;
      } catch (const Error &) {
        // Such as passes for an oracle that has no stage for them.
        continue;
      }
    }
  return std::nullopt;
}

std::vector<oracle::Answer> searchElsewhere(oracle::Oracle &O, const ir::Case &C, const Variant &V,
                                            Progress &P) {
  std::vector<oracle::Answer> Attempts;
  for (const Variant &Other : otherVariants(O, C, V)) {
    if (interrupted())
      break;
    P.status(fmt::format("no bug yet; trying {} with LLVM {}{}", Other.Oracle,
                         Other.Llvm.empty() ? std::to_string(ir::LinkedLlvm) : Other.Llvm,
                         Other.Cpu.empty() ? "" : " for " + Other.Cpu));
    try {
      Attempts.push_back({O.resolve(C, Other), O.observe(C, Other)});
    } catch (const Error &Refusal) {
      Attempts.push_back({Other, notRun({Verdict::Unsupported, Refusal.diagnostic()})});
    }
    if (isBug(Attempts.back().Obs.Result))
      break;
  }
  return Attempts;
}

} // namespace culprit::blame
