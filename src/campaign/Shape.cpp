#include "Shape.h"

#include "culprit/ir/Module.h"
#include "culprit/support/Diagnostic.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace culprit::campaign {
namespace {

/// Found in nearly every kernel, the commonest first. All other operations rank above them.
constexpr StringRef Common[] = {"trunc",  "zext", "sext", "add",  "icmp", "and", "xor",
                                "select", "sub",  "or",   "lshr", "shl",  "mul", "ashr"};
constexpr size_t Casts = 3, LoopMachinery = 6;
constexpr StringRef Structures[] = {"loop",  "irreducible", "undef-phi", "switch",
                                    "stack", "shared",      "barrier",   "memory"};

size_t rarity(StringRef Ingredient) {
  return find(Common, Ingredient.split(':').first) - std::begin(Common);
}

bool isThreadId(StringRef Name) {
  return Name.contains(".sreg.") || Name.contains(".id.") || Name.contains("get_");
}

std::string callName(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration())
    return Call.getType()->isVoidTy() ? "" : "call";
  StringRef Name = Callee->getIntrinsicID() ? Intrinsic::getBaseName(Callee->getIntrinsicID())
                                            : Callee->getName();
  if (isThreadId(Name) || Name.contains("lifetime"))
    return "";
  Name.consume_front("llvm.");
  // The modes of these share their lowering, and so their bugs.
  for (StringRef Family : {"nvvm.shfl", "nvvm.vote"})
    if (Name.starts_with(Family))
      return Family.str();
  return Name.contains("barrier") ? "barrier" : Name.str();
}

/// Empty for plumbing.
std::string operationName(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return callName(*Call);
  if (isa<LoadInst, StoreInst, GetElementPtrInst, PHINode, AllocaInst, FenceInst>(I) ||
      I.isTerminator())
    return "";
  return I.getOpcodeName();
}

/// Empty for the 32-bit integers that most code has.
std::string typeClass(const Instruction &I) {
  SmallVector<Type *, 2> Types{I.getType()};
  if (isa<CastInst, CmpInst, CallBase, ExtractElementInst>(I) && I.getNumOperands() > 0)
    Types.insert(Types.begin(), I.getOperand(0)->getType());
  // Most targets do arithmetic on vectors lane by lane, with the bugs of the lanes' type.
  if (isa<BinaryOperator>(I) && I.getType()->isIntOrIntVectorTy() &&
      !I.getType()->isIntOrIntVectorTy(32))
    Types = {I.getType()->getScalarType()};
  if (any_of(Types, [](Type *Ty) { return Ty->isVectorTy(); }))
    return "vector";
  for (Type *Ty : Types)
    if (Ty->isIntegerTy() && !Ty->isIntegerTy(32) && !(Ty == I.getType() && isa<CmpInst>(I))) {
      unsigned Bits = Ty->getIntegerBitWidth();
      return Bits == 1 || (Bits >= 8 && isPowerOf2_32(Bits)) ? "i" + std::to_string(Bits) : "odd";
    }
  return "";
}

/// Of a global: empty if it holds only scalars of the usual sizes.
std::string contentClass(Type *Ty) {
  if (Ty->isVectorTy() || Ty->isPointerTy())
    return Ty->isVectorTy() ? ":vector" : ":pointer";
  if (Ty->isIntegerTy() && !is_contained({8U, 16U, 32U, 64U}, Ty->getIntegerBitWidth()))
    return ":odd";
  for (Type *Part : Ty->subtypes())
    if (std::string Class = contentClass(Part); !Class.empty())
      return Class;
  return "";
}

/// The constant that the instruction loads from, if it does.
const GlobalVariable *tableReadBy(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  const auto *Global =
      Load ? dyn_cast<GlobalVariable>(getUnderlyingObject(Load->getPointerOperand())) : nullptr;
  return Global && Global->isConstant() ? Global : nullptr;
}

std::string ingredient(const Instruction &I, Detail How) {
  if (const GlobalVariable *Table = tableReadBy(I))
    return "table" + contentClass(Table->getValueType());
  std::string Name = operationName(I);
  if (Name.empty() || How == Detail::Untyped || is_contained(Structures, Name))
    return Name;
  std::string Class = typeClass(I);
  return Class.empty() ? Name : Name + ":" + Class;
}

void addCycles(const Cycle &C, Names &Shape) {
  Shape.insert(C.isReducible() ? "loop" : "irreducible");
  for (const Cycle *Inner : C.children())
    addCycles(*Inner, Shape);
}

void addStructures(Function &F, Names &Shape) {
  CycleInfo Cycles;
  Cycles.compute(F);
  for (const Cycle *Outer : Cycles.toplevel_cycles())
    addCycles(*Outer, Shape);
  for (const Instruction &I : instructions(F)) {
    if (isa<PHINode>(I) && any_of(I.operands(), [](const Use &U) { return isa<UndefValue>(U); }))
      Shape.insert("undef-phi");
    if (isa<SwitchInst, AllocaInst>(I))
      Shape.insert(isa<SwitchInst>(I) ? "switch" : "stack");
  }
}

/// Drops what is there only to feed the rest: conversions, and the counting of loops.
Names essence(Names Shape) {
  bool Cyclic = Shape.contains("loop") || Shape.contains("irreducible");
  if (Shape.contains("irreducible"))
    Shape.erase("loop");
  Names Kept = Shape;
  std::erase_if(Kept, [&](const std::string &Name) {
    return rarity(Name) < (Cyclic ? LoopMachinery : Casts);
  });
  return Kept.empty() ? Shape : Kept;
}

