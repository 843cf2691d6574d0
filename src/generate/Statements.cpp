// The choice among statements, and those that only assign.
#include "Body.h"

using namespace llvm;

namespace culprit::generate {
namespace {

bool assign(Body &C) {
  Variable V = C.D.pick(C.Variables);
  Value *New = value(C, V->getAllocatedType(), C.D.pick({1, 1, 2, 2, 3}));
  // Overwriting throws earlier work away, so it is rare, and only where some threads skip it.
  if (C.Nesting == 0 || C.D.percent(80)) {
    auto Op = C.D.pick({Instruction::Add, Instruction::Add, Instruction::Xor, Instruction::Sub});
    New = C.B.CreateBinOp(Op, C.read(V), New);
  }
  C.write(V, New);
  return true;
}

bool accumulate(Body &C) {
  Type *Ty = C.P.anyType();
  absorb(C, value(C, Ty, C.D.between(1, 2)));
  return true;
}

/// Copies give phis that lag behind one another, or swap, and that need no instruction.
bool copy(Body &C) {
  Variable To = C.D.pick(C.Variables);
  Variable From = C.D.pick(C.Variables);
  if (C.Nesting == 0 || To == From || To->getAllocatedType() != From->getAllocatedType())
    return false;
  Value *Old = C.read(To);
  C.write(To, C.read(From));
  C.write(From, C.D.percent(50) ? Old : C.B.CreateAdd(Old, C.P.constant(Old->getType())));
  return true;
}

/// A second induction variable or a reduction, whose final value has a closed form.
bool step(Body &C) {
  if (C.Loops.empty())
    return false;
  Variable V = C.D.pick(C.Variables);
  Type *Ty = V->getAllocatedType();
  Value *By = C.D.percent(60) ? C.P.constant(Ty) : value(C, Ty, 0);
  auto Op = C.D.pick({Instruction::Add, Instruction::Add, Instruction::Sub, Instruction::Mul});
  C.write(V, C.B.CreateBinOp(Op, C.read(V), By));
  return true;
}

void useOptional(Body &C, const Optional &O) {
  Value *Valid = C.read(O.Valid);
  Type *Ty = O.Absent->getType();
  if (C.D.percent(55))
    when(C, Valid, [&] { absorb(C, C.read(O.Value)); });
  else if (Value *Maybe = C.read(O.Value); C.D.percent(70) || isa<PoisonValue>(O.Absent))
    absorb(C, C.B.CreateSelect(Valid, Maybe, C.P.constant(Ty)));
  else
    absorb(C, C.B.CreateAnd(Maybe, C.B.CreateSelect(Valid, Constant::getAllOnesValue(Ty),
                                                    Constant::getNullValue(Ty))));
}

bool touchOptional(Body &C) {
  if (C.Optionals.empty())
    return false;
  Optional O = C.D.pick(C.Optionals);
  Type *Ty = O.Absent->getType();
  auto Define = [&] {
    C.write(O.Value, value(C, Ty, C.D.below(2)));
    C.write(O.Valid, C.B.getTrue());
  };
  unsigned Kind = O.Valid->hasOneUse() ? 0 : C.D.below(10);
  if (Kind < 3 && C.Nesting > 0) {
    Define();
  } else if (Kind < 3) {
    when(C, condition(C, 0), Define);
  } else if (Kind == 3 && C.Nesting > 0) {
    useOptional(C, O);
    C.write(O.Value, O.Absent);
    C.write(O.Valid, C.B.getFalse());
  } else if (Kind == 4) {
    Value *Old = C.read(O.Value);
    C.write(O.Value, C.B.CreateAdd(Old, C.P.constant(Ty)));
  } else {
    useOptional(C, O);
  }
  return true;
}

constexpr Rule<bool(Body &)> StatementRules[] = {
    {Feature::Basic, 24, assign},
    {Feature::Basic, 10, accumulate},
    {Feature::Basic, 8, copy},
    {Feature::Basic, 8, step},
    {Feature::Basic, 12, branch},
    {Feature::Loops, 16, loop},
    {Feature::Switches, 9, multiwayBranch},
    {Feature::Exits, 20, leave},
    {Feature::Jumps, 14, jumpAhead},
    {Feature::Jumps, 7, jumpBehind},
    {Feature::Undef, 24, touchOptional},
    {Feature::Basic, 12, store},
    {Feature::Memory, 8, storePieces},
    {Feature::Memory, 6, updateInPlace},
    {Feature::Memory, 3, copyBytes},
    {Feature::Memory, 4, sweep},
    {Feature::Spaces, 12, movePointer},
    {Feature::Aggregates, 12, updateAggregate},
    {Feature::Calls, 14, callHelper},
    {Feature::Atomics, 14, atomic},
};

} // namespace

void statements(Body &C, unsigned Count) {
  do {
    maybePlaceLabel(C);
    while (!C.D.choose(StatementRules).Make(C)) {
    }
  } while (--Count && C.Budget > 0);
}

void closedStretch(Body &C, int Reserve) {
  do
    statements(C, 1);
  while (C.Budget > Reserve);
  for (BasicBlock *Label : std::exchange(C.LabelsAhead, {}))
    C.enter(Label);
  C.LabelsBehind.clear();
}

void declareOptionals(Body &C) {
  for (unsigned Left = C.D.between(1, 2); Left; --Left) {
    Type *Ty = C.P.anyType();
    Constant *Absent = C.D.percent(60) ? UndefValue::get(Ty) : PoisonValue::get(Ty);
    C.Optionals.push_back({C.declare(Absent, "maybe"), C.declare(C.B.getFalse(), "valid"), Absent});
  }
}

void absorbOptionals(Body &C) {
  for (const Optional &O : C.Optionals)
    if (!O.Valid->hasOneUse())
      useOptional(C, O);
}

} // namespace culprit::generate
