// Keeps each wave's positive values, in order.
#include <hip/hip_runtime.h>
__global__ void compact(int *kept, int *counts, const int *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, wave = i / warpSize;
  unsigned long long votes = __ballot(x[i] > 0);
  if (x[i] > 0)
    kept[wave * warpSize + __popcll(votes & ((1ull << __lane_id()) - 1))] = x[i];
  int inBlock = __syncthreads_count(x[i] > 0), flags = __any(x[i] == 7) + 2 * __all(x[i] > -50);
  if (__lane_id() == 0)
    counts[wave] = inBlock * 1000 + __ffsll(votes) * 10 + flags;
}
