// A 64-point radix-2 FFT in local memory.
kernel void fft(global float2 *data, local float2 *work) {
  uint t = get_local_id(0), n = 2 * get_local_size(0), bits = 31 - clz(n);
  for (uint i = t; i < n; i += n / 2) {
    uint reversed = 0;
    for (uint b = 0; b < bits; ++b)
      reversed |= (i >> b & 1) << (bits - 1 - b);
    work[reversed] = data[get_group_id(0) * n + i + get_global_offset(0)];
  }
  for (uint span = 1; span < n; span *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint k = t % span, i = 2 * (t - k) + k;
    float2 w = (float2)(cospi((float)k / span), -sinpi((float)k / span));
    float2 a = work[i], b = work[i + span];
    b = mad(b.xx, w, b.yy * (float2)(-w.y, w.x));
    work[i] = a + b, work[i + span] = a - b;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  vstore4((float4)(work[2 * t], work[2 * t + 1]), get_global_id(0), (global float *)data);
}
