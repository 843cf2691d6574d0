#include "Candidates.h"

#include "Markup.h"
#include "Mentions.h"
#include "PairModules.h"
#include "Pairs.h"
#include "SourceBlocks.h"
#include "StandIns.h"
#include "culprit/ir/Module.h"
#include "culprit/ir/Pasted.h"
#include "culprit/toolchain/Host.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

using llvm::StringRef;

namespace culprit::intake {
namespace {

constexpr size_t MostPairs = 8, MostModules = 6, MostSources = 4;

std::vector<Definition> findDefinitions(llvm::ArrayRef<ir::PastedModule> Modules) {
  std::vector<Definition> Found;
  for (auto [Number, Module] : llvm::enumerate(Modules))
    for (auto [Offset, Line] : llvm::enumerate(split(Module.Text, '\n'))) {
      size_t At = Module.FirstLine - 1 + Offset;
      if (StringRef Text = StringRef(Line).ltrim(); Text.starts_with("define ")) {
        StringRef Name = Text.split('@').second;
        Name = Name.consume_front("\"") ? Name.split('"').first : Name.split('(').first;
        Found.push_back({Name.str(), At, At, Number + 1});
      } else if (Text.starts_with("}") && !Found.empty() &&
                 Found.back().Last == Found.back().First) {
        Found.back().Last = At;
      }
    }
  return Found;
}

bool isForeignCpu(const std::string &Triple) {
  return target::targetOfTriple(Triple).Id == target::Family::Host &&
         !toolchain::isHostTriple(Triple);
}

/// Turns places in the text into cases.
class CandidateReader {
public:
  explicit CandidateReader(const Report &From)
      : From(From), Modules(ir::findModules(From.Bytes)), Functions(findDefinitions(Modules)) {
    for (const CompileCommand &C : From.Commands)
      CommandTriple = CommandTriple.empty() ? C.Triple : CommandTriple;
  }

  std::vector<Candidate> readModule(size_t Number) const {
    std::vector<Candidate> Found;
    auto Attempt = [&](const std::string &Target) {
      Found.push_back({withStandIns(loadModule(Number, Target))});
    };
    std::string Named = namedTarget(Number);
    if (Named.empty()) {
      Attempt(From.Asked.Load.Target);
    } else if (Attempt(Named); isForeignCpu(Named)) {
      // Much of a code generator is shared, so its bug may show on a CPU that we can run.
      Attempt("");
      Found.back().IsSubstitute = true;
    }
    return Found;
  }

  std::vector<Candidate> readPair(const Pair &P) const {
    std::string Named = namedTarget(P.Before.Module);
    ir::Case First = loadModule(P.Before.Module, Named.empty() ? From.Asked.Load.Target : Named,
                                /*WithLaunch=*/false);
    ir::OwnedModule Original = ir::parse(First.Ir);
    ir::OwnedModule Changed = ir::parse(P.After.Module == P.Before.Module && !P.isDiff()
                                            ? First.Ir
                                            : loadSecond(P, Original->getTargetTriple().str()));
    if (!alignPair(*Original, P.Before.Name, *Changed, P.After.Name))
      throw inputError("bad-pair",
                       fmt::format("{}: the functions on lines {} and {} have different types",
                                   First.Name, P.Before.First + 1, P.After.First + 1));
    llvm::Function &Before = *Original->getFunction(P.Before.Name);
    llvm::Function &After = *Changed->getFunction(P.Before.Name);
    if (const char *Doubt = uncheckedPromiseOf(Before))
      throw unsupportedError("unchecked-promise", "@" + P.Before.Name + " " + Doubt);
    First.Notes.push_back(
        fmt::format("took @{} on line {} to be made from @{} on line {}, since {}", P.After.Name,
                    P.After.First + 1, P.Before.Name, P.Before.First + 1, P.Evidence));
    if (promiseDefinedResult(Before, After))
      First.Notes.emplace_back("the first never returns poison or undef, so both got `noundef`");
    noteStandIns(First, addStandIns(*Original, *Changed, attributesOf(*Original, *Changed)));

    std::vector<Candidate> Found{{.Case = reload(First, ir::print(*Original)),
                                  .Kernel = P.Before.Name,
                                  .Against = ir::print(*Changed),
                                  .IsRefuted = isRefuted(From.Text, P, Functions.size() == 2)}};
    // Everyday folds such as `2 * x` to `x + x` are wrong in this way, and few reports mean that.
    if (mentions(From.Text.opening(), "\\bundef\\b")) {
      separateUsesOfUndef(After);
      Found.push_back(Found.front());
      Found.back().Against = ir::print(*Changed);
      Found.back().Case.Notes.emplace_back("each use of an undef in the second got its own value");
    }
    if (returnBitsOfFloats(Before) && returnBitsOfFloats(After)) {
      First.Notes.emplace_back(
          "the results were compared as bits, so that the sign of a NaN counts");
      Found.push_back(Found.front());
      Found.back().Case = reload(First, ir::print(*Original));
      Found.back().Against = ir::print(*Changed);
    }
    return Found;
  }

