#include "Fuzz.h"
#include "builtins/ptx/Parser.h"

void culprit::test::fuzz(std::string_view Input) {
  interp::ptx::Listing L = interp::ptx::parse(Input);
  mustHold("every statement is in a block", [&] {
    return llvm::all_of(
        L.Statements, [&](const interp::ptx::Statement &S) { return S.Block < L.Parents.size(); });
  });
}
