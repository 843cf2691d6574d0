#include "Tracer.h"

#include "Decode.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace culprit::emu {
namespace {

constexpr size_t MostInstructions = 24;
constexpr size_t MostBranches = 2;
constexpr size_t MostValues = 8;

} // namespace

void Tracer::begin(const Instruction &I) { Steps.push_back({&I, {}, {}, {}}); }

void Tracer::read(Location From, uint32_t Value) {
  Step &Now = Steps.back();
  if (From.Is != Location::Kind::Memory &&
      none_of(Now.Reads, [&](const Access &Seen) { return Seen.At.key() == From.key(); }))
    Now.Reads.push_back({From, Value});
  // Another value than was written means that a lane which we do not follow wrote in between.
  const auto Found = Origins.find(From.key());
  if (Found != Origins.end() && Found->second.Value == Value &&
      !is_contained(Now.Producers, Found->second.Step))
    Now.Producers.push_back(Found->second.Step);
}

void Tracer::wrote(Location To, uint32_t Value) {
  Origins[To.key()] = {Steps.size() - 1, Value};
  if (To.Is == Location::Kind::Memory)
    return;
  std::vector<Access> &Writes = Steps.back().Writes;
  llvm::erase_if(Writes, [&](const Access &Earlier) { return Earlier.At.key() == To.key(); });
  Writes.push_back({To, Value});
}

std::string Tracer::describe(const std::vector<Access> &Accesses) const {
  std::vector<std::string> Parts;
  for (const auto &[At, Value] : Accesses) {
    if (Parts.size() == MostValues) {
      Parts.emplace_back("...");
      break;
    }
    const bool Scalar = At.Is == Location::Kind::Scalar;
    Parts.push_back(
        fmt::format("{}{}={:#x}", Scalar ? reg::scalarName(At.Index) : reg::vectorName(At.Index),
                    Scalar || At.Lane == Lane ? "" : fmt::format("[lane {}]", At.Lane), Value));
  }
  return culprit::join(Parts, " ");
}

/// The last instruction, and the last branches that decided how often and whether it was reached.
std::vector<size_t> Tracer::roots() const {
  std::vector<size_t> Roots{Steps.size() - 1};
  for (size_t Index = Steps.size(); Index-- > 0 && Roots.size() <= MostBranches;)
    if (StringRef(Steps[Index].Of->Text).starts_with("s_cbranch") &&
        none_of(Roots, [&](size_t Root) { return Steps[Root].Of == Steps[Index].Of; }))
      Roots.push_back(Index);
  return Roots;
}

Explanation Tracer::explain(function_ref<std::string(uint64_t)> PlaceOf) const {
  struct Use {
    size_t Last = 0;
    uint64_t Times = 0;
  };
  // Breadth first from each root in turn, so that what is cut off is the most distant.
  MapVector<const Instruction *, Use> Uses;
  std::vector<bool> Seen(Steps.size());
  for (const size_t Root : roots()) {
    std::vector<size_t> Queue{Root};
    for (size_t Next = 0; Next < Queue.size(); ++Next) {
      const size_t Index = Queue[Next];
      if (Seen[Index])
        continue;
      Seen[Index] = true;
      Use &U = Uses[Steps[Index].Of];
      U = {std::max(U.Last, Index), U.Times + 1};
      append_range(Queue, Steps[Index].Producers);
    }
  }

  Explanation Result;
  std::vector<Use> Shown;
  for (const auto &[I, U] : Uses) {
    Result.Approximate |= I->Approximate;
    if (Shown.size() < MostInstructions)
      Shown.push_back(U);
  }
  Result.Omitted = Uses.size() - Shown.size();
  llvm::sort(Shown, [](const Use &A, const Use &B) { return A.Last < B.Last; });
  for (const Use &U : Shown) {
    const Step &S = Steps[U.Last];
    std::string Values = describe(S.Reads);
    if (!S.Writes.empty())
      Values += (Values.empty() ? "-> " : " -> ") + describe(S.Writes);
    Result.Instructions.push_back({PlaceOf(S.Of->Address), S.Of->Text, Values, U.Times});
  }
  return Result;
}

} // namespace culprit::emu