  std::vector<Candidate> readSource(const SourceBlock &Block) const {
    std::vector<Candidate> Found;
    bool IsPlain =
        Block.Language == capture::Language::C || Block.Language == capture::Language::Cxx;
    std::string Named = CommandTriple.empty() ? mentionedTriple(From.Text) : CommandTriple;
    if (IsPlain && !Named.empty() && isForeignCpu(Named))
      try {
        Found.push_back(compile(Block, {"--target=" + Named}));
      } catch (const Error &) {
        // That target's headers are seldom installed.
        Found.clear();
      }
    Found.push_back(compile(Block, {}));
    // Beside IR, a program is only the driver of a function that it declares.
    if (Functions.empty())
      Found.back().Case = withStandIns(std::move(Found.back().Case));
    if (IsPlain && !Named.empty() && !toolchain::isHostTriple(Named))
      Found.back().Case.Notes.push_back("the report is about " + Named +
                                        ", and its source was compiled for this machine");
    return Found;
  }

  const Report &From;
  const std::vector<ir::PastedModule> Modules;
  const std::vector<Definition> Functions;

private:
  /// A declaration that was supplied for a call is marked `convergent`.
  Attributes attributesOf(const llvm::Module &Original, const llvm::Module &Changed) const {
    auto IsUndefined = [&](const std::vector<std::string> &Group) {
      return !StringRef(From.Bytes).contains("attributes " + Group[1] + " ");
    };
    bool MayBeLost = From.HasListing ||
                     llvm::any_of(findAll(From.Bytes, "[a-z)] (#[0-9]+)"), IsUndefined) ||
                     llvm::any_of(llvm::concat<const llvm::Function>(Original, Changed),
                                  std::mem_fn(&llvm::Function::isConvergent));
    return MayBeLost ? Attributes::MayBeLost : Attributes::Complete;
  }

  /// The target that the report names for a module which itself shows none.
  std::string namedTarget(size_t Number) const {
    if (!From.Asked.Load.Target.empty() ||
        StringRef(Modules[Number - 1].Text).contains("target triple"))
      return {};
    if (!CommandTriple.empty() || !From.IsProse)
      return CommandTriple;
    return mentions(Modules[Number - 1].Text, "amdgpu_|amdgcn|nvvm|ptx_|spir_|llvm[.]x86|air[.]")
               ? ""
               : mentionedTriple(From.Text);
  }

  ir::Case load(std::string Text, size_t Number, const std::string &Target, bool WithLaunch) const {
    ir::LoadOptions Options = From.Asked.Load;
    Options.Module = Number;
    Options.Target = Target;
    Options.WithoutLaunch |= !WithLaunch;
    bool Bare = Target.empty() && !StringRef(Text).contains("target datalayout") &&
                !StringRef(Text).contains("target triple");
    ir::Case C = ir::loadCase(From.Asked.Path, std::move(Text), Options);
    // Given no target, `opt` knows no native widths of integers, and folds otherwise for it.
    if (Bare && (!C.HasLaunch || C.Launch.Inferred))
      C.Ir = llvm::Regex("^(target datalayout = [^\n]*)-n(8:16:)?32:64(-S128)").sub("\\1\\3", C.Ir);
    return C;
  }

