// The part that the mock CUDA, HIP and Metal drivers share. Device memory is host memory, an image
// is text whose words say how its compiler behaves, and kernels are functions found by name.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace mock {

struct Launch {
  void **Arguments; ///< Each points to one value.
  unsigned Threads;
  unsigned SharedBytes;

  template <class T> T get(int Index) const { return *static_cast<T *>(Arguments[Index]); }
};

struct Kernel {
  std::string Name;
  std::vector<size_t> ParameterSizes;
  std::function<int(const Launch &)> Run; ///< Returns one of CUDA's error codes.
};

const std::vector<Kernel> &kernels();
const Kernel *findKernel(const std::string &Name);

/// Crashes or hangs if the image says so. Returns the log of a refusal, or nothing.
std::string compile(const std::string &Image);

/// The image's one variable, "counters".
extern int32_t Counters[2];
extern unsigned OptimizationLevel, StackSize;

} // namespace mock
