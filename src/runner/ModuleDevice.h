#pragma once

#include "Device.h"

namespace culprit::runner {

/// The module API that CUDA's driver has and HIP mirrors, with the same signatures and error codes.
class ModuleDevice : public Device {
public:
  bool unload() override;
  void allocate(uint64_t Size) override;
  uint64_t address() override { return Arena; }
  void write(uint64_t Offset, std::string_view Data) override;
  void read(uint64_t Offset, std::span<char> Into) override;
  Global findGlobal(const std::string &Name) override;
  void writeGlobal(const Global &G, std::string_view Data) override;
  void readGlobal(const Global &G, std::span<char> Into) override;
  void launch(const launch::BoundDispatch &D, const Memory &Buffers) override;

protected:
  using Handle = void *;
  struct Calls {
    int (*Allocate)(uint64_t *, size_t);
    int (*Free)(uint64_t);
    int (*CopyIn)(uint64_t, const void *, size_t);
    int (*CopyOut)(void *, uint64_t, size_t);
    int (*Unload)(Handle);
    int (*GetFunction)(Handle *, Handle, const char *);
    int (*GetGlobal)(uint64_t *, size_t *, Handle, const char *);
    int (*GetFunctionAttribute)(int *, int, Handle);
    int (*Launch)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                  Handle, void **, void **);
    int (*Synchronize)();
  };
  enum class FunctionAttribute { MaxThreads = 0, StaticShared = 1, MaxDynamicShared = 8 };

  explicit ModuleDevice(const Calls &Api) : Api(Api) {}

  virtual std::string errorName(int Code) const = 0;
  /// Checks the driver's own limits, and asks for what the launch needs beyond its defaults.
  virtual void prepare(Handle Kernel, const launch::BoundDispatch &D) = 0;

  /// Throws `Unsupported` for an error in a call that says nothing about the kernel.
  void check(int Code, std::string_view Doing) const;
  void findKernels(const launch::Job &J);
  int attribute(Handle Kernel, FunctionAttribute Which) const;

  Handle Module = nullptr;

private:
  void releaseArena();
  void checkCompletion(int Code);

  Calls Api;
  std::map<std::string, Handle> Kernels;
  uint64_t Arena = 0, Capacity = 0;
  bool Broken = false;
};

} // namespace culprit::runner
