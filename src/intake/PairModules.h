// Makes the two modules of a pair ready to be held against each other.
#pragma once

#include <string>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace culprit::intake {

/// Makes `After` in `Changed` stand for `Before`, and removes it from `Original` if it is there and
/// unused. Returns false if the two do not take and return the same types.
bool alignPair(llvm::Module &Original, const std::string &Before, llvm::Module &Changed,
               const std::string &After);

/// How the function may be undefined without the interpreter seeing it, or null.
const char *uncheckedPromiseOf(const llvm::Function &F);

/// A frozen value or a stack address is not compared, though it may not become poison or undef. So
/// if `First` never returns those, both functions are made to promise it. Returns whether they
/// were.
bool promiseDefinedResult(llvm::Function &First, llvm::Function &Second);

/// Any NaN passes for any other, though only arithmetic may change its sign or payload. So a
/// function that returns floats is put behind one of its name that returns their bits. Returns
/// whether it was.
bool returnBitsOfFloats(llvm::Function &F);

/// A run gives an undef one value for all its uses. This makes each use choose for itself, which
/// leaves only behaviours that the function had.
void separateUsesOfUndef(llvm::Function &F);

} // namespace culprit::intake
