// A file is a header, the list of functions, two sections of metadata and the modules. All that is
// variable is a tag: four letters, a 16-bit length and the value. Numbers are little-endian.
#include "culprit/toolchain/Metallib.h"

#include "culprit/support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/SHA256.h>

#include <map>

namespace culprit::toolchain {
namespace {

constexpr std::string_view Magic = "MTLB", EndOfTags = "ENDT";
constexpr uint64_t SectionTableAt = 24, HeaderSize = 88;
constexpr uint8_t KernelType = 2;

template <class T, class... More> std::string pack(More... Values) {
  std::string Packed;
  for (T Value : {static_cast<T>(Values)...})
    for (size_t I = 0; I < sizeof(T); ++I)
      Packed += static_cast<char>(Value >> 8 * I);
  return Packed;
}

std::string tag(std::string_view Name, const std::string &Value) {
  return std::string(Name) + pack<uint16_t>(Value.size()) + Value;
}

/// Its size counts itself.
std::string group(const std::string &Tags) {
  return pack<uint32_t>(sizeof(uint32_t) + Tags.size() + EndOfTags.size()) + Tags +
         std::string(EndOfTags);
}

std::string hashOf(llvm::StringRef Data) {
  return llvm::toStringRef(llvm::SHA256::hash(llvm::arrayRefFromStringRef(Data))).str();
}

/// A random UUID in form, but the same for the same contents.
std::string uuidOf(llvm::StringRef Data) {
  std::string Id = hashOf(Data).substr(0, 16);
  Id[6] = static_cast<char>((Id[6] & 0x0F) | 0x40);
  Id[8] = static_cast<char>((Id[8] & 0x3F) | 0x80);
  return Id;
}

Error damaged(const std::string &What) {
  return inputError("bad-metallib", "the Metal library is damaged: " + What);
}

class Cursor {
public:
  explicit Cursor(std::string_view Data, uint64_t Offset = 0) : Rest(Data) { take(Offset); }

  std::string_view take(uint64_t Size) {
    if (Size > Rest.size())
      throw damaged("a part of it lies past its end");
    std::string_view Taken = Rest.substr(0, Size);
    Rest.remove_prefix(Size);
    return Taken;
  }
  template <class T> T number() {
    return llvm::support::endian::read<T>(take(sizeof(T)).data(), llvm::endianness::little);
  }

private:
  std::string_view Rest;
};

MetalFunction readFunction(Cursor &List, std::string_view Modules) {
  std::map<std::string_view, std::string_view> Tags;
  List.number<uint32_t>();
  for (std::string_view Name; (Name = List.take(EndOfTags.size())) != EndOfTags;)
    Tags[Name] = List.take(List.number<uint16_t>());
  for (const char *Name : {"NAME", "TYPE", "HASH", "OFFT", "VERS", "MDSZ"})
    if (!Tags.contains(Name))
      throw damaged(std::string("a function has no tag ") + Name);

  MetalFunction F{std::string(Tags["NAME"].substr(0, Tags["NAME"].find('\0'))),
                  Cursor(Tags["TYPE"]).number<uint8_t>() == KernelType};
  auto Offset = Cursor(Tags["OFFT"], 2 * sizeof(uint64_t)).number<uint64_t>();
  F.Bitcode = Cursor(Modules, Offset).take(Cursor(Tags["MDSZ"]).number<uint64_t>());
  if (hashOf(F.Bitcode) != Tags["HASH"])
    throw damaged("the module of '" + F.Name + "' does not have its hash");
  Cursor Versions(Tags["VERS"]);
  for (auto *Version : {&F.AirVersion, &F.LanguageVersion})
    for (uint16_t &Part : *Version)
      Part = Versions.number<uint16_t>();
  return F;
}

} // namespace

std::string writeMetallib(const std::vector<MetalFunction> &Kernels, unsigned Macos) {
  std::string List, Metadata, Modules;
  for (const MetalFunction &F : Kernels) {
    List += group(tag("NAME", F.Name + '\0') + tag("TYPE", pack<uint8_t>(KernelType)) +
                  tag("HASH", hashOf(F.Bitcode)) +
                  tag("OFFT", pack<uint64_t>(Metadata.size(), Metadata.size(), Modules.size())) +
                  tag("VERS", pack<uint16_t>(F.AirVersion[0], F.AirVersion[1], F.LanguageVersion[0],
                                             F.LanguageVersion[1])) +
                  tag("MDSZ", pack<uint64_t>(F.Bitcode.size())));
    Metadata += group("");
    Modules += F.Bitcode;
  }
  // Neither the count before the list nor the tags after it are part of its size.
  std::string Body =
      pack<uint32_t>(Kernels.size()) + List + tag("UUID", uuidOf(Modules)) + std::string(EndOfTags);
  uint64_t Public = HeaderSize + Body.size(), Private = Public + Metadata.size();
  uint64_t ModulesAt = Private + Metadata.size();

  constexpr unsigned ForMacos = 0x8000, Executable = 0, Macos64Bit = 0x81;
  unsigned Revision = Macos >= 16 ? 9 : Macos == 15 ? 8 : 7;
  return std::string(Magic) + pack<uint16_t>(1 | ForMacos, 2, Revision) +
         pack<uint8_t>(Executable, Macos64Bit) + pack<uint16_t>(Macos, 0) +
         pack<uint64_t>(ModulesAt + Modules.size(), HeaderSize, List.size(), Public,
                        Metadata.size(), Private, Metadata.size(), ModulesAt, Modules.size()) +
         Body + Metadata + Metadata + Modules;
}

std::vector<MetalFunction> readMetallib(std::string_view File) {
  if (!File.starts_with(Magic))
    throw inputError("bad-metallib", "this is not a Metal library");
  Cursor Sections(File, SectionTableAt);
  Cursor List(File, Sections.number<uint64_t>());
  Sections.take(5 * sizeof(uint64_t));
  Cursor AtModules(File, Sections.number<uint64_t>());
  std::string_view Modules = AtModules.take(Sections.number<uint64_t>());

  std::vector<MetalFunction> Functions;
  for (auto Count = List.number<uint32_t>(); Count; --Count)
    Functions.push_back(readFunction(List, Modules));
  return Functions;
}

} // namespace culprit::toolchain
