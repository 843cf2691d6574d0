// The part of OpenCL's C interface that the runner uses, so that it builds without the headers.
#pragma once

#include "Device.h"

namespace culprit::runner::cl {

using Handle = void *;

/// What can be asked of a platform, device, program, kernel or event.
enum class Info : uint32_t {
  PlatformVersion = 0x0901,
  PlatformName = 0x0902,
  DeviceType = 0x1000,
  MaxAllocation = 0x1010,
  BaseAlignmentBits = 0x1019,
  LocalMemory = 0x1023,
  DeviceName = 0x102B,
  DriverVersion = 0x102D,
  Extensions = 0x1030,
  SvmCapabilities = 0x1053,
  IlVersion = 0x105B,
  BuildLog = 0x1183,
  ArgumentCount = 0x1191,
  MaxGroupSize = 0x11B0,
  KernelLocalMemory = 0x11B2,
  ExecutionStatus = 0x11D3,
};

constexpr uint64_t TypeGpu = 1 << 2, AnyType = 0xFFFFFFFF, ReadWrite = 1, CoarseGrainSvm = 1;
constexpr uint32_t RegionOfBuffer = 0x1220, SvmPointers = 0x11B6;
constexpr int Running = 1; ///< Later states of a command are lower, and errors negative.
constexpr int BuildFailure = -11;

struct Api {
  Library Lib;

  int (*GetPlatforms)(uint32_t, Handle *, uint32_t *) = Lib["clGetPlatformIDs"];
  int (*GetDevices)(Handle, uint64_t, uint32_t, Handle *, uint32_t *) = Lib["clGetDeviceIDs"];
  using Query = int(Handle, Info, size_t, void *, size_t *);
  Query *PlatformInfo = Lib["clGetPlatformInfo"];
  Query *DeviceInfo = Lib["clGetDeviceInfo"];
  Query *KernelInfo = Lib["clGetKernelInfo"];
  Query *EventInfo = Lib["clGetEventInfo"];
  using DeviceQuery = int(Handle, Handle, Info, size_t, void *, size_t *);
  DeviceQuery *BuildInfo = Lib["clGetProgramBuildInfo"];
  DeviceQuery *GroupInfo = Lib["clGetKernelWorkGroupInfo"];

  Handle (*CreateContext)(const intptr_t *, uint32_t, const Handle *, void *, void *,
                          int *) = Lib["clCreateContext"];
  Handle (*CreateQueue)(Handle, Handle, uint64_t, int *) = Lib["clCreateCommandQueue"];
  Handle (*ProgramFromSource)(Handle, uint32_t, const char **, const size_t *,
                              int *) = Lib["clCreateProgramWithSource"];
  Handle (*ProgramFromBinary)(Handle, uint32_t, const Handle *, const size_t *, const char **,
                              int *, int *) = Lib["clCreateProgramWithBinary"];
  int (*Build)(Handle, uint32_t, const Handle *, const char *, void *,
               void *) = Lib["clBuildProgram"];
  Handle (*CreateKernel)(Handle, const char *, int *) = Lib["clCreateKernel"];
  int (*SetArgument)(Handle, uint32_t, size_t, const void *) = Lib["clSetKernelArg"];
  int (*EnqueueKernel)(Handle, Handle, uint32_t, const size_t *, const size_t *, const size_t *,
                       uint32_t, const Handle *, Handle *) = Lib["clEnqueueNDRangeKernel"];
  int (*Flush)(Handle) = Lib["clFlush"];
  int (*Finish)(Handle) = Lib["clFinish"];

  Handle (*CreateBuffer)(Handle, uint64_t, size_t, void *, int *) = Lib["clCreateBuffer"];
  Handle (*CreateSubBuffer)(Handle, uint64_t, uint32_t, const void *,
                            int *) = Lib["clCreateSubBuffer"];
  using Transfer = int(Handle, Handle, uint32_t, size_t, size_t, const void *, uint32_t,
                       const Handle *, Handle *);
  Transfer *WriteBuffer = Lib["clEnqueueWriteBuffer"];
  Transfer *ReadBuffer = Lib["clEnqueueReadBuffer"];

  using Release = int(Handle);
  Release *ReleaseBuffer = Lib["clReleaseMemObject"];
  Release *ReleaseProgram = Lib["clReleaseProgram"];
  Release *ReleaseKernel = Lib["clReleaseKernel"];
  Release *ReleaseEvent = Lib["clReleaseEvent"];
  void *(*FindExtension)(Handle, const char *) = Lib["clGetExtensionFunctionAddressForPlatform"];

  // OpenCL 2 and later. Shared virtual memory is the device's, so its addresses are numbers here.
  Handle (*ProgramFromIl)(Handle, const void *, size_t, int *) = Lib.find("clCreateProgramWithIL");
  uintptr_t (*SvmAllocate)(Handle, uint64_t, size_t, uint32_t) = Lib.find("clSVMAlloc");
  void (*SvmFree)(Handle, uintptr_t) = Lib.find("clSVMFree");
  using Copy = int(Handle, uint32_t, uintptr_t, uintptr_t, size_t, uint32_t, const Handle *,
                   Handle *);
  Copy *SvmCopy = Lib.find("clEnqueueSVMMemcpy");
  int (*SetSvmArgument)(Handle, uint32_t, uintptr_t) = Lib.find("clSetKernelArgSVMPointer");
  int (*SetExecInfo)(Handle, uint32_t, size_t, const void *) = Lib.find("clSetKernelExecInfo");
};

/// Zero where the runtime does not know the question.
template <class T, class Function, class... Subject> T number(Function *Ask, Subject... Of) {
  T Value{};
  return Ask(Of..., sizeof(Value), &Value, nullptr) == 0 ? Value : T{};
}

/// Likewise empty.
template <class Function, class... Subject> std::string text(Function *Ask, Subject... Of) {
  size_t Size = 0;
  if (Ask(Of..., 0, nullptr, &Size) != 0)
    return "";
  std::string Text(Size + 1, 0);
  Ask(Of..., Size, Text.data(), nullptr);
  return std::string(trim(Text.c_str()));
}

std::string errorName(int Code);

struct Chosen {
  Handle Platform = nullptr, Device = nullptr;
  launch::DeviceInfo Described;
};
/// Points the loader at the "icd" setting, if there is one. It reads that on its first call.
void chooseVendors(const Session &S);
/// Among those that the settings allow, the first device that takes the most: SPIR-V, then bitcode,
/// with GPUs before the others.
Chosen chooseDevice(const Session &S, const Api &Cl);

} // namespace culprit::runner::cl
