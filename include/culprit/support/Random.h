#pragma once

#include <cstdint>

namespace culprit {

/// SplitMix64. Launch files and generated kernels depend on these exact numbers.
class Random {
public:
  explicit Random(uint64_t Seed) : State(Seed) {}

  uint64_t next() {
    uint64_t Z = State += 0x9e3779b97f4a7c15;
    Z = (Z ^ (Z >> 30)) * 0xbf58476d1ce4e5b9;
    Z = (Z ^ (Z >> 27)) * 0x94d049bb133111eb;
    return Z ^ (Z >> 31);
  }
  /// In [0, Bound), for a bound above zero.
  uint64_t below(uint64_t Bound) { return next() % Bound; }
  /// In [0, 1).
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

private:
  uint64_t State;
};

} // namespace culprit
