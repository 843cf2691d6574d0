// What a kernel's signature and attributes say about its launch.
#pragma once

#include "culprit/launch/Launch.h"

#include <functional>

namespace llvm {
class Function;
class Type;
class Value;
} // namespace llvm

namespace culprit::infer {

/// Where the values of the arguments come from. Leaves are asked for in a fixed order.
struct Supplier {
  std::function<launch::Arg(const llvm::Type &)> Number;
  std::function<launch::Arg(const std::string &Name, uint64_t LeastBytes)> Buffer;
  std::function<launch::Arg()> Local;
};
std::vector<launch::Arg> makeArguments(const llvm::Function &Kernel, const Supplier &From);

/// The shapes of a group that the kernel's attributes allow, the most usual first.
std::vector<launch::Dim3> blockShapes(const llvm::Function &Kernel);

/// The integers that the module compares with, and their neighbours: what opens its branches.
std::vector<int64_t> comparedConstants(const llvm::Function &Kernel);

/// Whether the value is a pointer, or an integer that becomes one.
bool isAddress(const llvm::Value &V);

} // namespace culprit::infer
