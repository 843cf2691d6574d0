// Writing for an older LLVM. A private copy of the module is changed until the linked printer says
// nearly the right thing, and the remaining spellings are mended in its text. The copy need not be
// valid for the linked LLVM at any point: it is only printed.
#pragma once

#include "culprit/support/Diagnostic.h"

#include <llvm/IR/IRBuilder.h>

#include <string>
#include <string_view>

namespace culprit::ir::older {

/// `Text` is a module as the linked LLVM prints it.
std::string write(std::string_view Text, unsigned Major);

Error cannotExpress(const std::string &What, unsigned Major);

/// Calls a function that the linked LLVM may not know, or may know with another signature.
llvm::CallInst *callByName(llvm::IRBuilderBase &B, const std::string &Name, llvm::Type *Result,
                           llvm::ArrayRef<llvm::Value *> Args);
/// Erases `Old`. `New` takes its uses and its name.
void replaceWith(llvm::Instruction &Old, llvm::Value *New);

void lowerIntrinsics(llvm::Module &M, unsigned Major);
void lowerAttributes(llvm::Module &M, unsigned Major);
/// Flags, constants, and the attributes that `lowerAttributes` left as marks.
std::string respell(std::string_view Text, unsigned Major);
/// Whether the text has debug information that LLVM `Major` would reject, even after `respell`.
bool hasNewerDebugInfo(std::string_view Text, unsigned Major);
/// Leaves `M` fit only to be destroyed.
std::string printWithTypedPointers(llvm::Module &M);

/// A string attribute that starts so stands for the keyword after it, which the linked LLVM lacks.
constexpr std::string_view KeywordMark = "culprit.keyword.";

} // namespace culprit::ir::older
