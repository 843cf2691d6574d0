// Tone-maps half pixels, with each rounding and with special values handled.
kernel void tone(global half *out, global short4 *levels, global const half *in) {
  size_t i = get_global_id(0);
  float4 c = vload_half4(i, in);
  c = select(c, (float4)(0), isnan(c) | isinf(c) | signbit(c));
  float4 whole, part = modf(c * 4, &whole);
  levels[i] = convert_short4_sat_rtp(c * 20000) - convert_short4_rtn(whole) + convert_short4(ilogb(c + 1));
  if (all(isless(c, (float4)(1.5f))))
    c = copysign(maxmag(c, part), sign(c - 0.5f));
  vstore_half4_rtz(c, 2 * i, out);
  vstorea_half4(exp2(-c) * log10(fabs(c) + 2) + half_recip(fabs(c) + 1), 2 * i + 1, out);
}
