#include "builtins/Families.h"

using namespace llvm;

namespace culprit::interp {

namespace {

struct Family {
  /// Of the names that it may know. Inline assembly goes by `InlineAssembly`.
  StringLiteral Prefix;
  bool (*Bind)(Site &, StringRef);
};

constexpr StringLiteral InlineAssembly = "<asm>";

constexpr Family Families[] = {
    {"llvm.nvvm.", bindNvvmThreads}, {"llvm.amdgcn.", bindAmdgcnThreads},
    {"_Z", bindOpenClThreads},       {"air.", bindAirThreads},
    {"llvm.", bindIntegerIntrinsic}, {"llvm.", bindFloatIntrinsic},
    {"llvm.", bindMemoryIntrinsic},  {"llvm.", bindVectorIntrinsic},
    {"llvm.", bindHintIntrinsic},
};

} // namespace

bool bindBuiltin(Site &S) {
  StringRef Name = S.call().isInlineAsm() ? StringRef(InlineAssembly) : S.name();
  return any_of(Families, [&](const Family &F) {
    return Name.starts_with(F.Prefix) &&
           S.emitter().attempt([&] { return F.Bind(S, Name.drop_front(F.Prefix.size())); });
  });
}

Supplier builtinVariable(const GlobalVariable &) { return nullptr; }

} // namespace culprit::interp
