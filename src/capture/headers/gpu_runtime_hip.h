// The part of gpu_runtime.h that is HIP's alone.
#pragma once

// clang-format off
#define CULPRIT_AXIS(Axis, Get) \
  __declspec(property(get = get_##Axis)) unsigned Axis; \
  CULPRIT_DEVICE unsigned get_##Axis() { return Get; }
#define CULPRIT_IDS(Name, Get) \
  struct Name##_t { CULPRIT_AXIS(x, Get(x)) CULPRIT_AXIS(y, Get(y)) CULPRIT_AXIS(z, Get(z)) \
    __device__ operator dim3() const { return {x, y, z}; } }; \
  extern const __device__ __attribute__((weak)) Name##_t Name;
// clang-format on
#define CULPRIT_THREAD(Axis) __builtin_amdgcn_workitem_id_##Axis()
#define CULPRIT_GROUP(Axis) __builtin_amdgcn_workgroup_id_##Axis()
#define CULPRIT_SIZE(Axis) __builtin_amdgcn_workgroup_size_##Axis()
#define CULPRIT_COUNT(Axis) __builtin_amdgcn_grid_size_##Axis() / CULPRIT_SIZE(Axis)
CULPRIT_IDS(threadIdx, CULPRIT_THREAD)
CULPRIT_IDS(blockIdx, CULPRIT_GROUP)
CULPRIT_IDS(blockDim, CULPRIT_SIZE)
CULPRIT_IDS(gridDim, CULPRIT_COUNT)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define warpSize (static_cast<int>(__builtin_amdgcn_wavefrontsize()))
#define HIP_DYNAMIC_SHARED(T, Name) extern __shared__ T Name[];
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(Name) &Name
#define hipLaunchKernelGGL(Kernel, Grid, Block, Shared, Stream, ...)                               \
  Kernel<<<Grid, Block, Shared, Stream>>>(__VA_ARGS__)

CULPRIT_DEVICE void *memcpy(void *To, const void *From, size_t Size) {
  return __builtin_memcpy(To, From, Size);
}
CULPRIT_DEVICE void *memset(void *To, int Byte, size_t Size) {
  return __builtin_memset(To, Byte, Size);
}

extern "C" __device__ inline void __assert_fail(const char *, const char *, unsigned,
                                                const char *) {
  __builtin_trap();
}

CULPRIT_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
CULPRIT_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
CULPRIT_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
CULPRIT_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
CULPRIT_DEVICE void __syncwarp(unsigned long long = ~0ULL) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

CULPRIT_DEVICE int __lane_id() {
  return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}
CULPRIT_DEVICE unsigned long long __ballot(int Vote) {
  constexpr int NotEqual = 33;
  return __builtin_amdgcn_uicmp(Vote, 0, NotEqual);
}
CULPRIT_DEVICE int __any(int Vote) { return __ballot(Vote) != 0; }
CULPRIT_DEVICE int __all(int Vote) { return __ballot(!Vote) == 0; }

/// `Own` is the lane's place in its segment, and a source outside the segment is the lane itself.
#define CULPRIT_SHUFFLE(Name, Source)                                                              \
  template <class T>                                                                               \
  CULPRIT_DEVICE T Name(T Value CULPRIT_UNSET, int Lane, int Width = warpSize) {                   \
    int Own = __lane_id() & (Width - 1), From = Source;                                            \
    int Index = __lane_id() - Own + (From >= 0 && From < Width ? From : Own);                      \
    return culprit_shuffle(                                                                        \
        Value, [=](int Word) { return __builtin_amdgcn_ds_bpermute(Index << 2, Word); });          \
  }                                                                                                \
  template <class T>                                                                               \
  CULPRIT_DEVICE T Name##_sync(unsigned long long, T Value CULPRIT_UNSET, int Lane,                \
                               int Width = warpSize) {                                             \
    return Name(Value, Lane, Width);                                                               \
  }
