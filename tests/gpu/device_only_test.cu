// Sums and operators that only device code can use. nvcc lets host code name them without a word.
#include <support/card_test.hpp>
#include <support/device_array.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/sort.h>
#include <thrust/transform_scan.h>

namespace support {
namespace {

PPRIM_CARD_SUITE(device_only);

__device__ int nothing() { return 0; }

struct amount {
  int value;

  __device__ amount() : value(nothing()) {}
  __device__ amount(int from) { value = from; }      // NOLINT(*-explicit-*, *-member-initializer): the case
  __device__ operator int() const { return value; }  // NOLINT(*-explicit-*): so that results can be read
};

struct to_amount {
  __device__ amount operator()(int item) const { return item; }
};

struct add_amounts {
  __device__ amount operator()(amount left, amount right) const { return left.value + right.value; }
};

TEST_P(device_only, sums_are_constructed_on_the_device) {
  const device_array<int> in(std::vector<int>{1, 2, 3});
  const device_array<int> out(3);
  thrust::transform_inclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), to_amount{}, add_amounts{});
  EXPECT_EQ(out.read(), (std::vector<int>{1, 3, 6}));

  thrust::inclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), 100, add_amounts{});
  EXPECT_EQ(out.read(), (std::vector<int>{101, 103, 106}));

  pprim::segmented_reduce(pprim::par, pprim::rows(3, 1, 1), in.begin(), out.begin(), 10, add_amounts{});
  EXPECT_EQ(out.read(), (std::vector<int>{11, 12, 13}));
}

void add_up_pairs(const double* in, double* results) {
  pprim::segmented_reduce(pprim::par, pprim::rows(2, 2, 2), in, results, 0.0,
                          [] __device__(double left, double right) -> double { return left + right; });
}

TEST_P(device_only, a_reduction_adds_in_the_type_of_its_lambda) {
  const device_array<double> in(std::vector<double>{0.5, 0.25, 1.5, 2.0});
  const device_array<double> results(2);
  add_up_pairs(in.begin(), results.begin());
  EXPECT_EQ(results.read(), (std::vector<double>{0.75, 3.5}));
}

struct bare_output {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = void;
  using difference_type = void;
  using pointer = void;
  using reference = void;

  int* items;

  __device__ int& operator*() const { return *items; }
  __device__ bare_output& operator++() { return *this = *this + 1; }
  __device__ int& operator[](std::ptrdiff_t position) const { return items[position]; }
  __host__ __device__ bare_output operator+(std::ptrdiff_t steps) const { return {items + steps}; }
};

TEST_P(device_only, an_output_needs_no_difference_type) {
  const device_array<int> data(std::vector<int>{1, 2, 3});
  EXPECT_EQ(thrust::inclusive_scan(pprim::par, data.begin(), data.end(), bare_output{data.begin()}).items,
            data.end());
  EXPECT_EQ(data.read(), (std::vector<int>{1, 3, 6}));
}

struct colour {
  unsigned char channels[3];
};

// An optimizing build of these types has made nvcc abort.
TEST_P(device_only, wide_keys_take_values_of_three_bytes) {
  const device_array<unsigned long long> keys(std::vector<unsigned long long>{9, 4});
  const device_array<unsigned char> bytes(std::vector<unsigned char>{1, 2, 3, 4, 5, 6});
  thrust::sort_by_key(pprim::par, keys.begin(), keys.end(), reinterpret_cast<colour*>(bytes.begin()));
  EXPECT_EQ(bytes.read(), (std::vector<unsigned char>{4, 5, 6, 1, 2, 3}));
}

}  // namespace
}  // namespace support
