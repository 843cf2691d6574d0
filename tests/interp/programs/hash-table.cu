// Counts keys in a table whose slot is the key, and checks its input as debug builds do.
#include <assert.h>
#include <stdio.h>
__global__ void count(unsigned long long *keys, unsigned *counts, float *weight, int *range,
                      const int *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  assert(n > 0 && in[i] >= 0);
  if (i == 0)
    printf("%d keys, first %5.1f %s\n", n, double(in[0]), "ok");
  unsigned long long key = in[i] + 1, old = atomicCAS(&keys[in[i]], 0ull, key);
  if (old == 0 || old == key)
    atomicInc(&counts[in[i]], 1000);
  atomicAdd(&weight[in[i] & 3], 0.5f);
  atomicMin_block(&range[2 * blockIdx.x], in[i] - 100);
  atomicOr_system(&range[2 * blockIdx.x + 1], 1 << in[i]);
  __threadfence();
}
