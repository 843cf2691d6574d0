// Packed half arithmetic with a float dot product.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
__global__ void axpy(__half2 *y, float *dots, const __half2 *x, float a) {
  int i = threadIdx.x;
  __half2 v = __hfma2(__float2half2_rn(a), x[i], y[i]);
  dots[i] = amd_mixed_dot(x[i], y[i], 1.0f, false) + __half2float(hsqrt(__habs(__low2half(v))));
  y[i] = __hadd2(h2floor(v), h2exp2(x[i]));
}
