#include "culprit/toolchain/IrText.h"

#include "culprit/support/Text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>

namespace culprit::toolchain {
namespace {

constexpr size_t None = std::string_view::npos;

bool isNameCharacter(char C) {
  return llvm::isAlnum(C) || C == '_' || C == '.' || C == '$' || C == '-';
}

/// The start of the next whole `Word` that is outside comments and strings and is no name or label.
size_t findKeyword(std::string_view Text, std::string_view Word, size_t At = 0) {
  while (At < Text.size()) {
    char C = Text[At];
    if (C == ';' || C == '"') {
      At = Text.find(C == ';' ? '\n' : '"', At + 1);
      if (At == None)
        return None;
      ++At;
      continue;
    }
    size_t End = At + 1;
    if (isNameCharacter(C) || C == '%' || C == '@' || C == '!' || C == '#')
      while (End < Text.size() && isNameCharacter(Text[End]))
        ++End;
    if (Text.substr(At, End - At) == Word && !Text.substr(End).starts_with(':'))
      return At;
    At = End;
  }
  return None;
}

struct Range {
  size_t Start, Size;
};

/// The contents of the string in `= "..."`, if that is what follows `At`.
std::optional<Range> assignedString(std::string_view Text, size_t At) {
  for (char Wanted : {'=', '"'}) {
    At = Text.find_first_not_of(" \t\r\n", At);
    if (At == None || Text[At] != Wanted)
      return std::nullopt;
    ++At;
  }
  size_t End = Text.find('"', At);
  return End == None ? std::nullopt : std::optional(Range{At, End - At});
}

std::optional<Range> findTargetString(std::string_view Text, std::string_view Key) {
  size_t At = findKeyword(Text, Key);
  return At == None ? std::nullopt : assignedString(Text, At + Key.size());
}

} // namespace

bool isBitcode(std::string_view Ir) {
  return llvm::identify_magic(Ir) == llvm::file_magic::bitcode;
}

std::optional<std::string> targetString(std::string_view Text, std::string_view Key) {
  if (auto Found = findTargetString(Text, Key))
    return std::string(Text.substr(Found->Start, Found->Size));
  return std::nullopt;
}

std::string replaceTargetString(std::string Text, std::string_view Key, std::string_view Value) {
  if (auto Found = findTargetString(Text, Key))
    Text.replace(Found->Start, Found->Size, Value);
  return Text;
}

std::string replaceKeyword(std::string Text, std::string_view Word, std::string_view With) {
  for (size_t At = 0; (At = findKeyword(Text, Word, At)) != None; At += With.size()) {
    size_t End = At + Word.size();
    for (int Depth = 0; End < Text.size() && (Depth || Text[End] == '('); ++End)
      Depth += (Text[End] == '(') - (Text[End] == ')');
    Text.replace(At, End - At, With);
  }
  return Text;
}

std::string exportFunction(std::string_view Text, std::string_view Name) {
  std::vector<std::string> Lines = split(Text, '\n');
  for (std::string &Line : Lines)
    if (trim(Line).starts_with("define ") && (Line.find(fmt::format("@{}(", Name)) != None ||
                                              Line.find(fmt::format("@\"{}\"(", Name)) != None))
      Line = replaceKeyword(replaceKeyword(std::move(Line), "internal", ""), "private", "");
  return join(Lines, "\n");
}

std::string replaceAttribute(std::string Text, std::string_view Name, std::string_view Value) {
  std::string Quoted = fmt::format("\"{}\"", Name);
  for (size_t At = Text.find(Quoted); At != None; At = Text.find(Quoted, At + 1))
    if (auto Found = assignedString(Text, At + Quoted.size()))
      Text.replace(Found->Start, Found->Size, Value);
  return Text;
}

} // namespace culprit::toolchain
