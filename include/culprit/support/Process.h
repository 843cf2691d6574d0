// Child processes. None goes through a shell; each has its own process group, so that Ctrl-C
// reaches only us; and each dies with its parent.
#pragma once

#include "culprit/support/Text.h"

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace culprit {

using Environment = std::map<std::string, std::string>;

struct Limits {
  /// Time that the child spent waiting for a busy processor does not count, where the system tells.
  std::optional<Duration> Time;
  /// Of address space, beyond what a forked child inherits. GPU runtimes cannot live with one.
  std::optional<uint64_t> MemoryBytes;
};

struct Command {
  std::vector<std::string> Arguments;
  Environment Env; ///< Added to our own.
  std::string Input;
  std::filesystem::path Directory;
};

enum class Ending { Exited, Signalled, TimedOut };

struct ProcessResult {
  Ending How = Ending::Exited;
  int Code = 0; ///< The exit code or the signal.
  std::string Output;
  std::string Errors; ///< The start and the end of standard error, if it was very long.
  Duration Elapsed{};

  bool succeeded() const { return How == Ending::Exited && Code == 0; }
  /// "exited with code 1", "was killed by SIGSEGV", "ran out of time after 10s".
  std::string describe() const;
};

/// Throws an unsupported error if the program cannot be started.
ProcessResult runCommand(const Command &C, const Limits &L = {});

/// Calls `Work` in a forked copy of this process, so that it may crash or hang. What it returns is
/// the `Output`; all that it prints is in `Errors`. An `Error` that it throws is thrown again here.
ProcessResult runForked(const std::function<std::string()> &Work, const Limits &L = {});

/// Whole messages over a pair of descriptors, each preceded by its length as 8 bytes.
class Channel {
public:
  Channel(int ReadFd, int WriteFd) : ReadFd(ReadFd), WriteFd(WriteFd) {}
  /// False if the other side is gone.
  bool send(std::string_view Message) const;
  /// Waits for the next message; nothing if the other side is gone.
  std::optional<std::string> receive() const;

private:
  int ReadFd;
  int WriteFd;
};

/// A child that stays alive and exchanges `Channel` messages with us. Destroying it kills it.
class Server {
public:
  /// The program speaks on its standard input and output. Throws as `runCommand` does.
  explicit Server(const Command &C, std::optional<uint64_t> MemoryBytes = {});
  /// `Serve` runs in a forked copy of this process.
  explicit Server(const std::function<void(const Channel &)> &Serve,
                  std::optional<uint64_t> MemoryBytes = {});
  Server(const Server &) = delete;
  Server &operator=(const Server &) = delete;
  ~Server();

  /// False if the child is gone, or took no byte for `Timeout`. `finish` then says why.
  bool send(std::string_view Message, std::optional<Duration> Timeout = {});
  /// Nothing if the child is gone or the time ran out. `finish` then says which.
  std::optional<std::string> receive(std::optional<Duration> Timeout = {});
  /// What it printed since the last call.
  std::string takeErrors();
  /// Ends the child if it still runs, and says how it ended.
  ProcessResult finish();

  /// Waits until one of them has something for `receive`, and returns its index. Nothing after
  /// `Timeout` or a signal.
  static std::optional<size_t> waitForAny(const std::vector<Server *> &Servers,
                                          std::optional<Duration> Timeout = {});

private:
  struct State;
  std::unique_ptr<State> S;
};

/// The processors that this process may use.
unsigned availableCores();

} // namespace culprit
