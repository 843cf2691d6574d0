#include "Case.h"

#include "culprit/capture/Capture.h"
#include "culprit/launch/LaunchFile.h"
#include "culprit/support/Output.h"
#include "culprit/triton/Triton.h"

#include <fmt/format.h>
#include <llvm/Support/Regex.h>

namespace culprit::triton {
namespace {

/// Tensors may lie inside tuples and descriptors.
void forEachTensor(Json &Argument, const std::function<void(Json &)> &Visit) {
  if (Argument.contains("dtype"))
    Visit(Argument);
  else if (Argument.contains("base"))
    forEachTensor(Argument["base"], Visit);
  else if (Argument.contains("tuple"))
    for (Json &Item : Argument["tuple"])
      forEachTensor(Item, Visit);
}

/// The program knows a tensor only as a parameter; capture has named its buffer since.
void nameBuffers(Json &Arguments, const launch::Dispatch &Main) {
  for (Json &Argument : Arguments)
    forEachTensor(Argument, [&](Json &Tensor) {
      if (!Tensor.contains("parameter"))
        return;
      const auto *Address =
          std::get_if<launch::Arg::Address>(&Main.Args.at(Tensor["parameter"]).Value);
      Tensor = {{"buffer", Address ? Address->Buffer : ""},
                {"offset", Address ? Address->Offset : 0},
                {"dtype", Tensor["dtype"]}};
    });
}

} // namespace

void Case::dropUnusedBuffers() {
  std::set<std::string> Used;
  for (Json &Argument : Spec.at("arguments"))
    forEachTensor(Argument,
                  [&](Json &Tensor) { Used.insert(Tensor.at("buffer").get<std::string>()); });
  for (size_t Known = 0; std::exchange(Known, Used.size()) != Used.size();)
    for (const launch::Buffer &B : Buffers)
      for (const launch::Pointer &Held : B.Pointers)
        if (Used.contains(B.Name))
          Used.insert(Held.Buffer);
  std::erase_if(Buffers, [&](const launch::Buffer &B) { return !Used.contains(B.Name); });
}

uint64_t Case::furthestOffset(const std::string &Buffer) const {
  uint64_t Furthest = 0;
  for (Json Argument : Spec.at("arguments"))
    forEachTensor(Argument, [&](Json &Tensor) {
      if (Tensor.at("buffer") == Buffer)
        Furthest = std::max<uint64_t>(Furthest, Tensor.at("offset"));
    });
  return Furthest;
}

std::string Case::lineAt(const std::string &Text) const {
  llvm::SmallVector<llvm::StringRef> Found;
  size_t Wanted = 0;
  if (!llvm::Regex("([^ (/]+\\.py):([0-9]+)").match(Text, &Found) ||
      Found[2].getAsInteger(10, Wanted))
    return {};
  std::vector<std::string> Lines = split(Spec.at("source").get<std::string>(), '\n');
  std::optional<size_t> Best;
  size_t BestStart = 0;
  for (const auto &[Function, Origin] : Spec.at("origins").items()) {
    size_t Start = Origin.at(1);
    auto Header = std::ranges::find_if(
        Lines, [&](const std::string &Line) { return Line.starts_with("def " + Function + "("); });
    if (fs::path(Origin.at(0).get<std::string>()).filename() == Found[1].str() && Start <= Wanted &&
        Start >= BestStart) {
      Best = Header - Lines.begin() + (Wanted - Start);
      BestStart = Start;
    }
  }
  return Best && *Best < Lines.size() ? std::string(trim(Lines[*Best])) : "";
}

SavedCase loadCase(const fs::path &Folder) {
  fs::path File = Folder / SpecFile;
  SavedCase C{{parseJson(readFile(File), File.string())}, ir::loadCase(Folder / "kernel.ll")};
  Json &Spec = C.Source.Spec;
  try {
    if (Spec.contains("no_source"))
      throw unsupportedError("no-source", "Triton's passes cannot be checked without the kernel's "
                                          "source, which was not saved: " +
                                              Spec["no_source"].get<std::string>());
    Spec["source"] = decodeText(readFile(Folder / SourceFile));
    for (const char *Key : {"python", "version", "gpu", "kernel"})
      Spec[Key] = Spec.at(Key).get<std::string>();
    for (const char *Key : {"options", "environment", "origins"})
      Spec[Key] = Spec.value(Key, Json::object());
    Spec["grid"] = C.Source.grid();
    nameBuffers(Spec.at("arguments"), C.Compiled.Launch.Main);
    C.Source.Buffers = C.Compiled.Launch.Buffers;
    C.Source.dropUnusedBuffers();
  } catch (const Json::exception &Problem) {
    throw inputError("bad-triton-case", fmt::format("{}: {}", File.string(), Problem.what()));
  } catch (const std::out_of_range &) {
    throw inputError("bad-triton-case",
                     File.string() + " does not belong to the kernel.json beside it");
  }
  return C;
}

void saveCase(const SavedCase &C, const fs::path &Folder) {
  Json Spec = C.Source.Spec;
  writeOutput(Folder / SourceFile, Spec.at("source").get<std::string>());
  Spec.erase("source");
  writeOutput(Folder / SpecFile, formatJson(Spec));
  launch::LaunchFiles Launch = launch::formatLaunch(C.Compiled.Launch, "kernel");
  for (const auto &[Name, Data] : Launch.Arrays)
    writeOutput(Folder / Name, Data);
  writeOutput(Folder / "kernel.json", Launch.Text);
  writeOutput(Folder / "kernel.ll", C.Compiled.Ir);
  capture::markAsOwn(Folder);
}

} // namespace culprit::triton
