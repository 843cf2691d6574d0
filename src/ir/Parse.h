#pragma once

#include "culprit/ir/Module.h"
#include "culprit/support/Diagnostic.h"

#include <llvm/Support/raw_ostream.h>

#include <variant>

namespace llvm {
class AsmParserContext;
} // namespace llvm

namespace culprit::ir {

struct ParseFailure {
  std::string Message;
  unsigned Line = 0; ///< From 1; 0 where there is no place, as in bitcode.
  unsigned Column = 0;
  std::string LineText;

  Error toError(const std::string &Name) const;
};

bool isBitcode(std::string_view Ir);
/// Into an empty module. `Positions`, if given, learns where each instruction stands.
std::optional<ParseFailure> parseText(std::string_view Text, llvm::Module &M,
                                      llvm::AsmParserContext *Positions = nullptr);
/// `parse`, for callers that can mend a failure.
std::variant<OwnedModule, ParseFailure> tryParse(std::string_view Ir);
/// For text that is known to parse.
std::unique_ptr<llvm::Module> parseInContext(std::string_view Text, llvm::LLVMContext &Context);

/// A type, value or instruction as LLVM prints it.
template <class T> std::string toText(const T &Printable) {
  std::string Text;
  llvm::raw_string_ostream(Text) << Printable;
  return Text;
}

} // namespace culprit::ir
