// Without proof that its operand is defined, a freeze may be what keeps poison from a branch. Such
// a one is removed only on request, and the interpreter then checks the launch at hand.
#include "Table.h"
#include "Values.h"

using namespace llvm;

namespace culprit::rewrite {

void findFreezes(Module &M, EditList &Edits) {
  auto Strip = [](FreezeInst &Freeze) { replace(Freeze, Freeze.getOperand(0)); };
  for (FreezeInst &Freeze : all<FreezeInst>(M)) {
    if (isDefined(*Freeze.getOperand(0)))
      Edits.add(Freeze, Strip);
    Edit &Regardless = Edits.add(Freeze, Strip);
    Regardless.Part = "all";
    Regardless.IsConditional = true;
  }
}

} // namespace culprit::rewrite
