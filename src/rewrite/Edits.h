// A rewrite only lists edits. Choosing among them, applying them and describing them is shared.
#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace culprit::rewrite {

struct Edit {
  /// An instruction, a block, a parameter or a function. An earlier edit may delete it.
  llvm::WeakVH Anchor;
  std::function<void(llvm::Value &)> Change;
  /// What is there, where the anchor's own text does not say it.
  std::string Label;
  std::string_view Part;
  /// It is sound only for some launches, so it is made only when its part is asked for by name.
  bool IsConditional = false;
};

/// Each edit must be sound whichever of those before it were applied.
class EditList {
public:
  template <class T, class Callable> Edit &add(T &Anchor, Callable Change) {
    return Edits.emplace_back(llvm::WeakVH(&Anchor), [Change = std::move(Change)](llvm::Value &V) {
      Change(llvm::cast<T>(V));
    });
  }
  /// The edits of one part or, for no part, all that are not conditional.
  void keepPart(std::string_view Part);
  std::vector<Edit> take() { return std::move(Edits); }

private:
  std::vector<Edit> Edits;
};

/// Applies all that `Find` lists, and then what that uncovers. Returns the sites of the first
/// round.
unsigned applyUntilNoSite(const std::function<void(EditList &)> &Find);

/// The module's instructions of one class, in order.
template <class T = llvm::Instruction> std::vector<std::reference_wrapper<T>> all(llvm::Module &M) {
  std::vector<std::reference_wrapper<T>> Found;
  for (llvm::Function &F : M)
    for (llvm::Instruction &I : llvm::instructions(F))
      if (auto *Match = llvm::dyn_cast<T>(&I))
        Found.emplace_back(*Match);
  return Found;
}

/// Puts `New` in the place of `Old`, under its name, and erases `Old`.
void replace(llvm::Instruction &Old, llvm::Value *New);
/// "%loop" or "%12".
std::string nameOf(const llvm::Value &V);

} // namespace culprit::rewrite
