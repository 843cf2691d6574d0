#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace culprit::interp {

/// Reaching one of these is `inconclusive`.
struct Limits {
  uint64_t Steps = 20'000'000'000; ///< Instructions, over all threads.
  uint64_t ThreadSteps = 1'000'000'000;
  unsigned CallDepth = 1024;
  uint64_t MemoryBytes = uint64_t(16) << 30;
  /// In a larger grid, a sample of groups is interpreted. With none, the work that it takes
  /// decides.
  std::optional<uint64_t> Threads;
};

/// What a data race that decides an output means.
enum class OnRace : uint8_t {
  Stop,     ///< The kernel is invalid.
  Continue, ///< Those elements are free.
};

struct Options {
  Limits Limit;
  uint64_t Seed = 0;
  std::string Cpu; ///< Replaces the functions' own, for the wave size and the float model.
  /// Ways in which the oracle's floats depart from the LangRef, by name, beyond the target's own.
  std::vector<std::string> FloatModel;
  /// Runs again, and slowly, to check the promises about memory that the first run leaves in doubt.
  bool AuditsPromises = false;
  OnRace Races = OnRace::Stop;
};

/// The user's `--rtol` and `--atol`.
struct Tolerance {
  std::optional<double> Relative;
  std::optional<double> Absolute;
};

} // namespace culprit::interp
