#include "Runs.h"

#include "culprit/blame/Bisect.h"
#include "culprit/ir/Module.h"
#include "culprit/oracle/Doctor.h"

#include <fmt/format.h>

namespace culprit::blame {

std::vector<Attempt> searchElsewhere(oracle::Oracle &O, const ir::Case &C, const Variant &V,
                                     Progress &P) {
  if (!V.Image.empty())
    return {};
  const Variant Given = O.resolve(C, V);
  std::vector<std::string> Releases{V.Llvm};
  if (V.Llvm.empty()) {
    std::vector<unsigned> Majors = oracle::installedLlvmMajors();
    for (auto Major = Majors.rbegin(); Major != Majors.rend(); ++Major)
      if (*Major != ir::LinkedLlvm)
        Releases.push_back(std::to_string(*Major));
  }
  std::vector<std::string> Cpus{V.Cpu};
  if (V.Cpu.empty())
    for (const std::string &Cpu : oracle::runnableCpus(Given))
      if (Cpu != Given.Cpu)
        Cpus.push_back(Cpu);

  std::vector<Attempt> Attempts;
  for (const std::string &Cpu : Cpus)
    for (const std::string &Release : Releases) {
      if (Cpu == V.Cpu && Release == V.Llvm)
        continue;
      if (interrupted())
        return Attempts;
      P.status(fmt::format("no bug yet; trying LLVM {}{}",
                           Release.empty() ? std::to_string(ir::LinkedLlvm) : Release,
                           Cpu.empty() ? "" : " for " + Cpu));
      Variant Other = V;
      Other.Oracle = Given.Oracle;
      Other.Llvm = Release;
      Other.Cpu = Cpu;
      // A plugin belongs to one release, and under any other its crash would be our doing.
      if (!V.Plugins.empty() && Release != V.Llvm)
        continue;
      try {
        Attempts.push_back({O.resolve(C, Other), O.observe(C, Other)});
      } catch (const Error &Refusal) {
        Attempts.push_back({Other, notRun(Verdict::Unsupported, Refusal.diagnostic())});
      }
      if (isBug(Attempts.back().Seen.Result))
        return Attempts;
    }
  return Attempts;
}

} // namespace culprit::blame
