// Counter-based random numbers, made normal by the Box-Muller transform.
__device__ uint4 philox(uint4 c, uint2 k) {
  for (int round = 0; round < 10; ++round, k.x += 0x9E3779B9, k.y += 0xBB67AE85)
    c = make_uint4(__umulhi(0xCD9E8D57, c.z) ^ c.y ^ k.x, 0xCD9E8D57 * c.z,
                   __umulhi(0xD2511F53, c.x) ^ c.w ^ k.y, 0xD2511F53 * c.x);
  return c;
}
__global__ void normal(float2 *out, double *wide, unsigned long long *hash, unsigned seed) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  uint4 r = philox(make_uint4(i, 0, 0, 0), make_uint2(seed, 7));
  float u = __uint2float_ru(r.x | 1) * 0x1p-32f, v = __uint_as_float(r.y >> 9 | 0x3f800000) - 1;
  float s, c, radius = sqrtf(-2 * logf(u));
  sincospif(2 * v, &s, &c);
  out[i] = make_float2(radius * s, radius * c);
  wide[i] = erfinv(__hiloint2double(r.z >> 12 | 0x3ff00000, r.w) - 1.5) + cbrt(double(r.x));
  hash[i] = __umul64hi(0x9E3779B97F4A7C15ull, (unsigned long long)r.z << 32 | r.w) + __popcll(r.x);
}
