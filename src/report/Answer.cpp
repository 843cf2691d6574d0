#include "culprit/report/Answer.h"

#include "LineDiff.h"
#include "Phrases.h"
#include "Render.h"
#include "culprit/report/Kinds.h"

#include <llvm/ADT/StringRef.h>

namespace culprit::report {
namespace {

constexpr size_t MostLogLines = 8, MostTableRows = 12;
/// GitHub takes 65,536 characters in an issue.
constexpr size_t LongestListing = 16'000;

/// A message may as well begin with the name of a tool, a kernel or a file, whose case must stay.
bool beginsWithPlainWord(std::string_view Text) {
  constexpr std::string_view Words =
      " a after all an calls compiled compiling every in interrupted it its launches most no not "
      "nothing on one only shared some the there these this too two undefined values without ";
  return Words.find(fmt::format(" {} ", Text.substr(0, Text.find(' ')))) != std::string_view::npos;
}

size_t countLines(std::string_view Text) { return std::ranges::count(trim(Text), '\n') + 1; }

const Diagnostic::Detail *suggestionOf(const Diagnostic &Reason) {
  auto Found = std::ranges::find(Reason.Details, "try", &Diagnostic::Detail::Label);
  return Found == Reason.Details.end() ? nullptr : &*Found;
}

Line faultOf(Verdict V) {
  switch (V) {
  case Verdict::Ok:
  case Verdict::Match:
    return {"no fault was found"};
  case Verdict::Invalid:
    return {"the kernel is at fault, not a compiler"};
  case Verdict::Unsupported:
    return {"culprit cannot judge this here, so nobody is blamed"};
  case Verdict::Inconclusive:
    return {"culprit cannot tell whether anything is at fault"};
  case Verdict::Error:
    return {"the input cannot be used"};
  default:
    return {"the compiler, driver or device is at fault"};
  }
}

/// Without comments, places in the source and the target's lines, which would drown the change.
std::string withoutPlaces(std::string_view Code) {
  std::string Text;
  for (const std::string &Whole : split(Code, '\n')) {
    llvm::StringRef Row = Whole;
    if (Row.trim().empty() || Row.starts_with("#loc") || Row.starts_with("; ") ||
        Row.starts_with("target ") || Row.contains(" = !DILocation("))
      continue;
    for (const char *Tail : {"; preds = ", "; source: ", ", debug-location !"})
      Row = Row.split(Tail).first;
    if (auto [Head, Number] = Row.rsplit(", !dbg !"); !Number.contains(' '))
      Row = Head;
    if (auto [Head, Place] = Row.rsplit(" loc("); Place.ends_with(")"))
      Row = Head;
    Text.append(Row.rtrim()).push_back('\n');
  }
  return Text;
}

} // namespace

Line sentence(Line Text) {
  if (Text.empty())
    return Text;
  if (Span &First = Text.front(); !isCode(First.Look) && !First.Text.empty())
    First.Text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(First.Text[0])));
  return withFullStop(std::move(Text));
}

Line withFullStop(Line Text) {
  // A suggestion is set in bold, and may be a command that is to be copied.
  if (!Text.empty() && Text.back().Look == Style::Strong)
    return Text;
  if (std::string Whole = plainText(Text); !Whole.ends_with('.') && !Whole.ends_with('?'))
    Text.emplace_back(".");
  return Text;
}

Line withCode(std::string_view Text) {
  Line Pieces;
  for (std::string &Piece : split(Text, '`'))
    Pieces.emplace_back(std::move(Piece), Pieces.size() % 2 ? Style::Code : Style::Plain);
  return Pieces;
}

Line operator+(Line Left, const Line &Right) {
  Left.insert(Left.end(), Right.begin(), Right.end());
  return Left;
}

Opening openingOf(Verdict V, const Diagnostic &Reason) {
  Opening First{V, faultOf(V)};
  if (!Reason.Message.empty())
    First.Problem = {std::string(trim(Reason.Message))};
  if (const Diagnostic::Detail *Suggestion = suggestionOf(Reason))
    First.Next = {"try this: ", {Suggestion->Text, Style::Strong}};
  else if (const KindInfo *Kind = findKind(Reason.Kind))
    First.Next = withCode(Kind->Remedy);
  return First;
}

static void addProblemAndNext(Document &D, const Opening &First) {
  if (!First.Problem.empty())
    D.Lead.push_back(beginsWithPlainWord(plainText(First.Problem)) ? sentence(First.Problem)
                                                                   : withFullStop(First.Problem));
  if (!First.Next.empty())
    D.Lead.push_back(sentence(First.Next));
}

Document startAnswer(const Opening &First) {
  Document D{Line{styled(First.Result), ": "} + withFullStop(First.Fault)};
  addProblemAndNext(D, First);
  return D;
}

