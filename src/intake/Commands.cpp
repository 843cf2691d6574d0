#include "Commands.h"

#include "KnownOptions.h"
#include "culprit/support/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

using llvm::StringRef;

namespace culprit::intake {
namespace {

enum class Tool : uint8_t { None, Opt, Llc, Clang, Translator };

/// The words of a line without their quotes, which people leave out as often as not. A word that
/// ends a command is ";".
std::vector<std::string> wordsOf(StringRef Line) {
  std::vector<std::string> Words;
  llvm::SmallVector<StringRef> Parts;
  std::string Spaced = Line.str();
  // Editors make dashes and quotes typographic.
  for (auto [From, To] : {std::pair{"`", " ; "},
                          {"|", " ; "},
                          {"'", ""},
                          {"\"", ""},
                          {"‘", ""},
                          {"’", ""},
                          {"“", ""},
                          {"”", ""},
                          {"–", "-"},
                          {"—", "-"}})
    Spaced = replaceAll(std::move(Spaced), From, To);
  llvm::SplitString(Spaced, Parts);
  for (StringRef Part : Parts) {
    bool Continues = !Words.empty() && Words.back().ends_with(',') && Words.back().starts_with('-');
    bool Ends = Part.consume_back(";") || Part.consume_front("&&");
    std::string Word = Part.str();
    if (Continues && StringRef(Words.back()).contains("passes="))
      Words.back() += Word;
    else if (!Word.empty())
      Words.push_back(std::move(Word));
    if (Ends)
      Words.emplace_back(";");
  }
  return Words;
}

std::string tripleOfArchitecture(StringRef Name) {
  if (Name.starts_with("amdgcn") && !Name.contains("amdpal") && !Name.contains("mesa"))
    return "amdgcn-amd-amdhsa";
  if (Name == "nvptx64" || Name == "nvptx")
    return "nvptx64-nvidia-cuda";
  if (Name == "x86-64" || Name == "x86_64" || Name.starts_with("x86_64--") ||
      Name == "x86_64-unknown-unknown")
    return "x86_64-unknown-linux-gnu";
  if (Name.starts_with("rv64") || Name.starts_with("armv8") || Name.starts_with("armv9"))
    return Name.starts_with("rv") ? "riscv64-unknown-linux-gnu" : "aarch64-unknown-linux-gnu";
  return llvm::Triple(Name).getArch() == llvm::Triple::UnknownArch ? "" : Name.str();
}

class CommandReader {
public:
  explicit CommandReader(size_t Line) : Result{.Line = Line} {}

  std::optional<CompileCommand> read(llvm::ArrayRef<std::string> Words) && {
    for (size_t I = 0; I < Words.size(); ++I) {
      StringRef Word = Words[I];
      if (Word.starts_with("-") && Current == Tool::None)
        startTool(impliedTool(Words.drop_front(I)));
      if (Word == ";") {
        endTool();
      } else if (Word.starts_with("-") && Current != Tool::None) {
        std::string Option = Word.ltrim('-').rtrim(".,:").str();
        if (takesNextWord(Option) && I + 1 < Words.size())
          Option += "=" + Words[++I];
        IsCommand = true;
        StopsAtIr |= Option.starts_with("emit-llvm");
        if (take(Option))
          Said.push_back("-" + Option);
        else if (!isPlumbing(Option))
          Result.Ignored.push_back("-" + Option.substr(0, Option.find('=')));
      } else if (!startTool(Word)) {
        IsCommand |= mentions(Word, "[.](ll|bc|c|cc|cpp|cu|hip|cl)$|^%s$");
      }
    }
    endTool();
    if (Result.Taken.empty())
      return std::nullopt;
    return std::move(Result);
  }

private:
  /// Options that are quoted without their tool, as in "only with `-O2 -global-isel`".
  static StringRef impliedTool(llvm::ArrayRef<std::string> Words) {
    for (StringRef Word : Words.take_until([](StringRef Each) { return Each == ";"; })) {
      if (!Word.consume_front("-"))
        break;
      Word = Word.ltrim('-').rtrim(".,:");
      if (Word.starts_with("offload-arch=") || Word == "mllvm")
        return "clang";
      if (Word.starts_with("passes="))
        return "opt";
      if (isKnownLlcOption(Word) || Word.starts_with("mtriple=") || Word.starts_with("mcpu="))
        return "llc";
    }
    return "";
  }

