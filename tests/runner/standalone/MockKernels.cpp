#include "MockKernels.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace mock {

int32_t Counters[2];
unsigned OptimizationLevel, StackSize;

namespace {

bool Damaged = false;

[[noreturn]] void hang() {
  while (true)
    ::pause();
}

int add(const Launch &L) {
  for (unsigned I = 0; I < L.Threads; ++I)
    L.get<int32_t *>(0)[I] += L.get<int32_t>(1);
  return 0;
}

int poke(const Launch &L) {
  L.get<char *>(0)[L.get<int32_t>(1)] = 1;
  return 0;
}

/// Stores through the address that its buffer holds.
int follow(const Launch &L) {
  **L.get<int32_t **>(0) = 42;
  return 0;
}

int reveal(const Launch &L) {
  const char *Cache = std::getenv("CUDA_CACHE_DISABLE");
  const unsigned Facts[] = {static_cast<unsigned>(::getpid()),
                            static_cast<unsigned>(::getppid()),
                            L.SharedBytes,
                            OptimizationLevel,
                            StackSize,
                            Cache && *Cache == '1',
                            static_cast<unsigned>(L.get<uintptr_t>(0) % 256)};
  std::memcpy(L.get<char *>(0), Facts, sizeof(Facts));
  return 0;
}

/// Ends the supervisor in the middle of a job, if the file that MOCK_FUSE names is still there.
int cutOnce(const Launch &L) {
  if (::unlink(std::getenv("MOCK_FUSE")) == 0 && ::kill(::getppid(), SIGKILL) == 0)
    hang();
  return add(L);
}

} // namespace

const std::vector<Kernel> &kernels() {
  static const std::vector<Kernel> All = {
      {"add", {8, 4}, add},
      {"poke", {8, 4}, poke},
      {"follow", {8}, follow},
      {"reveal", {8}, reveal},
      {"cut_once", {8, 4}, cutOnce},
      {"count", {}, [](const Launch &) { return ++Counters[1], 0; }},
      {"print", {}, [](const Launch &) { return std::printf("hello\n"), 0; }},
      {"damage", {}, [](const Launch &) { return Damaged = true, 0; }},
      {"trap", {}, [](const Launch &) { return 719; }},
      {"watchdog", {}, [](const Launch &) { return 702; }},
      {"bad_memory", {}, [](const Launch &) { return 214; }},
      {"abort", {}, [](const Launch &) -> int { std::abort(); }},
      {"killed", {}, [](const Launch &) { return ::raise(SIGKILL); }},
      {"spin", {}, [](const Launch &) -> int { hang(); }}};
  return All;
}

const Kernel *findKernel(const std::string &Name) {
  for (const Kernel &K : kernels())
    if (K.Name == Name)
      return &K;
  return nullptr;
}

std::string compile(const std::string &Image) {
  if (Image == "crash" || Damaged) {
    std::fputs("last words\n", stderr);
    ::raise(SIGSEGV);
  }
  if (Image == "hang")
    hang();
  Counters[0] = 5;
  Counters[1] = 7;
  return Image.starts_with("refuse ") ? Image.substr(7) : "";
}

} // namespace mock
