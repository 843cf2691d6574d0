#include "Read.h"

#include "Parse.h"
#include "culprit/support/Text.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace culprit::ir {

void Draft::note(std::string Text) {
  if (!is_contained(Notes, Text))
    Notes.push_back(std::move(Text));
}

void reprint(Draft &D, const Module &M) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  if (isBitcode(D.Ir))
    WriteBitcodeToFile(M, Out, /*ShouldPreserveUseListOrder=*/true);
  else
    M.print(Out, nullptr);
  D.Ir = std::move(Bytes);
}

OwnedModule readIr(Draft &D, const LoadOptions &Options, const std::string &) {
  if (!isBitcode(D.Ir))
    D.Ir = decodeText(D.Ir);
  OwnedModule M = parse(D.Ir, D.Name);
  if (supplyTarget(D, *M, Options.Target))
    M = parse(D.Ir, D.Name);
  if (auto Problem = verify(*M))
    throw inputError("bad-ir", D.Name + ": not valid IR: " + *Problem);
  return M;
}

} // namespace culprit::ir
