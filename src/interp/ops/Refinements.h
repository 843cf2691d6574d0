// Newton's method on a rough double, such as the result of `rcp.approx.f64`.
//
// Libraries divide and take roots like that. Each step cancels the error of the one before, which
// intervals cannot see: they would keep a double to five digits. So the few operations that follow
// an approximation are also evaluated as polynomials in its error, and each result is narrowed to
// the range of its polynomial. Values are not followed through phis or memory.
#pragma once

#include "code/Op.h"
#include "value/FloatOps.h"

namespace culprit::interp {

class Emitter;

class Refinements {
public:
  struct Operation {
    FloatOp Kind;
    Slot Result;
    llvm::SmallVector<Slot, 3> Operands;
  };
  /// How a value comes from an approximation, in an order in which it can be computed.
  struct Formula {
    Slot Approximation;
    std::vector<Operation> Operations;
  };

  /// Says that the present instruction approximates `Result`.
  void start(Emitter &E, Reg Result);
  /// After the present instruction has emitted this operation.
  void follow(Emitter &E, FloatOp Kind, Reg Result, llvm::ArrayRef<Reg> Operands,
              const FloatRules &Rules);

private:
  llvm::DenseMap<Slot, Formula> Formulas;
};

} // namespace culprit::interp
