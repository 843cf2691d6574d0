// What kernels and their host code most use of CUDA's and HIP's headers, for a machine whose own
// are missing or too new for its clang. Maths comes from the headers that clang ships. The
// runtime's functions are only declared: just the device's side is compiled.
#pragma once

#define __forceinline__ inline __attribute__((always_inline))

#ifdef __HIP__
#include <__clang_hip_runtime_wrapper.h>
#define __launch_bounds__(Most, ...) __attribute__((amdgpu_flat_work_group_size(1, Most)))
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __CUDACC__ 1
#define CUDA_VERSION 12000
// clang-format off
#include <__clang_cuda_math_forward_declares.h>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <__clang_cuda_libdevice_declares.h>
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
#include <__clang_cuda_cmath.h>
#include <__clang_cuda_builtin_vars.h>
// clang-format on
extern "C" __device__ void *malloc(size_t) noexcept;
extern "C" __device__ void free(void *) noexcept;
#endif

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define __align__(N) __attribute__((aligned(N)))
#define CULPRIT_DEVICE static __device__ __forceinline__
/// A lane that is no shuffle's source may pass a variable that it never set.
#define CULPRIT_UNSET __attribute__((maybe_undef))
#define CULPRIT_BOTH __host__ __device__ __forceinline__

extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ void __assert_fail(const char *, const char *, unsigned, const char *);
template <class To, class From> CULPRIT_DEVICE To culprit_bits(From Value) {
  To Result{};
  __builtin_memcpy(&Result, &Value, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return Result;
}

// Vectors.
// clang-format off
#define CULPRIT_VECTORS(Name, T) \
  struct Name##1 { enum { culprit_lanes = 1 }; T x; }; \
  struct alignas(2 * sizeof(T)) Name##2 { enum { culprit_lanes = 2 }; T x, y; }; \
  struct Name##3 { enum { culprit_lanes = 3 }; T x, y, z; }; \
  struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) Name##4 { enum { culprit_lanes = 4 }; T x, y, z, w; }; \
  CULPRIT_BOTH Name##1 make_##Name##1(T X) { return {X}; } \
  CULPRIT_BOTH Name##2 make_##Name##2(T X, T Y) { return {X, Y}; } \
  CULPRIT_BOTH Name##3 make_##Name##3(T X, T Y, T Z) { return {X, Y, Z}; } \
  CULPRIT_BOTH Name##4 make_##Name##4(T X, T Y, T Z, T W) { return {X, Y, Z, W}; }
CULPRIT_VECTORS(char, signed char) CULPRIT_VECTORS(uchar, unsigned char)
CULPRIT_VECTORS(short, short) CULPRIT_VECTORS(ushort, unsigned short)
CULPRIT_VECTORS(int, int) CULPRIT_VECTORS(uint, unsigned)
CULPRIT_VECTORS(long, long) CULPRIT_VECTORS(ulong, unsigned long)
CULPRIT_VECTORS(longlong, long long) CULPRIT_VECTORS(ulonglong, unsigned long long)
CULPRIT_VECTORS(float, float) CULPRIT_VECTORS(double, double)
    // clang-format on

    struct dim3 {
  unsigned x, y, z;
  CULPRIT_BOTH constexpr dim3(unsigned X = 1, unsigned Y = 1, unsigned Z = 1) : x(X), y(Y), z(Z) {}
};

typedef _Float16 __half, half;
CULPRIT_BOTH __half __float2half(float X) { return X; }
CULPRIT_BOTH __half __float2half_rn(float X) { return X; }
CULPRIT_BOTH float __half2float(__half X) { return X; }
CULPRIT_DEVICE __half __hadd(__half X, __half Y) { return X + Y; }
CULPRIT_DEVICE __half __hsub(__half X, __half Y) { return X - Y; }
CULPRIT_DEVICE __half __hmul(__half X, __half Y) { return X * Y; }
CULPRIT_DEVICE __half __hfma(__half X, __half Y, __half Z) { return __builtin_fmaf16(X, Y, Z); }
CULPRIT_DEVICE __half __hneg(__half X) { return -X; }

typedef struct alignas(4) __half2 {
  __half x, y;
} half2;
CULPRIT_BOTH half2 __halves2half2(__half X, __half Y) { return {X, Y}; }
CULPRIT_BOTH half2 make_half2(__half X, __half Y) { return {X, Y}; }
CULPRIT_BOTH half2 __floats2half2_rn(float X, float Y) { return {__half(X), __half(Y)}; }
CULPRIT_BOTH half2 __float22half2_rn(float2 V) { return __floats2half2_rn(V.x, V.y); }
CULPRIT_BOTH half2 __float2half2_rn(float X) { return __floats2half2_rn(X, X); }
CULPRIT_BOTH float2 __half22float2(half2 V) { return {V.x, V.y}; }
CULPRIT_BOTH __half __low2half(half2 V) { return V.x; }
CULPRIT_BOTH __half __high2half(half2 V) { return V.y; }
CULPRIT_BOTH float __low2float(half2 V) { return V.x; }
CULPRIT_BOTH float __high2float(half2 V) { return V.y; }
CULPRIT_DEVICE half2 __hadd2(half2 A, half2 B) { return {__hadd(A.x, B.x), __hadd(A.y, B.y)}; }
CULPRIT_DEVICE half2 __hsub2(half2 A, half2 B) { return {__hsub(A.x, B.x), __hsub(A.y, B.y)}; }
CULPRIT_DEVICE half2 __hmul2(half2 A, half2 B) { return {__hmul(A.x, B.x), __hmul(A.y, B.y)}; }
CULPRIT_DEVICE half2 __hfma2(half2 A, half2 B, half2 C) {
  return {__hfma(A.x, B.x, C.x), __hfma(A.y, B.y, C.y)};
}

