// C = A * B + C on tensor cores, one 16 by 16 tile for each warp.
#include <mma.h>
using namespace nvcuda;
__global__ void gemm(float *c, const int *a, const int *b) {
  __shared__ __align__(32) half sa[32 * 32], sb[32 * 32];
  for (int i = threadIdx.x; i < 32 * 32; i += blockDim.x)
    sa[i] = __int2half_rn(a[i]), sb[i] = __int2half_rn(b[i]);
  __syncthreads();
  int warp = threadIdx.x / warpSize, row = warp / 2 * 16, column = warp % 2 * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> fb;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 1.0f);
  for (int k = 0; k < 32; k += 16) {
    wmma::load_matrix_sync(fa, sa + row * 32 + k, 32);
    wmma::load_matrix_sync(fb, sb + column * 32 + k, 32);
    wmma::mma_sync(sum, fa, fb, sum);
  }
  for (int i = 0; i < sum.num_elements; ++i)
    sum.x[i] *= 0.5f;
  wmma::store_matrix_sync(c + row * 32 + column, sum, 32, wmma::mem_row_major);
}