  static bool takesNextWord(StringRef Option) {
    return llvm::is_contained({"passes", "p", "mcpu", "mtriple", "march", "mattr", "target",
                               "triple", "target-cpu", "arch", "offload-arch", "o", "x",
                               "slp-threshold", "force-vector-width", "force-vector-interleave"},
                              Option);
  }

  /// Says only where the output goes or what is printed, so it is left out without a word.
  static bool isPlumbing(StringRef Option) {
    return Option.empty() || mentions(Option, "^(S|c|o=.*|x=.*|g|v|w|W.*|l[a-z]+|cc1|mllvm|Xclang|"
                                              "emit-llvm.*|filetype=.*|disable-output|version)$");
  }

  bool startTool(StringRef Word) {
    auto Found = findAll(Word, "(^|[/\\])(opt|llc|lli|alive-tv|llvm-spirv|hipcc|nvcc|(amd)?clang"
                               "([+][+]|-?tk|-trunk)?)(-([0-9]+))?([.]exe)?$");
    if (Found.empty())
      return false;
    endTool();
    Name = Found[0][2];
    Release = Found[0][6];
    Current = Name == "opt" || Name == "alive-tv" ? Tool::Opt
              : Name == "llc" || Name == "lli"    ? Tool::Llc
              : Name == "llvm-spirv"              ? Tool::Translator
                                                  : Tool::Clang;
    return true;
  }

  void endTool() {
    // `clang a.s` only links, and "opt" alone is a word of a sentence.
    bool Counts = IsCommand && Current != Tool::None &&
                  (!Said.empty() || Current == Tool::Llc || Current == Tool::Translator ||
                   Name.ends_with("cc"));
    if (Counts) {
      if (Current == Tool::Clang)
        finishClang();
      Result.GeneratesCode |= Current != Tool::Opt && !StopsAtIr;
      Result.TranslatesToSpirv |= Current == Tool::Translator;
      Result.Release = Result.Release.empty() ? Release : Result.Release;
      Result.Taken.push_back(Name);
      llvm::append_range(Result.Taken, Said);
    }
    if (!LegacyPasses.empty())
      Result.Passes =
          LegacyPasses.size() == 1 ? LegacyPasses[0] : "module(" + join(LegacyPasses, ",") + ")";
    LegacyPasses.clear();
    Said.clear();
    Level.clear();
    Current = Tool::None;
    IsCommand = StopsAtIr = SkipsPasses = false;
  }

  void finishClang() {
    // nvcc and hipcc optimise device code unless they are told not to.
    if (Level.empty() && Name.ends_with("cc"))
      Level = "3";
    if (Level.empty() || Result.GeneratesCode)
      return;
    if (Level != "0" && !Result.Passes && !SkipsPasses)
      Result.Passes = "default<O" + Level + ">";
    if (!StopsAtIr)
      Result.LlcFlags.push_back("-O" + (llvm::isDigit(Level[0]) ? Level : "2"));
  }

  bool takeTarget(StringRef Key, StringRef Value) {
    if (!mentions(Value, "^[-a-z0-9_.:+]+$"))
      return false;
    bool NamesCpu = llvm::is_contained({"mcpu", "target-cpu", "offload-arch", "amdgpu-target",
                                        "cuda-gpu-arch", "gpu-architecture", "arch"},
                                       Key);
    if (NamesCpu || (Key == "march" && (Value.starts_with("sm_") || Value.starts_with("gfx")))) {
      Result.Cpu = Value == "native" && Key != "mcpu" ? "" : Value.split(':').first.str();
      return true;
    }
    if (!llvm::is_contained({"mtriple", "march", "target", "triple"}, Key))
      return false;
    std::string Triple = tripleOfArchitecture(Value);
    if (Key == "march" && Current == Tool::Clang && (Triple.empty() || Value == "x86-64"))
      Result.ClangFlags.push_back("-march=" + Value.str());
    else if (Triple.empty())
      return false;
    Result.Triple = Triple;
    return true;
  }

