// What `fix-irreducible` and `unify-loop-exits` do to a function, for one cycle at a time: the
// edges into it, and then those out of it, are led through LLVM's hub of guard blocks.
#include "ControlFlow.h"
#include "Table.h"

#include "culprit/support/Text.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ControlFlowUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <fmt/format.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

using Edge = std::pair<BasicBlock *, BasicBlock *>;

/// The hub turns a phi input into poison when it is undef on all redirected edges. Zero is allowed
/// for undef, and poison is not.
void keepUndefFromPoison(ArrayRef<Edge> Edges) {
  for (const auto &[From, To] : Edges)
    for (PHINode &Phi : To->phis()) {
      auto IsDefined = [&](const Edge &E) {
        return E.second == To && !isa<UndefValue>(Phi.getIncomingValueForBlock(E.first));
      };
      if (none_of(Edges, IsDefined) && !isa<PoisonValue>(Phi.getIncomingValueForBlock(From)))
        Phi.setIncomingValueForBlock(From, Constant::getNullValue(Phi.getType()));
    }
}

/// Returns the one block that the edges now lead to.
BasicBlock *routeThroughHub(ArrayRef<Edge> Edges, StringRef Prefix) {
  keepUndefFromPoison(Edges);
  MapVector<BasicBlock *, std::array<BasicBlock *, 2>> Branches;
  for (const auto &[From, To] : Edges) {
    foldTwinEdges(*From);
    Branches[From][From->getTerminator()->getSuccessor(0) == To ? 0 : 1] = To;
  }
  ControlFlowHub Hub;
  for (const auto &[From, Targets] : Branches)
    Hub.addBranch(From, Targets[0], Targets[1]);
  SmallVector<BasicBlock *> Guards;
  return Hub.finalize(nullptr, Guards, Prefix).first;
}

/// The hub takes only branches. Returns whether there was a switch, which outdates the analyses.
bool lowerSwitchesOn(ArrayRef<Edge> Edges) {
  bool Lowered = false;
  for (const Edge &E : Edges)
    if (auto *Switch = dyn_cast<SwitchInst>(E.first->getTerminator())) {
      lowerSwitch(*Switch);
      Lowered = true;
    }
  return Lowered;
}

/// Returns the header of the loop that the cycle entered at `Entry` has become.
BasicBlock *unifyEntries(BasicBlock &Entry) {
  CycleInfo Cycles;
  Cycles.compute(*Entry.getParent());
  const Cycle *C = Cycles.getCycle(&Entry);
  if (!C || C->isReducible() || !C->isEntry(&Entry))
    return &Entry;
  SmallVector<Edge> Edges;
  for (BasicBlock *From : predecessors(C->getHeader()))
    if (C->contains(From))
      Edges.emplace_back(From, C->getHeader());
  for (BasicBlock *To : C->entries())
    for (BasicBlock *From : predecessors(To))
      if (!C->contains(From))
        Edges.emplace_back(From, To);
  return lowerSwitchesOn(Edges) ? unifyEntries(Entry) : routeThroughHub(Edges, "irr");
}

void unifyExits(BasicBlock &Header) {
  DominatorTree Dominators(*Header.getParent());
  LoopInfo Loops(Dominators);
  Loop *L = Loops.getLoopFor(&Header);
  if (!L || L->getHeader() != &Header || L->hasNoExitBlocks() || L->getUniqueExitBlock())
    return;
  SmallVector<Edge> Edges;
  L->getExitEdges(Edges);
  if (lowerSwitchesOn(Edges)) {
    unifyExits(Header);
    return;
  }
  // The hub mends phis but no other use, so every value must leave the loop through one.
  formLCSSARecursively(*L, Dominators, &Loops, nullptr);
  routeThroughHub(Edges, "loop.exit");
}

std::string listBlocks(ArrayRef<BasicBlock *> Blocks) {
  std::vector<std::string> Names;
  for (const BasicBlock *Block : Blocks)
    Names.push_back(nameOf(*Block));
  return join(Names, ", ");
}

void findCycles(Function &F, EditList &Edits) {
  CycleInfo Cycles;
  Cycles.compute(F);
  for (const Cycle *Outermost : Cycles.toplevel_cycles())
    for (const Cycle *C : depth_first(Outermost)) {
      SmallVector<BasicBlock *> Exits;
      C->getExitBlocks(Exits);
      if (C->isReducible() && Exits.size() < 2)
        continue;
      // Terminators come and go as cycles are mended, so the edit holds the block.
      Edits.add(*C->getHeader(), [](BasicBlock &Entry) { unifyExits(*unifyEntries(Entry)); })
          .Label = C->isReducible() ? fmt::format("loop with exits to {}", listBlocks(Exits))
                                    : fmt::format("irreducible cycle entered at {}",
                                                  listBlocks(C->getEntries()));
    }
}

} // namespace

void unifyAllCycles(Function &F) {
  applyUntilNoSite([&](EditList &Edits) { findCycles(F, Edits); });
}

bool hasPlainEdges(const Function &F) {
  return !F.empty() && all_of(F, [](const BasicBlock &Block) {
    return isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(Block.getTerminator());
  });
}

void foldTwinEdges(BasicBlock &Block) {
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch || !Branch->isConditional() || Branch->getSuccessor(0) != Branch->getSuccessor(1))
    return;
  BasicBlock *Target = Branch->getSuccessor(0);
  Target->removePredecessor(&Block, /*KeepOneInputPHIs=*/true);
  IRBuilder<>(Branch).CreateBr(Target);
  Branch->eraseFromParent();
}

void findLoopExits(Module &M, EditList &Edits) {
  for (Function &F : M)
    if (hasPlainEdges(F))
      findCycles(F, Edits);
}

} // namespace culprit::rewrite