  /// A fragment in another fence must not spoil a whole function, so its own fence is the second
  /// try.
  ir::Case loadModule(size_t Number, const std::string &Target, bool WithLaunch = true) const {
    try {
      return load(From.Bytes, Modules.size() > 1 ? Number : 0, Target, WithLaunch);
    } catch (const Error &Whole) {
      std::set<const Block *> Tried;
      for (const Definition &D : Functions)
        if (const Block &Own = From.Text.blockAt(D.First);
            D.Module == Number && From.Text.blocks().size() > 1 && Tried.insert(&Own).second)
          try {
            return load(From.Text.alone(Own), 0, Target, WithLaunch);
          } catch (const Error &) {
            continue;
          }
      throw Error(Whole);
    }
  }

  /// People paste what a pass made without the types and variables that it left alone.
  std::string loadSecond(const Pair &P, const std::string &Target) const {
    if (P.isDiff())
      return load(From.Patched.alone(From.Patched.blockAt(P.After.First)), 0, Target,
                  /*WithLaunch=*/false)
          .Ir;
    try {
      return loadModule(P.After.Module, Target, /*WithLaunch=*/false).Ir;
    } catch (const Error &) {
      std::string Own = Modules[P.After.Module - 1].Text, Borrowed;
      for (const auto &Line :
           findAll(Modules[P.Before.Module - 1].Text, "^ *(@[^ ]+ = |%[^ ]+ = type ).*$"))
        if (Own.find(Line[1]) == std::string::npos)
          Borrowed += Line[0] + "\n";
      return load(Borrowed + Own, 0, Target, /*WithLaunch=*/false).Ir;
    }
  }

  /// The case with other IR, and the launch that lies beside the report.
  ir::Case reload(const ir::Case &Earlier, std::string Ir) const {
    ir::Case C = load(std::move(Ir), 0, "", /*WithLaunch=*/true);
    llvm::erase_if(
        C.Notes, [&](const std::string &Note) { return llvm::is_contained(Earlier.Notes, Note); });
    C.Notes.insert(C.Notes.begin(), Earlier.Notes.begin(), Earlier.Notes.end());
    return C;
  }

  static void noteStandIns(ir::Case &C, const std::vector<std::string> &Names) {
    if (!Names.empty())
      C.Notes.push_back("used a stand-in for " + join(Names, ", "));
  }

  ir::Case withStandIns(ir::Case C) const {
    if ((C.HasLaunch && !C.Launch.Inferred) ||
        (!From.IsProse && From.Asked.Allowed != Freedom::Anywhere))
      return C;
    ir::OwnedModule M = ir::parse(C.Ir);
    std::vector<std::string> Names = addStandIns(*M);
    noteStandIns(C, Names);
    return Names.empty() ? C : reload(C, ir::print(*M));
  }

  Candidate compile(const SourceBlock &Block, std::vector<std::string> Flags) const {
    capture::SourceOptions Options = From.Asked.Sources;
    for (const CompileCommand &C : From.Commands)
      for (const std::string &Flag : C.ClangFlags)
        if (!llvm::is_contained(Flags, Flag) && suits(Flag, Block.Language))
          Flags.push_back(Flag);
    for (const std::string &Flag : mentionedMacros(From.Text, Block.Readings.front()))
      if (!llvm::is_contained(Flags, Flag))
        Flags.push_back(Flag);
    // Otherwise glibc's headers turn `putchar` and the like into uses of its own internals.
    Options.ClangFlags.emplace_back("-D__NO_INLINE__");
    Options.ClangFlags.insert(Options.ClangFlags.begin(), Flags.begin(), Flags.end());
    if (Options.Cpu.empty() && Block.Language != capture::Language::OpenCl)
      Options.Cpu =
          mentionedGpu(From.Text, Block.Language == capture::Language::Hip ? target::Family::Amdgpu
                                                                           : target::Family::Nvptx);
    std::optional<Error> FirstFailure;
    for (const std::string &Reading : Block.Readings)
      try {
        ir::Case C{.Notes = {fmt::format("compiled the {} from line {} on{}{}",
                                         toString(Block.Language), Block.Line + 1,
                                         Flags.empty() ? "" : ", with ", join(Flags, " "))}};
        return {.Case = reload(C, capture::compileSource(Reading, Block.Language, Options,
                                                         From.Asked.Path.string())),
                .IsSource = true};
      } catch (const Error &Failure) {
        FirstFailure = FirstFailure.value_or(Failure);
      }
    throw Error(*FirstFailure);
  }

