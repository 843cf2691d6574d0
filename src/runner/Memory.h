#pragma once

#include "Device.h"

namespace culprit::runner {

/// A launch's buffers and globals on a device.
///
/// The buffers lie in one arena with guard bands round them, since a stray store near a buffer
/// seldom faults. One that leaps a band, or writes what was there, goes unseen. A small launch
/// takes one copy each way, and a large one moves in windows.
class Memory {
public:
  /// Allocates and fills the arena, and sets the globals.
  Memory(Device &D, const launch::BoundLaunch &Launch);

  /// Where in the arena the pointer points.
  int64_t offsetOf(const launch::Pointer &P) const;
  uint64_t addressOf(const launch::Pointer &P) const;
  /// `Data` with the addresses stored into it.
  std::string resolve(std::string Data, const std::vector<launch::Pointer> &Pointers) const;

  /// The buffers that changed, then all globals. Throws `Faulted` if anything else changed.
  std::vector<launch::Output> collect() const;

private:
  struct Region {
    const launch::Buffer *Of;
    uint64_t Start;
    uint64_t end() const { return Start + Of->Data.size(); }
  };

  void setGlobal(const launch::Buffer &G);
  /// What the window that begins at `Start` held before the launch.
  /// It lies in one of the launch's buffers, or else is put together in `Window`.
  std::string_view initialWindow(uint64_t Start, std::string &Window) const;
  [[noreturn]] void reportStrayWrite(uint64_t At) const;

  Device &D;
  const launch::BoundLaunch &Launch;
  std::vector<Region> Regions; ///< The buffers, then the read-only copies.
  uint64_t Size = 0;
};

} // namespace culprit::runner
