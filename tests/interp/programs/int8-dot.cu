// Quantised dot products and byte-wise image arithmetic.
__global__ void dot(int *out, unsigned *image, const int *a, const int *b, float scale) {
  int i = threadIdx.x, sum = 0;
  for (int k = 0; k < 4; ++k)
    sum = __dp4a(a[4 * i + k], b[4 * i + k], sum);
  sum = __dp2a_lo(a[i], b[i], sum);
  out[i] = max(-128, min(127, __float2int_rn(__fmul_rn(__int2float_rz(sum), scale))));
  unsigned p = a[i], q = b[i];
  image[4 * i] = __vaddus4(p, q) ^ __vabsdiffu4(p, q);
  image[4 * i + 1] = __byte_perm(p, q, 0x5140) + __vsadu4(p, q) + __usad(p, q, 1);
  image[4 * i + 2] = __vmaxs2(p, q) - __vavgu4(p, q) + __vcmpgtu4(p, q);
  image[4 * i + 3] = __funnelshift_r(p, q, i) + __brev(p) + __ffs(q) + __umul24(p, q) + __clz(p);
}