Document startReport(Line Title, const Opening &First) {
  Document D{.Title = std::move(Title), .Lead = {sentence(First.Fault)}};
  addProblemAndNext(D, First);
  return D;
}

Document summary(Verdict V, const Diagnostic &Reason) {
  Opening First = openingOf(V, Reason);
  // Bad input is told as a compiler tells it, with the place and the cause on the first line.
  Document D = V == Verdict::Error ? Document{.Title = {styled(V), ": " + Reason.Message}}
                                   : startAnswer(First);
  if (V == Verdict::Error && !First.Next.empty())
    D.Lead = {sentence(First.Next)};
  addDetails(mainFacts(D), Reason);
  addLongDetails(D, Reason);
  return D;
}

Facts &mainFacts(Document &D) {
  for (Block &B : D.Blocks)
    if (auto *Rows = std::get_if<Facts>(&B); Rows && Rows->Folded.empty())
      return *Rows;
  return std::get<Facts>(D.Blocks.emplace_back(Facts()));
}

void addDetails(Facts &F, const Diagnostic &Reason) {
  for (const Diagnostic::Detail &Detail : Reason.Details) {
    const auto &[Label, Text] = Detail;
    if (Label == "code" || (&Detail == suggestionOf(Reason)))
      continue;
    if (Label != "log") {
      F.add(Label, {std::string(trim(Text))});
      continue;
    }
    std::vector<std::string> Lines = split(trim(Text), '\n');
    if (Lines.size() > MostLogLines) {
      Lines.resize(MostLogLines);
      Lines.back() = "...";
    }
    F.add(Label, {code(join(Lines, "\n"))});
  }
}

void addDetails(Facts &F, const verdict::Judgement &J) {
  Diagnostic Told = J.Reason;
  // The message of a crash holds what matters of its log.
  if (J.Result == Verdict::Crash)
    std::erase_if(Told.Details, [](const Diagnostic::Detail &D) {
      return D.Label == "log" && countLines(D.Text) > MostLogLines;
    });
  addDetails(F, Told);
  if (const Diagnostic::Detail *Suggestion = suggestionOf(J.Reason); Suggestion && isBug(J.Result))
    F.add(Suggestion->Label, {Suggestion->Text});
}

void addLongDetails(Document &D, const Diagnostic &Reason) {
  for (const auto &[Label, Text] : Reason.Details)
    if (Label == "code")
      D.add(Listing{"", Text, "The machine instructions that led there"});
    else if (Label == "log" && countLines(Text) > MostLogLines)
      D.add(Listing{"", Text, "The whole log"});
}

void addExplainCommand(Facts &F, const Diagnostic &Reason) {
  if (findKind(Reason.Kind))
    F.add("more", {code("culprit explain " + Reason.Kind)});
}

void addTable(Document &D, Table T, std::string Title, const std::function<bool(size_t)> &Matters) {
  if (T.Rows.size() > MostTableRows) {
    Table Short{T.Columns};
    for (size_t Row = 0; Row < T.Rows.size() && Short.Rows.size() < MostTableRows; ++Row)
      if (Matters(Row))
        Short.Rows.push_back(T.Rows[Row]);
    if (!Short.Rows.empty())
      D.add(std::move(Short));
    T.Folded = std::move(Title);
  }
  if (!T.Rows.empty())
    D.add(std::move(T));
}

PassChange::PassChange(std::string Pass, std::string_view Before, std::string_view After)
    : Pass(std::move(Pass)), Diff(Before.empty() || After.empty()
                                      ? ""
                                      : lineDiff(withoutPlaces(Before), withoutPlaces(After))) {}

bool PassChange::addTo(Document &D, std::string_view Subject, size_t MostLines) const {
  if (Diff.empty())
    return false;
  Line Title = Pass.empty() ? Line{fmt::format("The change to {}", Subject)}
                            : Line{"What ", code(Pass), fmt::format(" does to {}", Subject)};
  bool Open = countLines(Diff) <= MostLines && Diff.size() <= LongestListing;
  if (Open) {
    D.add(Paragraph{Title + Line{":"}});
    D.add(Listing{"diff", Diff});
    return true;
  }
  std::string Shown = Diff.size() <= LongestListing
                          ? Diff
                          : Diff.substr(0, Diff.rfind('\n', LongestListing) + 1) + " (cut short)";
  D.add(Listing{"diff", std::move(Shown), plainText(Title)});
  return false;
}

void addListing(Document &D, Listing L, const std::string &File) {
  if (L.Text.size() <= LongestListing)
    D.add(std::move(L));
  else
    D.add(Paragraph{{{File, Style::Code, File}, " is too long to show here."}});
}

} // namespace culprit::report
