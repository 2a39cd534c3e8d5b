// A small file, whose compile time `measure` compares under the two policies.
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#ifdef WITH_PPRIM
#include <thrustx/pprim.cuh>
namespace policies = pprim;
#else
namespace policies = thrust::cuda;
#endif

void scan_and_sort(unsigned* keys, unsigned* values, int n, cudaStream_t stream) {
  thrust::exclusive_scan(policies::par.on(stream), values, values + n, values);
  thrust::sort_by_key(policies::par.on(stream), keys, keys + n, values);
}
