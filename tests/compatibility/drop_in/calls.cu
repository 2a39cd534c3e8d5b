// Every algorithm, on as few types as reach all kernels.
#include "solver.hpp"

#include <thrustx/everywhere.cuh>

__device__ double hungry_join(double a, double b);

struct join {
  __device__ double operator()(double a, double b) const { return hungry_join(a, b); }
};

struct fields {
  __device__ thrust::tuple<double, unsigned> operator()(unsigned number) const {
    return {hungry_join(number, 2), number};
  }
};

struct precedes {
  __device__ bool operator()(double a, double b) const { return hungry_join(a, b) < 0; }
};

void call_everything(pprim::policy policy, const solver& data) {
  double* const items = data.items;
  double* const end = items + data.size;
  unsigned* const numbers = data.numbers;
  const auto segments = pprim::offsets(numbers, 1, data.size);

  thrust::inclusive_scan(data.policy, items, end, items, join{});
  thrust::exclusive_scan_by_key(policy, numbers, numbers + data.size, items, items, 0.0,
                                cuda::std::equal_to<>{}, join{});
  pprim::segmented_inclusive_scan(policy, pprim::rows(1, data.size, data.size), items, items, join{});
  pprim::segmented_reduce(policy, segments, items, items, 0.0, join{});
  pprim::compact(policy, data.size, items, numbers, items, numbers);
  thrust::reduce_by_key(policy, numbers, numbers + data.size, items, numbers, items, cuda::std::equal_to<>{},
                        join{});
  thrust::lower_bound(policy, items, thrust::min_element(policy, items, end, precedes{}), items, end, numbers,
                      precedes{});

  thrust::sort_by_key(policy, numbers, numbers + data.size, numbers);
  thrust::sort(thrust::device, numbers, numbers + data.size, pprim::by(fields{}));
  thrust::sort(policy, items, end, precedes{});
  pprim::segmented_sort(policy, segments, items, precedes{});
  pprim::segmented_argsort(policy, segments, numbers, numbers);
}
