// Running one compiler once, and telling its bugs from everything else that can go wrong.
#pragma once

#include "culprit/support/Process.h"
#include "culprit/toolchain/Find.h"

namespace culprit::toolchain {

struct ToolResult {
  /// Only the last three can be the fault of the tool.
  enum class Outcome : uint8_t {
    Succeeded,
    CannotStart,
    BadOption,
    BadPipeline,
    BadPlugin,
    RejectedInput, ///< It could not parse or verify what it was given.
    Refused,       ///< An orderly error, or a feature that it does not have.
    OutOfMemory,
    Crashed,
    InvalidOutput, ///< Its own verifier objects to what it made.
    TimedOut,
  };
  Outcome How = Outcome::Succeeded;
  std::string Output;
  std::string Log;
  std::string Message; ///< One line on why it did not succeed.
  /// Of a crash or invalid output: the pass, and the message or the innermost function, without
  /// names, numbers or addresses.
  std::string Signature;
  std::optional<int> ExitCode; ///< Unless a signal or the time limit ended it.
  Duration Elapsed{};
  std::vector<std::string> Command; ///< What was run, or what a user would run in its place.

  bool succeeded() const { return How == Outcome::Succeeded; }
};

/// Reads how a compiler ended. It knows the messages of LLVM's tools and of ptxas; of any other
/// program, only a death by a signal is a crash.
ToolResult classify(ProcessResult Ended);

/// Runs any compiler as a command. Without `CapMemory` it may take all that the system gives.
ToolResult runTool(Command C, Duration Timeout, bool CapMemory = true);

enum class LlvmTool : uint8_t { Opt, Llc, Link };
std::string toString(LlvmTool Tool);

/// The tool reads `Input` on its standard input and writes to its standard output.
struct Invocation {
  LlvmTool Tool = LlvmTool::Opt;
  std::vector<std::string> Arguments;
  std::string Input;
  Environment Env;
  Duration Timeout = std::chrono::seconds(60);
};

/// Runs the tools of any LLVM: the linked one in a forked child, the others as commands.
///
/// A fork and the page faults after it cost as much as compiling a small kernel, so one child
/// serves call after call until one fails or changes LLVM's global options. What it made after its
/// first call could in principle depend on the earlier ones: before blaming the compiler for it,
/// call `refresh` and compile again.
class Compiler {
public:
  Compiler();
  Compiler(const Compiler &) = delete;
  Compiler &operator=(const Compiler &) = delete;
  ~Compiler();

  ToolResult run(const Llvm &Version, const Invocation &Call);
  /// Whether the next call of the linked LLVM goes to a child that has compiled before.
  bool isWarm() const;
  /// The next call gets a new child.
  void refresh();

private:
  ToolResult runLinked(const Invocation &Call);

  std::unique_ptr<Server> Child;
  int Owner = 0; ///< The process that forked `Child`.
  unsigned Calls = 0;
};

/// Registers the targets and passes of the linked LLVM, once. Children that are forked afterwards
/// need not.
void initializeLinkedLlvm();

/// The processors that its llc knows for the triple. None if it lacks the target.
const std::vector<std::string> &knownCpus(const Llvm &Version, const std::string &Triple);
/// The data layout that its llc imposes, given these arguments, which must name the triple. Nothing
/// if llc does not take them.
const std::optional<std::string> &codegenLayout(Compiler &Tools, const Llvm &Version,
                                                const std::vector<std::string> &Arguments);

} // namespace culprit::toolchain
