#include "culprit/launch/OpenclSource.h"
#include "culprit/launch/RunnerClient.h"

#include <cstring>

using namespace std::string_view_literals;

namespace culprit::launch {
namespace {

constexpr std::string_view OptionsLine = "// build options: ";

std::optional<ImageKind> recognizeElf(std::string_view Data) {
  constexpr size_t MachineAt = 18;
  constexpr uint16_t Cuda = 190, Amdgpu = 224;
  uint16_t Machine = 0;
  if (Data.size() >= MachineAt + sizeof(Machine))
    std::memcpy(&Machine, Data.data() + MachineAt, sizeof(Machine));
  if (Machine == Cuda)
    return ImageKind::Cubin;
  return Machine == Amdgpu ? std::optional(ImageKind::CodeObject) : std::nullopt;
}

/// PTX must begin with `.version`, after any comments.
bool isPtx(std::string_view Text) {
  for (Text = trim(Text); Text.starts_with("//") || Text.starts_with("/*"); Text = trim(Text)) {
    std::string_view Close = Text[1] == '/' ? "\n" : "*/";
    size_t End = Text.find(Close, 2);
    if (End == std::string_view::npos)
      return false;
    Text.remove_prefix(End + Close.size());
  }
  return Text.starts_with(".version");
}

} // namespace

std::string_view toString(ImageKind Kind) {
  static constexpr std::string_view Names[] = {"PTX",          "a cubin",  "SPIR-V",
                                               "LLVM bitcode", "OpenCL C", "an AMDGPU code object",
                                               "a metallib"};
  auto Index = static_cast<size_t>(Kind);
  return Index < std::size(Names) ? Names[Index] : "an unknown kind of image";
}

std::optional<ImageKind> recognizeImage(std::string_view Data, std::string_view FileName) {
  static constexpr std::pair<std::string_view, ImageKind> Magics[] = {
      {"\x03\x02\x23\x07"sv, ImageKind::Spirv},
      {"BC\xC0\xDE"sv, ImageKind::Bitcode},
      {"\x50\xED\x55\xBA"sv, ImageKind::Cubin},
      {"__CLANG_OFFLOAD_BUNDLE__"sv, ImageKind::CodeObject},
      {"CCOB"sv, ImageKind::CodeObject},
      {"MTLB"sv, ImageKind::Metallib}};
  for (auto [Magic, Kind] : Magics)
    if (Data.starts_with(Magic))
      return Kind;
  if (Data.starts_with("\177ELF"))
    return recognizeElf(Data);
  if (isPtx(Data))
    return ImageKind::Ptx;
  return FileName.ends_with(".cl") ? std::optional(ImageKind::OpenclC) : std::nullopt;
}

std::string withBuildOptions(std::string_view Source, const std::vector<std::string> &Options) {
  std::string Line;
  // Drivers know no quotes but these.
  for (const std::string &Option : Options)
    Line +=
        (Line.empty() ? "" : " ") + (Option.find(' ') == Option.npos ? Option : '"' + Option + '"');
  return (Line.empty() ? "" : std::string(OptionsLine) + Line + "\n#line 1\n") +
         std::string(Source);
}

std::string_view buildOptionsOf(std::string_view Image) {
  return Image.starts_with(OptionsLine)
             ? trim(Image.substr(0, Image.find('\n')).substr(OptionsLine.size()))
             : "";
}

} // namespace culprit::launch
