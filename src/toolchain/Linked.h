// opt, llc and llvm-link on top of the linked LLVM. They take the same arguments, do the same work
// and print the same errors as the programs, and so may exit or crash: only a child calls them.
#pragma once

#include "culprit/toolchain/Tool.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace culprit::toolchain {

/// A tool's arguments. It takes out those that it handles itself; the rest belong to LLVM's
/// libraries, where they set global state.
class Arguments {
public:
  Arguments(std::string Program, std::vector<std::string> All)
      : Program(std::move(Program)), Rest(std::move(All)) {}

  bool takeFlag(llvm::StringRef Name);
  /// The value of each `-Name=VALUE`.
  std::vector<std::string> takeValues(llvm::StringRef Name);
  std::optional<std::string> takeValue(llvm::StringRef Name);
  /// What follows the last "-O".
  std::optional<std::string> takeLevel();
  const std::string &last() const { return Rest.back(); }
  /// Hands the rest to the libraries, and exits if they do not know one.
  void setGlobalOptions();
  void markGlobalChange() { ChangedGlobals = true; }
  bool changedGlobals() const { return ChangedGlobals; }

  [[noreturn]] void fail(const llvm::Twine &Message) const;
  const std::string &program() const { return Program; }

private:
  std::string Program;
  std::vector<std::string> Rest;
  bool ChangedGlobals = false;
};

/// -mtriple, -mcpu and -mattr. The libraries define the last two as well, but leaving those alone
/// lets a child serve more than one call.
struct TargetChoice {
  explicit TargetChoice(Arguments &Args);
  std::optional<std::string> Triple;
  std::string Cpu;
  std::string Features;
};

std::unique_ptr<llvm::Module> parseInput(const Arguments &Args, const std::string &Input,
                                         llvm::LLVMContext &Context,
                                         llvm::DataLayoutCallbackTy ChooseLayout);

std::string linkedOpt(Arguments &Args, const std::string &Input);
std::string linkedLlc(Arguments &Args, const std::string &Input);
/// Only as `llvm-link -S --only-needed --internalize - LIBRARY`.
std::string linkedLink(Arguments &Args, const std::string &Input);

} // namespace culprit::toolchain
