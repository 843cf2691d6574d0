// A runner that is any program of the user's. It finds each buffer as NAME.npy in one folder, and
// leaves it under the same name in another.
#include "Route.h"
#include "culprit/launch/LaunchFile.h"
#include "culprit/launch/Npy.h"
#include "culprit/support/Files.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culprit::oracle {
namespace {

using launch::RunResult;
using Outcome = toolchain::ToolResult::Outcome;

std::string arrayName(const launch::Buffer &B) {
  if (B.Name.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
    throw unsupportedError("bad-name", fmt::format("the buffer '{}' cannot name a file", B.Name));
  return B.Name + ".npy";
}

launch::Output readArray(const fs::path &Folder, const launch::Buffer &B) {
  std::string Name = arrayName(B);
  try {
    Bytes Data = launch::parseNpy(Bytes::fromFile(Folder / Name), Name).Data;
    if (Data.size() != B.Data.size())
      throw inputError("",
                       fmt::format("{} has {} bytes, not {}", Name, Data.size(), B.Data.size()));
    return {B.Name, std::move(Data)};
  } catch (const Error &Problem) {
    throw unsupportedError("runner-output",
                           fmt::format("the runner left no usable {}: {}", Name, Problem.what()));
  }
}

} // namespace

RunResult launchByCommand(Route &R, const launch::BoundLaunch &L) {
  TempDir Scratch;
  fs::path Inputs = Scratch / "inputs", Outputs = Scratch / "outputs";
  fs::path Image = Scratch / "image" / R.fileName(), LaunchFile = Scratch / "launch.json";
  writeFile(Image, R.code());
  fs::create_directory(Inputs);
  fs::create_directory(Outputs);
  auto Arrays = llvm::concat<const launch::Buffer>(L.Buffers, L.Globals);
  for (const launch::Buffer &B : Arrays)
    writeFile(Inputs / arrayName(B), launch::formatNpy(B.Type, B.Data.view()));
  launch::Launch Plain = R.Case.source().Launch;
  Plain.Main.Kernel = L.Dispatches.back().Kernel;
  Plain.Expect.clear();
  Plain.Image.clear();
  launch::writeLaunch(Plain, LaunchFile);

  const RunnerSpec &Runner = R.Oracle.Runner;
  Command C{R.arguments(Runner, {{"image", Image.string()},
                                 {"launch", LaunchFile.string()},
                                 {"inputs", Inputs.string()},
                                 {"outputs", Outputs.string()}}),
            R.V.Env};
  toolchain::ToolResult Ended = toolchain::runTool(std::move(C), R.runTimeout(), false);
  RunResult Result{.Message = "the runner failed: " + Ended.Message, .Log = std::move(Ended.Log)};
  if (Ended.How == Outcome::TimedOut) {
    Result.How = RunResult::Status::TimedOut;
  } else if (Ended.How == Outcome::Crashed ||
             (Ended.ExitCode && llvm::is_contained(Runner.CrashCodes, *Ended.ExitCode))) {
    Result.How = RunResult::Status::Faulted;
  } else if (!Ended.succeeded()) {
    Result.How = RunResult::Status::Unsupported;
  } else {
    Result.Printed = std::move(Ended.Output);
    for (const launch::Buffer &B : Arrays)
      Result.Outputs.push_back(readArray(Outputs, B));
  }
  return Result;
}

} // namespace culprit::oracle
