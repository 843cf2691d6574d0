// `noinline` and `optnone` only steer LLVM's inliner, which is not asked here.
#include "Table.h"

#include "culprit/target/Target.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

SmallPtrSet<const Function *, 8> recursiveFunctions(Module &M) {
  CallGraph Graph(M);
  // The walk starts from outside the module, and would miss what nothing reaches from there.
  for (Function &F : M)
    Graph.getExternalCallingNode()->addCalledFunction(nullptr, Graph[&F]);
  SmallPtrSet<const Function *, 8> Recursive;
  for (auto Component = scc_begin(&Graph); !Component.isAtEnd(); ++Component)
    if (Component.hasCycle())
      for (const CallGraphNode *Node : *Component)
        Recursive.insert(Node->getFunction());
  return Recursive;
}

void inlineCall(CallBase &Call) {
  Function &Callee = *Call.getCalledFunction();
  InlineFunctionInfo Info;
  InlineFunction(Call, Info, /*MergeAttributes=*/false);
  if (Callee.use_empty() && Callee.isDiscardableIfUnused() && !target::isKernel(Callee))
    Callee.eraseFromParent();
}

} // namespace

void findCalls(Module &M, EditList &Edits) {
  SmallPtrSet<const Function *, 8> Recursive = recursiveFunctions(M);
  for (CallBase &Call : all<CallBase>(M)) {
    Function *Callee = Call.getCalledFunction();
    if (Callee && !Callee->empty() && !Callee->isInterposable() && !Recursive.contains(Callee) &&
        Callee->getDenormalModeRaw() == Call.getFunction()->getDenormalModeRaw() &&
        isInlineViable(*Callee).isSuccess())
      Edits.add(Call, inlineCall);
  }
}

} // namespace culprit::rewrite
