#include "Markup.h"

#include "culprit/support/Text.h"

#include <llvm/ADT/STLExtras.h>

namespace culprit::intake {

std::string withoutHtml(std::string Text) {
  // LLVM's move from Bugzilla put this after every '#' and '@'.
  Text = replaceAll(std::move(Text), "&#8203;", "");
  if (Text.find("</pre>") == std::string::npos)
    return Text;
  for (const auto &Tag : findAll(Text, "</?(pre|code)( [^<>]*)?>"))
    Text = replaceAll(std::move(Text), Tag[0], "");
  for (auto [Entity, Character] : {std::pair{"&lt;", "<"},
                                   {"&gt;", ">"},
                                   {"&quot;", "\""},
                                   {"&#39;", "'"},
                                   {"&nbsp;", " "},
                                   {"&amp;", "&"}})
    Text = replaceAll(std::move(Text), Entity, Character);
  return Text;
}

std::string withoutMargin(const std::string &Code) {
  constexpr const char *Margins[] = {
      "^(\\[[a-z0-9_]+\\][$!>]( [?])?|>>>|[.]{3}|In \\[[0-9]+\\]:| +[.]{3}:)( |$)",
      "^ *[0-9]+( *[|:])?([ \t]|$)", "^[+]"};
  std::vector<std::string> Lines = split(Code, '\n');
  auto Written = llvm::count_if(Lines, [](const std::string &Line) { return !trim(Line).empty(); });
  for (const char *Margin : Margins) {
    if (2 * llvm::count_if(Lines, [&](auto &Line) { return mentions(Line, Margin); }) <= Written)
      continue;
    for (std::string &Line : Lines)
      if (auto Found = findAll(Line, Margin); !Found.empty())
        Line.erase(0, Found[0][0].size());
    return join(Lines, "\n");
  }
  return Code;
}

bool isDiffOfIr(const ReportText &Text, const Block &B) {
  return B.Tag == "diff" && mentions(Text.span(B.First, B.End), "^[- ]?define ");
}

std::string withDiffSide(const ReportText &Text, DiffSide Side) {
  std::vector<std::string> Lines = Text.lines();
  auto [Own, Other] = Side == DiffSide::Old ? std::pair('-', '+') : std::pair('+', '-');
  for (const Block &B : Text.blocks())
    if (isDiffOfIr(Text, B))
      for (size_t Index = B.First; Index < B.End; ++Index) {
        std::string &Line = Lines[Index];
        if (Line.starts_with(Other) || mentions(Line, "^(@@|---|[+]{3}) "))
          Line.clear();
        else if (Line.starts_with(Own))
          Line[0] = ' ';
      }
  return join(Lines, "\n");
}

} // namespace culprit::intake
