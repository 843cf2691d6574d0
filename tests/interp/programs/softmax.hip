// One row of a softmax for each wave.
#include <hip/hip_runtime.h>
__global__ void softmax(float *y, const float *x, int columns) {
  const float *row = x + blockIdx.x * columns;
  float most = -INFINITY, sum = 0;
  for (int c = threadIdx.x; c < columns; c += blockDim.x)
    most = fmaxf(most, row[c]);
  for (int d = warpSize / 2; d; d /= 2)
    most = fmaxf(most, __shfl_xor(most, d));
  for (int c = threadIdx.x; c < columns; c += blockDim.x)
    sum += __expf(row[c] - most);
  for (int d = warpSize / 2; d; d /= 2)
    sum += __shfl_down(sum, d);
  sum = __shfl(sum, 0);
  for (int c = threadIdx.x; c < columns; c += blockDim.x)
    y[blockIdx.x * columns + c] = __fdividef(expf(row[c] - most), sum);
}