/// All that a pass could change about one instruction alone.
std::string fingerprint(const Instruction &I) {
  std::string Text = operationName(I);
  raw_string_ostream Out(Text);
  Out << ' ' << *I.getType() << ' ' << I.getRawSubclassOptionalData();
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    Out << ' ' << Compare->getPredicate();
  for (const Value *Operand : I.operands())
    if (isa<Constant>(Operand) && !isa<GlobalValue>(Operand))
      Out << ' ' << *Operand;
    else
      Out << " _";
  return Text;
}

bool stepsCounter(const Value *V) {
  const auto *Step = dyn_cast<BinaryOperator>(V);
  return Step && Step->getOpcode() == Instruction::Add && isa<ConstantInt>(Step->getOperand(1)) &&
         any_of(Step->users(), [](const User *U) { return isa<PHINode>(U); });
}

/// Whether the instruction looks like one that ends a loop or keeps an index in bounds.
bool keepsKernelSafe(const Instruction &I) {
  if (isa<ICmpInst>(I)) {
    const Value *Left = I.getOperand(0);
    return stepsCounter(Left) || (isa<PHINode>(Left) && any_of(Left->users(), stepsCounter));
  }
  if (I.getOpcode() == Instruction::And || I.getOpcode() == Instruction::URem)
    if (const auto *Bound = dyn_cast<ConstantInt>(I.getOperand(1)))
      return Bound->getValue().ule(128);
  return stepsCounter(&I) || any_of(I.users(), [](const User *U) { return isa<GEPOperator>(U); });
}

/// It keeps the operands alive where it can, so that a bug in computing them still shows.
Value *substitute(Instruction &I) {
  IRBuilder<> B(&I);
  Type *Ty = I.getType();
  if (isa<SExtInst, ZExtInst>(I))
    return B.CreateIntCast(I.getOperand(0), Ty, /*isSigned=*/isa<ZExtInst>(I));
  if (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isIntOrIntVectorTy())
    return B.CreateTrunc(B.CreateXor(I.getOperand(0), I.getOperand(1)), Ty);
  Value *Mix = nullptr;
  for (Value *Operand : I.operands()) {
    if (Operand->getType() != Ty)
      continue;
    if (!Mix)
      Mix = Operand;
    else if (Ty->isIntOrIntVectorTy())
      Mix =
          I.getOpcode() == Instruction::Xor ? B.CreateAdd(Mix, Operand) : B.CreateXor(Mix, Operand);
  }
  return Mix ? Mix : Constant::getNullValue(Ty);
}

} // namespace

Names shapeOf(std::string_view Ir, Detail How) {
  ir::OwnedModule M = ir::parse(Ir);
  Names Shape;
  for (Function &F : *M) {
    if (F.isDeclaration())
      continue;
    addStructures(F, Shape);
    for (const Instruction &I : instructions(F))
      Shape.insert(ingredient(I, How));
  }
  for (const GlobalVariable &Global : M->globals())
    Shape.insert((Global.isConstant() ? "table" : "shared") + contentClass(Global.getValueType()));
  Shape.erase("");
  return Shape.empty() ? Names{"memory"} : essence(std::move(Shape));
}

std::optional<Names> shapeOfChange(std::string_view Before, std::string_view After) try {
  if (Before.empty() || After.empty())
    return std::nullopt;
  std::multiset<std::string> Survivors;
  ir::OwnedModule New = ir::parse(After), Old = ir::parse(Before);
  for (const Function &F : *New)
    for (const Instruction &I : instructions(F))
      Survivors.insert(fingerprint(I));
  Names Replaced;
  for (const Function &F : *Old)
    for (const Instruction &I : instructions(F))
      if (Survivors.extract(fingerprint(I)).empty())
        Replaced.insert(ingredient(I, Detail::Untyped));
  Replaced.erase("");
  return Replaced.empty() ? shapeOf(Before, Detail::Untyped) : essence(std::move(Replaced));
} catch (const Error &) {
  return std::nullopt;
}

std::optional<std::string> triggerOf(const Names &Shape) {
  std::optional<std::string> Rarest;
  auto Rank = [](StringRef Name) { return std::pair(rarity(Name), Name.contains(':')); };
  for (const std::string &Name : Shape)
    if (!is_contained(Structures, StringRef(Name).split(':').first) &&
        (!Rarest || Rank(Name) > Rank(*Rarest)))
      Rarest = Name;
  return Rarest;
}

std::optional<ir::Case> without(const ir::Case &C, const Names &Triggers, unsigned Llvm) {
  ir::OwnedModule M = ir::parse(C.Ir);
  std::vector<Instruction *> Sites;
  for (Function &F : *M)
    for (Instruction &I : instructions(F))
      if ((Triggers.contains(ingredient(I, Detail::Typed)) ||
           Triggers.contains(ingredient(I, Detail::Untyped))) &&
          !I.getType()->isPointerTy() && !keepsKernelSafe(I))
        Sites.push_back(&I);
  if (Sites.empty())
    return std::nullopt;
  for (Instruction *I : Sites) {
    if (!I->getType()->isVoidTy())
      I->replaceAllUsesWith(substitute(*I));
    I->eraseFromParent();
  }
  // They were true of the old values.
  for (Function &F : *M)
    for (Instruction &I : instructions(F))
      if (!isa<GetElementPtrInst>(I))
        I.dropPoisonGeneratingFlags();
  ir::Case Changed = C;
  Changed.Ir = ir::print(*M, Llvm);
  return Changed;
}

} // namespace culprit::campaign
