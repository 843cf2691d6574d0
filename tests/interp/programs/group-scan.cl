// OpenCL 2.0
// Offsets for a compaction, from OpenCL 2.0's work-group functions and atomics.
kernel void offsets(global int *out, global atomic_int *totals, global const int *x) {
  local atomic_uint seen;
  size_t i = get_global_linear_id();
  if (get_local_linear_id() == 0)
    atomic_init(&seen, 0);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_or_explicit(&seen, 1u << (x[i] & 31), memory_order_relaxed, memory_scope_work_group);
  int before = work_group_scan_exclusive_add(x[i] > 0), most = work_group_reduce_max(x[i]);
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
  out[i] = before + 100 * work_group_broadcast(x[i], 3) + work_group_any(x[i] == most - 1) +
           ctz(atomic_load(&seen)) + get_enqueued_local_size(0);
  atomic_fetch_add(&totals[0], x[i]);
  int old = atomic_load_explicit(&totals[1], memory_order_relaxed);
  while (old < x[i] && !atomic_compare_exchange_weak(&totals[1], &old, x[i]))
    ;
}
