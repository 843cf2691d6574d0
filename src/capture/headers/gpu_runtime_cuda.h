// The part of gpu_runtime.h that is CUDA's alone.
#pragma once

// Clang's built-in variables only declare these.
#define CULPRIT_CONVERT(Name)                                                                      \
  __device__ inline __cuda_builtin_##Name##_t::operator dim3() const { return {x, y, z}; }         \
  __device__ inline __cuda_builtin_##Name##_t::operator uint3() const { return {x, y, z}; }
CULPRIT_CONVERT(threadIdx)
CULPRIT_CONVERT(blockIdx)
CULPRIT_CONVERT(blockDim)
CULPRIT_CONVERT(gridDim)

#define CULPRIT_SHUFFLE(Name, Mode, Clamp)                                                         \
  template <class T>                                                                               \
  CULPRIT_DEVICE T Name(unsigned Mask, T Value CULPRIT_UNSET, int Lane, int Width = 32) {          \
    return culprit_shuffle(Value, [=](int Word) {                                                  \
      return __nvvm_shfl_sync_##Mode##_i32(Mask, Word, Lane, (32 - Width) << 8 | (Clamp));         \
    });                                                                                            \
  }
CULPRIT_SHUFFLE(__shfl_sync, idx, 31)
CULPRIT_SHUFFLE(__shfl_up_sync, up, 0)
CULPRIT_SHUFFLE(__shfl_down_sync, down, 31)
CULPRIT_SHUFFLE(__shfl_xor_sync, bfly, 31)

CULPRIT_DEVICE void __syncwarp(unsigned Mask = ~0U) { __nvvm_bar_warp_sync(Mask); }
CULPRIT_DEVICE int __all_sync(unsigned Mask, int Vote) { return __nvvm_vote_all_sync(Mask, Vote); }
CULPRIT_DEVICE int __any_sync(unsigned Mask, int Vote) { return __nvvm_vote_any_sync(Mask, Vote); }
CULPRIT_DEVICE unsigned __ballot_sync(unsigned Mask, int Vote) {
  return __nvvm_vote_ballot_sync(Mask, Vote);
}
#if __CUDA_ARCH__ >= 800
#define CULPRIT_REDUCE(Name, T, Mode)                                                              \
  CULPRIT_DEVICE T Name(unsigned Mask, T Value) { return __nvvm_redux_sync_##Mode(Value, Mask); }
CULPRIT_REDUCE(__reduce_add_sync, int, add)
CULPRIT_REDUCE(__reduce_min_sync, int, min)
CULPRIT_REDUCE(__reduce_max_sync, int, max)
CULPRIT_REDUCE(__reduce_add_sync, unsigned, add)
CULPRIT_REDUCE(__reduce_min_sync, unsigned, umin)
CULPRIT_REDUCE(__reduce_max_sync, unsigned, umax)
#endif
CULPRIT_DEVICE unsigned __activemask() {
  unsigned Mask;
  asm volatile("activemask.b32 %0;" : "=r"(Mask));
  return Mask;
}
CULPRIT_DEVICE unsigned atomicInc(unsigned *At, unsigned Most) { return __uAtomicInc(At, Most); }
CULPRIT_DEVICE unsigned atomicDec(unsigned *At, unsigned Most) { return __uAtomicDec(At, Most); }

// Clang's own take only `int`.
template <class A, class B> CULPRIT_BOTH auto min(A X, B Y) -> decltype(X + Y) {
  if (static_cast<decltype(X + Y)>(0.5) != 0)
    return __builtin_fmin(X, Y);
  return X < Y ? X : Y;
}
template <class A, class B> CULPRIT_BOTH auto max(A X, B Y) -> decltype(X + Y) {
  if (static_cast<decltype(X + Y)>(0.5) != 0)
    return __builtin_fmax(X, Y);
  return X < Y ? Y : X;
}
