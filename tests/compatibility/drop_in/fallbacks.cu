// Three calls that run Thrust's kernels, and one that does not.
#include <thrustx/policy.cuh>

struct large {
  char bytes[1000];
};

struct first_of {
  __device__ large operator()(const large& left, const large& /*right*/) const { return left; }
};

struct by_remainder {
  __device__ bool operator()(int a, int b) const { return a % 7 < b % 7; }
};

void call(large* items, int* numbers) {
  thrust::reduce(pprim::par, items, items + 9, large{}, first_of{});
  thrust::inclusive_scan(pprim::par, items, items + 9, items, first_of{});
  thrust::sort(pprim::par, numbers, numbers + 9, by_remainder{});
  thrust::reduce(pprim::par, numbers, numbers + 9);
}
