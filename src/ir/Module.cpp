#include "culprit/ir/Module.h"

#include "Parse.h"
#include "PlaceComments.h"
#include "culprit/ptx/Lift.h"
#include "culprit/support/SourceFiles.h"
#include "culprit/support/Text.h"
#include "older/Older.h"

#include <fmt/format.h>
#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

namespace culprit::ir {
namespace {

template <class T> std::string nameOf(const T &Named) {
  std::string Text;
  raw_string_ostream Out(Text);
  Named.printAsOperand(Out, /*PrintType=*/false);
  return Text;
}

} // namespace

std::optional<ParseFailure> parseText(std::string_view Text, Module &M,
                                      AsmParserContext *Positions) {
  SourceMgr Sources;
  Sources.setDiagHandler([](const SMDiagnostic &, void *) {});
  // The lexer needs a NUL after the text.
  unsigned Id = Sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(Text), SMLoc());
  SMDiagnostic Problem;
  // Upgrading debug information runs the verifier, and ends the process if that objects.
  if (LLParser(Sources.getMemoryBuffer(Id)->getBuffer(), Sources, Problem, &M, nullptr,
               M.getContext(), nullptr, Positions)
          .Run(/*UpgradeDebugInfo=*/false))
    return ParseFailure{Problem.getMessage().str(), unsigned(std::max(Problem.getLineNo(), 0)),
                        unsigned(Problem.getColumnNo() + 1), Problem.getLineContents().str()};
  if (getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION)
    StripDebugInfo(M);
  return std::nullopt;
}

OwnedModule::OwnedModule(std::unique_ptr<LLVMContext> Context, std::unique_ptr<Module> M)
    : Context(std::move(Context)), M(std::move(M)) {}
OwnedModule::OwnedModule(OwnedModule &&) noexcept = default;
OwnedModule::~OwnedModule() = default;

OwnedModule &OwnedModule::operator=(OwnedModule &&Other) noexcept {
  // A module must go before its context.
  M = std::move(Other.M);
  Context = std::move(Other.Context);
  return *this;
}

Error ParseFailure::toError(const std::string &Name) const {
  Diagnostic D{"bad-ir", Line ? fmt::format("{}:{}:{}: {}", Name, Line, Column, Message)
                              : fmt::format("{}: {}", Name, Message)};
  constexpr size_t Around = 80;
  size_t Start = Column > Around ? std::min<size_t>(Column - Around, LineText.size()) : 0;
  if (std::string Shown = LineText.substr(Start, 2 * Around); !trim(Shown).empty())
    D.add("at", std::string(trim(Shown)));
  return {Verdict::Error, D};
}

bool isBitcode(std::string_view Ir) {
  return Ir.starts_with("BC\xC0\xDE") || Ir.starts_with("\xDE\xC0\x17\x0B");
}

std::variant<OwnedModule, ParseFailure> tryParse(std::string_view Ir) {
  auto Context = std::make_unique<LLVMContext>();
  if (!isBitcode(Ir)) {
    auto M = std::make_unique<Module>("", *Context);
    std::unique_ptr<AsmParserContext> Positions;
    if (hasPlaceComments(Ir))
      Positions = std::make_unique<AsmParserContext>();
    if (auto Failure = parseText(Ir, *M, Positions.get()))
      return *Failure;
    if (Positions)
      readPlaceComments(Ir, *M, *Positions);
    return OwnedModule(std::move(Context), std::move(M));
  }
  auto M = parseBitcodeFile(MemoryBufferRef(Ir, ""), *Context);
  if (!M)
    return ParseFailure{"cannot read this bitcode: " + toString(M.takeError())};
  return OwnedModule(std::move(Context), std::move(*M));
}

std::unique_ptr<Module> parseInContext(std::string_view Text, LLVMContext &Context) {
  auto M = std::make_unique<Module>("", Context);
  if (auto Failure = parseText(Text, *M))
    throw Failure->toError("<ir>");
  return M;
}

OwnedModule parse(std::string_view Ir, const std::string &Name) {
  if (ptx::isPtx(Ir)) {
    auto Context = std::make_unique<LLVMContext>();
    std::unique_ptr<Module> Lifted = ptx::lift(ptx::parseModule(Ir, Name), Name, *Context);
    return {std::move(Context), std::move(Lifted)};
  }
  auto Result = tryParse(Ir);
  if (auto *Failure = std::get_if<ParseFailure>(&Result))
    throw Failure->toError(Name);
  return std::get<OwnedModule>(std::move(Result));
}

