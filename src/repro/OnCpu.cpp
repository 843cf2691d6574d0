// A bug in an IR pass needs no GPU: with its ids and barriers turned into calls, a kernel runs on a
// CPU. The script must edit whatever opt makes on the reader's machine, hence sed.
#include "Parts.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace culprit::repro {
namespace {

/// The same patterns serve `sed -E` and `llvm::Regex`.
constexpr std::pair<const char *, const char *> Renamed[] = {
    {R"(llvm\.nvvm\.read\.ptx\.sreg\.(n?tid|n?ctaid)\.([xyz]))", R"(gpu_\1_\2)"},
    {R"(llvm\.amdgcn\.workitem\.id\.([xyz]))", R"(gpu_tid_\1)"},
    {R"(llvm\.amdgcn\.workgroup\.id\.([xyz]))", R"(gpu_ctaid_\1)"},
    {R"(llvm\.(nvvm\.barrier0|nvvm\.barrier\.cta\.sync\.aligned\.all|amdgcn\.s\.barrier))",
     "gpu_barrier"},
};

bool runsOnCpu(const llvm::Function &F) {
  if (!F.isDeclaration())
    return true;
  return (F.isIntrinsic() && F.getIntrinsicID() && !F.isTargetIntrinsic()) ||
         llvm::any_of(Renamed, [&](const auto &Rule) {
           return llvm::Regex(std::string("^") + Rule.first + "$").match(F.getName());
         });
}

bool hasInlineAssembly(const llvm::Module &M) {
  for (const llvm::Function &F : M)
    for (const llvm::Instruction &I : llvm::instructions(F))
      if (const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I); Call && Call->isInlineAsm())
        return true;
  return false;
}

} // namespace

std::optional<std::vector<std::string>> editsForCpu(const llvm::Module &M) {
  if (!llvm::all_of(M, runsOnCpu) || hasInlineAssembly(M) ||
      llvm::any_of(M.globals(), std::mem_fn(&llvm::GlobalVariable::isDeclaration)))
    return std::nullopt;
  std::vector<std::string> Options = {"-E"};
  for (const char *Edit :
       {"/^target /d", "s/ (ptx|amdgpu|spir)_(kernel|device|func) / /",
        R"x(s/"target-(cpu|features)"="[^"]*"/nounwind/g)x", R"x(s/ syncscope\("[^"]*"\)//)x"})
    Options.insert(Options.end(), {"-e", Edit});
  for (const auto &[From, To] : Renamed)
    Options.insert(Options.end(), {"-e", std::string("s/@") + From + R"(\(/@)" + To + "(/"});
  return Options;
}

} // namespace culprit::repro
