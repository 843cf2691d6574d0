// The families of built-ins. Each is one file, one function here and one row in Families.cpp.
#pragma once

#include "builtins/Site.h"

namespace culprit::interp {

/// Decodes a call of a declared function or of inline assembly. False if no family knows it.
bool bindBuiltin(Site &S);
/// What an external variable such as `__spirv_BuiltInLocalInvocationId` holds, or nothing.
Supplier builtinVariable(const llvm::GlobalVariable &G);

// A family gets the name without its row's prefix, and gives false for one that it does not know.

bool bindIntegerIntrinsic(Site &S, llvm::StringRef Name);
bool bindFloatIntrinsic(Site &S, llvm::StringRef Name);
bool bindMemoryIntrinsic(Site &S, llvm::StringRef Name);
bool bindVectorIntrinsic(Site &S, llvm::StringRef Name);
bool bindHintIntrinsic(Site &S, llvm::StringRef Name);

bool bindNvvmThreads(Site &S, llvm::StringRef Name);
bool bindAmdgcnThreads(Site &S, llvm::StringRef Name);
bool bindOpenClThreads(Site &S, llvm::StringRef Name);
bool bindAirThreads(Site &S, llvm::StringRef Name);

} // namespace culprit::interp
