#include "Table.h"

namespace culprit::rewrite {

std::span<const Row> table() {
  using enum target::Family;
  static const std::vector<Row> Rows = {
      {{"infer-address-spaces",
        "Access memory in its own address space, not through a generic one",
        "Run LLVM's InferAddressSpacesPass after inlining, and after any step that moves globals "
        "or arguments to another space. Give it the number of the generic space (0; 4 for SPIR), "
        "or it does nothing on a target that LLVM does not know.",
        {Air, Nvptx, Spir}},
       findGenericAccesses},
      {{"lower-switch",
        "Turn each switch into comparisons and branches",
        "Run `lower-switch` (`lowerswitch` up to LLVM 16) after the last SimplifyCFG.",
        {Spir}},
       findSwitches},
      {{"unify-loop-exits",
        "Give each cycle one entry and one exit block",
        "Run `lower-switch`, `fix-irreducible` and `unify-loop-exits`, in that order, after the "
        "last SimplifyCFG. Without the first, the last is wrong on a loop that exits by a switch.",
        {Air, Nvptx, Spir}},
       findLoopExits,
       Repeat::UntilNoSite},
      {{"define-phi-undef",
        "Replace undef and poison inputs of phis by zero",
        "LLVM has no pass for it. After every pass that changes control flow, set each undef or "
        "poison input of a phi to Constant::getNullValue, inside vectors and aggregates too.",
        {Air, Nvptx, Amdgpu}},
       findUndefPhis},
  };
  return Rows;
}

} // namespace culprit::rewrite
