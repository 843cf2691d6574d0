// What a trial run shows about a kernel's buffers and code.
#pragma once

#include "culprit/interp/Trace.h"

#include <llvm/ADT/DenseSet.h>

#include <map>
#include <set>

namespace culprit::infer {

/// What stays true of a buffer from one trial to the next.
struct Layout {
  std::optional<launch::ElementType> Type; ///< Of the first access.
  uint64_t LeastBytes = 0;                 ///< What the parameter promises.
  std::set<uint64_t> Addresses;            ///< The offsets from which addresses are loaded.
};
using Layouts = std::map<std::string, Layout, std::less<>>;

class Watch : public interp::Observer {
public:
  struct Use {
    uint64_t End = 0; ///< Past the last byte accessed.
    bool Read = false, Written = false;
  };

  explicit Watch(Layouts &Known) : Known(Known) {}
  void entered(const interp::ThreadId &, const llvm::BasicBlock &Block) override {
    Blocks.insert(&Block);
  }
  void accessed(const interp::ThreadId &, const llvm::Instruction &I, const interp::Location &Where,
                uint64_t Size, bool IsWrite) override;

  std::map<std::string, Use, std::less<>> Uses;
  uint64_t SharedEnd = 0; ///< Of all work-group memory that the launch sizes.
  llvm::DenseSet<const llvm::BasicBlock *> Blocks;
  bool Learned = false; ///< The layouts changed, so the run is worth repeating.

private:
  Layouts &Known;
};

} // namespace culprit::infer
