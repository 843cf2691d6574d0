// The kernels whose launches are only counted. It is read at every launch, so reading takes no
// lock, and touches as little memory as it can.
#pragma once

#include "Client.h"

#include <array>
#include <utility>

namespace culprit::capture {

class SkipTable {
public:
  /// Counts the launch, if the function is here.
  bool count(const void *Function) {
    Slot *Found = find(Function);
    if (!Function || !Found || Found->Function.load(std::memory_order_acquire) != Function)
      return false;
    Found->Count.load(std::memory_order_relaxed)->fetch_add(1, std::memory_order_relaxed);
    return true;
  }

  /// A function that finds no room is left out. Calls of `add` and `clear` must not overlap.
  void add(const void *Function, Counter *Count) {
    if (Slot *Free = find(Function); Free && !Free->Function) {
      Free->Count = Count;
      Free->Function = Function;
      Free->Earlier = std::exchange(Latest, Free);
    }
  }

  void clear() {
    for (; Latest; Latest = Latest->Earlier)
      Latest->Function = nullptr;
  }

private:
  struct Slot {
    std::atomic<const void *> Function{};
    std::atomic<Counter *> Count{};
    Slot *Earlier = nullptr;
  };
  static constexpr unsigned Bits = 16, MaxProbes = 32;

  /// The function's slot, or the free one that it would get.
  Slot *find(const void *Function) {
    constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
    uint64_t First = reinterpret_cast<uintptr_t>(Function) * GoldenRatio >> (64 - Bits);
    for (uint64_t At = First; At < First + MaxProbes; ++At) {
      const void *Holder = Slots[At].Function.load(std::memory_order_relaxed);
      if (!Holder || Holder == Function)
        return &Slots[At];
    }
    return nullptr;
  }

  std::array<Slot, (1U << Bits) + MaxProbes> Slots{};
  Slot *Latest = nullptr;
};

} // namespace culprit::capture
