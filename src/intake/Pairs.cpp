// Two reproducers of one bug look just like a function and what a pass made of it, and to take them
// for a pair would accuse a compiler of a person's edit. So the sentence before the second must
// introduce it as a result, and nothing between the two may speak of editing.
#include "Pairs.h"

#include "culprit/support/Text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

using llvm::StringRef;

namespace culprit::intake {
namespace {

// These are matched against the sentence that introduces a function.
constexpr const char *Arrow = "^(=+>|-+>|→|⇒)$";
constexpr const char *TurnsInto =
    "^(in)?to( this| the following)?(,|$)|"
    "\\b(turn|transform|fold|convert|rewrit|lower|chang|[a-z]*compil|simplifi|combin|[a-z]*optimi["
    "sz]|"
    "canonicali[sz]|vectori[sz])(e?s|ed|ten)( [^ ,]+){0,4} (in)?to( this| the following|$)";
constexpr const char *Gives =
    "\\b(becomes?|became|gives?|produces?|yields?|generates?|emits?|prints|get|got|observe|"
    "outputs?|results? in|(output|result) is)( us)?( this| the following)?( ir| code| output)?$";
constexpr const char *ResultLabel =
    "^after\\b|\\b(output|result|ir|code) after\\b|\\b(output|result) (of|from)\\b|"
    "^(the )?(actual|observed|optimi[sz]ed|transformed|resulting|generated|target|tgt|result)"
    "( (output|result|ir|code|function))?$";
constexpr const char *OriginLabel =
    "^(before|input|original|source|src|unoptimi[sz]ed)( [^ ]+){0,3}$|^from (this|the)\\b";
constexpr const char *Wish = "\\b(expect[a-z]*|should|ought)\\b";
constexpr const char *OtherCase = "\\b(also|too|same|second|this one|with this|right|correct(ly)?|"
                                  "fine|crash[a-z]*|up(dat|grad)[a-z]*|O0)\\b";
constexpr const char *CompilersChange =
    "\\b(makes?|made|does|did) (this|the following) (change|transform[a-z]*|fold|rewrite)|"
    "\\bbefore and after\\b|\\b(transforms|folds|rewrites|optimi[sz]es) (it|this|the)\\b";

/// Another reproducer or a workaround, wherever between the two functions it is spoken of.
constexpr const char *Editing =
    "\\b(reduc[a-z]*|smaller|simpler|minimal|minimi[sz]ed|similar[a-z]*|another|variants?|"
    "variation|works|workaround|instead|by hand|manually|fix(ed|es)?|patch|without|whereas|"
    "(i|we|you|one) (chang|replac|remov|add|modif|edit|rewr|simplif|swap|drop|mak|us|tri)[a-z]*|"
    "(chang|replac|remov|add|modify|dropp|swapp|us)ing|(is|are) (replac|remov|add|dropp)ed)\\b";

/// The prose in some lines, with a full stop in place of each line that is none.
std::string proseIn(const ReportText &Text, size_t First, size_t End) {
  constexpr size_t MostLength = 400;
  std::string Prose;
  for (size_t I = First; I < End; ++I) {
    std::string Line = Text.lines()[I];
    // A command line is no sentence, and its files have names such as reduced.ll.
    for (const char *Pattern : {"</?[a-z]+[^<>]*>", "`[^`]+`|[(][^()]*[)]|[^ ]*[./][^ .*_][^ ]*"})
      for (const auto &Code : findAll(Line, Pattern))
        Line = replaceAll(Line, Code[0], "");
    bool IsCode = mentions(Text.lines()[I], "^[> ]*(```|~~~|declare |attributes |target [a-z]+ =|"
                                            "source_filename|[@!%$]|; (ModuleID|Function Attrs))");
    StringRef Words = StringRef(Line).trim();
    if (IsCode || Words.ltrim("> ").empty())
      Prose += Prose.ends_with(". ") ? "" : ". ";
    else
      Prose += Words.str() + (Words.starts_with("#") || Words.ends_with(":") ? ". " : " ");
  }
  return Prose.substr(Prose.size() - std::min(Prose.size(), MostLength));
}

std::string lastSentence(StringRef Prose) {
  Prose = Prose.rtrim(".:*_ ");
  size_t Stop = Prose.rfind(". ");
  Prose = Prose.substr(Stop == StringRef::npos ? 0 : Stop + 2).ltrim("#*_;> ");
  std::string Sentence = (Prose.starts_with("- ") ? Prose.drop_front(2) : Prose).str();
  while (Sentence.find("  ") != std::string::npos)
    Sentence = replaceAll(Sentence, "  ", " ");
  return Sentence;
}

bool introducesResult(const std::string &Sentence) {
  return !mentions(Sentence, Wish) && !mentions(Sentence, OtherCase) &&
         llvm::any_of(std::array{Arrow, TurnsInto, Gives, ResultLabel},
                      [&](const char *Pattern) { return mentions(Sentence, Pattern); });
}

class PairFinder {
public:
  PairFinder(const ReportText &Text, llvm::ArrayRef<Definition> Functions,
             llvm::ArrayRef<CompileCommand> Commands)
      : Text(Text), Functions(Functions), Commands(Commands) {}

