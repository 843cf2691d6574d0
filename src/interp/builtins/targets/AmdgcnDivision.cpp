// The steps of AMDGPU's division: `div.scale`, `div.fmas` and `div.fixup`. Near the ends of the
// range they rescale, in a way on which AMD's manuals and measurements of its chips disagree. There
// the results are free.
#include "builtins/library/Numbers.h"
#include "builtins/targets/Amdgcn.h"

#include <cmath>

using namespace llvm;

namespace culprit::interp {

namespace {

constexpr const char *Rescales = "a step of a division rescales near the ends of the range";

/// The least and the greatest exponent that a value may have, if it is surely a normal number.
std::optional<std::pair<int, int>> exponentsOf(Context &C, Format F, Value V) {
  std::optional<Bounds> B = boundsOf(C, F, V);
  if (!B || !std::isnormal(B->Low) || !std::isnormal(B->High) || (B->Low < 0) != (B->High < 0))
    return std::nullopt;
  int First = std::ilogb(B->Low), Second = std::ilogb(B->High);
  return std::pair(std::min(First, Second), std::max(First, Second));
}

/// Whether the operands and their quotient are far from the ends of the range. Halves are divided
/// as singles.
bool needsNoScaling(Context &C, Format F, Value Numerator, Value Denominator) {
  const int Least = F == Format::Double ? -960 : F == Format::Single ? -96 : -14;
  const int Most = F == Format::Double ? 1020 : 124, Apart = F == Format::Double ? 768 : 96;
  auto Above = exponentsOf(C, F, Numerator), Below = exponentsOf(C, F, Denominator);
  return Above && Below && std::min(Above->first, Below->first) >= Least &&
         std::max(Above->second, Below->second) <= Most &&
         std::max(Above->second - Below->first, Below->second - Above->first) < Apart;
}

/// `Plain`, unless an operand is poison or the step rescales.
Value unlessRescaled(Context &C, ArrayRef<Value> X, bool Unscaled, Piece Plain) {
  if (const Value *Poison = find_if(X, [](Value V) { return V.isPoison(); }); Poison != X.end())
    return *Poison;
  return Unscaled ? Plain.V : C.anything(Plain.Width, Rescales);
}

void bindScale(Site &S, Format F) {
  ArrayRef<Reg> Operands = S.args().take_front(2);
  S.lanewise(S.result().field(0), Operands,
             [F, Chosen = S.immediate(2) ? 0 : 1](Context &C, ArrayRef<Value> X) {
               return unlessRescaled(C, X, needsNoScaling(C, F, X[0], X[1]),
                                     {X[Chosen], widthOf(F)});
             });
  S.lanewise(S.result().field(1), Operands, [F](Context &C, ArrayRef<Value> X) {
    return unlessRescaled(C, X, needsNoScaling(C, F, X[0], X[1]), {exact(0), 1});
  });
}

/// Of the quotient, the denominator and the numerator.
Value fixQuotient(Context &C, Format F, ArrayRef<Value> X, const FloatRules &Rules) {
  Value True = floatOp(C, FloatOp::Div, F, {X[2], X[1]}, Rules);
  bool Special = any_of(X.drop_front(), [&](Value V) {
    std::optional<Bounds> B = boundsOf(C, F, V);
    return B && (std::isnan(B->Low) || (B->Low == B->High && (B->Low == 0 || std::isinf(B->Low))));
  });
  if (Special)
    return unlessRescaled(C, X, true, {True, widthOf(F)});
  Value Signed = floatOp(C, FloatOp::CopySign, F, {X[0], True});
  return unlessRescaled(C, X, needsNoScaling(C, F, X[2], X[1]) && exponentsOf(C, F, X[0]),
                        {floatOp(C, FloatOp::Canonicalize, F, Signed, Rules), widthOf(F)});
}

} // namespace

bool bindAmdgcnDivision(Site &S, StringRef Name) {
  if (!Name.consume_front("div."))
    return false;
  Format F = requireFormat(S.arg(0));
  FloatRules Rules{.Tiny = S.floats().rules(F).Tiny == Denormals::Keep ? Denormals::Keep
                                                                       : Denormals::Either};
  if (Name == "scale")
    bindScale(S, F);
  else if (Name == "fmas")
    S.lanewise([=](Context &C, ArrayRef<Value> X) {
      return unlessRescaled(C, X, X[3].isExact() && !X[3].Bits,
                            {floatOp(C, FloatOp::Fma, F, X.take_front(3), Rules), widthOf(F)});
    });
  else
    S.lanewise([=](Context &C, ArrayRef<Value> X) { return fixQuotient(C, F, X, Rules); });
  return true;
}

} // namespace culprit::interp
