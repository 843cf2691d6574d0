#include "Doubts.h"

#include "culprit/interp/Compare.h"

#include <fmt/format.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace culprit::oracle {

void checkGlobalsVisible(const Subject &Case) {
  llvm::SmallVector<llvm::GlobalValue *> Used;
  for (bool CompilerUsed : {false, true})
    collectUsedGlobalVariables(Case.module(), Used, CompilerUsed);
  for (const launch::Buffer &B : Case.source().Launch.Globals) {
    const llvm::GlobalVariable *G = Case.module().getNamedGlobal(B.Name);
    bool Hidden = G && G->hasLocalLinkage() && !llvm::is_contained(Used, G);
    if (Hidden || (G && !B.KeepsInitializer && G->isConstant() && G->hasDefinitiveInitializer()))
      throw Error(Verdict::Inconclusive,
                  Diagnostic{"hidden-global", fmt::format("the results differ, but the compiler "
                                                          "need not let the launch reach @{}",
                                                          B.Name)}
                      .add("try", "give it external linkage and mark it externally_initialized"));
  }
}

std::optional<std::string> withoutUncheckedHints(const Subject &Case, unsigned Major) {
  using llvm::LLVMContext;
  std::unique_ptr<llvm::Module> M = llvm::CloneModule(Case.module());
  llvm::AttributeMask Promises;
  for (auto Kind : {llvm::Attribute::Memory, llvm::Attribute::ReadNone, llvm::Attribute::ReadOnly,
                    llvm::Attribute::WriteOnly, llvm::Attribute::Captures})
    Promises.addAttribute(Kind);
  std::string Before = ir::print(*M);
  for (llvm::Function &F : *M) {
    if (F.isDeclaration())
      continue;
    F.removeFnAttrs(Promises);
    for (llvm::Argument &A : F.args())
      A.removeAttrs(Promises);
    for (llvm::Instruction &I : instructions(F))
      for (unsigned Kind : {LLVMContext::MD_tbaa, LLVMContext::MD_tbaa_struct,
                            LLVMContext::MD_alias_scope, LLVMContext::MD_noalias,
                            LLVMContext::MD_invariant_load, LLVMContext::MD_invariant_group})
        I.setMetadata(Kind, nullptr);
  }
  return ir::print(*M) == Before ? std::nullopt : std::optional(ir::print(*M, Major));
}

std::optional<std::string> doubtExpect(const launch::Launch &L,
                                       const interp::Reference &Reference) {
  if (L.Recorded || (L.Expect.empty() && !L.ExpectOutput))
    return std::nullopt;
  interp::Comparison Held = interp::checkExpectations(Reference, L);
  if (Held.Result != Verdict::Mismatch)
    return std::nullopt;
  return "the launch's 'expect' disagrees with the reference, which alone was compared with: " +
         Held.Why.Message;
}

} // namespace culprit::oracle
