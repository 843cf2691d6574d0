// The reductions as they apply to PTX. Each has the name, and so the place in the plan, of the one
// that does the like to IR.
//
// They edit the PTX's own statements, so the result has been through no compiler. A candidate is
// launched only if the interpreter saw it end and found it valid, and if it reads no more unwritten
// registers than before. Calls are removed but not inlined.
#include "ptx/PtxItem.h"
#include "steps/Launch.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;
using culprit::ptx::Operand;
using culprit::ptx::Statement;

namespace culprit::reduce {
namespace {

using Site = PtxBody::Site;

/// Calls `Visit` for each instruction. It gives an edit of that site, or null for none.
using SiteEdit = std::function<void(Statement &)>;
void offer(PtxItem &D, EditList &Edits,
           function_ref<SiteEdit(PtxBody &, Site &, Statement &)> Visit) {
  for (PtxBody &Body : D.bodies())
    for (Site &At : Body.Sites)
      if (SiteEdit Edit = At.instruction() ? Visit(Body, At, *At.instruction()) : nullptr)
        Edits.add(At.Key, [&At, Edit] {
          if (At.instruction())
            Edit(*At.instruction());
        });
}

SiteEdit erasing(Site &At) {
  return [&At](Statement &) { At.Now.clear(); };
}

SiteEdit unguarding() {
  return [](Statement &S) { S.Guard.reset(); };
}

std::string bitType(unsigned Bits) { return Bits == 1 ? "pred" : fmt::format("b{}", Bits); }

/// Of the one register that the instruction writes; else 0.
unsigned resultBits(const PtxBody &Body, const Statement &S) {
  unsigned Bits = hasResult(S) ? Body.bitsOf(S.Operands[0]) : 0;
  return Bits <= 64 ? Bits : 0;
}

unsigned bitsOfLastType(const Statement &S) {
  return S.types().empty() ? 0 : ptx::bitsOfType(S.types().back());
}

bool isOnlyWriter(PtxBody &Body, const Statement &S) {
  return !S.Guard && Body.Writers[S.Operands[0].Name].size() == 1;
}

bool isLiteralMove(const Statement &S) {
  return S.opcode() == "mov" && S.Operands[1].Form != Operand::Kind::Name &&
         S.Operands[1].Items.empty();
}

void becomeMove(Statement &S, unsigned Bits, Operand From) {
  S.Name = "mov." + bitType(Bits);
  S.Operands = {S.Operands[0], std::move(From)};
}

Operand literal(uint64_t Bits) { return {.Form = Operand::Kind::Integer, .Bits = Bits}; }

void becomeInput(PtxItem &D, Statement &S, const APInt &Value) {
  S.Name = "ld.param." + bitType(Value.getBitWidth());
  // As bits, since a number would be converted if the register is used as a float.
  launch::Arg Given{launch::Arg::Bits{toString(Value, 16, false)}};
  S.Operands = {S.Operands[0], D.addParameter(Value.getBitWidth(), Given)};
}

const ConstantInt *observed(PtxItem &D, PtxBody &Body, const Site &At, const Statement &S) {
  const History *H = resultBits(Body, S) ? D.history(At.Operation) : nullptr;
  return H ? dyn_cast_or_null<ConstantInt>(H->Value) : nullptr;
}

void findUnvariedGuards(PtxItem &D, EditList &Edits) {
  offer(D, Edits, [&](PtxBody &, Site &At, Statement &S) -> SiteEdit {
    const History *H = D.history(At.Branch);
    if (!H || H->Taken.size() != 1)
      return nullptr;
    return H->Taken[0] == At.Branch->getSuccessor(S.Guard->Negated) ? unguarding() : erasing(At);
  });
}

void findGuardsToDrop(PtxItem &D, EditList &Edits) {
  offer(D, Edits, [](PtxBody &, Site &, Statement &S) { return S.Guard ? unguarding() : nullptr; });
}

void findGuardedStatements(PtxItem &D, EditList &Edits) {
  offer(D, Edits,
        [](PtxBody &, Site &At, Statement &S) { return S.Guard ? erasing(At) : nullptr; });
}

/// Also one of several writes of a register.
void findPtxEffects(PtxItem &D, EditList &Edits) {
  offer(D, Edits, [](PtxBody &Body, Site &At, Statement &S) {
    bool EndsBody = S.opcode() == "ret" && &At == &Body.Sites.back();
    bool Rewrites = hasResult(S) && Body.Writers[S.Operands[0].Name].size() > 1;
    return !EndsBody && (!isPure(S) || Rewrites) ? erasing(At) : nullptr;
  });
}

void eraseOutputsExcept(PtxItem &D, const Instruction *Kept) {
  for (PtxBody &Body : D.bodies())
    for (Site &At : Body.Sites)
      if (At.Operation != Kept && D.lifted().profile()->OutputWrites.contains(At.Operation) &&
          At.instruction() && !hasResult(*At.instruction()))
        At.Now.clear();
}

/// Leaves one store of a wrong value, and so only what that depends on.
void findPtxSlices(PtxItem &D, EditList &Edits) {
  constexpr size_t MostTried = 4;
  if (const Profile *P = D.lifted().profile())
    for (auto [Index, Write] : enumerate(ArrayRef(P->WrongWrites).take_front(MostTried)))
      Edits.add(Index, [&D, Write] { eraseOutputsExcept(D, Write); });
}

/// Stores the register to a buffer of its own, in place of all other outputs.
void storeInstead(PtxItem &D, PtxBody &Body, Site &At) {
  Statement Defining = At.Now[0];
  unsigned Bits = Body.bitsOf(Defining.Operands[0]);
  eraseOutputsExcept(D, nullptr);
  std::string Name = D.lifted().unusedBufferName("out");
  // The first type is that of the result.
  std::string Type = fmt::format("f{}", Bits);
  if (Defining.types().empty() || Defining.types().front() != Type)
    Type = fmt::format("u{}", Bits);
  D.lifted().launch().Buffers.push_back(
      {Name, *launch::parseElementType(Type), Bytes(std::string(Bits / 8, '\0'))});
  Operand Pointer = Body.addRegister(64);
  At.Now.push_back({.Name = "ld.param.u64",
                    .Operands = {Pointer, D.addParameter(64, {launch::Arg::Address{Name}})},
                    .Block = Defining.Block});
  At.Now.push_back(
      {.Name = "st." + bitType(Bits),
       .Operands = {{.Form = Operand::Kind::Address, .Items = {Pointer}}, Defining.Operands[0]},
       .Block = Defining.Block});
}

/// The values shortly before a wrong store, the earliest first.
void findEarlierValues(PtxItem &D, EditList &Edits) {
  constexpr size_t MostTried = 8;
  const Profile *P = D.lifted().profile();
  for (PtxBody &Body : D.bodies()) {
    if (!P || P->Threads != 1 || !D.canAddParameterTo(Body))
      continue;
    SetVector<Site *> Found;
    for (Site &At : Body.Sites)
      if (is_contained(P->WrongWrites, At.Operation) && Found.empty())
        Found.insert(&At);
    for (size_t Next = 0; Next < std::min(Found.size(), MostTried); ++Next)
      forEachRead(Found[Next]->Now[0],
                  [&](Operand &From) { Found.insert_range(Body.Writers[From.Name]); });
    for (Site *At : reverse(Found))
      if (resultBits(Body, At->Now[0]) >= 8 && observed(D, Body, *At, At->Now[0]))
        Edits.add(At->Key, [&D, &Body, At] { storeInstead(D, Body, *At); });
  }
}

void findPtxInputs(PtxItem &D, EditList &Edits) {
  offer(D, Edits, [&](PtxBody &Body, Site &At, Statement &S) -> SiteEdit {
    const ConstantInt *Value = observed(D, Body, At, S);
    bool IsInput = S.opcode() == "ld" && S.has("param") && S.Block == 0 &&
                   bitsOfLastType(S) == resultBits(Body, S);
    if (!Value || Value->getBitWidth() == 1 || !D.canAddParameterTo(Body) || IsInput ||
        isLiteralMove(S))
      return nullptr;
    return [&D, Value](Statement &Now) { becomeInput(D, Now, Value->getValue()); };
  });
}

/// The value that it had or, where that is not known, zero.
void findPtxConstants(PtxItem &D, EditList &Edits) {
  offer(D, Edits, [&](PtxBody &Body, Site &At, Statement &S) -> SiteEdit {
    unsigned Bits = resultBits(Body, S);
    const ConstantInt *Value = observed(D, Body, At, S);
    if (!Bits || isLiteralMove(S) || (!Value && D.history(At.Operation)))
      return nullptr;
    return
        [=](Statement &Now) { becomeMove(Now, Bits, literal(Value ? Value->getZExtValue() : 0)); };
  });
}

/// Whether PTX lets the instruction have a literal of this many bits for a source.
bool takesLiteral(const Statement &S, unsigned Bits) {
  return Bits >= 16 && (Bits > 16 || !StringRef(S.Name).contains("f16")) &&
         !StringRef(S.Name).contains("x2") && (isPure(S) || S.opcode() == "st") &&
         !S.opcode().starts_with("cvt") && S.opcode() != "ld" && bitsOfLastType(S) == Bits;
}

/// Moves a literal into the instructions that read it.
void findLiteralMoves(PtxItem &D, EditList &Edits) {
  offer(D, Edits, [](PtxBody &Body, Site &, Statement &S) -> SiteEdit {
    unsigned Bits = resultBits(Body, S);
    if (!Bits || !isLiteralMove(S) || !isOnlyWriter(Body, S))
      return nullptr;
    return [&Body, Bits](const Statement &Move) {
      Body.replaceReads(Move.Operands[0].Name, [&](Statement &User, Operand &Read) {
        if (!takesLiteral(User, Bits) ||
            none_of(User.Operands, [&](auto &O) { return &O == &Read; }))
          return;
        Read = literal(Move.Operands[1].Bits);
        if (User.types().back().starts_with("f"))
          Read.Form = Bits == 32 ? Operand::Kind::Single : Operand::Kind::Double;
      });
    };
  });
}

/// An instruction gives way to one of its sources.
template <unsigned Index> void findSources(PtxItem &D, EditList &Edits) {
  offer(D, Edits, [](PtxBody &Body, Site &At, Statement &S) -> SiteEdit {
    unsigned Bits = resultBits(Body, S);
    if (!Bits || S.Operands.size() <= Index || Body.bitsOf(S.Operands[Index]) != Bits ||
        S.opcode() == "cvta")
      return nullptr;
    // A register of another type may not suit the instructions that read this one.
    bool Renames = isOnlyWriter(Body, S) && Body.Registers[S.Operands[0].Name].Type ==
                                                Body.Registers[S.Operands[Index].Name].Type;
    if (!Renames && S.opcode() == "mov")
      return nullptr;
    return [&Body, &At, Bits, Renames](Statement &Now) {
      Operand Result = Now.Operands[0], Source = {.Name = Now.Operands[Index].Name};
      if (!Renames)
        return becomeMove(Now, Bits, Source);
      At.Now.clear();
      Body.replaceReads(Result.Name, [&](Statement &, Operand &Read) { Read.Name = Source.Name; });
    };
  });
}

/// Leaves one group: the `volume(Block)` threads that hold the focus thread.
void pinSpecialRegisters(PtxItem &D, const launch::Dim3 &Block) {
  size_t Count = launch::volume(Block), First = D.lifted().profile()->FocusNumber / Count * Count;
  for (PtxBody &Body : D.bodies())
    for (Site &At : Body.Sites) {
      Statement *S = At.instruction();
      const History *H = S && observed(D, Body, At, *S) ? D.history(At.Operation) : nullptr;
      if (!H || !H->Steady || !cast<CallInst>(At.Operation)->arg_empty() || isLiteralMove(*S) ||
          !isPure(*S))
        continue;
      const APInt &Start = H->valueIn(First)->getUniqueInteger();
      if (any_of(seq(First, First + Count),
                 [&](size_t Thread) { return H->valueIn(Thread) != H->valueIn(First); })) {
        // Ids count up from zero in the new launch.
        if (!Start.isZero() && Start.getBitWidth() >= 16)
          At.Now.push_back(
              {.Name = fmt::format("add.s{}", Start.getBitWidth()),
               .Operands = {S->Operands[0], S->Operands[0], literal(Start.getZExtValue())},
               .Block = S->Block});
      } else if (D.canAddParameterTo(Body) && Start.getBitWidth() > 1) {
        becomeInput(D, *S, Start);
      } else {
        becomeMove(*S, Start.getBitWidth(), literal(Start.getZExtValue()));
      }
    }
  D.lifted().launch().Main.Grid = {1, 1, 1};
  D.lifted().launch().Main.Block = Block;
  D.lifted().launch().CheckGroups.clear();
}

void findPtxLaunches(PtxItem &D, EditList &Edits) {
  listSmallerLaunches(D.lifted(), Edits,
                      [&D](const launch::Dim3 &Block) { pinSpecialRegisters(D, Block); });
}

constexpr std::pair<std::string_view, void (*)(PtxItem &, EditList &)> PtxSteps[] = {
    {"clean-up", [](PtxItem &, EditList &Edits) { Edits.add("nothing", [] {}); }},
    {"launch", findPtxLaunches},
    {"never-ran", findUnvariedGuards},
    {"slice", findPtxSlices},
    {"effects", findPtxEffects},
    {"inputs", findPtxInputs},
    {"earlier-outputs", findEarlierValues},
    {"branches", findGuardsToDrop},
    {"other-branches", findGuardedStatements},
    {"equal-values", findLiteralMoves},
    {"first-operands", findSources<1>},
    {"second-operands", findSources<2>},
    {"other-values", findSources<3>},
    {"constants", findPtxConstants},
};

} // namespace

void findEdits(const Reduction &R, PtxItem &D, EditList &Edits) {
  for (auto [Name, Find] : PtxSteps)
    if (Name == R.Name)
      return Find(D, Edits);
  if (R.has(Trait::OfLaunch))
    R.Find(D.lifted(), Edits);
}

} // namespace culprit::reduce
