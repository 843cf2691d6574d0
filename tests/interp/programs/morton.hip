// Morton codes, their common prefixes and a histogram, as a tree builder needs.
#include <hip/hip_runtime.h>
__device__ unsigned spread(unsigned v) {
  v = __umul24(v, 0x10001) & 0xFF0000FF, v = v * 0x101 & 0x0F00F00F;
  return (v * 0x11 & 0xC30C30C3) * 5 & 0x49249249;
}
__global__ void morton(unsigned *out, unsigned *bins, const float *p) {
  __shared__ unsigned code[64];
  int t = threadIdx.x;
  code[t] = 0;
  for (int axis = 0; axis < 3; ++axis)
    code[t] |= spread(__float2uint_rz(__saturatef(p[3 * t + axis]) * 1023)) << axis;
  __syncthreads();
  unsigned other = code[(t + 1) % 64];
  out[t] = __clz(code[t] ^ other) + __brev(code[t]) + __byte_perm(code[t], other, 0x3715) +
           __bitextract_u32(other, 4, 9) + __mulhi(code[t], other) + __sad(t, 20, 1);
  atomicAdd(&bins[code[t] >> 27], 1);
  atomicInc(&bins[8], 1000);
  __threadfence_block();
}