  std::optional<Pair> byName(const Definition &A) const {
    std::string Partner = partnerOf(A.Name);
    const Definition *B = next(A, Partner), *Again = next(A, A.Name);
    if (!B || (Again && Again < B)) {
      B = llvm::find_if(Functions, [&](const Definition &D) {
        return D.Name == Partner && D.Module == A.Module;
      });
      if (B == Functions.end())
        return std::nullopt;
    }
    // A program may have functions of its own that are called `before` and `after`.
    if (!StringRef(A.Name).contains("src") && (isCalled(A) || isCalled(*B)))
      return std::nullopt;
    return Pair{A, *B, "their names say so"};
  }

  std::optional<Pair> byWords(const Definition &A) const {
    if (Text.blockAt(A.First).Tag == "diff") {
      std::string Words = lastSentence(proseIn(Text, lineAfterPrevious(A), blockStart(A)));
      if (mentions(Words, CompilersChange) && !mentions(Words, Editing))
        return Pair{A, A, "the text says that the diff is a compiler's"};
      return std::nullopt;
    }
    // No compiler started from what the reporter wished for.
    if (A.Module != Functions.front().Module && mentions(lastSentence(proseBefore(A)), Wish))
      return std::nullopt;
    const Definition *B = next(A, A.Name);
    if (!B)
      return underAnotherName(A);
    size_t Module = A.Module + 1;
    // What was expected may stand before what came out.
    if (mentions(lastSentence(proseBefore(*B)), Wish) && next(*B, A.Name)) {
      B = next(*B, A.Name);
      ++Module;
    }
    if (B->Module != Module)
      return std::nullopt;
    if (std::string Evidence = evidenceFor(A, *B); !Evidence.empty())
      return Pair{A, *B, Evidence};
    bool IsFirstVersion = llvm::none_of(llvm::make_range(Functions.begin(), &A),
                                        [&](const Definition &D) { return D.Name == A.Name; });
    if (std::string Between = proseBefore(*B);
        IsFirstVersion && mentions(lastSentence(Between), OriginLabel) &&
        !mentions(Between, Editing) && introducesResult(lastSentence(proseBefore(A))))
      return Pair{*B, A, fmt::format("the text says '{}'", lastSentence(Between))};
    return std::nullopt;
  }

private:
  const Definition *next(const Definition &After, const std::string &Name) const {
    const Definition *Found =
        std::find_if(&After + 1, Functions.end(), [&](auto &D) { return D.Name == Name; });
    return Found == Functions.end() ? nullptr : Found;
  }

  bool isCalled(const Definition &D) const {
    return llvm::any_of(Text.lines(), [&](StringRef Line) {
      return Line.contains("call ") && Line.contains("@" + D.Name + "(");
    });
  }

  const Definition &firstOfModule(const Definition &D) const {
    return *llvm::find_if(Functions, [&](const Definition &E) { return E.Module == D.Module; });
  }
  size_t lineAfterPrevious(const Definition &D) const {
    return &D == Functions.begin() ? 0 : (&D - 1)->Last + 1;
  }
  size_t blockStart(const Definition &D) const { return Text.blockAt(D.First).First; }

  /// The words that count are those before the whole module.
  std::string proseBefore(const Definition &D) const {
    const Definition &First = firstOfModule(D);
    return proseIn(Text, lineAfterPrevious(First), First.First);
  }

