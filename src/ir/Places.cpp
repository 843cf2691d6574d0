#include "culprit/ir/Places.h"

#include "Parse.h"
#include "PlaceComments.h"
#include "culprit/support/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueMap.h>
#include <llvm/Support/FormattedStream.h>

using namespace llvm;

namespace culprit::ir {
namespace {

constexpr StringLiteral PlaceMarker = " ; source: ";

struct StaysWithInstruction : ValueMapConfig<const Instruction *> {
  enum : uint8_t { FollowRAUW = false };
};

/// Beside the modules, since anything in one would reach a compiler. An entry goes when its
/// instruction does.
auto &commentedPlaces() {
  static ValueMap<const Instruction *, std::string, StaysWithInstruction> Places;
  return Places;
}

class PlaceWriter : public AssemblyAnnotationWriter {
  void printInfoComment(const Value &V, formatted_raw_ostream &Out) override {
    if (const auto *I = dyn_cast<Instruction>(&V))
      if (std::string Place = commentedPlace(*I); !Place.empty())
        Out << PlaceMarker << Place;
  }
};

/// The line on which the instruction ends, from 0.
std::optional<size_t> lastLineOf(const Instruction &I, const AsmParserContext &Positions) {
  std::optional<FileLocRange> Range = Positions.getInstructionLocation(&I);
  return Range ? std::optional<size_t>(Range->End.Line) : std::nullopt;
}

bool haveSameOperations(const Function &A, const Function &B) {
  auto Operations = [](const Function &F) {
    return map_range(instructions(F), std::mem_fn(&Instruction::getOpcode));
  };
  return equal(Operations(A), Operations(B));
}

} // namespace

bool hasPlaceComments(std::string_view Text) { return StringRef(Text).contains(PlaceMarker); }

void readPlaceComments(std::string_view Text, const Module &M, const AsmParserContext &Positions) {
  std::vector<std::string> Lines = split(Text, '\n');
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (std::optional<size_t> Line = lastLineOf(I, Positions); Line && *Line < Lines.size())
        if (StringRef Place = StringRef(Lines[*Line]).rsplit(PlaceMarker).second.rtrim();
            Place.contains(':') && isDigit(Place.back()) && !Place.contains('\r'))
          commentedPlaces()[&I] = Place.str();
}

std::string commentedPlace(const Instruction &I) {
  return commentedPlaces().empty() ? "" : commentedPlaces().lookup(&I);
}

std::string printWithPlaceComments(const Module &M) {
  std::string Text;
  raw_string_ostream Out(Text);
  PlaceWriter Writer;
  M.print(Out, commentedPlaces().empty() ? nullptr : &Writer);
  return Text;
}

std::string withPlaces(const std::string &Plain, const std::string &WithLines,
                       function_ref<std::string(const std::string &File)> Rename) {
  LLVMContext Context;
  Module M("", Context);
  AsmParserContext Positions;
  std::variant<OwnedModule, ParseFailure> Other = tryParse(WithLines);
  const auto *Described = std::get_if<OwnedModule>(&Other);
  if (!Described || parseText(Plain, M, &Positions))
    return Plain;
  std::vector<std::string> Lines = split(Plain, '\n');
  for (const Function &F : M) {
    const Function *Twin = (*Described)->getFunction(F.getName());
    if (!Twin || !haveSameOperations(F, *Twin))
      continue;
    for (auto [I, Same] : zip(instructions(F), instructions(*Twin))) {
      std::string Place = sourceLine(Same);
      std::optional<size_t> Line = lastLineOf(I, Positions);
      if (Place.empty() || !Line)
        continue;
      size_t Numbers = Place.find(':', StringRef(Place).rtrim(":0123456789").size());
      // A line break in the name would end the comment.
      if (std::string File = Rename(Place.substr(0, Numbers));
          !File.empty() && File.find_first_of("\r\n") == std::string::npos)
        Lines.at(*Line).append(PlaceMarker).append(File).append(Place, Numbers);
    }
  }
  return join(Lines, "\n");
}

} // namespace culprit::ir