  /// A report's commands may be for its host code.
  static bool suits(StringRef Flag, capture::Language Language) {
    using enum capture::Language;
    if (Flag.starts_with("-std="))
      return Language != OpenCl && Flag.contains("++") == (Language != C);
    if (Flag.starts_with("-cl-") || Flag == "-mwavefrontsize64")
      return Language == (Flag.starts_with("-cl-") ? OpenCl : Hip);
    return !Flag.starts_with("-m") || Language == C || Language == Cxx;
  }

  std::string CommandTriple;
};

} // namespace

Report::Report(const Request &Asked, std::string_view Raw)
    : Asked(Asked), IsProse(Asked.Path.extension() != ".ll" && !Raw.empty()), Text(""),
      Patched("") {
  ir::Respelled Listing =
      ir::respellAlive2(IsProse ? withoutHtml(decodeText(Raw)) : decodeText(Raw));
  HasListing = Listing.HadListing;
  TrustsListing = !Listing.RoundedFloats || StringRef(Listing.Text).contains("doesn't verify");
  Bytes = std::move(Listing.Text);
  Text = ReportText(Bytes);
  if (llvm::any_of(Text.blocks(), [&](const Block &B) { return isDiffOfIr(Text, B); })) {
    Patched = ReportText(withDiffSide(Text, DiffSide::New));
    Bytes = withDiffSide(Text, DiffSide::Old);
    Text = ReportText(Bytes);
  }
  std::vector<std::string> Lines = Text.lines();
  for (std::string &Line : Lines)
    if (!IsProse && !(trim(Line).starts_with(';') &&
                      mentions(Line, "^ *;+ *(RUN:|[$>%]? *[^ ]*(opt|llc)[-0-9]* )")))
      Line.clear();
  Commands = findCommands(Lines);
}

std::vector<CandidateSource> listCandidates(const Report &From, bool WithPairs) {
  auto Reader = std::make_shared<const CandidateReader>(From);
  std::vector<CandidateSource> All;
  std::set<size_t> Firsts, Seconds;
  for (const Pair &P : findPairs(From.Text, Reader->Functions, From.Commands)) {
    if (P.After.Module != P.Before.Module)
      Seconds.insert(P.After.Module);
    if (WithPairs && From.TrustsListing && All.size() < MostPairs) {
      Firsts.insert(P.Before.Module);
      All.push_back({[=] { return Reader->readPair(P); }});
    }
  }
  // The second of a right pair may be what the report's back end gets wrong.
  std::vector<size_t> Numbers;
  for (const Definition &D : Reader->Functions)
    if (!Seconds.contains(D.Module))
      Numbers.push_back(D.Module);
  if (!Firsts.empty() && llvm::any_of(From.Commands, std::mem_fn(&CompileCommand::GeneratesCode)))
    llvm::append_range(Numbers, Seconds);
  std::set<std::string_view> Texts;
  for (size_t Number : Numbers)
    if (Texts.size() < MostModules && Texts.insert(trim(Reader->Modules[Number - 1].Text)).second)
      All.push_back({[=] { return Reader->readModule(Number); },
                     Firsts.contains(Number) || Seconds.contains(Number)});
  std::vector<SourceBlock> Sources =
      From.IsProse ? findSources(From.Text) : std::vector<SourceBlock>();
  for (const SourceBlock &Block : llvm::ArrayRef(Sources).take_front(MostSources))
    All.push_back({[=] { return Reader->readSource(Block); }});
  return All;
}

} // namespace culprit::intake
