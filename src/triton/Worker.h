// A Python that has Triton, kept warm. python/culprit/triton_worker.py is its other side.
#pragma once

#include "Case.h"
#include "culprit/launch/Bound.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/support/Files.h"
#include "culprit/support/Process.h"

namespace culprit::triton {

/// Of the source, as python/culprit/triton_marks.py makes them.
enum class Variation : uint8_t { AsWritten, Marked, NoHints };

struct BuildOptions {
  std::optional<size_t> Passes; ///< How many of the optional passes run. Default: all.
  Variation Source = Variation::AsWritten;
  bool Ordered = false;  ///< With barriers around each store and atomic operation.
  bool Links = true;     ///< Without the device's library, the interpreter has its own functions.
  bool Optimizes = true; ///< With LLVM's passes.
  bool ShowsLast = false;
  std::string Gpu; ///< Default: the case's.

  /// So many of MLIR's passes, and nothing of LLVM's.
  static BuildOptions prefix(std::optional<size_t> Length) {
    return {.Passes = Length, .Links = false, .Optimizes = false};
  }
};

struct Build {
  ir::Case Code;
  std::vector<std::string> Passes; ///< All optional ones, by their names in Python.
  /// With `ShowsLast`: the last that ran, by MLIR's name, and the module on either side of it.
  std::string LastPass, IrBefore, IrAfter;
};

/// What an edit made of a case.
struct Edited {
  size_t Count = 0;           ///< Of the edits of that kind that the case had.
  std::optional<Case> Result; ///< Nothing if it plainly cannot compile.
  Json Details;
};

/// To most callers this is one more thing that Triton cannot do, since they ask for pipelines that
/// it never ships.
struct PassCrash : Error {
  PassCrash(const std::string &Version, std::string Pass, std::string Message);
  std::string Pass, Message;
};

/// Each call throws an unsupported error if Triton cannot do it.
class Worker {
public:
  explicit Worker(const fs::path &Python);

  const std::string &version() const { return Version; }
  Build build(const Case &C, const BuildOptions &Options = {});
  /// In Triton's own interpreter.
  launch::RunResult interpret(const Case &C, Duration Limit);
  Edited edit(const Case &C, const std::string &Kind, size_t Begin, size_t End);

private:
  Json receive();
  Json ask(const Json &Request);

  TempDir Scratch;
  std::optional<Server> Process;
  std::string Version;
  std::map<std::string, Json> Built; ///< Answers by request. Launches often share their code.
};

/// The Python for a version or a path. An empty name is the newest fetched, else PATH's python3.
fs::path findPython(const std::string &Release);
/// The same, but an empty name is the one that the case was captured with.
fs::path findPython(const Case &C, const std::string &Release);

} // namespace culprit::triton
