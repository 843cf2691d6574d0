// A 16 by 16 matrix product on the matrix cores.
#include <hip/hip_runtime.h>
using float4v = float __attribute__((ext_vector_type(4)));
using half4v = _Float16 __attribute__((ext_vector_type(4)));
__global__ void tile(float *c, const int *a, const int *b) {
  int index = threadIdx.x % 16, k = threadIdx.x / 16;
  half4v fa, fb;
  for (int j = 0; j < 4; ++j)
    fa[j] = a[index * 16 + 4 * k + j], fb[j] = b[(4 * k + j) * 16 + index];
  float4v sum = __builtin_amdgcn_mfma_f32_16x16x16f16(fa, fb, float4v{}, 0, 0, 0);
  __builtin_amdgcn_sched_barrier(0);
  for (int j = 0; j < 4; ++j)
    c[(4 * k + j) * 16 + index] = sum[j];
}
