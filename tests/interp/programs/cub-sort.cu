// A block's radix sort, prefix sum and maximum from CUB.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
__global__ void sort(int *sorted, int *prefix, int *largest, const int *in) {
  using Sort = cub::BlockRadixSort<int, 64, 2>;
  using Scan = cub::BlockScan<int, 64>;
  using Reduce = cub::BlockReduce<int, 64>;
  // CUB aligns this to 16 bytes, and then puts a type in it that needs 32.
  __shared__ __align__(32) Sort::TempStorage sorting;
  __shared__ Scan::TempStorage scanning;
  __shared__ Reduce::TempStorage reducing;
  int t = threadIdx.x, keys[2] = {in[2 * t], in[2 * t + 1]};
  Sort(sorting).Sort(keys);
  sorted[2 * t] = keys[0], sorted[2 * t + 1] = keys[1];
  Scan(scanning).ExclusiveSum(keys[0], prefix[t]);
  int most = Reduce(reducing).Reduce(keys[1], [](int a, int b) { return a > b ? a : b; });
  if (t == 0)
    *largest = most;
}
