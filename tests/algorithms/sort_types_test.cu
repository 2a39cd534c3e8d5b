// Sorts of whole arrays: every kind of value, iterator and overload.
#include "limited_allocator.hpp"
#include "sizes.hpp"
#include "sort_checks.hpp"

#include <support/card_test.hpp>
#include <support/key_shapes.hpp>

#include <cuda_fp16.h>
#include <thrust/device_ptr.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <cuda/std/functional>

namespace support {
namespace {

PPRIM_CARD_SUITE(sort_types);

// Values.

template <class Value>
void check_values(std::initializer_list<sort_method> methods) {
  for (const sort_method method : methods) {
    const std::size_t n = sort_size(method, sizeof(u32), sizeof(Value));
    SCOPED_TRACE(testing::Message() << n << " values of " << sizeof(Value) << " bytes");
    const std::vector<u32> keys = shaped_keys<u32>(key_shape::cell_numbers, n, 10);
    const std::vector<Value> values = random_bits<Value>(n, 11);
    const device_array<u32> device_keys(keys);
    const device_array<Value> device_values(values, {1});
    thrust::sort_by_key(pprim::par, device_keys.begin(), device_keys.end(), device_values.begin());

    const std::vector<std::size_t> order = reference::sorted_order(whole(n), keys, ascending);
    EXPECT_TRUE(holds(device_keys, reference::gather(order, keys)));
    EXPECT_TRUE(holds(device_values, reference::gather(order, values)));
  }
  expect_no_fallback();
}

TEST_P(sort_types, takes_1_byte_values) { check_values<u8>(sort_methods); }
TEST_P(sort_types, takes_8_byte_values) { check_values<double>(sort_methods); }
TEST_P(sort_types, takes_values_less_aligned_than_a_word_of_their_size) {
  check_values<record<u8, 4>>(sort_methods);
}
TEST_P(sort_types, takes_12_byte_values) { check_values<record<u32, 3>>(sort_methods); }
TEST_P(sort_types, takes_values_of_hundreds_of_bytes) {
  check_values<record<u32, 75>>({sort_method::single_block, sort_method::sample_sort});
}

/// The scratch of one sort, which it takes from its allocator.
template <class Value>
std::size_t scratch_for(std::size_t n, misaligned_by offset) {
  const std::vector<u32> keys = random_bits<u32>(n, 16);
  const std::vector<Value> values = random_bits<Value>(n, 17);
  const device_array<u32> device_keys(keys);
  const device_array<Value> device_values(values, offset);
  limited_allocator memory;
  thrust::sort_by_key(pprim::par(memory), device_keys.begin(), device_keys.end(), device_values.begin());
  EXPECT_TRUE(
      holds(device_values, reference::gather(reference::sorted_order(whole(n), keys, ascending), values)));
  return memory.largest;
}

TEST_P(sort_types, takes_little_more_than_one_copy_of_wide_values) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  EXPECT_LT((scratch_for<record<u32, 2>>(n, {})), n * (4 + 8) * 115 / 100);
  EXPECT_LT((scratch_for<record<u32, 3>>(n, {1})), n * (4 + 12) * 115 / 100);
  EXPECT_LT((scratch_for<record<u32, 5>>(n, {1})), n * (4 + 20) * 115 / 100);
}

TEST_P(sort_types, goes_in_parts_within_one_copy_of_the_pairs) {
  for (const sort_method method : {sort_method::sample_sort, sort_method::radix_sort}) {
    const std::size_t n = sort_size(method, sizeof(u32), sizeof(u32));
    const std::vector<u32> keys = shaped_keys<u32>(key_shape::cell_numbers, n, 18);
    const device_array<u32> device_keys(keys);
    const device_array<u32> values(positions<u32>(n));
    limited_allocator memory{thrust_scratch_bytes(n, sizeof(u32), sizeof(u32))};
    forget_what_ran();
    sort_pairs(pprim::par(memory), device_keys.begin(), device_keys.end(), values.begin(), descending);
    EXPECT_TRUE(reference::is_sorted_order(whole(n), keys, values.read(), descending));
    EXPECT_TRUE(holds(device_keys, reference::gather(values.read(), keys)));
    expect_ran<sort_branch::merge_pass>();
  }
}

/// Also in parts, which an array takes whose positions are too large for the indices.
TEST_P(sort_types, assigns_only_to_values_that_were_constructed) {
  const std::size_t n = sort_size(sort_method::single_block, sizeof(u32), sizeof(u32));
  const std::vector<u32> keys = shaped_keys<u32>(key_shape::cell_numbers, n, 19);
  const std::vector<std::size_t> order = reference::sorted_order(whole(n), keys, ascending);
  for (const std::size_t last_narrow : {n - 1, n - 2, n / 5}) {
    const lowered_huge_count huge(last_narrow);
    const device_array<u32> device_keys(keys);
    const device_array<checked_number> values(checked_numbers(positions<u32>(n)));
    thrust::sort_by_key(pprim::par, device_keys.begin(), device_keys.end(), values.begin());
    EXPECT_TRUE(holds(values, checked_numbers({order.begin(), order.end()})));
    expect_ran<sort_branch::merge_pass>(last_narrow < n - 1);
  }
}

// Iterators and overloads.

TEST_P(sort_types, writes_values_before_keys_that_are_seen_through_them) {
  const std::size_t n = sort_size(sort_method::single_block, sizeof(u32), sizeof(u64));
  const std::vector<u32> depths = random_bits<u32>(n, 20);
  const device_array<u32> device_depths(depths);
  const device_array<u32> faces(positions<u32>(n));
  const device_array<u32> colours(positions<u32>(n));
  const auto keys = thrust::make_permutation_iterator(device_depths.begin(), faces.begin());
  thrust::sort_by_key(pprim::par, keys, keys + static_cast<std::ptrdiff_t>(n),
                      thrust::make_zip_iterator(faces.begin(), colours.begin()));
  EXPECT_TRUE(holds(device_depths, depths));
  EXPECT_TRUE(reference::is_sorted_order(whole(n), depths, faces.read(), ascending));
  EXPECT_TRUE(holds(colours, faces.read()));
}

TEST_P(sort_types, takes_reverse_keys_and_zipped_values) {
  for (const sort_method method : sort_methods) {
    const std::size_t n = sort_size(method, sizeof(u32), sizeof(u32));
    const std::vector<u32> keys = shaped_keys<u32>(key_shape::cell_numbers, n, 12);
    const std::vector<u16> tags = random_bits<u16>(n, 13);
    const device_array<u32> backward_keys(std::vector<u32>(keys.rbegin(), keys.rend()));
    const device_array<u32> device_positions(positions<u32>(n));
    const device_array<u16> device_tags(tags);
    sort_pairs(pprim::par, thrust::make_reverse_iterator(backward_keys.end()),
               thrust::make_reverse_iterator(backward_keys.begin()),
               thrust::make_zip_iterator(device_positions.begin(), device_tags.begin()), descending);

    const std::vector<u32> order = device_positions.read();
    ASSERT_TRUE(reference::is_sorted_order(whole(n), keys, order, descending));
    EXPECT_TRUE(holds(device_tags, reference::gather(order, tags)));
    EXPECT_TRUE(
        holds(backward_keys, reference::gather(std::vector<u32>(order.rbegin(), order.rend()), keys)));
  }
  expect_no_fallback();
}

/// Calls all four sorts with the order, if one is given, through the iterators of a `device_vector`.
template <class... Order>
void check_overloads(bool is_descending, Order... order) {
  const std::vector<u32> keys = random_below<u32>(100, 20, 14);
  const std::vector<std::size_t> expected = reference::sorted_order(whole(keys.size()), keys, is_descending);
  const auto check_call = [&](bool has_values, auto call) {
    const device_array<u32> data(keys);
    const device_array<u32> values(positions<u32>(keys.size()));
    call(thrust::device_ptr<u32>(data.begin()), thrust::device_ptr<u32>(data.end()),
         thrust::device_ptr<u32>(values.begin()));
    EXPECT_TRUE(holds(data, reference::gather(expected, keys)));
    if (has_values) {
      EXPECT_TRUE(holds(values, std::vector<u32>(expected.begin(), expected.end())));
    }
  };
  check_call(false, [&](auto first, auto last, auto) { thrust::sort(pprim::par, first, last, order...); });
  check_call(false,
             [&](auto first, auto last, auto) { thrust::stable_sort(pprim::par, first, last, order...); });
  check_call(true, [&](auto first, auto last, auto values) {
    thrust::sort_by_key(pprim::par, first, last, values, order...);
  });
  check_call(true, [&](auto first, auto last, auto values) {
    thrust::stable_sort_by_key(pprim::par, first, last, values, order...);
  });
}

TEST_P(sort_types, serves_every_overload_and_spelling_of_the_order) {
  check_overloads(ascending);
  check_overloads(ascending, thrust::less<u32>{});
  check_overloads(ascending, cuda::std::less<>{});
  check_overloads(ascending, std::less<>{});
  check_overloads(descending, thrust::greater<>{});
  check_overloads(descending, cuda::std::greater<u32>{});
  check_overloads(descending, std::greater<u32>{});
  expect_no_fallback();
}

struct by_last_digit {
  __host__ __device__ bool operator()(u32 a, u32 b) const { return a % 10 < b % 10; }
};

static_assert(pprim::is_radix_sortable_v<float, thrust::greater<float>>);
static_assert(pprim::is_radix_sortable_v<__half, thrust::less<>>);
static_assert(!pprim::is_radix_sortable_v<u32, by_last_digit>);
static_assert(!pprim::is_radix_sortable_v<affine, thrust::less<>>);
static_assert(!pprim::is_radix_sortable_v<float, thrust::less<int>>, "it compares truncated keys");

TEST_P(sort_types, merges_by_other_comparators) {
  const std::vector<u32> keys = random_bits<u32>(10'000, 15);
  std::vector<u32> digits = keys;
  for (u32& digit : digits) digit %= 10;
  const device_array<u32> data(keys);
  const device_array<u32> values(positions<u32>(keys.size()));
  thrust::stable_sort_by_key(pprim::par.on(test_stream().get()), data.begin(), data.end(), values.begin(),
                             by_last_digit{});

  const std::vector<u32> order = values.read();
  ASSERT_TRUE(reference::is_sorted_order(whole(keys.size()), digits, order, ascending));
  EXPECT_TRUE(holds(data, reference::gather(order, keys)));
  expect_no_fallback();
}

}  // namespace
}  // namespace support
