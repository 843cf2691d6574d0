#include "Loops.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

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

/// Whether the block goes on to its first successor only while a counter lasts.
bool testsFuel(const BasicBlock &Block) {
  using namespace PatternMatch;
  const Value *Left = nullptr;
  const auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch || !Branch->isConditional() ||
      !match(Branch->getCondition(), m_SpecificICmp(CmpInst::ICMP_SGT, m_Value(Left), m_Zero())))
    return false;
  bool Counts = false;
  SmallSetVector<const Value *, 8> Sources;
  Sources.insert(Left);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    const Value *Before = nullptr;
    if (const auto *Phi = dyn_cast<PHINode>(Sources[Next])) {
      Counts |= is_contained(Phi->operand_values(), Left);
      Sources.insert_range(Phi->operand_values());
    } else if (match(Sources[Next], m_Add(m_Value(Before), m_AllOnes()))) {
      Sources.insert(Before);
    } else if (!isa<Argument, ConstantInt>(Sources[Next])) {
      return false;
    }
  }
  return Counts && !isa<PHINode>(Left);
}

/// Takes blocks away that nothing leads to but fuel, which leaves only cycles that have none.
bool hasFuel(const Function &F) {
  DenseMap<const BasicBlock *, unsigned> EdgesIn;
  DenseMap<const BasicBlock *, SmallVector<const BasicBlock *, 2>> EdgesOut;
  for (const BasicBlock &Block : F)
    for (const BasicBlock *Next : drop_begin(successors(&Block), testsFuel(Block) ? 1 : 0)) {
      ++EdgesIn[Next];
      EdgesOut[&Block].push_back(Next);
    }
  std::vector<const BasicBlock *> Free;
  for (const BasicBlock &Block : F)
    if (!EdgesIn.contains(&Block))
      Free.push_back(&Block);
  for (size_t Taken = 0; Taken < Free.size(); ++Taken)
    for (const BasicBlock *Next : EdgesOut[Free[Taken]])
      if (--EdgesIn[Next] == 0)
        Free.push_back(Next);
  return Free.size() == F.size();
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

bool everyCycleHasFuel(const Module &M) { return all_of(M, hasFuel); }

} // namespace culprit::reduce
