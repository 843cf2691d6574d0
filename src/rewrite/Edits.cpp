#include "Edits.h"
#include "Table.h"

#include "culprit/ir/Module.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/support/Text.h"

#include <llvm/Support/raw_ostream.h>

#include <fmt/format.h>

#include <set>

using namespace llvm;

namespace culprit::rewrite {
namespace {

/// An edit can uncover a site, as inlining uncovers calls. No real module nests this deep.
constexpr unsigned MaxRounds = 32;

std::string_view partOf(std::string_view Name) {
  size_t Colon = Name.find(':');
  return Colon == std::string_view::npos ? std::string_view() : Name.substr(Colon + 1);
}

const Row &findRow(std::string_view Name) {
  std::vector<std::string> Known;
  for (const Row &R : table()) {
    Known.emplace_back(R.About.Name);
    if (Known.back() == Name)
      return R;
    for (std::string_view Part : R.About.Parts)
      if (Known.emplace_back(fmt::format("{}:{}", R.About.Name, Part)) == Name)
        return R;
  }
  throw inputError("unknown-rewrite",
                   fmt::format("unknown rewrite '{}'{}", Name, suggestion(Name, Known)));
}

void listEdits(Module &M, std::string_view Name, EditList &List) {
  findRow(Name).Find(M, List);
  List.keepPart(partOf(Name));
}

std::vector<Edit> findEdits(Module &M, std::string_view Name) {
  EditList List;
  listEdits(M, Name, List);
  return List.take();
}

Site describe(const Edit &E) {
  Value *Anchor = E.Anchor;
  if (auto *I = dyn_cast<Instruction>(Anchor))
    return {ir::location(*I), E.Label.empty() ? ir::describe(*I) : E.Label, ir::sourceLine(*I)};
  if (auto *Block = dyn_cast<BasicBlock>(Anchor))
    return {ir::location(Block->front()), E.Label, ir::sourceLine(*Block->getTerminator())};
  if (auto *Parameter = dyn_cast<Argument>(Anchor))
    Anchor = Parameter->getParent();
  return {nameOf(*Anchor), E.Label, ""};
}

void run(const Edit &E) {
  if (E.Anchor)
    E.Change(*E.Anchor);
}

} // namespace

void EditList::keepPart(std::string_view Part) {
  std::erase_if(Edits,
                [&](const Edit &E) { return Part.empty() ? E.IsConditional : E.Part != Part; });
}

unsigned applyUntilNoSite(const std::function<void(EditList &)> &Find) {
  unsigned First = 0;
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    EditList List;
    Find(List);
    std::vector<Edit> Edits = List.take();
    if (Edits.empty())
      break;
    First = Round ? First : Edits.size();
    for_each(Edits, run);
  }
  return First;
}

void replace(Instruction &Old, Value *New) {
  if (isa<Instruction>(New) && !New->hasName())
    New->takeName(&Old);
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

std::string nameOf(const Value &V) {
  std::string Name;
  raw_string_ostream Out(Name);
  V.printAsOperand(Out, /*PrintType=*/false);
  return Name;
}

std::span<const Info> allRewrites() {
  static const std::vector<Info> All = [] {
    std::vector<Info> Infos;
    for (const Row &R : table())
      Infos.push_back(R.About);
    return Infos;
  }();
  return All;
}

const Info &findRewrite(std::string_view Name) { return findRow(Name).About; }

std::vector<Site> findSites(Module &M, std::string_view Name) {
  std::vector<Site> Sites;
  for (const Edit &E : findEdits(M, Name)) {
    Sites.push_back(describe(E));
    if (!E.Part.empty())
      Sites.back().Text += fmt::format(" ({})", E.Part);
  }
  return Sites;
}

unsigned apply(Module &M, const Request &R) {
  if (!R.Sites)
    return applyUntilNoSite([&](EditList &List) { listEdits(M, R.Name, List); });
  std::vector<Edit> Edits = findEdits(M, R.Name);
  unsigned Changed = 0;
  for (unsigned Index : std::set<unsigned>(R.Sites->begin(), R.Sites->end()))
    if (Index < Edits.size()) {
      run(Edits[Index]);
      ++Changed;
    }
  return Changed;
}

} // namespace culprit::rewrite
