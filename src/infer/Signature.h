// What a kernel's signature and attributes say about its launch.
#pragma once

#include "culprit/infer/Infer.h"

#include <functional>

namespace llvm {
class Function;
class GlobalVariable;
class Type;
class Value;
} // namespace llvm

namespace culprit::infer {

/// Where the values of the arguments come from. Leaves are asked for in a fixed order.
struct Supplier {
  std::function<launch::Arg(const llvm::Type &, bool MayBeUndefined)> Number;
  std::function<launch::Arg(const std::string &Name, uint64_t LeastBytes)> Buffer;
  std::function<launch::Arg()> Local;
  bool SuppliesUnused = false; ///< Otherwise a parameter that the kernel does not use is zero.
};
std::vector<launch::Arg> makeArguments(const llvm::Function &Kernel, const Supplier &From);

/// The shapes of a group that the kernel's attributes allow, the most usual first.
std::vector<launch::Dim3> blockShapes(const llvm::Function &Kernel, const Hints &Hinted);

/// Whether the module asks for a thread's place in its group, and so is meant for several.
bool readsThreadIds(const llvm::Function &Kernel);
/// For an OpenCL kernel that uses sub-groups and leaves their size to the device.
std::optional<unsigned> guessedSubgroupSize(const llvm::Function &Kernel);
/// A program's entry, before which nothing runs.
bool isMain(const llvm::Function &Kernel);
/// The variables whose contents the module leaves open, or that a caller may have changed.
std::vector<const llvm::GlobalVariable *> inputVariables(const llvm::Function &Kernel);

/// Whether the value is a pointer, or an integer that becomes one.
bool isAddress(const llvm::Value &V);

} // namespace culprit::infer