CULPRIT_SHUFFLE(__shfl, Lane &(Width - 1))
CULPRIT_SHUFFLE(__shfl_up, Own - Lane)
CULPRIT_SHUFFLE(__shfl_down, Own + Lane)
CULPRIT_SHUFFLE(__shfl_xor, Own ^ Lane)

CULPRIT_DEVICE unsigned __popc(unsigned X) { return __builtin_popcount(X); }
CULPRIT_DEVICE unsigned __popcll(unsigned long long X) { return __builtin_popcountll(X); }
CULPRIT_DEVICE int __clz(int X) { return X ? __builtin_clz(X) : 32; }
CULPRIT_DEVICE int __clzll(long long X) { return X ? __builtin_clzll(X) : 64; }
CULPRIT_DEVICE unsigned __ffs(unsigned X) { return X ? __builtin_ctz(X) + 1 : 0; }
CULPRIT_DEVICE unsigned __ffsll(unsigned long long X) { return X ? __builtin_ctzll(X) + 1 : 0; }
CULPRIT_DEVICE unsigned __brev(unsigned X) { return __builtin_bitreverse32(X); }
CULPRIT_DEVICE unsigned __umulhi(unsigned X, unsigned Y) { return uint64_t(X) * Y >> 32; }
CULPRIT_DEVICE int __mulhi(int X, int Y) { return int64_t(X) * Y >> 32; }
CULPRIT_DEVICE int __float_as_int(float X) { return culprit_bits<int>(X); }
CULPRIT_DEVICE unsigned __float_as_uint(float X) { return culprit_bits<unsigned>(X); }
CULPRIT_DEVICE float __int_as_float(int X) { return culprit_bits<float>(X); }
CULPRIT_DEVICE float __uint_as_float(unsigned X) { return culprit_bits<float>(X); }
CULPRIT_DEVICE long long __double_as_longlong(double X) { return culprit_bits<long long>(X); }
CULPRIT_DEVICE double __longlong_as_double(long long X) { return culprit_bits<double>(X); }
CULPRIT_DEVICE int __float2int_rn(float X) { return __builtin_rintf(X); }
CULPRIT_DEVICE int __float2int_rz(float X) { return X; }
CULPRIT_DEVICE float __int2float_rn(int X) { return X; }
CULPRIT_DEVICE unsigned __umul24(unsigned X, unsigned Y) { return (X & 0xffffff) * (Y & 0xffffff); }
CULPRIT_DEVICE unsigned long long __brevll(unsigned long long X) {
  return __builtin_bitreverse64(X);
}
CULPRIT_DEVICE unsigned long long __umul64hi(unsigned long long X, unsigned long long Y) {
  return static_cast<unsigned __int128>(X) * Y >> 64;
}

// HIP's vectors have arithmetic, with each other and with numbers.
// clang-format off
#define CULPRIT_LANES(Op, X, Y, Z, W) \
  A.x Op X; \
  if constexpr (V::culprit_lanes > 1) A.y Op Y; \
  if constexpr (V::culprit_lanes > 2) A.z Op Z; \
  if constexpr (V::culprit_lanes > 3) A.w Op W; \
  return A;
#define CULPRIT_OPERATOR(Op, Assign) \
  template <class V, int = V::culprit_lanes> CULPRIT_BOTH V &operator Assign(V &A, V B) { \
    CULPRIT_LANES(Assign, B.x, B.y, B.z, B.w) } \
  template <class V, int = V::culprit_lanes> CULPRIT_BOTH V &operator Assign(V &A, decltype(A.x) B) { \
    CULPRIT_LANES(Assign, B, B, B, B) } \
  template <class V, class W, int = V::culprit_lanes> CULPRIT_BOTH V operator Op(V A, W B) { \
    return A Assign B; }
CULPRIT_OPERATOR(+, +=) CULPRIT_OPERATOR(-, -=) CULPRIT_OPERATOR(*, *=) CULPRIT_OPERATOR(/, /=)
    // clang-format on
