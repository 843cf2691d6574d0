// A three-point stencil whose tiles are fetched ahead by asynchronous copies.
#include <cuda_pipeline.h>
__global__ void stencil(int *out, const int *in, int tiles) {
  __shared__ __align__(16) int stage[2][256];
  int t = threadIdx.x;
  __pipeline_memcpy_async(&stage[0][4 * t], &in[4 * t], 16);
  __pipeline_commit();
  for (int k = 0; k < tiles; ++k) {
    if (k + 1 < tiles)
      __pipeline_memcpy_async(&stage[(k + 1) & 1][4 * t], &in[256 * (k + 1) + 4 * t], 16);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    for (int i = t; i < 256; i += 64)
      __stwt(&out[256 * k + i], stage[k & 1][max(i - 1, 0)] - 2 * stage[k & 1][i] +
                                    stage[k & 1][min(i + 1, 255)]);
    __syncthreads();
  }
}
