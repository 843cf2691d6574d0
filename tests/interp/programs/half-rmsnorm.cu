// RMS norm and a gate over packed halves, with a bfloat16 copy of the result.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
__global__ void rmsnorm(__half2 *y, __nv_bfloat162 *copy, const __half2 *x, const __half2 *gate) {
  int i = blockIdx.x * 32 + threadIdx.x;
  float2 v = __half22float2(x[i]);
  float sum = v.x * v.x + v.y * v.y;
  for (int d = 16; d; d /= 2)
    sum += __shfl_xor_sync(~0u, sum, d);
  __half2 scaled = __hmul2(x[i], __float2half2_rn(rsqrtf(sum / 64 + 1e-5f)));
  __half2 one = __float2half2_rn(1);
  __half2 sigmoid = h2rcp(__hadd2(one, h2exp(__hneg2(gate[i]))));
  y[i] = __hfma2(scaled, sigmoid, __hmax2(__habs2(gate[i]), __shfl_down_sync(~0u, x[i], 1)));
  __nv_bfloat162 b = __floats2bfloat162_rn(v.x, v.y);
  copy[i] = __hgt(b.x, b.y) ? __hmul2(b, b) : __hadd2(b, __lowhigh2highlow(b));
}
