// Distances and bearings on a sphere, in double precision.
#include <hip/hip_runtime.h>
__global__ void distance(double *km, float *bearing, long long *cell, const double2 *place) {
  int i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
  double2 a = place[i], b = place[(i + 1) % (gridDim.x * blockDim.x)];
  double s, c;
  sincos(b.y - a.y, &s, &c);
  double h = pow(sin((b.x - a.x) / 2), 2) + cos(a.x) * cos(b.x) * (1 - c) / 2;
  km[i] = 12742 * asin(fmin(1.0, sqrt(h)));
  bearing[i] = atan2f(s * cos(b.x), cos(a.x) * sin(b.x) - sin(a.x) * cos(b.x) * c);
  int exponent;
  frexp(a.x, &exponent);
  cell[i] = llrint(ldexp(a.y, 10)) * 100 + exponent + __double2int_rd(fmod(a.x * 16, 3.0));
}
