// Builds the code of one function. The files of ops/ each decode a family of instructions with it.
#pragma once

#include "ops/Refinements.h"
#include "run/Lane.h"
#include "value/FloatModel.h"
#include "value/Parts.h"

#include <llvm/IR/Operator.h>

namespace culprit::interp {

using Label = uint32_t;

class Emitter {
public:
  Emitter(Machine &M, Code &Out) : M(M), DL(M.DL), Out(Out) {}

  Machine &M;
  const llvm::DataLayout &DL;
  const llvm::Instruction *At = nullptr; ///< Null in a constant expression.
  std::optional<FloatModel> Floats;      ///< Likewise.
  Refinements Newton;
  bool HasAllocas = false;
  uint32_t Position = 0; ///< Of a call, where lanes are tracked (run/Convergence.h).

  /// Gives a parameter or an instruction its slots. All come before the first constant or scratch.
  void define(const llvm::Value &V);
  Reg reg(const llvm::Value *V);
  Reg operand(const llvm::User &U, unsigned Index) { return reg(U.getOperand(Index)); }
  Reg scratch(llvm::Type *T);
  Slot constant(Value V);
  unsigned width(Reg R) const { return scalarWidth(R.Type, DL); }

  /// The reference lasts until the next operation is emitted.
  Op &emit(Handler Run, Slot D = 0, Slot A = 0, Slot B = 0, Slot C = 0);
  /// For all that need not be fast.
  void step(Step Run);
  /// Moves of neighbouring slots become one operation.
  void move(Slot To, Slot From, unsigned Count = 1);
  template <class T> const T *keep(T Data) {
    return static_cast<const T *>(
        Out.Extras.emplace_back(std::make_shared<T>(std::move(Data))).get());
  }

  Label label();
  void bind(Label L) { Labels[L] = seal(); }
  /// Emits an operation whose `E` and `F` are labels, and become distances in bytes.
  Op &emitJump(Handler Run, Label IfTrue, Label IfFalse);

  /// Emits what `Decode` does or, if that throws an unsupported error, an operation that ends the
  /// run with it. So only code that is reached has to be supported.
  void guarded(llvm::function_ref<void()> Decode);
  /// Drops what `Decode` emitted if it gives false.
  bool attempt(llvm::function_ref<bool()> Decode);
  void finish();

private:
  std::optional<Slot> slotsWithin(const llvm::Value &V) const;
  /// Keeps what is emitted from now on apart from what has been, and gives where it begins.
  size_t seal() { return Sealed = Out.Ops.size(); }
  void truncate(size_t Size);

  Code &Out;
  llvm::DenseMap<const llvm::Value *, Slot> Slots;
  std::vector<uint32_t> Labels, Jumps;
  size_t Sealed = 0;
};

inline const Op *jumpTarget(const Op *O, uint32_t Distance) {
  return reinterpret_cast<const Op *>(reinterpret_cast<const char *>(O) +
                                      static_cast<int32_t>(Distance));
}

void decodeFunction(Machine &M, Code &Out);
void evaluateExpression(Machine &M, const llvm::ConstantExpr &Expression, Value *Slots);
/// What `blockaddress` gives: the block's place in its function, from 1.
uint64_t blockNumber(const llvm::BasicBlock &Block);

/// Thrown while decoding.
Error unsupportedOperation(const std::string &What);

} // namespace culprit::interp
