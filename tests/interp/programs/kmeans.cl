// Assigns points to the nearest centre, and gathers each cluster's sums.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void assign(global int *label, global long *sums, global uint *flags,
                   global const short4 *point, global const int *centres) {
  local int centre[4];
  event_t copied = async_work_group_strided_copy(centre, centres, 4, 2, 0);
  prefetch(point, 8);
  wait_group_events(1, &copied);
  size_t i = get_global_id(0);
  uint best = UINT_MAX;
  for (int k = 0; k < 4; ++k) {
    uint4 d = abs(convert_int4(point[i]) - centre[k]);
    best = min(best, (d.x + d.y + d.z + d.w) << 2 | k);
  }
  label[i] = clamp(mad_sat(point[i].x, point[i].y, point[i].z), (short)-900, (short)900) * 4 + (best & 3);
  atom_add(&sums[best & 3], point[i].x);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xor(&flags[0], best), atomic_dec(&flags[1]), atomic_sub(&flags[2], get_work_dim());
}
