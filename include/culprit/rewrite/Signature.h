#pragma once

#include <llvm/IR/Function.h>

namespace culprit::rewrite {

/// Moves the body, name, attributes and mentions of a function that nothing calls to a new one with
/// other parameters. The caller replaces the uses of the old parameters, and then erases `Old`.
llvm::Function &moveToSignature(llvm::Function &Old, llvm::ArrayRef<llvm::Type *> Parameters);

} // namespace culprit::rewrite
