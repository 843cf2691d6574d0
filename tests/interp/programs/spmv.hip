// A banded sparse product, with a row for each 16 lanes.
#include <hip/hip_runtime.h>
__global__ void spmv(double *y, float *norm, const int *column, const double *value,
                     const double *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = __builtin_nontemporal_load(&value[i]) * x[column[i]];
  for (int d = 1; d < 16; d *= 2) {
    double below = __shfl_up(sum, d, 16);
    if (i % 16 >= d)
      sum += below;
  }
  if (i % 16 == 15) {
    y[i / 16] = sum;
    norm[i / 16] = __frsqrt_rn(1 + fabsf(sum)) + tanhf(sum) + __sinf(sum) + erff(sum);
  }
}
