#include "Mentions.h"

#include "MentionedLaunches.h"
#include "culprit/support/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

using culprit::launch::Arg;
using llvm::StringRef;

namespace culprit::intake {
namespace {

using Meaning = std::pair<const char *, const char *>;

constexpr Meaning BackEnds[] = {
    {"amdgpu|amdgcn|\\bgfx[0-9]", "amdgcn-amd-amdhsa"},
    {"nvptx|\\bsm_[0-9]", "nvptx64-nvidia-cuda"},
    {"spir-?v", "spirv64-unknown-unknown"},
    {"\\bx86", ""},
    {"aarch64|arm64", "aarch64-unknown-linux-gnu"},
    {"risc-?v", "riscv64-unknown-linux-gnu"},
    {"powerpc|\\bppc", "powerpc64le-unknown-linux-gnu"},
    {"loongarch", "loongarch64-unknown-linux-gnu"},
    {"systemz|s390x", "s390x-unknown-linux-gnu"},
    {"webassembly|\\bwasm", "wasm32-unknown-unknown"},
    {"\\[arm\\]|backend:arm", "armv7-unknown-linux-gnueabihf"},
    {"\\bmips", "mips64el-unknown-linux-gnuabi64"},
};

constexpr Meaning AmdCards[] = {
    {"\\bmi ?35[05]", "gfx950"},
    {"\\bmi ?3(00|25)", "gfx942"},
    {"\\bmi ?2[015]0", "gfx90a"},
    {"\\bmi ?100\\b", "gfx908"},
    {"\\bmi ?[56]0\\b|radeon ?(pro )?vii", "gfx906"},
    {"\\b(rx ?|w)7900", "gfx1100"},
    {"\\b(rx ?|w)7[78]00", "gfx1101"},
    {"\\b(rx ?|w)6[89][05]0", "gfx1030"},
    {"\\brx ?67[05]0", "gfx1031"},
    {"\\brx ?5[67]00|\\b5700 ?xt", "gfx1010"},
    {"\\bvega ?(56|64)\\b", "gfx900"},
    {"\\brx ?9070", "gfx1201"},
};
constexpr Meaning NvidiaCards[] = {
    {"\\bg?b200\\b", "sm_100"},
    {"\\bg?h[12]00\\b", "sm_90"},
    {"\\brtx ?40[6-9]0|\\bl40s?\\b", "sm_89"},
    {"\\brtx ?30[5-9]0", "sm_86"},
    {"\\ba100\\b", "sm_80"},
    {"\\btesla t4\\b|\\brtx ?20[6-8]0", "sm_75"},
    {"\\bv100\\b", "sm_70"},
};

constexpr Meaning FrontEnds[] = {
    {"julia|[.]jl\\b", "save the kernel's IR with `@device_code_llvm dump_module=true`, and give "
                       "culprit that"},
    {"triton|inductor|torch[.]compile|numba",
     "culprit capture -o cases -- python PROGRAM.py, then culprit triage cases"},
    {"\\bjax\\b|\\bxla\\b|tensorflow",
     "run it with XLA_FLAGS=--xla_dump_to=dump, and give culprit a dump/*.ir-with-opt.ll"},
    {"\\brustc?\\b|\\bcargo\\b", "rustc -O -C no-prepopulate-passes --emit=llvm-ir PROGRAM.rs"},
    {"sycl|dpc[+][+]|\\bicpx\\b", "clang++ -fsycl -fsycl-device-only -S -emit-llvm PROGRAM.cpp"},
    {"opencl|\\bpocl\\b", "culprit capture -o cases -- ./PROGRAM, then culprit triage cases"},
    {"\\bhip(cc)?\\b|\\brocm\\b", "hipcc --cuda-device-only -S -emit-llvm PROGRAM.hip"},
    {"\\bcuda\\b|\\bnvcc\\b", "clang++ --cuda-device-only -S -emit-llvm PROGRAM.cu"},
    {"spir-?v|[.]spv\\b", "give culprit the .spv file"},
    {".", "clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm PROGRAM.c"},
};

std::string firstMeaning(llvm::ArrayRef<Meaning> Table, StringRef Text) {
  const auto *Found =
      llvm::find_if(Table, [&](const Meaning &M) { return mentions(Text, M.first); });
  return Found == Table.end() ? "" : Found->second;
}

/// Of a value as Alive2 prints it: `#x05 (5)`, `poison`, `< #x1 (1), undef >` or a pointer.
Arg readExampleValue(StringRef Text) {
  Text = Text.trim();
  if (Text.consume_front("<")) {
    Arg::List Lanes;
    for (const auto &Lane : findAll(Text.rsplit('>').first, "#[xb][0-9a-f]+|poison|\\bany\\b|"
                                                            "based on undef|undef"))
      if (!Lane[0].starts_with("based"))
        Lanes.Items.push_back(readExampleValue(Lane[0]));
    return {Lanes};
  }
  if (Text.starts_with("poison") || Text.starts_with("undef"))
    return {
        Arg::Undefined{Text[0] == 'p' ? launch::Definedness::Poison : launch::Definedness::Undef}};
  if (Text.starts_with("pointer") && !Text.contains("block_id=0,"))
    return {Arg::Address()};
  if (Text.consume_front("#x") && !Text.take_while(llvm::isHexDigit).empty())
    return {Arg::Bits{Text.take_while(llvm::isHexDigit).str()}};
  uint64_t Bits = 0;
  if (Text.consume_front("#b"))
    Text.consumeInteger(2, Bits);
  return Bits ? Arg{Bits} : Arg();
}

std::vector<std::vector<Arg>> readExamples(llvm::ArrayRef<std::string> Lines) {
  std::vector<std::vector<Arg>> Examples;
  bool Inside = false;
  for (StringRef Line : Lines) {
    if (Line.trim() == "Example:") {
      Examples.emplace_back();
      Inside = true;
    } else if (Inside &= Line.contains(" = ") && Line.contains('%'); Inside) {
      Examples.back().push_back(readExampleValue(Line.split(" = ").second));
    }
  }
  return Examples;
}

} // namespace

std::string mentionedTriple(const ReportText &Text) {
  return firstMeaning(BackEnds, Text.headline());
}

std::string mentionedGpu(const ReportText &Text, target::Family Family) {
  bool IsAmd = Family == target::Family::Amdgpu;
  if (!IsAmd && Family != target::Family::Nvptx)
    return {};
  auto Named =
      findAll(Text.opening(), IsAmd ? "\\bgfx[0-9]{2,3}[0-9a]\\b" : "\\bsm_[0-9]{2,3}a?\\b");
  if (!Named.empty())
    return StringRef(Named[0][0]).lower();
  return IsAmd ? firstMeaning(AmdCards, Text.opening()) : firstMeaning(NvidiaCards, Text.opening());
}

std::vector<unsigned> mentionedReleases(const ReportText &Text) {
  std::vector<unsigned> Majors;
  for (const auto &Found : findAll(Text.opening(), "\\b(llvm|clang|opt|llc)(org)?([- ]| version:? "
                                                   ")([1-3][0-9])\\b"))
    if (unsigned Major = std::stoi(Found[4]); !llvm::is_contained(Majors, Major))
      Majors.push_back(Major);
  return Majors;
}

std::string mentionedLevel(const ReportText &Text) {
  // Case tells `-Os` from an OS, and `-O2` from an output file.
  for (const auto &Found : findAll(Text.headline(), "[ `('\"/]-?(O)[[{]?([123sz])\\b"))
    if (Found[1] == "O" && !llvm::isUpper(Found[2][0]))
      return "O" + Found[2];
  return {};
}

std::vector<std::string> mentionedMacros(const ReportText &Text, StringRef Source) {
  std::vector<std::string> Options;
  for (const auto &Found :
       findAll(Text.opening(), "[ \"'`](-D) ?([a-z][a-z0-9_]*)(=[-a-z0-9_.]+)?"))
    if (Found[1] == "-D" && mentions(Source, "\\b" + Found[2] + "\\b"))
      Options.push_back("-D" + Found[2] + Found[3]);
  return Options;
}

bool isAboutWrongCode(const ReportText &Text) {
  return mentions(Text.opening(), "miscompil|wrong|incorrect|mismatch|unsound|doesn't verify") &&
         !mentions(Text.opening(), "crash|LLVM ERROR|assertion|stack dump|\\bice\\b|cannot select");
}

infer::Hints mentionedInputs(const ReportText &Text) {
  constexpr size_t MostNumbers = 32;
  infer::Hints Found{.Examples = readExamples(Text.lines()), .Blocks = mentionedBlocks(Text)};
  // An argument in a call, or a value that a sentence gives a name.
  for (const auto &Number :
       findAll(Text.opening(), "([(=]|, |with |input |is ) *(-?(0x[0-9a-f]{1,16}|[0-9]{1,20}))[ul]*"
                               "([ ,);`]|[.]? *$)")) {
    StringRef Digits = Number[3];
    if (uint64_t Value = 0; !Digits.getAsInteger(Digits.starts_with("0x") ? 0 : 10, Value) &&
                            Value > 8 && Found.Integers.size() < MostNumbers)
      Found.Integers.push_back(Number[2][0] == '-' ? -Value : Value);
  }
  return Found;
}

void addAdvice(Diagnostic &To, const ReportText &Text) {
  if (mentions(Text.opening(), "https?://[^ ]*(godbolt|gist[.]|alive2|/files/|pastebin)"))
    To.add("note",
           "culprit follows no link; if the code is behind one, save it and name that file");
  To.add("try", firstMeaning(FrontEnds, Text.opening() + " "));
}

} // namespace culprit::intake