  std::string evidenceFor(const Definition &A, const Definition &B) const {
    std::string Between = proseBefore(B), Sentence = lastSentence(Between);
    if (mentions(Sentence, Arrow))
      return fmt::format("'{}' stands between them", Sentence);
    if (mentions(Between, "IR Dump After") && mentions(proseBefore(A), "IR Dump (Before|After)"))
      return "they are dumps round a pass";
    if (mentions(Between, Editing) || mentions(Sentence, Wish) || mentions(Sentence, OtherCase))
      return {};
    if (introducesResult(Sentence))
      return fmt::format("the text between them says '{}'", Sentence);
    // With no sentence before it, the second is what the command before it printed.
    const Definition &Second = firstOfModule(B);
    size_t From = lineAfterPrevious(Sentence.empty() ? firstOfModule(A) : Second);
    for (const CompileCommand &C : Commands)
      if (C.Passes && !C.GeneratesCode && C.Line >= From && C.Line < Second.First &&
          lastSentence(proseIn(Text, std::max(C.Line + 1, lineAfterPrevious(Second)), Second.First))
              .empty())
        return "the second follows a run of opt";
    return {};
  }

  /// Two names need plainer words, and a fence each.
  std::optional<Pair> underAnotherName(const Definition &A) const {
    const Definition *B = &A + 1;
    auto IsAlone = [&](const Definition &D) {
      return llvm::count_if(Functions, [&](auto &E) { return blockStart(E) == blockStart(D); }) ==
             1;
    };
    if (B == Functions.end() || B->Name == partnerOf(A.Name))
      return std::nullopt;
    std::string Between = proseIn(Text, A.Last + 1, B->First), Sentence = lastSentence(Between);
    if (mentions(Sentence, Arrow) ||
        (mentions(Sentence, TurnsInto) && introducesResult(Sentence) &&
         !mentions(Between, Editing) && IsAlone(A) && IsAlone(*B) && !isCalled(A)))
      return Pair{A, *B, fmt::format("the text between them says '{}'", Sentence)};
    return std::nullopt;
  }

  const ReportText &Text;
  llvm::ArrayRef<Definition> Functions;
  llvm::ArrayRef<CompileCommand> Commands;
};

bool isFollowedBy(const ReportText &Text, const Pair &P, StringRef Words) {
  return mentions(Text.span(P.After.Last + 1, P.After.Last + 3), Words);
}

} // namespace

std::string partnerOf(StringRef Name) {
  constexpr std::pair<const char *, const char *> Partners[] = {
      {"src", "tgt"}, {"source", "target"}, {"before", "after"}, {"original", "optimized"}};
  for (auto [First, Second] : Partners) {
    if (StringRef Rest = Name; Rest.consume_front(First) && mentions(Rest, "^([0-9_.].*)?$"))
      return Second + Rest.str();
    if (StringRef Rest = Name; Rest.consume_back(First) && mentions(Rest, "[_.]$"))
      return Rest.str() + Second;
  }
  return {};
}

std::vector<Pair> findPairs(const ReportText &Text, llvm::ArrayRef<Definition> Functions,
                            llvm::ArrayRef<CompileCommand> Commands) {
  PairFinder Finder(Text, Functions, Commands);
  std::vector<Pair> Named, Told;
  for (const Definition &A : Functions)
    if (std::optional<Pair> ByName = Finder.byName(A))
      Named.push_back(*ByName);
    else if (std::optional<Pair> ByWords = Finder.byWords(A))
      Told.push_back(*ByWords);
  llvm::append_range(Named, Told);
  llvm::erase_if(Named,
                 [&](const Pair &P) { return isFollowedBy(Text, P, "seems to be correct"); });
  return Named;
}

bool isRefuted(const ReportText &Text, const Pair &P, bool IsOnly) {
  return isFollowedBy(Text, P, "doesn't verify") ||
         (IsOnly && mentions(Text.opening(), "alive") &&
          mentions(Text.opening(),
                   "(n't|not|fails?|failed)( to)?( pass)?( the)? verif|"
                   "alive2? (rejects|refutes)|ERROR: (Value|Target|Source|Mismatch)"));
}

} // namespace culprit::intake
