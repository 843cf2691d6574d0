// Log-likelihood terms of a few distributions, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void terms(global double4 *out, global int *parts, global const double *x) {
  size_t i = get_global_id(0);
  double v = x[i];
  int sign, quotient;
  out[i] = (double4)(lgamma_r(v, &sign) + log1p(v) - expm1(-v), tgamma(v) * erfc(v / 4),
                     hypot(asinh(v), rootn(v, 3)) + cosh(v) + atan2pi(v, 2.0),
                     remquo(v, 0.75, &quotient) + nextafter(v, 0.0) + fdim(v, 2.0) + logb(v));
  parts[i] = sign + (quotient & 7) + (int)round(v) + (int)rint(ldexp(v, 3));
  if (i == 1)
    printf("x = %g, %v2d\n", v, (int2)(1, 2));
}
