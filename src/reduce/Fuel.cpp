// Shows that a function ends by its fuel counters alone.
//
// An edge that is taken only while a counter is positive, where every way back to it lowers that
// counter, is taken finitely often. It is left out, which may do the same for the edges of inner
// loops, whose counters are refilled on the way round the outer one. No cycle must remain.
#include "Loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace culprit::reduce {
namespace {

const Value *beforeDecrement(const Value *V) {
  const Value *Before = nullptr;
  return match(V, m_Add(m_Value(Before), m_AllOnes())) ? Before : nullptr;
}

bool startsAtParameterOrConstant(const Value *Counter) {
  SmallSetVector<const Value *, 8> Sources;
  Sources.insert(Counter);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    if (const auto *Phi = dyn_cast<PHINode>(Sources[Next]))
      Sources.insert_range(Phi->operand_values());
    else if (const Value *Before = beforeDecrement(Sources[Next]))
      Sources.insert(Before);
    else if (!isa<Argument, ConstantInt>(Sources[Next]))
      return false;
  }
  return true;
}

/// The counter that the block lowers, if it goes to its first successor only while that lasts.
const Value *counterOf(const BasicBlock &Block) {
  Instruction *Left = nullptr;
  const auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  bool Tests = Branch && Branch->isConditional() &&
               match(Branch->getCondition(),
                     m_SpecificICmp(CmpInst::ICMP_SGT, m_Instruction(Left), m_Zero()));
  return Tests && Left->getParent() == &Block && beforeDecrement(Left) &&
                 startsAtParameterOrConstant(Left)
             ? Left
             : nullptr;
}

class Graph {
public:
  explicit Graph(const Function &F) : F(F) {}

  bool endsByFuel() {
    for (bool Changed = true; Changed;) {
      Changed = false;
      for (const BasicBlock &Block : F)
        if (const Value *Counter = Cut.contains(&Block) ? nullptr : counterOf(Block))
          Changed |= onlyFalls(Block, Counter) && Cut.insert(&Block).second;
    }
    return !hasCycle();
  }

private:
  auto next(const BasicBlock *Block) const {
    return drop_begin(successors(Block), Cut.contains(Block) ? 1 : 0);
  }

  /// Follows the counter backwards along each way from the block to itself.
  bool onlyFalls(const BasicBlock &Test, const Value *Counter) const {
    SmallSetVector<const BasicBlock *, 16> Reached;
    Reached.insert(&Test);
    for (size_t I = 0; I < Reached.size(); ++I)
      Reached.insert_range(next(Reached[I]));

    SmallSetVector<std::pair<const BasicBlock *, const Value *>, 16> AtEnd;
    AtEnd.insert({&Test, Counter});
    for (size_t I = 0; I < AtEnd.size(); ++I) {
      auto [Block, V] = AtEnd[I];
      while (isa<Instruction>(V) && cast<Instruction>(V)->getParent() == Block &&
             beforeDecrement(V))
        V = beforeDecrement(V);
      for (const BasicBlock *From : predecessors(Block)) {
        if (!Reached.contains(From) || !is_contained(next(From), Block))
          continue;
        const Value *Earlier = V->DoPHITranslation(Block, From);
        if (From == &Test && Earlier != Counter)
          return false;
        AtEnd.insert({From, Earlier});
      }
    }
    return true;
  }

  /// Takes away blocks that nothing leads to, which leaves only cycles.
  bool hasCycle() const {
    DenseMap<const BasicBlock *, unsigned> EdgesIn;
    for (const BasicBlock &Block : F)
      for (const BasicBlock *Next : next(&Block))
        ++EdgesIn[Next];
    std::vector<const BasicBlock *> Free;
    for (const BasicBlock &Block : F)
      if (!EdgesIn.contains(&Block))
        Free.push_back(&Block);
    for (size_t Taken = 0; Taken < Free.size(); ++Taken)
      for (const BasicBlock *Next : next(Free[Taken]))
        if (--EdgesIn[Next] == 0)
          Free.push_back(Next);
    return Free.size() < F.size();
  }

  const Function &F;
  DenseSet<const BasicBlock *> Cut; ///< Their first edge is left out.
};

} // namespace

bool everyCycleHasFuel(const Module &M) {
  return all_of(M, [](const Function &F) { return Graph(F).endsByFuel(); });
}

} // namespace culprit::reduce
