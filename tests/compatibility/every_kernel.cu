// Calls that need each of pprim's kernels, for .ci/check-kernels to compile. Few types keep that quick.
#include <thrustx/distributed.cuh>
#include <thrustx/pprim.cuh>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

void scans(unsigned* items, const unsigned* others, unsigned* results, std::size_t n) {
  thrust::inclusive_scan(pprim::par, items, items + n, results);
  thrust::exclusive_scan_by_key(pprim::par, others, others + n, items, results);
  pprim::segmented_inclusive_scan(pprim::par, pprim::rows(n, n, n), items, results);
  pprim::segmented_reduce(pprim::par, pprim::offsets(others, n, n), items, results);
  pprim::compact(pprim::par, n, items, others, results, results + n);
}

void selections(unsigned* items, unsigned* others, std::size_t n) {
  unsigned* const end = thrust::minmax_element(pprim::par, items, items + n).second;
  thrust::partition(pprim::par, items, end, cuda::std::logical_not<>{});
  thrust::reduce_by_key(pprim::par, items, end, others, items, others);
  thrust::lower_bound(pprim::par, items, end, others, others + n, others);
}

void sorts(unsigned* keys, const unsigned* offsets, unsigned* values, std::size_t n) {
  thrust::sort_by_key(pprim::par, keys, keys + n, values);
  pprim::segmented_sort_by_key(pprim::par, pprim::ranges(offsets, offsets + n, n, n), keys, values);
  pprim::segmented_argsort(pprim::par, pprim::offsets(thrust::counting_iterator<int>(0), n, n), keys, values);
}

struct by_low_byte {
  __host__ __device__ bool operator()(unsigned a, unsigned b) const { return (a & 0xff) < (b & 0xff); }
};

void sort_by_comparator(unsigned* keys, const unsigned* offsets, std::size_t n) {
  pprim::segmented_sort(pprim::par, pprim::offsets(offsets, n, n), keys, by_low_byte{});
}

void across_gpus(ncclComm_t comm, unsigned* keys, unsigned* values, std::size_t n) {
  pprim::distributed::sort_by_key(pprim::par, comm, keys, keys + n, values);
  pprim::distributed::inclusive_scan(pprim::par, comm, keys, keys + n, values);
}

// Keys of more than 128 bits take several rounds.
void sort_by_fields(double* x, double* y, unsigned* z, unsigned* values, std::size_t n) {
  const auto keys = thrust::make_zip_iterator(x, y, z);
  thrust::sort_by_key(pprim::par, keys, keys + static_cast<std::ptrdiff_t>(n), values);
}
