// Branches, loops and jumps. Every cycle passes a counter that only its own test touches, so every
// kernel ends wherever the jumps lead.
#include "Body.h"

using namespace llvm;

namespace culprit::generate {
namespace {

constexpr unsigned MaxNesting = 4, MaxLoopDepth = 3, MaxLabelsAhead = 3;

bool mayNest(const Body &C) { return C.Nesting < MaxNesting && C.Budget > 8; }

void nested(Body &C, unsigned MaxStatements) {
  ++C.Nesting;
  statements(C, C.D.between(1, MaxStatements));
  --C.Nesting;
}

void branchOn(Body &C, Value *Condition, BasicBlock *Then, BasicBlock *Otherwise) {
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (Compare && Compare->use_empty() && !is_contained(C.Recent, Compare) && C.D.percent(30)) {
    Compare->setPredicate(Compare->getInversePredicate());
    std::swap(Then, Otherwise);
  }
  C.B.CreateCondBr(Condition, Then, Otherwise);
}

/// Goes to `Target` on a random condition, at once or after a statement.
void maybeGoTo(Body &C, BasicBlock *Target) {
  Value *Condition = condition(C, 0);
  if (C.D.percent(65) || !mayNest(C)) {
    BasicBlock *Stay = C.newBlock("stay");
    branchOn(C, Condition, Target, Stay);
    C.enter(Stay);
    return;
  }
  when(C, Condition, [&] {
    nested(C, 1);
    C.B.CreateBr(Target);
  });
}

/// How a loop counts: from `Start` by `Step` while `Predicate` holds against `Limit`.
struct Counting {
  Value *Start, *Limit;
  int Step;
  CmpInst::Predicate Predicate;
  bool NeverWraps;
};

Counting chooseCounting(Body &C, Value *Trips, bool Enterable, bool MayDiverge) {
  Type *Ty = Trips->getType();
  auto Number = [&](int N) { return ConstantInt::getSigned(Ty, N); };
  // A loop that is entered again and again counts on each time, and a narrow counter could wrap.
  bool NeverWraps = !Enterable || Ty->getIntegerBitWidth() >= 32;
  unsigned Kind = C.D.below(Enterable ? 7 : 10);
  if (Kind < 4)
    return {Number(C.D.pick({0, 0, 0, 1})), Trips, C.D.pick({1, 1, 1, 2}),
            C.D.pick({CmpInst::ICMP_SLT, CmpInst::ICMP_SLT, CmpInst::ICMP_ULT, CmpInst::ICMP_SLE}),
            NeverWraps};
  if (Kind < 7)
    return {Trips, Number(0), C.D.pick({-1, -1, -1, -2}),
            C.D.pick({CmpInst::ICMP_SGT, CmpInst::ICMP_SGT, CmpInst::ICMP_SGE}), NeverWraps};
  // From anywhere, through any limit of the type, to an end that is at least one step away.
  Value *Start = MayDiverge && C.D.percent(50) ? value(C, Ty, 0) : C.P.constant(Ty);
  int Step = C.D.pick({1, 1, -1, 2, 3, -4, 7});
  Value *Length = C.B.CreateMul(C.B.CreateAdd(Trips, Number(1)), Number(Step));
  return {Start, C.B.CreateAdd(Start, Length), Step, CmpInst::ICMP_NE, false};
}

Value *tripCount(Body &C) {
  unsigned Kind = C.D.below(100);
  if (Kind < 20 && !C.Uniforms.empty())
    return C.Uniforms.front();
  if (Kind >= 20 && Kind < 45)
    return C.B.getInt32(C.D.between(1, C.Loops.empty() ? 9 : 4));
  Value *Any = Kind < 60 && C.Thread ? C.Thread : value(C, C.B.getInt32Ty(), 0);
  return C.B.CreateAnd(Any, C.Loops.empty() ? C.D.pick({3, 7}) : 3);
}

void switchArm(Body &C, Variable Chosen) {
  if (Chosen)
    C.write(Chosen, C.D.percent(80) ? C.P.constant(Chosen->getAllocatedType())
                                    : value(C, Chosen->getAllocatedType(), 0));
  else
    nested(C, 1);
}

/// Where a switch may lead besides its own arms.
BasicBlock *sideExit(Body &C) {
  if (C.Loops.empty() || !C.D.has(Feature::Exits) || C.D.percent(70))
    return nullptr;
  LoopScope Scope = C.D.pick(C.Loops);
  return C.D.percent(60) ? Scope.Break : Scope.Continue;
}

} // namespace

void when(Body &C, Value *Condition, function_ref<void()> Then) {
  BasicBlock *Taken = C.newBlock("then"), *Join = C.newBlock("join");
  branchOn(C, Condition, Taken, Join);
  C.enter(Taken);
  Then();
  C.enter(Join);
}

Variable declareFuel(Body &C, bool Refill) {
  if (!C.Fuel)
    return nullptr;
  Variable Fuel = C.declare(C.Fuel, "fuel");
  if (Refill)
    C.write(Fuel, C.Fuel);
  return Fuel;
}

void jumpBack(Body &C, BasicBlock *To, Variable Fuel, BasicBlock *Otherwise) {
  // The phis at the top of the cycle.
  C.Budget -= 4;
  if (!Fuel) {
    C.B.CreateBr(To);
    return;
  }
  Value *Left = C.B.CreateAdd(C.read(Fuel), C.B.getInt32(-1));
  C.write(Fuel, Left);
  C.B.CreateCondBr(C.B.CreateICmpSGT(Left, C.B.getInt32(0)), To, Otherwise);
}

void countedLoop(Body &C, Value *Trips, bool Enterable, bool MayDiverge,
                 function_ref<void(const LoopScope &)> Inside) {
  IntegerType *Ty = C.P.scalarType();
  if (Ty->getBitWidth() < 8 || Ty->getBitWidth() > 64 || C.D.percent(40))
    Ty = C.B.getInt32Ty();
  if (auto *Fixed = dyn_cast<ConstantInt>(Trips))
    Trips = ConstantInt::get(Ty, Fixed->getZExtValue());
  Counting How = chooseCounting(C, C.B.CreateZExtOrTrunc(Trips, Ty), Enterable, MayDiverge);
  Variable Counter = C.declare(ConstantInt::get(Ty, C.D.below(4)), "i");
  Variable Limit = C.declare(isa<Constant>(How.Limit) ? How.Limit : ConstantInt::get(Ty, 2), "end");
  C.write(Counter, How.Start);
  C.write(Limit, How.Limit);
  Variable Fuel = declareFuel(C, /*Refill=*/true);
  C.Counters.push_back(Counter);

  BasicBlock *Top = C.newBlock("loop");
  LoopScope Scope{C.newBlock("latch"), C.newBlock("done"), Enterable};
  auto Test = [&](Value *Count) {
    BasicBlock *Again = C.newBlock("again");
    branchOn(C, C.B.CreateICmp(How.Predicate, Count, C.read(Limit)), Again, Scope.Break);
    C.enter(Again);
  };
  bool TestsFirst = C.D.percent(50);
  C.enter(Top);
  if (TestsFirst)
    Test(C.read(Counter));
  Inside(Scope);
  C.enter(Scope.Continue);
  Value *Old = C.read(Counter);
  bool Flagged = How.NeverWraps && C.D.has(Feature::Flags) && C.D.percent(70);
  Value *New = C.B.CreateAdd(Old, ConstantInt::getSigned(Ty, How.Step), "",
                             /*HasNUW=*/Flagged && How.Step > 0, /*HasNSW=*/Flagged);
  C.write(Counter, New);
  if (!TestsFirst)
    Test(C.D.percent(25) ? Old : New);
  jumpBack(C, Top, Fuel, Scope.Break);
  C.enter(Scope.Break);
}

bool loop(Body &C) {
  if (!mayNest(C) || C.Loops.size() >= MaxLoopDepth)
    return false;
  bool Enterable = C.D.has(Feature::Jumps) && C.D.percent(85);
  countedLoop(C, tripCount(C), Enterable, /*MayDiverge=*/true, [&](const LoopScope &Scope) {
    C.Loops.push_back(Scope);
    nested(C, 4);
    C.Loops.pop_back();
  });
  return true;
}

bool branch(Body &C) {
  if (!mayNest(C))
    return false;
  Value *Condition = condition(C, C.D.percent(25));
  if (C.D.percent(55)) {
    when(C, Condition, [&] { nested(C, 3); });
    return true;
  }
  BasicBlock *Then = C.newBlock("then"), *Else = C.newBlock("else"), *Join = C.newBlock("join");
  branchOn(C, Condition, Then, Else);
  C.enter(Then);
  nested(C, 2);
  C.B.CreateBr(Join);
  C.enter(Else);
  nested(C, 2);
  C.enter(Join);
  return true;
}

bool multiwayBranch(Body &C) {
  IntegerType *Ty = C.P.scalarType();
  if (!mayNest(C) || Ty->getBitWidth() < 4 || Ty->getBitWidth() > 64)
    return false;
  unsigned Range = C.D.pick({4, 8, 8, 16});
  APInt Lowest =
      C.D.percent(70) ? APInt::getZero(Ty->getBitWidth()) : C.D.edgeValue(Ty->getBitWidth());
  Value *Selector = value(C, Ty, 0);
  if (C.D.percent(85))
    Selector = C.B.CreateAnd(Selector, Range - 1);
  if (!Lowest.isZero())
    Selector = C.B.CreateAdd(Selector, C.B.getInt(Lowest));
  // Arms that only choose a constant are what compilers turn into tables and bit tests.
  Variable Chosen = C.D.percent(40) ? C.declare(C.P.constant(C.P.scalarType()), "case") : nullptr;

  std::vector<BasicBlock *> Arms(C.D.between(2, Chosen ? 5 : 3));
  for (BasicBlock *&Arm : Arms)
    Arm = C.newBlock("case");
  BasicBlock *Join = C.newBlock("join");
  SwitchInst *Switch = C.B.CreateSwitch(Selector, C.D.percent(50) ? Arms.back() : Join);
  unsigned Start = C.D.below(Range), Stride = C.D.pick({1, 1, 3, 5});
  for (unsigned I = 0, Cases = C.D.between(Arms.size(), 8); I < std::min(Cases, Range); ++I) {
    BasicBlock *Target = I < Arms.size() ? Arms[I] : sideExit(C);
    Switch->addCase(C.B.getInt(Lowest + (Start + I * Stride) % Range),
                    Target ? Target : C.D.pick(Arms));
  }
  for (size_t I = 0; I < Arms.size(); ++I) {
    C.enter(Arms[I]);
    switchArm(C, Chosen);
    bool NextIsReached = I + 1 == Arms.size() || Arms[I + 1]->hasNPredecessorsOrMore(1);
    if (NextIsReached && C.D.percent(75))
      C.B.CreateBr(Join);
  }
  C.enter(Join);
  if (Chosen)
    absorb(C, C.read(Chosen));
  return true;
}

bool leave(Body &C) {
  if (C.Return && C.Nesting > 0 && C.D.percent(10)) {
    when(C, condition(C, 0), C.Return);
    return true;
  }
  if (C.Loops.empty())
    return false;
  LoopScope Scope = C.D.percent(60) ? C.Loops.back() : C.D.pick(C.Loops);
  maybeGoTo(C, C.D.percent(65) ? Scope.Break : Scope.Continue);
  return true;
}

bool jumpAhead(Body &C) {
  if (C.LabelsAhead.empty() || (C.LabelsAhead.size() < MaxLabelsAhead && C.D.percent(70)))
    C.LabelsAhead.push_back(C.newBlock("label"));
  // The statement before the jump might place the label, and so close a cycle with no counter.
  BasicBlock *Target = C.LabelsAhead.back();
  C.LabelsAhead.pop_back();
  maybeGoTo(C, Target);
  C.LabelsAhead.push_back(Target);
  return true;
}

bool jumpBehind(Body &C) {
  if (C.LabelsBehind.empty())
    return false;
  BasicBlock *Target = C.D.pick(C.LabelsBehind);
  Variable Left = C.declare(C.B.getInt32(C.D.between(2, 4)), "left");
  BasicBlock *Count = C.newBlock("count"), *Back = C.newBlock("back"), *Stay = C.newBlock("stay");
  if (C.D.percent(70))
    branchOn(C, condition(C, 0), Count, Stay);
  C.enter(Count);
  Value *Less = C.B.CreateAdd(C.read(Left), C.B.getInt32(-1));
  C.write(Left, Less);
  C.B.CreateCondBr(C.B.CreateICmpSGT(Less, C.B.getInt32(0)), Back, Stay);
  C.enter(Back);
  jumpBack(C, Target, declareFuel(C, /*Refill=*/false), Stay);
  C.enter(Stay);
  C.Counters.push_back(Left);
  return true;
}

void maybePlaceLabel(Body &C) {
  if (!C.D.has(Feature::Jumps) ||
      !all_of(C.Loops, [](const LoopScope &Scope) { return Scope.Enterable; }))
    return;
  BasicBlock *Label = nullptr;
  if (!C.LabelsAhead.empty() && C.D.percent(C.Loops.empty() ? 15 : 45)) {
    Label = C.LabelsAhead.front();
    C.LabelsAhead.erase(C.LabelsAhead.begin());
  } else if (C.D.percent(12)) {
    Label = C.newBlock("label");
  } else {
    return;
  }
  C.enter(Label);
  C.LabelsBehind.push_back(Label);
}

} // namespace culprit::generate
