// What one run of a case did: the facts by which edits keep the values that the run had.
#pragma once

#include "culprit/interp/Reference.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instruction.h>

#include <map>

namespace culprit::reduce {

/// An element that came out wrong or, without a buffer, only a thread that did.
struct Symptom {
  std::string Buffer;
  uint64_t Byte = 0;
  std::optional<interp::ThreadId> Writer;
};

/// Where a pointer points: into a buffer of the launch, or else into what `Owner` made.
struct Place {
  std::string Buffer;
  const llvm::Value *Owner = nullptr;
  int64_t Offset = 0;
};

/// All executions of one instruction.
struct History {
  uint64_t Runs = 0;
  uint64_t LastTime = 0;
  /// The first result in the focus thread or, if that never came here, in any. A pointer has a
  /// place instead. Both are missing for a result that holds addresses in some other way.
  llvm::Constant *Value = nullptr;
  std::optional<Place> Target;
  bool Uniform = true; ///< The result was always the same.
  bool Steady = true;  ///< In each thread it was, and `valueIn` knows it.
  bool Reads = false, Writes = false;
  llvm::SmallSetVector<const llvm::Instruction *, 2> Sources; ///< What wrote the bytes it read.
  llvm::SmallSetVector<const llvm::BasicBlock *, 2> Taken;    ///< Of a terminator.
  /// Of a steady result that is not uniform. Null for a thread that did not come here.
  std::vector<llvm::Constant *> PerThread;

  llvm::Constant *valueIn(size_t Thread) const {
    return Thread < PerThread.size() && PerThread[Thread] ? PerThread[Thread] : Value;
  }
};

/// The bytes of a buffer that the run touched.
struct Footprint {
  uint64_t Low = UINT64_MAX, High = 0;
  bool Written = false;
  uint64_t Align = 1;         ///< The most that any access relied on.
  llvm::BitVector InputBytes; ///< Read before they were written. Empty if too many.
  llvm::SmallSetVector<llvm::Type *, 2> Types; ///< The scalar types of its loads and stores.
};

/// Threads are numbered group by group, x fastest. In a large launch only the focus thread's group
/// is run, and numbers start there.
struct Profile {
  llvm::DenseMap<const llvm::Instruction *, History> Instructions;
  /// What the focus thread executed in the kernel's own body. Empty if that was too much to keep.
  std::vector<const llvm::Instruction *> Timeline;
  /// What last wrote the wrong elements, each once, earliest first.
  std::vector<const llvm::Instruction *> WrongWrites;
  /// All that wrote to a buffer or global of the launch.
  llvm::SmallSetVector<const llvm::Instruction *, 8> OutputWrites;
  std::map<std::string, Footprint, std::less<>> Footprints;
  interp::ThreadId Focus; ///< A thread that went wrong.
  size_t FocusNumber = 0;
  size_t Threads = 0;
  bool WholeLaunch = true;
};

uint64_t countThreads(const launch::Dispatch &D);

/// Nothing if the interpreter does not get through the case. The profile refers to `M`.
std::optional<Profile> takeProfile(const llvm::Module &M, const launch::Launch &L,
                                   const std::vector<Symptom> &Symptoms,
                                   const interp::Options &Options);

} // namespace culprit::reduce
