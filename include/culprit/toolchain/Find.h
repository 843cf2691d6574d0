// Where compilers are. docs/toolchains.md gives the order of the search. Every answer is remembered
// for the life of the process.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace culprit::toolchain {

/// A folder that scripts/fetch-toolchain.sh made, named NAME-VERSION.
struct Fetched {
  std::string Name;
  std::string Version;
  std::filesystem::path Prefix;
};

/// All of that name, or of any name, oldest first.
std::vector<Fetched> listFetched(const std::string &Name = {});
/// The newest whose version is `Version` or continues it: "12.6" finds 12.6.85, "" any.
std::optional<Fetched> findFetched(const std::string &Name, const std::string &Version);
/// Whether the text is numbers and dots, and so no path.
bool isVersion(const std::string &Text);
/// The command that installs a toolchain.
std::string fetchCommand(const std::string &Name, const std::string &Version);

struct Llvm {
  unsigned Major = 0;
  std::string Version;
  bool Linked = false; ///< Its opt and llc are those inside this program.
  /// Named by its folder, so it may be any build: unreleased, or with sanitizers.
  bool Custom = false;
  std::filesystem::path Directory; ///< Of its programs. The linked LLVM may have none.
  std::string Suffix;              ///< Of their names, such as "-16".

  /// Such as "llvm-as". Nothing if this installation lacks it.
  std::optional<std::filesystem::path> program(const std::string &Name) const;
};

/// By major version or folder; an empty name is the linked LLVM. Throws an unsupported error if it
/// is not installed, and an input error if the name can be neither.
const Llvm &findLlvm(const std::string &Name);
/// Ascending, with the linked one.
std::vector<unsigned> installedLlvmMajors();

struct Program {
  std::filesystem::path Path;
  std::string Version;
};

/// By path or version; an empty name is the CUDA toolkit's. Throws an unsupported error.
const Program &findPtxas(const std::string &Name);
/// libNVVM, by the path of the library or of a toolkit, or by version. Throws an unsupported error.
std::filesystem::path findNvvm(const std::string &Name);
/// The folder of a fetched runtime such as "pocl-7.1". Any other name is a path, and stays as it
/// is.
std::filesystem::path findOpenclIcd(const std::string &Name);
std::optional<std::filesystem::path> findLibdevice();

/// Khronos's llvm-spirv, by path or by the version of its LLVM, which is also the result's. For an
/// empty name, the newest on PATH or among the fetched toolchains. Throws an unsupported error.
const Program &findSpirvTranslator(const std::string &Name);
/// The fetched toolchains that hold an OpenCL runtime, the newest of each name first.
std::vector<Fetched> fetchedOpenclRuntimes();
/// An ld.lld that is new enough for the objects of this LLVM. Throws an unsupported error.
std::filesystem::path findLld(const Llvm &Writer);

} // namespace culprit::toolchain
