// OpenCL 2.0
// Sub-group sums, shuffles and votes.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
__attribute__((intel_reqd_sub_group_size(8)))
kernel void sums(global int4 *out, global float *least, global const int *x) {
  size_t i = get_global_id(0);
  uint lane = get_sub_group_local_id(), size = get_sub_group_size();
  out[i] = (int4)(sub_group_scan_inclusive_add(x[i]) + get_sub_group_id() * get_num_sub_groups(),
                  sub_group_shuffle_xor(x[i], 1) + sub_group_shuffle(x[i], size - 1 - lane),
                  sub_group_ballot(x[i] > 0).x + sub_group_all(x[i] > -30),
                  sub_group_broadcast(x[i], 2));
  least[i] = sub_group_reduce_min((float)x[i]);
}
