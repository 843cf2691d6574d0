#include "ModuleDevice.h"

#include "Memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace culprit::runner {
namespace {

/// An arena of this size is kept between jobs, since allocating costs more than a small launch.
constexpr uint64_t KeptArena = 2 << 20;
constexpr int WatchdogExpired = 702;

/// An illegal address, a failed assertion, and the errors from a bad stack to a trap.
bool isFault(int Code) { return Code == 700 || Code == 710 || (Code >= 714 && Code <= 719); }

} // namespace

void ModuleDevice::check(int Code, std::string_view Doing) const {
  if (Code)
    throw Failure(Status::Unsupported, fmt::format("cannot {}: {}", Doing, errorName(Code)));
}

void ModuleDevice::findKernels(const launch::Job &J) {
  for (const launch::BoundDispatch &D : J.Launch.Dispatches)
    check(Api.GetFunction(&Kernels[D.Kernel], Module, D.Kernel.c_str()),
          fmt::format("find the kernel '{}' in the image", D.Kernel));
}

int ModuleDevice::attribute(Handle Kernel, FunctionAttribute Which) const {
  int Value = 0;
  check(Api.GetFunctionAttribute(&Value, static_cast<int>(Which), Kernel),
        "read the kernel's limits");
  return Value;
}

bool ModuleDevice::unload() {
  Kernels.clear();
  if (Module && Api.Unload(std::exchange(Module, nullptr)))
    Broken = true;
  if (Capacity > KeptArena)
    releaseArena();
  return !Broken;
}

void ModuleDevice::releaseArena() {
  if (std::exchange(Capacity, 0) && Api.Free(Arena))
    Broken = true;
}

void ModuleDevice::allocate(uint64_t Size) {
  if (Size <= Capacity)
    return;
  releaseArena();
  Size = std::max(Size, KeptArena);
  check(Api.Allocate(&Arena, Size), fmt::format("allocate {} bytes on the device", Size));
  Capacity = Size;
}

void ModuleDevice::write(uint64_t Offset, std::string_view Data) {
  writeGlobal({Arena + Offset}, Data);
}

void ModuleDevice::read(uint64_t Offset, std::span<char> Into) {
  readGlobal({Arena + Offset}, Into);
}

Global ModuleDevice::findGlobal(const std::string &Name) {
  uint64_t Address = 0;
  size_t Size = 0;
  check(Api.GetGlobal(&Address, &Size, Module, Name.c_str()),
        fmt::format("find the global '{}' in the image", Name));
  return {Address, Size};
}

void ModuleDevice::writeGlobal(const Global &G, std::string_view Data) {
  if (!Data.empty())
    check(Api.CopyIn(G.Address, Data.data(), Data.size()), "copy to the device");
}

void ModuleDevice::readGlobal(const Global &G, std::span<char> Into) {
  if (!Into.empty())
    check(Api.CopyOut(Into.data(), G.Address, Into.size()), "copy from the device");
}

void ModuleDevice::checkCompletion(int Code) {
  if (isFault(Code))
    throw Failure(Status::Faulted, "the kernel ended with " + errorName(Code));
  if (Code == WatchdogExpired)
    throw Failure(Status::TimedOut, "the driver's watchdog ended the launch");
}

void ModuleDevice::launch(const launch::BoundDispatch &D, const Memory &Buffers) {
  Handle Kernel = Kernels.at(D.Kernel);
  checkLimit("threads in a block of this kernel", launch::volume(D.Block),
             attribute(Kernel, FunctionAttribute::MaxThreads));
  checkLimit("bytes of dynamic shared memory", D.SharedBytes, INT32_MAX);
  prepare(Kernel, D);

  // The driver lays the values out by the image's own metadata, and adds any hidden arguments. It
  // may widen one, as it does an i24, so each is followed by zeros.
  constexpr size_t Slack = 64;
  std::vector<std::string> Values;
  for (const launch::BoundArg &A : D.Args) {
    if (A.How == launch::BoundArg::Kind::Local)
      throw Failure(Status::Unsupported, "this driver cannot pass work-group memory as an "
                                         "argument; use an external variable and shared_bytes");
    Values.push_back(Buffers.resolve(A.Data, A.Pointers).append(A.Data.size() + Slack, 0));
  }
  std::vector<void *> Parameters(Values.size() + 1);
  std::ranges::transform(Values, Parameters.begin(), [](std::string &V) { return V.data(); });

  int Code = Api.Launch(Kernel, D.Grid[0], D.Grid[1], D.Grid[2], D.Block[0], D.Block[1], D.Block[2],
                        D.SharedBytes, nullptr, Parameters.data(), nullptr);
  checkCompletion(Code);
  check(Code, "launch the kernel with this grid, block and shared memory");
  Code = Api.Synchronize();
  checkCompletion(Code);
  // What is left, such as a memory error on the card, is not the kernel's doing.
  Broken = Code != 0;
  check(Code, "finish the launch");
}

} // namespace culprit::runner
