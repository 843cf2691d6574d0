#include "Render.h"
#include "culprit/support/Text.h"

#include <algorithm>

namespace culprit::report {
namespace {

size_t widthOf(std::string_view Text) {
  return std::ranges::count_if(Text, [](char C) { return (C & 0xc0) != 0x80; });
}

class Terminal {
public:
  explicit Terminal(const TerminalOptions &Options) : Options(Options) {}

  std::string render(const Document &D) {
    if (!D.Title.empty())
      line(D.Title, 0);
    for (const Block &B : D.Blocks) {
      // Facts hang below the title or heading that they explain.
      if (!Out.empty() && !std::holds_alternative<Figure>(B) &&
          !(std::holds_alternative<Facts>(B) && AfterHeading))
        Out += '\n';
      std::visit([this](const auto &Held) { this->write(Held); }, B);
      AfterHeading = std::holds_alternative<Heading>(B);
    }
    return Out;
  }

private:
  void put(std::string_view Text, Style Look) {
    static const std::map<Style, std::string_view> Codes = {
        {Style::Code, "36"},  {Style::Strong, "1"},    {Style::Good, "1;32"},
        {Style::Bad, "1;31"}, {Style::Unsure, "1;33"}, {Style::Dim, "2"}};
    bool Colored = Options.Color && Look != Style::Plain && !Text.empty();
    Out += Colored ? fmt::format("\x1b[{}m{}\x1b[0m", Codes.at(Look), Text) : std::string(Text);
  }

  void endLine() {
    Out.erase(Out.find_last_not_of(' ') + 1);
    Out += '\n';
  }

  /// Starts at column `Indent`, and goes back to it after a line end or to wrap. Code is not
  /// wrapped.
  void line(const Line &Text, size_t Indent) {
    size_t Column = Indent;
    bool AfterSpace = false;
    auto Break = [&] {
      endLine();
      Out.append(Column = Indent, ' ');
    };
    for (const Span &Piece : Text) {
      std::string Safe = printable(Piece.Text);
      for (std::string_view Rest = Safe; !Rest.empty();) {
        if (Rest[0] == '\n') {
          Break();
          Rest.remove_prefix(1);
          continue;
        }
        std::string_view Word = Rest.substr(0, Rest.find('\n'));
        if (size_t Space = Word.find(' ');
            Space != std::string_view::npos && Piece.Look != Style::Code)
          Word = Word.substr(0, Space + 1);
        if (Options.Width && Column > Indent && AfterSpace &&
            Column + widthOf(trim(Word)) > Options.Width)
          Break();
        put(Word, Piece.Look);
        Column += widthOf(Word);
        AfterSpace = Word.ends_with(' ');
        Rest.remove_prefix(Word.size());
      }
    }
    endLine();
  }

  void write(const Heading &H) { line({{H.Text, Style::Strong}}, 0); }
  void write(const Paragraph &P) { line(P.Text, 0); }
  void write(const Figure &) {}

  void write(const Facts &F) {
    size_t Width = 0;
    for (const auto &[Label, Text] : F.Rows)
      Width = std::max(Width, widthOf(printable(Label)));
    for (const auto &[Label, Text] : F.Rows) {
      put(fmt::format("  {:{}}  ", printable(Label), std::max<size_t>(Width, 1)), Style::Dim);
      line(Text, Width + 4);
    }
  }

  void write(const Table &T) {
    std::vector<Line> Rows(1);
    for (const std::string &Column : T.Columns)
      Rows[0].push_back(dim(Column));
    Rows.insert(Rows.end(), T.Rows.begin(), T.Rows.end());
    std::vector<size_t> Widths(T.Columns.size());
    for (Line &Row : Rows)
      for (size_t I = 0; I < Row.size(); ++I) {
        Row[I].Text = replaceAll(printable(Row[I].Text), "\n", " ");
        Widths.at(I) = std::max(Widths[I], widthOf(Row[I].Text));
      }
    for (const Line &Row : Rows) {
      size_t Padding = 0;
      for (size_t I = 0; I < Row.size(); ++I) {
        Out.append(Padding + 2, ' ');
        put(Row[I].Text, Row[I].Look);
        Padding = Widths[I] - widthOf(Row[I].Text);
      }
      endLine();
    }
  }

  void write(const Listing &L) {
    for (const std::string &Text :
         split(printable(L.Text.substr(0, L.Text.find_last_not_of('\n') + 1)), '\n')) {
      put("  " + Text, styleOfLine(L, Text));
      endLine();
    }
  }

  const TerminalOptions &Options;
  std::string Out;
  bool AfterHeading = true;
};

} // namespace

std::string toTerminal(const Document &D, const TerminalOptions &Options) {
  return Terminal(Options).render(D);
}

} // namespace culprit::report
