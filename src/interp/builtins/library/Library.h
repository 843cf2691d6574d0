// What the targets' libraries have in common. A target's family translates its own spelling into
// these, so that each operation is defined once. Names are OpenCL C's.
#pragma once

#include "builtins/Site.h"

namespace culprit::interp {

/// The row of a table that has this `Name`, or null.
template <class Row, size_t Count>
const Row *findRow(const Row (&Table)[Count], llvm::StringRef Name) {
  const Row *Found = llvm::find_if(Table, [&](const Row &R) { return R.Name == Name; });
  return Found == std::end(Table) ? nullptr : Found;
}

template <class T> struct Named {
  llvm::StringRef Name;
  T Is;
};

// Operands.cpp

/// The same call, as if it had another result and other arguments.
Site recast(Site &S, Reg Result, llvm::ArrayRef<Reg> Arguments);
/// Throws an unsupported error unless the call has so many arguments.
void requireArguments(const Site &S, size_t Count);
Reg integerScratch(Site &S, unsigned Width);
/// With as many lanes as `Like`.
Reg integerScratch(Site &S, unsigned Width, Reg Like);
Reg integerConstant(Site &S, uint64_t Bits, unsigned Width = 32);
Reg floatConstant(Site &S, double Number, Reg Like);
/// An `i1` for each lane.
Reg isNonZero(Site &S, Reg Of);
/// The oracle's CPU, or else the function's own; empty if there is neither.
llvm::StringRef cpuOf(Site &S);
std::string readString(Lane &L, Address At);
/// Gives the result any well-defined value.
void emitAnything(Site &S, Reg To, const char *Reason);
/// Gives a counter that only grows, and whose value is free.
void emitClock(Site &S, Reg To);
/// An id or a size in a dimension that is only known at run time.
void emitQuery(Site &S, Query What, Reg Dimension);
/// For names such as "tid.x".
bool emitAxisQuery(Site &S, Reg To, llvm::StringRef Name, llvm::ArrayRef<Named<Query>> Known);
/// Whether a generic address lies in that space.
void emitIsInSpace(Site &S, Reg To, Reg Pointer, target::Space Where);

struct Conversion {
  bool FromSigned = true, ToSigned = true;
  /// Without it, a float that does not fit an integer gives any value.
  bool Saturate = false;
  /// By default toward zero for an integer, and to nearest for a float.
  std::optional<llvm::RoundingMode> Rounding;
  std::optional<Denormals> Tiny; ///< By default the function's.
};
/// Between any integers and floats, lane by lane.
void emitConversion(Site &S, Reg To, Reg From, const Conversion &How);
/// "rte", "rtz", "rtp" or "rtn".
std::optional<llvm::RoundingMode> roundingNamed(llvm::StringRef Name);

// Maths.cpp and Geometry.cpp

enum class Accuracy : uint8_t {
  Full,
  Half,   ///< OpenCL's `half_` functions.
  Native, ///< No bound is promised, so there is only a tolerance.
};
struct MathsStyle {
  Accuracy Within = Accuracy::Full;
  bool MayFlush = false; ///< Singles, whatever the function's own mode.
};
bool bindMaths(Site S, llvm::StringRef Name, MathsStyle Style = {});
/// The same, but `sincos` and `sincospi` store both results, as in C.
bool bindCMaths(Site S, llvm::StringRef Name, MathsStyle Style = {});
/// Comparisons and classes, such as `isless` and `isnan`. True is 1, or all ones if `AsMask`.
bool bindRelation(Site S, llvm::StringRef Name, bool AsMask = false);
/// `dot`, `length`, `mix` and the like.
bool bindGeometry(Site S, llvm::StringRef Name);
/// The length of the vector that the arguments' lanes form, or its reciprocal.
void emitNorm(Site S, bool Reciprocal);

// Integers.cpp

bool bindInteger(Site S, llvm::StringRef Name, bool Signed);

/// `Sum` plus the products of the `Count` fields of `A` with those of `B`.
struct PackedDot {
  unsigned Count = 4, BitsA = 8, BitsB = 8;
  bool SignedA = false, SignedB = false, Saturate = false;
};
void emitPackedDot(Site &S, Reg To, Reg A, Reg B, Reg Sum, PackedDot How);

// Atomics.cpp

/// Where a built-in reads or writes.
struct Spot {
  Reg Pointer;
  unsigned Space = 0;
  uint64_t Offset = 0;

  /// Throws an unsupported error for anything but a pointer.
  static Spot of(Reg Pointer);
  Address in(Lane &L, uint64_t Align) const;
};
/// An ordering may be an operand, which is a constant only in optimised code.
using OrderingOf = std::function<Ordering(Lane &)>;
OrderingOf fixedOrdering(Ordering Order = {});

void emitStore(Site &S, Spot At, Reg From);
/// By the operation's usual name: "add", "xchg", "min", ... "inc" and "dec" wrap at the operand.
std::optional<llvm::AtomicRMWInst::BinOp> atomicNamed(llvm::StringRef Name, Reg Operand,
                                                      bool Signed);
/// `Old` may be void. Each lane of a vector is updated on its own.
void emitAtomicUpdate(Site &S, Reg Old, Spot At, llvm::AtomicRMWInst::BinOp Op, Reg Operand,
                      const OrderingOf &Order);
void emitAtomicLoad(Site &S, Reg To, Spot At, const OrderingOf &Order);
void emitAtomicStore(Site &S, Spot At, Reg From, const OrderingOf &Order);
/// Gives an `i1` that says whether it stored.
Reg emitCompareExchange(Site &S, Reg Old, Spot At, Reg Expected, Reg Desired,
                        const OrderingOf &Order);
/// As in C11: the expected value is in memory, where a failure leaves the value found.
void emitCompareExchangeInPlace(Site &S, Spot At, Spot Expected, Reg Desired,
                                const OrderingOf &Order);
void emitFence(Site &S, const OrderingOf &Order);

} // namespace culprit::interp