typedef __bf16 __nv_bfloat16, nv_bfloat16, __hip_bfloat16;
CULPRIT_BOTH __bf16 __float2bfloat16(float X) { return static_cast<__bf16>(X); }
CULPRIT_BOTH __bf16 __float2bfloat16_rn(float X) { return static_cast<__bf16>(X); }
CULPRIT_BOTH float __bfloat162float(__bf16 X) { return X; }

CULPRIT_DEVICE unsigned __funnelshift_l(unsigned Low, unsigned High, unsigned By) {
  return (uint64_t(High) << 32 | Low) << (By & 31) >> 32;
}
CULPRIT_DEVICE unsigned __funnelshift_r(unsigned Low, unsigned High, unsigned By) {
  return (uint64_t(High) << 32 | Low) >> (By & 31);
}

// Atomics.
#define CULPRIT_ATOMIC(Name, Operation)                                                            \
  template <class T, class V> CULPRIT_DEVICE T Name(T *At, V Value) {                              \
    return __atomic_fetch_##Operation(At, static_cast<T>(Value), __ATOMIC_RELAXED);                \
  }
CULPRIT_ATOMIC(atomicAdd, add)
CULPRIT_ATOMIC(atomicSub, sub)
CULPRIT_ATOMIC(atomicMin, min)
CULPRIT_ATOMIC(atomicMax, max)
CULPRIT_ATOMIC(atomicAnd, and)
CULPRIT_ATOMIC(atomicOr, or)
CULPRIT_ATOMIC(atomicXor, xor)
template <class T, class V> CULPRIT_DEVICE T atomicExch(T *At, V Value) {
  T New = Value, Old;
  __atomic_exchange(At, &New, &Old, __ATOMIC_RELAXED);
  return Old;
}
template <class T, class V, class W> CULPRIT_DEVICE T atomicCAS(T *At, V Expected, W Value) {
  T Old = Expected, New = Value;
  __atomic_compare_exchange(At, &Old, &New, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return Old;
}
template <class T> CULPRIT_DEVICE T __ldg(const T *At) { return *At; }

/// Moves a value of up to 64 bits between lanes, a word at a time.
template <class T, class Move> CULPRIT_DEVICE T culprit_shuffle(T Value, Move Word) {
  auto Bits = culprit_bits<uint64_t>(Value);
  uint64_t Low = static_cast<unsigned>(Word(static_cast<int>(Bits)));
  if (sizeof(T) > 4)
    Low |= static_cast<uint64_t>(Word(static_cast<int>(Bits >> 32))) << 32;
  return culprit_bits<T>(Low);
}

#ifdef __HIP__
#include "gpu_runtime_hip.h"
#define CULPRIT_API(Name) hip##Name
#else
#include "gpu_runtime_cuda.h"
#define CULPRIT_API(Name) cuda##Name
#endif

// The host's side.
enum CULPRIT_API(Error_t) { CULPRIT_API(Success) };
enum CULPRIT_API(MemcpyKind) {
  CULPRIT_API(MemcpyHostToHost),
  CULPRIT_API(MemcpyHostToDevice),
  CULPRIT_API(MemcpyDeviceToHost),
  CULPRIT_API(MemcpyDeviceToDevice),
  CULPRIT_API(MemcpyDefault)
};
typedef struct culprit_stream *CULPRIT_API(Stream_t);
typedef struct culprit_event *CULPRIT_API(Event_t);
const char *CULPRIT_API(GetErrorString)(CULPRIT_API(Error_t));
const char *CULPRIT_API(GetErrorName)(CULPRIT_API(Error_t));
#define CULPRIT_CALL(Name) CULPRIT_API(Error_t) CULPRIT_API(Name)(...);
// clang-format off
CULPRIT_CALL(Malloc) CULPRIT_CALL(MallocManaged) CULPRIT_CALL(MallocHost) CULPRIT_CALL(HostMalloc)
CULPRIT_CALL(Free) CULPRIT_CALL(FreeHost) CULPRIT_CALL(HostFree) CULPRIT_CALL(Memcpy)
CULPRIT_CALL(MemcpyAsync) CULPRIT_CALL(MemcpyToSymbol) CULPRIT_CALL(MemcpyFromSymbol)
CULPRIT_CALL(Memset) CULPRIT_CALL(MemsetAsync) CULPRIT_CALL(DeviceSynchronize)
CULPRIT_CALL(DeviceReset) CULPRIT_CALL(SetDevice) CULPRIT_CALL(GetDevice)
CULPRIT_CALL(GetDeviceCount) CULPRIT_CALL(GetLastError) CULPRIT_CALL(PeekAtLastError)
CULPRIT_CALL(StreamCreate) CULPRIT_CALL(StreamDestroy) CULPRIT_CALL(StreamSynchronize)
CULPRIT_CALL(EventCreate) CULPRIT_CALL(EventDestroy) CULPRIT_CALL(EventRecord)
CULPRIT_CALL(EventSynchronize) CULPRIT_CALL(EventElapsedTime)
    // clang-format on

    // Clang looks for one of these when it reads <<<...>>>.
    extern "C" {
  int CULPRIT_API(ConfigureCall)(dim3, dim3, size_t = 0, void * = nullptr);
  int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);
  int __hipPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);
}
