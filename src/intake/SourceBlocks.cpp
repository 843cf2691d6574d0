#include "SourceBlocks.h"

#include "Markup.h"
#include "culprit/support/Text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

using culprit::capture::Language;
using llvm::StringRef;

namespace culprit::intake {
namespace {

using CodeLines = std::vector<std::string>;

constexpr const char *OpenclKernel = "(\\bkernel|__kernel)[ \t\n]+(__attribute__|void\\b)|"
                                     "\\bvoid[ \t]+(__)?kernel[ \t]+[a-z_][a-z0-9_]*[ \t]*[(]";

std::optional<Language> languageOf(const Block &B, const std::string &Code,
                                   const ReportText &Text) {
  if (mentions(Code, OpenclKernel) && !mentions(Code, "metal_stdlib|\\[\\[buffer|^ *define "))
    return Language::OpenCl;
  if (mentions(Code, "__(global|device)__[^`]*[(]")) {
    auto IsHip = [](StringRef Part) {
      return mentions(Part, "\\bhip[a-z/_]*\\b|\\brocm|\\bgfx[0-9]");
    };
    return IsHip(Code) || (!mentions(Code, "\\bcuda") && IsHip(Text.opening())) ? Language::Hip
                                                                                : Language::Cuda;
  }
  bool IsCxx = llvm::is_contained({"cpp", "c++", "cc", "cxx"}, B.Tag);
  bool Untagged = llvm::is_contained({"", "console", "shell", "sh", "bash", "text"}, B.Tag);
  if (!(IsCxx || B.Tag == "c" || Untagged) ||
      !mentions(Code,
                "^ {0,4}((static|inline|unsigned|signed|void|char|short|int|long|float|double|"
                "_?bool|struct|auto|extern|[a-z0-9_]+_t|__[a-z0-9_]+)\\b[^;=\n]*|main *)"
                "[(][^;{]*[)]( *-> *[a-z_]+| *noexcept)?[ \n]*[{]"))
    return std::nullopt;
  return IsCxx || mentions(Code, "std::|template *<|#include *<[a-z_]+>") ? Language::Cxx
                                                                          : Language::C;
}

char unescaped(char Escaped) { return Escaped == 'n' || Escaped == 't' ? ' ' : Escaped; }

/// The contents of the C strings on a line.
std::string unquoted(StringRef Line) {
  std::string Text;
  bool Inside = false;
  for (size_t I = 0; I < Line.size(); ++I)
    if (Line[I] == '"')
      Inside = !Inside;
    else if (Inside && Line[I] == '\\' && I + 1 < Line.size())
      Text += unescaped(Line[++I]);
    else if (Inside)
      Text += Line[I];
  return Text;
}

const char *kernelMark(Language Kind) {
  return Kind == Language::OpenCl ? OpenclKernel : "__global__";
}

/// Whatever language quotes them, the kernels can be told by their braces.
std::string kernelsOnly(const std::string &Code, Language Kind) {
  std::string Text;
  StringRef Rest = Code;
  for (const auto &Mark : findAll(Code, kernelMark(Kind))) {
    size_t Start = Rest.find(Mark[0]), End = Rest.find('{', Start);
    for (int Depth = 1; Depth && End != StringRef::npos;)
      if (End = Rest.find_first_of("{}", End + 1); End != StringRef::npos)
        Depth += Rest[End] == '{' ? 1 : -1;
    if (End == StringRef::npos)
      break;
    Text.append(Rest.take_front(Start).count('\n'), '\n').append(Rest.slice(Start, End + 1));
    Rest = Rest.substr(End + 1);
  }
  return replaceAll(replaceAll(std::move(Text), "\\n\\\n", "\n"), "\\\n", "\n");
}

/// A template has no code until it is used, and its launch may not have been pasted.
std::string usesOfTemplates(const std::string &Code) {
  std::string Uses;
  for (const auto &Found :
       findAll(Code, "template *< *(typename|class) +[a-z0-9_]+ *>[ \t\n]*__global__[ \t\n]+void[ "
                     "\t\n]+([a-z0-9_]+)"))
    if (findAll(Code, "\\b" + Found[2] + "\\b").size() == 1)
      Uses += fmt::format("\nvoid *culprit_{0}() {{ return (void *){0}<float>; }}", Found[2]);
  return Uses;
}

/// Programs that compile at run time hold their kernels in strings. Leaves any other code as it is.
std::string kernelOutOfHostCode(const std::string &Code, Language Kind) {
  auto Marks = findAll(Code, kernelMark(Kind));
  if (Marks.empty())
    return Code;
  size_t Kernel = Code.find(Marks[0][0]);
  StringRef Before = StringRef(Code).take_front(Kernel);
  auto Between = [&](size_t Start, size_t End) {
    return std::string(Before.take_front(Start).count('\n'), '\n') +
           Code.substr(Start, End - Start);
  };
  for (StringRef Quotes : {"\"\"\"", "'''"})
    if (Before.count(Quotes) % 2)
      return Between(Before.rfind(Quotes) + Quotes.size(), Code.find(Quotes, Kernel));
  if (size_t Raw = Before.rfind("R\""); Raw != StringRef::npos) {
    size_t Open = Code.find('(', Raw);
    size_t Close = Code.find(")" + Code.substr(Raw + 2, Open - Raw - 2) + "\"", Open);
    if (Open < Kernel && Close > Kernel && Close != std::string::npos)
      return Between(Open + 1, Close);
  }
  size_t First = Before.count('\n');
  if (StringRef Start = Before.substr(Before.rfind('\n') + 1);
      (Start.count('"') - Start.count("\\\"")) % 2 == 0)
    return Code;
  CodeLines Lines = split(Code, '\n');
  auto Continues = [&](size_t I) { return I < Lines.size() && trim(Lines[I]).starts_with('"'); };
  while (First && Continues(First) && mentions(Lines[First - 1], "\"[ \\]*$"))
    --First;
  std::string Text(First, '\n');
  for (size_t I = First; I == First || Continues(I); ++I)
    Text += unquoted(Lines[I]) + "\n";
  return Text;
}

/// A report comes from a stranger, so it includes only headers of the compiler's search path.
std::string withSystemIncludesOnly(const std::string &Code, bool Any) {
  CodeLines Lines = split(Code, '\n');
  for (auto [Number, Line] : llvm::enumerate(Lines)) {
    auto Header =
        findAll(Line, "^[ \t]*#[ \t]*include[ \t]*[<\"]([a-z0-9_]+(/[a-z0-9_]+)*([.]h)?)[>\"]");
    // One in quotes is as a rule the reporter's own, and may not be needed.
    if (Any && !Header.empty())
      Line = Header[0][0].ends_with('>')
                 ? "#include <" + Header[0][1] + ">"
                 : fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n#line {1}",
                               Header[0][1], Number + 2);
    else if (mentions(
                 Line,
                 "(#|%:|[?][?]=).*(include|import|embed)|^[ \t]*(#|%:)[a-z \t]*(\\\\|/[*].*)$"))
      Line.clear();
  }
  return join(Lines, "\n");
}

/// A line without its strings and comments.
std::string bareCode(StringRef Line, bool &InComment) {
  std::string Code;
  while (!Line.empty() && (InComment || !Line.starts_with("//"))) {
    if (InComment || Line.consume_front("/*")) {
      InComment = !Line.contains("*/");
      Line = Line.split("*/").second;
    } else if (char Quote = Line.front(); Quote == '"' || Quote == '\'') {
      size_t End = 1;
      while (End < Line.size() && Line[End] != Quote)
        End += Line[End] == '\\' ? 2 : 1;
      Line = Line.substr(End + 1);
    } else {
      Code += Line.front();
      Line = Line.drop_front();
    }
  }
  return std::string(trim(Code));
}

bool startsDeclaration(StringRef Line) {
  return mentions(
      Line,
      "^[ \t]*((typedef|struct|union|enum|static|extern|inline|const|constexpr|"
      "constant|volatile|unsigned|signed|void|char|short|int|long|float|double|"
      "_?bool|auto|[a-z0-9_]+_t|template|using|namespace|class|kernel|__[a-z0-9_]+)\\b|"
      "[a-z_][a-z0-9_:<>]*[ *]+[a-z_][a-z0-9_]* *[[(=;,].*[;{] *$|[a-z_]+ *[(][^()]*[)] *[{])");
}

/// Empties the lines that belong to no declaration at the top level, such as prompts and prose, and
/// those of the declarations that `Keeps` refuses.
std::string declarationsOnly(const std::string &Code, llvm::function_ref<bool(StringRef)> Keeps) {
  CodeLines Lines = split(Code, '\n');
  for (size_t First = 0, End = 0; First < Lines.size(); First = End) {
    End = First + 1;
    bool Kept =
        mentions(Lines[First],
                 "^[ \t]*#[ \t]*(include *[<\"]|define |undef |if|el(se|if)\\b|endif|pragma )");
    while (Kept && End < Lines.size() && trim(Lines[End - 1]).ends_with('\\'))
      ++End;
    if (!Kept && startsDeclaration(Lines[First])) {
      std::string Whole;
      bool InComment = false;
      ptrdiff_t Depth = 0;
      for (End = First; End < Lines.size() && (Depth > 0 || !trim(Lines[End]).empty());) {
        std::string Bare = bareCode(Lines[End++], InComment);
        Depth += llvm::count(Bare, '{') - llvm::count(Bare, '}');
        Whole += Bare + " ";
        if (Depth <= 0 && (Bare.ends_with(';') || Bare.ends_with('}'))) {
          Kept = Keeps(Whole);
          break;
        }
      }
    }
    for (size_t I = First; I < End && !Kept; ++I)
      Lines[I].clear();
  }
  return join(Lines, "\n");
}

bool isForDevice(StringRef Declaration) {
  return mentions(Declaration, "__(global|device|constant|shared)__|constexpr") ||
         !mentions(Declaration, "^[^={]*[(]|std::|using namespace");
}

/// The declarations of the fences of source before this block, each line where it was.
std::string withEarlierFences(const ReportText &Text, const Block &B, const std::string &Code) {
  CodeLines Lines = split(Code, '\n');
  for (const Block &Earlier : Text.blocks())
    if (Earlier.End < B.First && Earlier.Fenced && Earlier.Tag == B.Tag &&
        !mentions(Text.span(Earlier.First, Earlier.End), "\\bmain *[(]|^ *define "))
      std::copy(Text.lines().begin() + Earlier.First, Text.lines().begin() + Earlier.End,
                Lines.begin() + Earlier.First);
  return join(Lines, "\n");
}

std::vector<std::string> readingsOf(const ReportText &Text, const Block &B, std::string Code,
                                    Language Kind) {
  std::vector<std::string> Readings;
  auto Add = [&](const std::string &Source, bool WithIncludes = true) {
    // OpenCL C has no headers, so those are the host's.
    std::string Reading = withSystemIncludesOnly(Source, WithIncludes && Kind != Language::OpenCl);
    if (!trim(Reading).empty() && !llvm::is_contained(Readings, Reading))
      Readings.push_back(std::move(Reading));
  };
  auto All = [](StringRef) { return true; };
  bool HasHost = Kind == Language::Cuda || Kind == Language::Hip;
  if (HasHost || Kind == Language::OpenCl)
    Code = kernelOutOfHostCode(Code, Kind);
  if (std::string Uses = HasHost ? usesOfTemplates(Code) : ""; !Uses.empty())
    Add(declarationsOnly(Code, isForDevice) + Uses, false);
  // The host's code and its headers take seconds, and only a template needs its launch.
  if (HasHost && !mentions(Code, "template *<[^;{]*__global__"))
    Add(declarationsOnly(Code, isForDevice), false);
  if (B.Fenced)
    Add(Code);
  Add(declarationsOnly(Code, All));
  if (HasHost)
    Add(declarationsOnly(Code, isForDevice), false);
  if (B.Fenced)
    Add(declarationsOnly(withEarlierFences(Text, B, Code), HasHost ? isForDevice : +All), !HasHost);
  if (HasHost || Kind == Language::OpenCl)
    Add(kernelsOnly(Code, Kind), false);
  // An excerpt leaves out the pragmas at the top of its file.
  if (Kind == Language::OpenCl && mentions(Code, "\\bhalf(2|3|4|8|16)?\\b") && !Readings.empty())
    Readings.push_back("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#line 1\n" + Readings[0]);
  return Readings;
}

} // namespace

std::vector<SourceBlock> findSources(const ReportText &Text) {
  constexpr size_t MostBytes = 256 << 10;
  std::vector<SourceBlock> Kernels, Programs;
  for (const Block &B : Text.blocks()) {
    std::string Code = Text.alone(B);
    if (Code.size() - B.First > MostBytes)
      continue;
    Code = withoutMargin(Code);
    std::optional<Language> Kind = languageOf(B, Code, Text);
    if (!Kind)
      continue;
    if (SourceBlock Found{B.First, *Kind, readingsOf(Text, B, Code, *Kind)};
        !Found.Readings.empty())
      (Kind == Language::C || Kind == Language::Cxx ? Programs : Kernels).push_back(Found);
  }
  llvm::append_range(Kernels, Programs);
  return Kernels;
}

} // namespace culprit::intake