  bool take(const std::string &Option) {
    auto [Key, Value] = StringRef(Option).split('=');
    if (takeTarget(Key, Value))
      return true;
    if (mentions(Option, "^O=?[0-3sz]$") && Option[0] == 'O') {
      Level = Option.back();
      if (Current == Tool::Opt)
        LegacyPasses.push_back("default<O" + Level + ">");
      else if (Current == Tool::Llc && llvm::isDigit(Level[0]))
        Result.LlcFlags.push_back("-O" + Level);
      return true;
    }
    if (Current == Tool::Opt && (Key == "passes" || Key == "p")) {
      if (isKnownPipeline(Value))
        Result.Passes = Value.str();
      return isKnownPipeline(Value);
    }
    if (auto Pass = Current == Tool::Opt ? pipelineOfLegacyFlag(Option) : std::nullopt) {
      LegacyPasses.push_back(*Pass);
      return true;
    }
    if (Current == Tool::Clang && mentions(Option, "^disable-llvm-(optzns|passes)$")) {
      SkipsPasses = true;
      return true;
    }
    if (Current == Tool::Clang && Option == "fglobal-isel")
      return take("global-isel") && take("global-isel-abort=0");
    // Clang passes the options of both on, after -mllvm.
    std::vector<std::string> *Into = nullptr;
    if (Current == Tool::Clang && isKnownClangOption(Option))
      Into = &Result.ClangFlags;
    else if (Current != Tool::Llc && Current != Tool::Translator && isKnownOptOption(Option))
      Into = &Result.OptFlags;
    else if (Current != Tool::Opt && Current != Tool::Translator && isKnownLlcOption(Option))
      Into = &Result.LlcFlags;
    if (Into)
      Into->push_back("-" + Option);
    return Into != nullptr;
  }

  CompileCommand Result;
  // Of the tool that is being read.
  Tool Current = Tool::None;
  std::string Name, Release, Level;
  std::vector<std::string> Said, LegacyPasses;
  bool IsCommand = false, StopsAtIr = false, SkipsPasses = false;
};

} // namespace

std::vector<CompileCommand> findCommands(llvm::ArrayRef<std::string> Lines) {
  constexpr size_t MostLength = 4096, MostCommands = 64;
  std::vector<CompileCommand> Optimizing, Plain;
  for (size_t I = 0; I < Lines.size() && Optimizing.size() + Plain.size() < MostCommands; ++I) {
    size_t First = I;
    std::string Line = Lines[I].substr(0, MostLength);
    while (trim(Line).ends_with('\\') && I + 1 < Lines.size() && Line.size() < MostLength)
      Line = Line.substr(0, Line.rfind('\\')) + " " + replaceAll(Lines[++I], "; RUN:", "");
    auto Has = [&](StringRef Part) { return StringRef(Line).contains(Part); };
    if (llvm::none_of(std::array{"opt", "ll", "clang", "cc", "alive-tv", "`-", " -"}, Has))
      continue;
    if (std::optional<CompileCommand> Found = CommandReader(First).read(wordsOf(Line))) {
      bool IsPlain = !Found->Passes &&
                     llvm::all_of(Found->LlcFlags, [](StringRef Flag) { return Flag == "-O0"; }) &&
                     !Found->LlcFlags.empty();
      (IsPlain ? Plain : Optimizing).push_back(std::move(*Found));
    }
  }
  llvm::append_range(Optimizing, Plain);
  return Optimizing;
}

} // namespace culprit::intake
