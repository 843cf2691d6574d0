#include "Loops.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace culprit::reduce {
namespace {

std::string describeLeaf(const Value &V) {
  std::string Text;
  raw_string_ostream Out(Text);
  // Parameters come and go, and are renamed.
  if (isa<Argument>(V))
    Out << *V.getType();
  else
    V.printAsOperand(Out);
  return Text;
}

uint64_t describe(const Cycle &Loop) {
  hash_code Hash = 0;
  MapVector<const Value *, size_t> Numbers;
  auto Mention = [&](const Value *V) {
    Hash = hash_combine(Hash, Numbers.try_emplace(V, Numbers.size()).first->second);
  };
  SmallVector<BasicBlock *> Exiting;
  Loop.getExitingBlocks(Exiting);
  for (const BasicBlock *Block : Exiting)
    Mention(Block->getTerminator());
  for (size_t Next = 0; Next < Numbers.size(); ++Next) {
    const Value *V = Numbers.begin()[Next].first;
    const auto *I = dyn_cast<Instruction>(V);
    if (const auto *Block = dyn_cast<BasicBlock>(V)) {
      Hash = hash_combine(Hash, Loop.contains(Block));
    } else if (!I) {
      Hash = hash_combine(Hash, describeLeaf(*V));
    } else {
      Hash = hash_combine(Hash, I->getOpcode(), I->getType()->getScalarSizeInBits());
      for_each(I->operand_values(), Mention);
    }
  }
  return Hash;
}

} // namespace

std::vector<uint64_t> describeLoops(const Module &M) {
  std::vector<uint64_t> Hashes;
  for (const Function &F : M) {
    if (F.isDeclaration())
      continue;
    CycleInfo Cycles;
    Cycles.compute(const_cast<Function &>(F));
    for (const Cycle *Outer : Cycles.toplevel_cycles())
      for (const Cycle *Loop : depth_first(Outer))
        Hashes.push_back(describe(*Loop));
  }
  sort(Hashes);
  return Hashes;
}

} // namespace culprit::reduce
