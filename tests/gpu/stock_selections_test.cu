// Reductions, selections and searches beside Thrust's own kernels, which compile slowly: each runs once here.
#include <algorithms/items.hpp>
#include <support/card_test.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/system/cuda/execution_policy.h>

namespace support {
namespace {

PPRIM_CARD_SUITE(stock_selections);

struct is_below {
  u32 bound;

  __host__ __device__ bool operator()(u32 item) const { return item < bound; }
};

/// Items in runs, their values, and room for two outputs.
struct arrays {
  arrays(std::size_t n, std::size_t longest_run)
      : keys(keys_in_runs(n, longest_run, n)), values(random_below<u32>(n, 1000, n)), out(n), second_out(n) {}

  device_array<u32> keys;
  device_array<u32> values;
  device_array<u32> out;
  device_array<u32> second_out;
};

/// `call(policy, arrays)` returns a number, and must leave the same in all arrays under both policies.
template <class Call>
void expect_agreement(const char* name, Call call) {
  for (const std::size_t n : {1, 1000, 70'001, 6'000'003}) {
    SCOPED_TRACE(testing::Message() << name << " of " << n << " items");
    const arrays ours(n, (n / 40) + 3);
    const arrays theirs(n, (n / 40) + 3);
    EXPECT_EQ(call(pprim::par_nosync, ours), call(thrust::cuda::par, theirs));
    EXPECT_TRUE(holds(ours.keys, theirs.keys.read()));
    EXPECT_TRUE(holds(ours.values, theirs.values.read()));
    EXPECT_TRUE(holds(ours.out, theirs.out.read()));
    EXPECT_TRUE(holds(ours.second_out, theirs.second_out.read()));
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name
#define EXPECT_AGREEMENT(name, arguments, result) \
  expect_agreement(#name,                         \
                   [](const auto& policy, const arrays& data) { return thrust::name arguments result; })
// NOLINTEND(bugprone-macro-parentheses)
#define KEYS policy, data.keys.begin(), data.keys.end()
#define VALUES policy, data.values.begin(), data.values.end()

TEST_P(stock_selections, reduce_alike) {
  EXPECT_AGREEMENT(reduce, (VALUES, u8{1}), +0);
  EXPECT_AGREEMENT(transform_reduce, (VALUES, is_below{300}, 0.5F, thrust::plus<>{}), +0);
  EXPECT_AGREEMENT(inner_product, (VALUES, data.keys.begin(), u16{1}), +0);
  EXPECT_AGREEMENT(count, (VALUES, 7), +0);
  EXPECT_AGREEMENT(count_if, (VALUES, is_below{300}), +0);
  EXPECT_AGREEMENT(min_element, (VALUES), -data.values.begin());
  EXPECT_AGREEMENT(max_element, (VALUES), -data.values.begin());
  EXPECT_AGREEMENT(minmax_element, (VALUES), .second - data.values.begin());
}

TEST_P(stock_selections, select_and_partition_alike) {
  EXPECT_AGREEMENT(copy_if, (VALUES, data.out.begin(), is_below{10}), -data.out.begin());
  EXPECT_AGREEMENT(remove_copy_if, (VALUES, data.keys.begin(), data.out.begin(), is_below{1}),
                   -data.out.begin());
  EXPECT_AGREEMENT(remove, (KEYS, 1), -data.keys.begin());
  EXPECT_AGREEMENT(stable_partition, (VALUES, is_below{300}), -data.values.begin());
  EXPECT_AGREEMENT(stable_partition_copy,
                   (VALUES, data.keys.begin(), data.out.begin(), data.second_out.begin(), is_below{1}),
                   .second - data.second_out.begin());
}

TEST_P(stock_selections, find_runs_alike) {
  EXPECT_AGREEMENT(unique, (KEYS), -data.keys.begin());
  EXPECT_AGREEMENT(unique_count, (VALUES), +0);
  EXPECT_AGREEMENT(unique_by_key, (KEYS, data.values.begin()), .second - data.values.begin());
  EXPECT_AGREEMENT(reduce_by_key, (KEYS, data.values.begin(), data.out.begin(), data.second_out.begin()),
                   .first - data.out.begin());
}

TEST_P(stock_selections, search_alike) {
  expect_agreement("searches", [](const auto& policy, const arrays& data) {
    thrust::inclusive_scan(pprim::par, data.keys.begin(), data.keys.end(), data.keys.begin());
    thrust::lower_bound(KEYS, data.values.begin(), data.values.end(), data.out.begin());
    thrust::binary_search(KEYS, data.values.begin(), data.values.end(), data.values.begin());
    const auto* const end =
        thrust::upper_bound(KEYS, data.keys.begin(), data.keys.end(), data.second_out.begin());
    check(cudaDeviceSynchronize());
    return end - data.second_out.begin();
  });
}

__global__ void select_and_reduce_in_one_thread(pprim::policy policy, u32* items, std::size_t size) {
  u32* const end = thrust::unique(policy, items, thrust::remove_if(policy, items, items + size, is_below{5}));
  items[size - 1] = thrust::reduce(policy, items, end) + *thrust::max_element(policy, items, end);
}

TEST_P(stock_selections, take_over_in_device_code) {
  const device_array<u32> data(std::vector<u32>{10, 1, 10, 20});
  select_and_reduce_in_one_thread<<<1, 1>>>(pprim::par, data.begin(), data.size());
  check(cudaDeviceSynchronize());
  EXPECT_EQ(data.read()[3], 50U);
}

// More than 2^32 items, and as many outputs. They are computed, and checked as they are written.

struct is_not_100th {
  __host__ __device__ bool operator()(u64 item) const { return item % 100 != 99; }
};

struct same_but_100th {
  __host__ __device__ bool operator()(u64 earlier, u64 /*later*/) const { return earlier % 100 == 98; }
};

/// The items that `is_not_100th` keeps are the heads of the runs of `same_but_100th`.
struct check_kept {
  u32* wrong;

  __host__ __device__ void operator()(std::ptrdiff_t rank, u64 item) const {
    if (item != static_cast<u64>(rank + (rank / 99))) *wrong = 1;
  }
};

TEST_P(stock_selections, take_more_items_than_32_bits_count) {
  if (is_small_card()) GTEST_SKIP() << "too slow on a small card";
  constexpr std::ptrdiff_t hundreds = 45'000'000;
  const thrust::counting_iterator<u64> first(0);
  const auto last = first + (hundreds * 100);
  const device_array<u32> wrong(std::vector<u32>{0});
  const auto checked = thrust::make_tabulate_output_iterator(check_kept{wrong.begin()});
  EXPECT_EQ(thrust::count_if(pprim::par, first, last, is_not_100th{}), hundreds * 99);
  EXPECT_EQ(thrust::max_element(pprim::par, first, last) - first, (hundreds * 100) - 1);
  EXPECT_EQ(thrust::copy_if(pprim::par, first, last, checked, is_not_100th{}) - checked, hundreds * 99);
  EXPECT_EQ(thrust::reduce_by_key(pprim::par, first, last, first, checked, checked, same_but_100th{},
                                  thrust::minimum<u64>{})
                    .first -
                checked,
            hundreds * 99);
  EXPECT_EQ(wrong.read()[0], 0U);
}

}  // namespace
}  // namespace support
