// A site is a function whose graph is not built of sequences, if-else and loops with one exit.
//
// LLVM 22's structurizer can let a hoisted value leak into the wrong path
// (corpus/passes/structurizecfg-hoisted-value-leaks). The interpreter then drops the result.
#include "ControlFlow.h"
#include "Table.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/DominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/RegionInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/StructurizeCFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

/// The reachable blocks, with null as the one exit, which collapse one structure at a time.
class Graph {
public:
  explicit Graph(const Function &F) : Entry(&F.getEntryBlock()) {
    for (Node Block : depth_first(&F)) {
      Order.push_back(Block);
      for (Node Next : successors(Block))
        link(Block, Next);
      if (succ_empty(Block))
        link(Block, nullptr);
    }
  }

  bool alwaysEnds() {
    SetVector<Node> Ending;
    Ending.insert(nullptr);
    for (size_t Next = 0; Next < Ending.size(); ++Next)
      Ending.insert_range(In[Ending[Next]]);
    return Ending.size() == Order.size() + 1;
  }

  bool collapses() {
    for (size_t Before = 0; Before != Order.size();) {
      Before = Order.size();
      std::erase_if(Order, [&](Node Block) { return Block != Entry && absorb(Block); });
    }
    return Order.size() == 1;
  }

private:
  using Node = const BasicBlock *;

  void link(Node From, Node To) {
    if (From != To) {
      Out[From].insert(To);
      In[To].insert(From);
    }
  }

  /// Merges a block into its only predecessor, unless both choose among several successors.
  bool absorb(Node Block) {
    if (In[Block].size() != 1)
      return false;
    Node From = *In[Block].begin();
    if (Out[From].size() > 1 && Out[Block].size() > 1)
      return false;
    Out[From].erase(Block);
    for (Node To : Out[Block]) {
      In[To].erase(Block);
      link(From, To);
    }
    return true;
  }

  Node Entry;
  std::vector<Node> Order;
  std::map<Node, std::set<Node>> In, Out;
};

/// The structurizer works on regions with one exit. `unreachable` may do anything, so it joins in.
void unifyEnds(Function &F) {
  SmallVector<BasicBlock *> Ends(make_filter_range(
      make_pointer_range(F), [](BasicBlock *Block) { return succ_empty(Block); }));
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "exit", &F));
  Type *T = F.getReturnType();
  PHINode *Result = T->isVoidTy() ? nullptr : B.CreatePHI(T, Ends.size());
  B.Insert(ReturnInst::Create(F.getContext(), Result));
  for (BasicBlock *Block : Ends) {
    Instruction &End = Block->back();
    if (Result)
      Result->addIncoming(isa<ReturnInst>(End) ? End.getOperand(0) : PoisonValue::get(T), Block);
    ReplaceInstWithInst(&End, BranchInst::Create(B.GetInsertBlock()));
  }
}

void structurize(Function &F) {
  EliminateUnreachableBlocks(F);
  for (BasicBlock &Block : F)
    if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator()))
      lowerSwitch(*Switch);
  for_each(F, foldTwinEdges);
  unifyEnds(F);
  unifyAllCycles(F);

  FunctionAnalysisManager Analyses;
  Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  Analyses.registerPass([] { return DominatorTreeAnalysis(); });
  Analyses.registerPass([] { return PostDominatorTreeAnalysis(); });
  Analyses.registerPass([] { return DominanceFrontierAnalysis(); });
  Analyses.registerPass([] { return RegionInfoAnalysis(); });
  Analyses.registerPass([] { return TargetIRAnalysis(); });
  StructurizeCFGPass().run(F, Analyses);
}

} // namespace

void findUnstructuredFunctions(Module &M, EditList &Edits) {
  for (Function &F : M) {
    if (!hasPlainEdges(F))
      continue;
    // LLVM 20 to 22 are reported to crash on a loop without an exit.
    if (Graph G(F); G.alwaysEnds() && !G.collapses())
      Edits.add(F, structurize).Label = "has unstructured branches";
  }
}

} // namespace culprit::rewrite
