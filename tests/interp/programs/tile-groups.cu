// Segmented sums and votes with cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
__global__ void segments(int *out, float *sums, const int *x) {
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  int i = block.thread_rank(), v = x[i];
  out[4 * i] = cg::inclusive_scan(eight, v);
  out[4 * i + 1] = cg::reduce(warp, v, cg::greater<int>());
  out[4 * i + 2] = eight.ballot(v > 0) + warp.match_any(v & 3);
  auto same = cg::labeled_partition(warp, v & 1);
  out[4 * i + 3] = same.shfl(v, 0) + same.thread_rank() + __syncthreads_count(v < 0);
  sums[i] = cg::reduce(eight, float(v), cg::plus<float>());
}
