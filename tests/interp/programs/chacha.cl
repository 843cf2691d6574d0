// Four ChaCha double rounds, on rows held as vectors.
#define QUARTER(a, b, d, by) a += b, d = rotate(d ^ a, (uint4)(by))
kernel void chacha(global uint *stream, constant uint *key) {
  uint16 s = vload16(0, key);
  s.sc = get_global_id(0);
  uint4 a = s.lo.lo, b = s.lo.hi, c = s.hi.lo, d = s.hi.hi;
  for (int round = 0; round < 8; ++round) {
    QUARTER(a, b, d, 16), QUARTER(c, d, b, 12), QUARTER(a, b, d, 8), QUARTER(c, d, b, 7);
    uint4 turn = round & 1 ? (uint4)(3, 0, 1, 2) : (uint4)(1, 2, 3, 0);
    b = shuffle(b, turn), c = c.zwxy, d = shuffle2(a, d, (turn ^ 2) + 4);
  }
  ulong2 wide = upsample(a.lo, b.hi);
  a.lo = convert_uint2(mul_hi(wide, wide));
  b = as_uint4(sub_sat(as_uchar16(b), rhadd(as_uchar16(c), as_uchar16(d))));
  vstore16((uint16)(a, b, c, d) + s, get_global_id(0), stream);
}