std::optional<std::string> verify(const Module &M) {
  std::string Text;
  raw_string_ostream Out(Text);
  if (!verifyModule(M, &Out))
    return std::nullopt;
  return std::string(trim(Text));
}

std::string print(const Module &M, unsigned Major) {
  std::string Text = printWithPlaceComments(M);
  if (Major < LinkedLlvm)
    Text = older::write(Text, Major);
  // Where a module was read from is no part of it.
  if (Text.starts_with("; ModuleID"))
    Text.erase(0, Text.find('\n') + 1);
  return Text;
}

size_t countInstructions(const Module &M) {
  if (ptx::isLifted(M))
    return ptx::countInstructions(M);
  size_t Count = 0;
  for (const Function &F : M)
    for (const BasicBlock &Block : F)
      Count += Block.size();
  return Count;
}

std::string describe(const Instruction &I) {
  if (std::optional<ptx::Origin> Lifted = ptx::originOf(I))
    return Lifted->Text.str();
  std::string Text = toText(I);
  SmallVector<std::pair<unsigned, MDNode *>> Attached;
  I.getAllMetadata(Attached);
  if (!Attached.empty()) {
    SmallVector<StringRef> Kinds;
    I.getContext().getMDKindNames(Kinds);
    size_t First = Text.rfind((", !" + Kinds[Attached.front().first] + " ").str());
    Text.resize(std::min(First, Text.size()));
  }
  std::vector<std::string> Lines = split(Text, '\n');
  for (std::string &Line : Lines)
    Line = std::string(trim(Line));
  return join(Lines, " ");
}

std::string location(const Instruction &I) {
  if (std::optional<ptx::Origin> Lifted = ptx::originOf(I))
    return fmt::format("{}, line {} of the PTX", I.getFunction()->getName().str(), Lifted->Line);
  return fmt::format("{}, block {}", nameOf(*I.getFunction()), nameOf(*I.getParent()));
}

/// Julia inlines its own library and its packages into nearly every instruction. The user's file is
/// the outermost that is neither, and the place is the innermost in that file.
static const DILocation *placeInJuliaSource(const DILocation *Innermost) {
  auto IsLibrary = [](const DILocation *At) {
    StringRef File = At->getFilename();
    return File.contains("/packages/") || File.contains("/stdlib/") ||
           (!File.starts_with("/") && !File.contains(':') && !File.ends_with("]"));
  };
  SmallVector<const DILocation *, 16> Chain;
  for (const DILocation *At = Innermost; At; At = At->getInlinedAt())
    if (At->getLine())
      Chain.push_back(At);
  if (Chain.empty())
    return nullptr;
  auto Outermost = find_if_not(reverse(Chain), IsLibrary);
  StringRef File = (Outermost == Chain.rend() ? Chain.back() : *Outermost)->getFilename();
  return *find_if(Chain, [&](const DILocation *At) { return At->getFilename() == File; });
}

static const DILocation *placeOutsideLibraries(const DILocation *At) {
  while (At && At->getInlinedAt() && isLibraryFile(At->getFilename()) &&
         At->getFilename() != At->getInlinedAtLocation()->getFilename())
    At = At->getInlinedAt();
  return At;
}

std::string sourceLine(const Instruction &I) {
  if (std::optional<ptx::Origin> Lifted = ptx::originOf(I))
    return Lifted->Source.str();
  if (std::string Commented = commentedPlace(I); !Commented.empty())
    return Commented;
  const DILocation *Where = I.getDebugLoc();
  // Front ends give a phi no place, though it is often the first wrong value.
  if (isa<PHINode>(I))
    for (const User *Reader : I.users())
      if (!Where)
        Where = cast<Instruction>(Reader)->getDebugLoc();
  if (const DICompileUnit *Unit = Where ? Where->getScope()->getSubprogram()->getUnit() : nullptr;
      Unit && Unit->getSourceLanguage().getName() == dwarf::DW_LANG_Julia)
    Where = placeInJuliaSource(Where);
  else
    Where = placeOutsideLibraries(Where);
  if (!Where || !Where->getLine())
    return {};
  std::string Text = fmt::format("{}:{}", Where->getFilename().str(), Where->getLine());
  return Where->getColumn() ? fmt::format("{}:{}", Text, Where->getColumn()) : Text;
}

} // namespace culprit::ir
