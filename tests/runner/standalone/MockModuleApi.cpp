// libcuda and libamdhip64, with the limits of an H100.
#include "MockKernels.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

namespace {

using Function = const mock::Kernel *;
int Pending = 0; ///< Like the real error of a launch, it never goes away.
unsigned DynamicSharedAllowed = 0;

int deviceCount(int *Count) {
  *Count = std::getenv("MOCK_NO_DEVICE") ? 0 : 2;
  return *Count ? 0 : 100;
}

const char *errorName(int Code) {
  return Code == 100 ? "NO_DEVICE" : Code == 719 ? "LAUNCH_FAILED" : "SOME_ERROR";
}

} // namespace

extern "C" {

int cuInit(unsigned) {
  if (std::getenv("MOCK_CRASH_AT_START"))
    std::abort();
  int Count = 0;
  return deviceCount(&Count);
}
int cuGetErrorName(int Code, const char **Name) { return *Name = errorName(Code), 0; }
int cuDriverGetVersion(int *Version) { return *Version = 12080, 0; }
int cuDeviceGetCount(int *Count) { return deviceCount(Count); }
int cuDeviceGet(int *Device, int Index) { return *Device = Index, 0; }
int cuDeviceGetName(char *Name, int Size, int Device) {
  return std::snprintf(Name, Size, Device ? "Mock B" : "Mock A"), 0;
}
int cuDeviceGetAttribute(int *Value, int Which, int Device) {
  const std::map<int, int> All = {{2, 1024},        {3, 1024},  {4, 64},     {5, INT32_MAX},
                                  {6, 65535},       {7, 65535}, {8, 49152},  {10, 32},
                                  {75, 9 + Device}, {76, 0},    {97, 232448}};
  return *Value = All.at(Which), 0;
}
int cuDevicePrimaryCtxRetain(void **, int) { return 0; }
int cuCtxSetCurrent(void *) { return 0; }
int cuCtxSetLimit(int Which, size_t Value) {
  if (Which == 0)
    mock::StackSize = Value;
  return 0;
}
int cuCtxSynchronize() { return Pending; }

int cuModuleLoadDataEx(void **Module, const char *Image, unsigned Count, const int *Options,
                       void **Values) {
  std::map<int, void *> Given;
  for (unsigned I = 0; I < Count; ++I)
    Given[Options[I]] = Values[I];
  mock::OptimizationLevel = Given.contains(7) ? reinterpret_cast<uintptr_t>(Given[7]) : 4;
  DynamicSharedAllowed = 49152;
  std::string Log = mock::compile(Image);
  std::snprintf(static_cast<char *>(Given[5]), reinterpret_cast<uintptr_t>(Given[6]), "%s",
                Log.c_str());
  *Module = &Pending;
  return Log.empty() ? Pending : 218;
}
int cuModuleUnload(void *) { return Pending; }
int cuModuleGetFunction(Function *Found, void *, const char *Name) {
  *Found = mock::findKernel(Name);
  return *Found ? 0 : 500;
}
int cuModuleGetGlobal_v2(int32_t **Address, size_t *Size, void *, const char *Name) {
  *Address = mock::Counters;
  *Size = sizeof(mock::Counters);
  return std::strcmp(Name, "counters") == 0 ? 0 : 500;
}
int cuFuncGetAttribute(int *Value, int Which, Function) { return *Value = Which ? 0 : 1024, 0; }
int cuFuncSetAttribute(Function, int Which, int Value) {
  DynamicSharedAllowed = Value;
  return Which == 8 ? 0 : 1;
}
int cuFuncGetParamInfo(Function F, size_t Index, size_t *, size_t *Size) {
  return Index < F->ParameterSizes.size() ? (*Size = F->ParameterSizes[Index], 0) : 1;
}

int cuMemAlloc_v2(void **Address, size_t Size) {
  *Address = std::aligned_alloc(256, Size);
  return Pending;
}
int cuMemFree_v2(void *Address) { return std::free(Address), Pending; }
int cuMemcpyHtoD_v2(void *To, const void *From, size_t Size) {
  return std::memcpy(To, From, Size), Pending;
}
int cuMemcpyDtoH_v2(void *To, const void *From, size_t Size) {
  return cuMemcpyHtoD_v2(To, From, Size);
}

int cuLaunchKernel(Function F, unsigned GridX, unsigned GridY, unsigned GridZ, unsigned X,
                   unsigned Y, unsigned Z, unsigned Shared, void *, void **Arguments, void **) {
  if (Shared > DynamicSharedAllowed)
    return 1;
  Pending = F->Run({Arguments, GridX * GridY * GridZ * X * Y * Z, Shared});
  return 0;
}

const char *hipGetErrorName(int Code) { return errorName(Code); }
int hipRuntimeGetVersion(int *Version) { return *Version = 60342134, 0; }
int hipGetDeviceCount(int *Count) { return deviceCount(Count); }
int hipGetDeviceProperties(char *Record, int Device) {
  std::snprintf(Record, 256, "Mock gfx card");
  std::snprintf(Record + 396, 256, Device ? "gfx1100" : "gfx90a:sramecc+:xnack-");
  return 0;
}
int hipSetDevice(int) { return 0; }
int hipModuleLoadData(void **Module, const char *Image) {
  return cuModuleLoadDataEx(Module, Image, 0, nullptr, nullptr);
}
int hipDeviceSynchronize() { return Pending; }
int hipModuleUnload(void *Module) { return cuModuleUnload(Module); }
int hipModuleGetFunction(Function *Found, void *Module, const char *Name) {
  return cuModuleGetFunction(Found, Module, Name);
}
int hipModuleGetGlobal(int32_t **Address, size_t *Size, void *Module, const char *Name) {
  return cuModuleGetGlobal_v2(Address, Size, Module, Name);
}
int hipFuncGetAttribute(int *Value, int Which, Function F) {
  return cuFuncGetAttribute(Value, Which, F);
}
int hipMalloc(void **Address, size_t Size) { return cuMemAlloc_v2(Address, Size); }
int hipFree(void *Address) { return cuMemFree_v2(Address); }
int hipMemcpyHtoD(void *To, void *From, size_t Size) { return cuMemcpyHtoD_v2(To, From, Size); }
int hipMemcpyDtoH(void *To, void *From, size_t Size) { return cuMemcpyHtoD_v2(To, From, Size); }
int hipModuleLaunchKernel(Function F, unsigned GridX, unsigned GridY, unsigned GridZ, unsigned X,
                          unsigned Y, unsigned Z, unsigned Shared, void *Stream, void **Arguments,
                          void **Extra) {
  return cuLaunchKernel(F, GridX, GridY, GridZ, X, Y, Z, Shared, Stream, Arguments, Extra);
}

} // extern "C"
