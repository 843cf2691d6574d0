#pragma once

#include "Edits.h"

#include "culprit/rewrite/Rewrite.h"

namespace culprit::rewrite {

using Finder = void(llvm::Module &, EditList &);

/// One per file of rewrites/. None may list a site in the result of its own edits for ever.
Finder findUnmarkedConvergence, findHints, findUninitializedSlots, findCalls, findByvalParameters,
    findConstantExpressions, findGenericAccesses, findMergedPointers, findMemoryIntrinsics,
    findAggregateAccesses, findAggregatePhis, findVectorOperations, findArithmeticIntrinsics,
    findOddIntegers, findBoolCasts, findNestedGeps, findUnreachables, findSwitches, findLoopExits,
    findUnstructuredFunctions, findDuplicateEdges, findUndefPhis, findVisibleValues, findFreezes,
    findMisorderedBlocks;

struct Row {
  Info About;
  Finder *Find;
};

std::span<const Row> table();

} // namespace culprit::rewrite
