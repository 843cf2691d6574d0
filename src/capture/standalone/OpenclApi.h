// The entries of OpenCL's dispatch table (CL/cl_icd.h) that the layer uses, so that building needs
// no OpenCL headers. Their places are part of the ABI; a test holds them against the header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace culprit::capture::cl {

using Object = void *;
using Entry = void (*)();
constexpr unsigned TableSize = 149;

/// The table of the next layer, or of the loader.
inline Entry Next[TableSize];

template <unsigned Place, class Signature> struct Function;
template <unsigned Place, class Result, class... Types> struct Function<Place, Result(Types...)> {
  static constexpr unsigned Index = Place;
  using Pointer = Result (*)(Types...);
  Result operator()(Types... Arguments) const {
    return reinterpret_cast<Pointer>(Next[Index])(Arguments...);
  }
};

using Query = int(Object, uint32_t, size_t, void *, size_t *);
using DeviceQuery = int(Object, Object, uint32_t, size_t, void *, size_t *);
using EventCallback = void (*)(Object, int, void *);
using SvmFreeCallback = void (*)(Object, uint32_t, void **, void *);

// clang-format off
constexpr Function<3, Query> GetDeviceInfo;
constexpr Function<9, Object(Object, Object, uint64_t, int *)> CreateCommandQueue;
constexpr Function<10, int(Object)> RetainCommandQueue;
constexpr Function<11, int(Object)> ReleaseCommandQueue;
constexpr Function<12, Query> GetCommandQueueInfo;
constexpr Function<14, Object(Object, uint64_t, size_t, void *, int *)> CreateBuffer;
constexpr Function<17, int(Object)> RetainMemObject;
constexpr Function<18, int(Object)> ReleaseMemObject;
constexpr Function<20, Query> GetMemObjectInfo;
constexpr Function<26, Object(Object, uint32_t, const char **, const size_t *, int *)> CreateProgramWithSource;
constexpr Function<27, Object(Object, uint32_t, const Object *, const size_t *, const char **, int *, int *)> CreateProgramWithBinary;
constexpr Function<32, Query> GetProgramInfo;
constexpr Function<33, DeviceQuery> GetProgramBuildInfo;
constexpr Function<34, Object(Object, const char *, int *)> CreateKernel;
constexpr Function<35, int(Object, uint32_t, Object *, uint32_t *)> CreateKernelsInProgram;
constexpr Function<38, int(Object, uint32_t, size_t, const void *)> SetKernelArg;
constexpr Function<39, Query> GetKernelInfo;
constexpr Function<41, int(uint32_t, const Object *)> WaitForEvents;
constexpr Function<42, Query> GetEventInfo;
constexpr Function<44, int(Object)> ReleaseEvent;
constexpr Function<46, int(Object)> Flush;
constexpr Function<47, int(Object)> Finish;
constexpr Function<48, int(Object, Object, uint32_t, size_t, size_t, void *, uint32_t, const Object *, Object *)> EnqueueReadBuffer;
constexpr Function<50, int(Object, Object, Object, size_t, size_t, size_t, uint32_t, const Object *, Object *)> EnqueueCopyBuffer;
constexpr Function<59, int(Object, Object, uint32_t, const size_t *, const size_t *, const size_t *, uint32_t, const Object *, Object *)> EnqueueNDRangeKernel;
constexpr Function<60, int(Object, Object, uint32_t, const Object *, Object *)> EnqueueTask;
constexpr Function<81, int(Object, int, EventCallback, void *)> SetEventCallback;
constexpr Function<82, Object(Object, uint64_t, uint32_t, const void *, int *)> CreateSubBuffer;
constexpr Function<84, Object(Object, int *)> CreateUserEvent;
constexpr Function<85, int(Object, int)> SetUserEventStatus;
constexpr Function<99, Object(Object, uint32_t, const Object *, const char *, uint32_t, const Object *, Entry, void *, int *)> LinkProgram;
constexpr Function<123, Object(Object, Object, const uint64_t *, int *)> CreateCommandQueueWithProperties;
constexpr Function<126, void *(Object, uint64_t, size_t, uint32_t)> SVMAlloc;
constexpr Function<127, void(Object, void *)> SVMFree;
constexpr Function<128, int(Object, uint32_t, void **, SvmFreeCallback, void *, uint32_t, const Object *, Object *)> EnqueueSVMFree;
constexpr Function<129, int(Object, uint32_t, void *, const void *, size_t, uint32_t, const Object *, Object *)> EnqueueSVMMemcpy;
constexpr Function<134, int(Object, uint32_t, const void *)> SetKernelArgSVMPointer;
constexpr Function<137, Object(Object, int *)> CloneKernel;
constexpr Function<138, Object(Object, const void *, size_t, int *)> CreateProgramWithIL;
constexpr Function<145, int(Object, uint32_t, size_t, const void *)> SetProgramSpecializationConstant;
constexpr Function<146, Object(Object, const uint64_t *, uint64_t, size_t, void *, int *)> CreateBufferWithProperties;
// clang-format on

enum Info : uint32_t {
  DeviceAddressBits = 0x100D,
  DeviceImageSupport = 0x1016,
  DeviceVersion = 0x102F,
  DeviceExtensions = 0x1030,
  QueueContext = 0x1090,
  QueueDevice = 0x1091,
  QueueProperties = 0x1093,
  MemFlags = 0x1101,
  MemSize = 0x1102,
  MemHostPointer = 0x1103,
  MemParent = 0x1107,
  MemOffset = 0x1108,
  ProgramSource = 0x1164,
  ProgramIl = 0x1169,
  ProgramBuildOptions = 0x1182,
  KernelName = 0x1190,
  KernelArgumentCount = 0x1191,
  KernelProgram = 0x1194,
  EventStatus = 0x11D3,
  LayerApiVersion = 0x4240,
  LayerName = 0x4241,
};

constexpr int InvalidValue = -30;
constexpr uint64_t ReadWrite = 1 << 0, HostWriteOnly = 1 << 7, HostNoAccess = 1 << 9;
constexpr uint64_t QueueOnDevice = 1 << 2;

} // namespace culprit::capture::cl
