#include "Table.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace culprit::rewrite {

static void toSelect(CastInst &Cast) {
  IRBuilder<> B(&Cast);
  auto Converted = [&](bool Input) {
    return B.CreateCast(Cast.getOpcode(), ConstantInt::getBool(Cast.getSrcTy(), Input),
                        Cast.getType());
  };
  replace(Cast, B.CreateSelect(Cast.getOperand(0), Converted(true), Converted(false)));
}

void findBoolCasts(Module &M, EditList &Edits) {
  for (CastInst &Cast : all<CastInst>(M))
    if (isa<ZExtInst, SExtInst, UIToFPInst, SIToFPInst>(Cast) &&
        Cast.getSrcTy()->isIntOrIntVectorTy(1))
      Edits.add(Cast, toSelect);
}

} // namespace culprit::rewrite
