// Hands values between warps through libcu++'s barrier and atomics.
#include <cuda/atomic>
#include <cuda/barrier>
__global__ void exchange(int *out, int *total, const int *in) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ unsigned long long room;
  Barrier &ready = reinterpret_cast<Barrier &>(room);
  __shared__ int slots[64];
  int t = threadIdx.x;
  if (t == 0)
    init(&ready, blockDim.x);
  __syncthreads();
  slots[t] = in[t] * 3;
  ready.wait(ready.arrive());
  out[t] = slots[63 - t];
  cuda::atomic_ref<int, cuda::thread_scope_device>(*total).fetch_add(in[t],
                                                                     cuda::memory_order_relaxed);
}
