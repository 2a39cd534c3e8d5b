// A whole job, three ways: assembling a sparse matrix in CSR form from entries in no order.
#include "example_support.hpp"

#include <thrustx/pprim.cuh>

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <cstdio>
#include <new>
#include <random>
#include <vector>

namespace {

struct matrix {
  thrust::device_vector<int> rows;  // of each entry, or in CSR form where each row starts
  thrust::device_vector<int> columns;
  thrust::device_vector<int> values;
};

template <class Array>
auto* first(Array& array) {
  return thrust::raw_pointer_cast(array.data());
}

// The job is written once, over its policy and over `make`, which returns an array of so many `int`s.
template <class Policy, class Make>
void assemble(const Policy& policy, Make make, const matrix& entries, matrix& csr) {
  const std::size_t n = entries.values.size();
  auto rows = make(n);
  auto columns = make(n);
  auto values = make(n);
  thrust::copy_n(policy, first(entries.rows), n, first(rows));
  thrust::copy_n(policy, first(entries.columns), n, first(columns));
  thrust::copy_n(policy, first(entries.values), n, first(values));

  const auto places = thrust::make_zip_iterator(first(rows), first(columns));
  thrust::sort_by_key(policy, places, places + n, first(values));

  auto sum_rows = make(n);
  const auto sum_places = thrust::make_zip_iterator(first(sum_rows), first(csr.columns));
  const auto sums =
      thrust::reduce_by_key(policy, places, places + n, first(values), sum_places, first(csr.values)).first -
      sum_places;

  const thrust::counting_iterator<int> row(0);
  thrust::lower_bound(policy, first(sum_rows), first(sum_rows) + sums, row, row + csr.rows.size(),
                      first(csr.rows));
}

// Thrust at its best never calls the driver for memory. This hands out one allocation, from front to back.
struct arena {
  using value_type = char;

  struct array {
    int* items;
    [[nodiscard]] int* data() const { return items; }
  };

  char* allocate(std::size_t bytes) {
    const std::size_t start = (used + 255) / 256 * 256;
    if (start + bytes > memory.size()) throw std::bad_alloc();
    used = start + bytes;
    return first(memory) + start;
  }
  void deallocate(char* /*data*/, std::size_t /*bytes*/) {}

  thrust::device_vector<char> memory;
  std::size_t used = 0;
};

// Entries near the diagonal, as from a mesh. Some fall in the same place.
matrix scatter_entries(std::size_t count, unsigned size) {
  std::mt19937 random(1);
  std::vector<int> rows(count);
  std::vector<int> columns(count);
  std::vector<int> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    rows[i] = static_cast<int>(random() % size);
    columns[i] = static_cast<int>((rows[i] + random() % 32) % size);
    values[i] = static_cast<int>(random() % 100);
  }
  return {rows, columns, values};
}

void compare_ways(cudaStream_t stream) {
  const std::size_t count = example::is_simulated ? 8000 : 1'000'000;
  const auto size = static_cast<unsigned>(count / 16);
  const matrix entries = scatter_entries(count, size);
  std::vector<matrix> results(3,
                              {std::vector<int>(size + 1), std::vector<int>(count), std::vector<int>(count)});
  arena memory{thrust::device_vector<char>(64 * count + 100'000)};

  const double plain = example::median_microseconds([&] {
    const auto make = [](std::size_t n) { return thrust::device_vector<int>(n); };
    assemble(thrust::cuda::par, make, entries, results[0]);
  });
  const double tuned = example::median_microseconds([&] {
    const auto make = [&](std::size_t n) {
      return arena::array{reinterpret_cast<int*>(memory.allocate(n * sizeof(int)))};
    };
    memory.used = 0;
    assemble(thrust::cuda::par_nosync(memory).on(stream), make, entries, results[1]);
    example::check(cudaStreamSynchronize(stream));
  });
  const double ours = example::median_microseconds([&] {
    const auto make = [&](std::size_t n) { return pprim::buffer<int>(n, stream); };
    assemble(pprim::par_nosync.on(stream), make, entries, results[2]);
    example::check(cudaStreamSynchronize(stream));
  });

  for (const auto array : {&matrix::rows, &matrix::columns, &matrix::values}) {
    const std::vector<int> expected = example::to_host(results[0].*array);
    example::require(
        example::to_host(results[1].*array) == expected && example::to_host(results[2].*array) == expected,
        "the three ways disagree");
  }
  std::printf("All three ways assembled the same matrix from %zu entries.\n", count);
  if (example::is_simulated) {
    std::printf("This ran on the CPU, in pprim's simulator of a GPU, so there are no times to show.\n");
  } else {
    std::printf("  thrust::cuda::par and device_vector     %8.1f us\n", plain);
    std::printf("  thrust::cuda::par_nosync and an arena   %8.1f us\n", tuned);
    std::printf("  pprim::par_nosync and pprim::buffer     %8.1f us, %.1f and %.1f times as fast\n", ours,
                plain / ours, tuned / ours);
  }
}

}  // namespace

int main() { return example::run(compare_ways); }
