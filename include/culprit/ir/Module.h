// Modules in the linked LLVM: parsing, verifying, printing.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace llvm {
class Instruction;
class LLVMContext;
class Module;
} // namespace llvm

namespace culprit::ir {

constexpr unsigned LinkedLlvm = 22;
constexpr unsigned OldestLlvm = 14;

/// A module with the context that it lives in.
class OwnedModule {
public:
  OwnedModule(std::unique_ptr<llvm::LLVMContext> Context, std::unique_ptr<llvm::Module> M);
  OwnedModule(OwnedModule &&) noexcept;
  OwnedModule &operator=(OwnedModule &&) noexcept;
  ~OwnedModule();

  llvm::Module &operator*() const { return *M; }
  llvm::Module *operator->() const { return M.get(); }

private:
  std::unique_ptr<llvm::LLVMContext> Context;
  std::unique_ptr<llvm::Module> M;
};

/// Parses text or bitcode in this process, with no repairs and no verifier. For `Case::Ir` and what
/// LLVM wrote; a user's file goes through `loadCase`. Throws an input error.
OwnedModule parse(std::string_view Ir, const std::string &Name = "<ir>");

/// What the verifier objects to, if anything.
std::optional<std::string> verify(const llvm::Module &M);

/// Text that LLVM `Major` and the linked LLVM both read with the meaning of `M`, apart from hints
/// that `Major` has no words for. Throws an unsupported error that names what it cannot express.
std::string print(const llvm::Module &M, unsigned Major = LinkedLlvm);

/// Terminators count; debug records do not.
size_t countInstructions(const llvm::Module &M);
/// The instruction on one line, without metadata.
std::string describe(const llvm::Instruction &I);
/// "@scan, block %tail".
std::string location(const llvm::Instruction &I);
/// "scan.cu:12:5", or nothing without debug information.
std::string sourceLine(const llvm::Instruction &I);

} // namespace culprit::ir
