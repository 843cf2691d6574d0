// What SPIR-V's built-ins share with OpenCL C's.
#pragma once

#include "builtins/library/Collectives.h"

namespace culprit::interp {

/// What a mangled name says beyond the types of the IR.
struct Overload {
  std::string Name;
  std::string FirstParameter; ///< As C++ would print it.

  bool isSigned() const { return !llvm::StringRef(FirstParameter).contains("unsigned"); }
};

/// The functions of OpenCL C that one work-item computes alone.
bool bindOpenClFunction(Site &S, llvm::StringRef Name, bool Signed);
/// Those that involve other work-items: barriers, atomics, copies and collectives.
bool bindOpenClCooperation(Site &S, const Overload &Callee);
bool bindSpirv(Site &S, const Overload &Callee);

/// Whether the target, the kernel or the launch fixes it.
bool knowsSubGroupSize(const Machine &M);
/// The sub-group, or those of its work-items that get here. Throws an unsupported error if the
/// device would choose its size.
Company subGroup(Site &S, bool OnlyActive);
/// `count`, `inclusive_scan`, ... of a mask of lanes.
bool bindBallotFunction(Site S, llvm::StringRef Name);
/// From the work-item with these local ids.
void emitGroupBroadcast(Site &S, Reg From, llvm::ArrayRef<Reg> Ids);
/// `Stride` is for the side that is in global memory.
void emitGroupCopy(Site &S, const Overload &Callee, Reg To, Reg From, Reg Count, Reg Stride);

} // namespace culprit::interp
