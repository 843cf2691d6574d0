// The meaning of each float operation: every result that its rules allow, as an interval.
#pragma once

#include "value/Context.h"
#include "value/Span.h"

#include <llvm/IR/InstrTypes.h>

namespace culprit::interp {

struct Integer;

enum class Denormals : uint8_t {
  Keep,
  Flush,  ///< Operands and results become zeros of their sign.
  Either, ///< They may or may not become a zero of either sign.
};

/// How far one operation may stray from IEEE 754. The defaults allow nothing.
struct FloatRules {
  llvm::RoundingMode Rounding = llvm::RoundingMode::NearestTiesToEven;
  Denormals Tiny = Denormals::Keep;
  bool Fuse = false;        ///< It may be fused with a multiplication before or an addition after.
  bool Loose = false;       ///< The error is a tolerance for fast-math flags, not a guarantee.
  bool NoNaN = false;       ///< A NaN operand or result is poison.
  bool NoInfinity = false;  ///< Likewise.
  bool AnyZeroSign = false; ///< The sign of a zero operand or result is open.
  float Ulps = 0;           ///< The error, where the result is not correctly rounded.
  double AbsoluteError = 0; ///< Allowed on top of that.

  bool isInexact() const { return Ulps != 0 || AbsoluteError != 0 || Loose; }
};

enum class FloatOp : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  Fma,
  MulAdd, ///< Fused or not.
  Sqrt,
  MinNum, ///< A quiet NaN loses, and either zero may win.
  MaxNum,
  Minimum, ///< A NaN wins, and -0 is less than +0.
  Maximum,
  MinimumNum, ///< A NaN loses, and -0 is less than +0.
  MaximumNum,
  Floor,
  Ceil,
  Trunc,
  Round, ///< Ties away from zero.
  RoundEven,
  Canonicalize,
  // These three change only the sign bit.
  Neg,
  Abs,
  CopySign,
};

Value floatOp(Context &C, FloatOp Op, Format F, llvm::ArrayRef<Value> Operands,
              const FloatRules &Rules = {});

/// How a function behaves between the ends of a narrow interval.
enum class Curve : uint8_t {
  Monotonic, ///< In each operand, on each side of zero.
  Smooth,    ///< It may turn, as `sin` does, or have poles.
  Jumpy,     ///< Nothing is known: only exact operands give a bound.
};

/// A function of up to three floats, such as one of a maths library. `Function` gives the true
/// result, and `Rules.Ulps` says how near a device must come.
Value floatFunction(Context &C, Format F, llvm::ArrayRef<Value> Operands, const FloatRules &Rules,
                    Curve Shape,
                    llvm::function_ref<long double(llvm::ArrayRef<long double>)> Function);

/// `Same` says that both operands are one value, as in a test for NaN.
Value floatCompare(Context &C, llvm::CmpInst::Predicate P, Format F, Value A, Value B,
                   const FloatRules &Rules = {}, bool Same = false);
Value floatIsClass(Context &C, Format F, Value A, llvm::FPClassTest Classes);

Value floatConvert(Context &C, Format From, Format To, Value A, const FloatRules &Rules = {});

struct ToInteger {
  unsigned Width = 32;
  bool Signed = true;
  bool Saturate = false; ///< And give 0 for a NaN. Otherwise what does not fit is poison.
  llvm::RoundingMode Rounding = llvm::RoundingMode::TowardZero;
  Denormals Tiny = Denormals::Keep;
};
Integer floatToInt(Context &C, Format F, Value A, const ToInteger &How);
Value intToFloat(Context &C, Format F, const Integer &A, bool Signed, const FloatRules &Rules = {});

/// Applies `NoNaN`, `NoInfinity` and `AnyZeroSign` to a value that is only passed on.
Value applyFlags(Context &C, Format F, Value A, const FloatRules &Rules);

/// The numbers that a value may be. Nothing for poison, undef or a free value.
struct Bounds {
  double Low = 0, Sample = 0, High = 0; ///< All NaN for a NaN.
  bool Loose = false;
};
std::optional<Bounds> boundsOf(Context &C, Format F, Value A);
/// The floats from `Low` to `High`, rounded outward; free if a bound is NaN but the sample is not.
Value fromBounds(Context &C, Format F, const Bounds &B);

} // namespace culprit::interp
