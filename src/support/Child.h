#pragma once

#include "Descriptor.h"
#include "culprit/support/Process.h"

namespace culprit {

/// A running child with a pipe to it, a pipe from it, and one for what it prints.
class Child {
public:
  /// The pipes are the program's standard streams.
  Child(const Command &C, std::optional<uint64_t> MemoryBytes);
  /// `Body` gets the first two as a channel, and both standard outputs go to the third.
  Child(const std::function<void(const Channel &)> &Body, std::optional<uint64_t> MemoryBytes);
  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;
  ~Child();

  /// Feeds it `Input`, which shrinks as it does, and gathers its output until `Done` holds. False
  /// if the child ended or the time ran out first.
  bool exchange(std::string_view &Input, std::optional<Duration> Timeout,
                const std::function<bool()> &Done);
  void closeInput() { In.close(); }
  /// Takes what can be read without waiting.
  void drain();
  /// The descriptors to poll for more output; negative once closed.
  std::array<int, 2> outputs() const { return {Out.get(), Err.get()}; }
  std::string takeErrors();
  /// Kills it if it still runs.
  ProcessResult finish();

  std::string Output;

private:
  struct Pipes;
  bool fork(Pipes &P);
  bool hasEnded() const;
  bool isOurs() const;

  pid_t Pid = 0, Parent = 0;
  Descriptor In, Out, Err;
  std::string Errors;
  Clock::time_point Started = Clock::now();
  bool TimedOut = false;
  std::optional<ProcessResult> Ended;
};

} // namespace culprit
