// Three calls that run Thrust's kernels, and some with unusual types that build and do not.
#include <thrustx/policy.cuh>

#include <thrust/iterator/zip_iterator.h>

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

struct pinned {
  pinned(const pinned&) = delete;
  int number;
};

struct on_pinned {
  __device__ bool operator()(const pinned& item) const { return item.number > 0; }
  __device__ bool operator()(const pinned& a, const pinned& b) const { return a.number < b.number; }
};

struct never_const {
  // NOLINTNEXTLINE(readability-make-member-function-const): the case
  __host__ __device__ bool operator==(const never_const& other) { return number == other.number; }
  int number;
};

struct of_one_type {
  template <class T>
  __device__ bool operator()(const T& a, const T& b) const {
    return thrust::get<0>(a) < thrust::get<0>(b);
  }
};

void call(pinned* items, never_const* others, double* column, int* places) {
  thrust::lower_bound(pprim::par, items, items + 9, items, items + 9, places, on_pinned{});
  thrust::count_if(pprim::par, items, items + 9, on_pinned{});
  thrust::remove(pprim::par, others, others + 9, never_const{1});
  const auto rows = thrust::make_zip_iterator(column, column, column, column, column);
  thrust::lower_bound(pprim::par, rows, rows + 9, rows, rows + 9, places, of_one_type{});
}
