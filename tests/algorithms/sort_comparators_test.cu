// Sorts by comparators, right and broken.
#include "items.hpp"
#include "limited_allocator.hpp"
#include "segmentations.hpp"
#include "sizes.hpp"

#include <support/card_test.hpp>
#include <support/key_shapes.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/iterator/reverse_iterator.h>

namespace support {
namespace {

PPRIM_CARD_SUITE(sort_comparators);

enum class rule : u8 { less, less_or_equal, with_nans, at_random, always };

/// Keys end in a seal, and compare by the bits above it. Neither zeros nor dirt bear the seal.
struct watchful_order {
  static constexpr u32 seal = 0x5B;

  __host__ __device__ bool operator()(u32& a, u32& b) {
    if ((a & 0xFFU) != seal || (b & 0xFFU) != seal) *complaint = 1;
    calls = (calls * 1664525U) + 1013904223U + a;
    if (kind == rule::at_random) return calls >> 31U != 0;
    if (kind == rule::with_nans && ((a >> 8U) % 7 == 0 || (b >> 8U) % 7 == 0)) return false;
    return kind == rule::always || (kind == rule::less_or_equal ? a <= b : a < b);
  }

  rule kind;
  u32* complaint;
  u32 calls = 0;
};

std::vector<u32> sealed_keys(key_shape shape, std::size_t n) {
  std::vector<u32> keys = shaped_keys<u32>(shape, n, n);
  const bool is_wide = std::any_of(keys.begin(), keys.end(), [](u32 key) { return key >> 24U != 0; });
  for (u32& key : keys) key = (is_wide ? key & ~0xFFU : key << 8U) | watchful_order::seal;
  return keys;
}

/// `sort(keys, values, order)` sorts the segments. Whatever the rule, each keeps its own pairs.
template <class Sort>
void check_sort(const segments& parts, const std::vector<u32>& keys, rule kind, Sort sort) {
  SCOPED_TRACE(testing::Message() << keys.size() << " keys, rule " << static_cast<int>(kind));
  const device_array<u32> complaint(std::vector<u32>{0});
  const device_array<u32> device_keys(keys, {1});
  const device_array<u32> values(positions<u32>(keys.size()));
  sort(device_keys.begin(), values.begin(), watchful_order{kind, complaint.begin()});
  EXPECT_TRUE(holds(complaint, {0})) << "the comparator saw what was no key";

  std::vector<u32> order = values.read();
  if (kind == rule::less) {
    const std::vector<std::size_t> expected = reference::sorted_order(parts, keys, false);
    ASSERT_TRUE(same_bits(order, {expected.begin(), expected.end()}));
  }
  const std::vector<u32> moved = order;
  for (const segment& part : parts) std::sort(order.data() + part.begin, order.data() + part.end);
  ASSERT_TRUE(same_bits(order, positions<u32>(keys.size())));
  EXPECT_TRUE(holds(device_keys, reference::gather(moved, keys)));
}

void check_segments(const segmentation& cut, key_shape shape, rule kind) {
  SCOPED_TRACE(cut.name);
  const device_array<int> begins(begins_of<int>(cut));
  const device_array<int> ends(ends_of<int>(cut));
  const auto layout = pprim::ranges(begins.begin(), ends.begin(), cut.parts.size(), cut.array_size);
  check_sort(cut.parts, sealed_keys(shape, cut.array_size), kind,
             [&](u32* keys, u32* values, watchful_order order) {
               const device_array<std::byte> memory(
                   pprim::sort_workspace_bytes<u32, u32, watchful_order>(cut.array_size, cut.parts.size()));
               pprim::segmented_sort_by_key(pprim::par(pprim::workspace{memory.begin(), memory.size()}),
                                            layout, keys, values, order);
             });
}

/// Packed together, and with an odd and an even number of merge passes.
segmentation short_and_long() {
  return lay_out("short and long", {40, 3, 700, 9000, 17, 2, 20'000}, gaps::between_segments);
}

TEST_P(sort_comparators, takes_segments) {
  for (const segmentation& cut : segmentations(sized(40'000, 1'000'000), gaps::between_segments))
    check_segments(cut, key_shape::cell_numbers, rule::less);
  check_segments(lay_out("every edge", merged_segment_edges(), gaps::none), key_shape::uniform, rule::less);
  for (const key_shape shape : {key_shape::sorted, key_shape::reversed, key_shape::sixteen_distinct})
    check_segments(short_and_long(), shape, rule::less);
  expect_ran<sort_branch::packed_segments, sort_branch::multiway_merge>();
  expect_not_ran<sort_branch::broken_comparator, sort_branch::broken_merge_pass>();
}

TEST_P(sort_comparators, keeps_every_pair_whatever_the_comparator_says) {
  tolerate_races();  // tiles that do not fit together write the same places
  for (const rule kind : {rule::less_or_equal, rule::with_nans, rule::at_random, rule::always})
    check_segments(short_and_long(), key_shape::cell_numbers, kind);
  expect_ran<sort_branch::broken_comparator, sort_branch::broken_merge_pass>();
}

template <class Policy>
void check_array(const Policy& policy, std::size_t n, key_shape shape, rule kind) {
  check_sort(whole(n), sealed_keys(shape, n), kind, [&](u32* keys, u32* values, watchful_order order) {
    thrust::sort_by_key(policy, keys, keys + n, values, order);
  });
}

TEST_P(sort_comparators, takes_one_array_of_any_length) {
  random_words random(1);
  std::vector<std::size_t> sizes = merge_sort_edges();
  for (int i = 0; i < 4; ++i) sizes.push_back(random.below(sizes.back()));
  for (const std::size_t n : sizes) check_array(pprim::par, n, key_shape::cell_numbers, rule::less);
  expect_ran<sort_branch::multiway_merge>();
  expect_not_ran<sort_branch::broken_comparator, sort_branch::broken_merge_pass>();
  expect_no_fallback();
}

TEST_P(sort_comparators, has_room_for_the_cuts_and_samples_of_any_length) {
  for (std::size_t n = 1; n < std::size_t{1} << 36U; n += 1 + (n / 300))
    ASSERT_TRUE(cuts_and_samples_fit(n)) << n;
}

TEST_P(sort_comparators, fits_its_tiles_whatever_the_keys) {
  const std::size_t n = sized(40'000, 5'000'000);
  const device_array<std::byte> memory(pprim::sort_workspace_bytes<u32, u32, watchful_order>(n));
  const auto policy = pprim::par(pprim::workspace{memory.begin(), memory.size()});
  for (const key_shape shape : {key_shape::sorted, key_shape::reversed, key_shape::sixteen_distinct,
                                key_shape::zipf, key_shape::uniform})
    check_array(policy, n, shape, rule::less);
  expect_not_ran<sort_branch::broken_merge_pass, sort_branch::merge_pass>();
}

TEST_P(sort_comparators, keeps_every_pair_of_one_array_and_leaves_the_next_call_right) {
  tolerate_races();
  for (const std::size_t n :
       {std::size_t{300}, std::size_t{5000}, std::size_t{20'000}, std::size_t{70'000}}) {
    for (const rule kind : {rule::less_or_equal, rule::with_nans, rule::at_random, rule::always, rule::less})
      check_array(pprim::par, n, key_shape::cell_numbers, kind);
  }
  expect_ran<sort_branch::broken_comparator, sort_branch::broken_merge_pass>();
}

/// Too small to hold a pointer, so threads sort their first items in registers.
struct small_order {
  __host__ __device__ bool operator()(u32 a, u32 b) {
    calls = (calls * 1664525U) + 1013904223U + a;
    return (a | b) >> 31U != 0 ? calls >> 31U != 0 : a / 2 < b / 2;
  }

  u32 calls = 0;
};

TEST_P(sort_comparators, takes_any_number_of_items_for_each_thread) {
  tolerate_races();
  std::vector<std::size_t> sizes = {2, 31, 33, 255, 257, 511, 512, 513, sized(70'000, 3'000'000)};
  for (std::size_t n = 1100; n < 5000; n += 900) sizes.push_back(n);
  for (const bool is_broken : {false, true}) {
    for (const std::size_t n : sizes) {
      std::vector<u32> keys = random_below<u32>(n, n, n);
      for (std::size_t i = 0; is_broken && i < n; i += 3) keys[i] |= 1U << 31U;
      const device_array<u32> device_keys(keys);
      const device_array<u32> values(positions<u32>(n));
      thrust::sort_by_key(pprim::par, device_keys.begin(), device_keys.end(), values.begin(), small_order{});

      std::vector<u32> order = values.read();
      std::vector<u32> expected = positions<u32>(n);
      ASSERT_TRUE(std::all_of(order.begin(), order.end(), [&](u32 from) { return from < n; })) << n;
      EXPECT_TRUE(holds(device_keys, reference::gather(order, keys))) << n;
      if (is_broken) {
        std::sort(order.begin(), order.end());
      } else {
        std::stable_sort(expected.begin(), expected.end(),
                         [&](u32 a, u32 b) { return keys[a] / 2 < keys[b] / 2; });
      }
      EXPECT_TRUE(same_bits(order, expected)) << n;
    }
    expect_ran<sort_branch::broken_comparator>(is_broken);
  }
  expect_ran<sort_branch::one_item_each, sort_branch::insertion_in_registers>();
}

TEST_P(sort_comparators, gives_each_of_a_few_segments_a_block) {
  tolerate_races();
  for (const rule kind : {rule::less, rule::at_random}) {
    for (const std::vector<std::size_t>& lengths : {std::vector<std::size_t>{2, 0, 500}, {1500, 9000}})
      check_segments(lay_out("few", lengths, gaps::between_segments), key_shape::cell_numbers, kind);
  }
  expect_ran<sort_branch::block_for_segment, sort_branch::multiway_merge>();
  expect_not_ran<sort_branch::packed_segments>();
}

TEST_P(sort_comparators, succeeds_within_the_scratch_of_thrusts_sort) {
  tolerate_races();
  const std::size_t n = sized(20'011, 300'000);
  for (const rule kind : {rule::less, rule::at_random}) {
    limited_allocator memory{thrust_scratch_bytes(n, sizeof(u32), sizeof(u32))};
    check_array(pprim::par(memory), n, key_shape::cell_numbers, kind);
  }
  expect_ran<sort_branch::merge_pass>();
}

TEST_P(sort_comparators, is_captured_and_replays) {
  const std::size_t n = 20'000;
  check_sort(whole(n), sealed_keys(key_shape::zipf, n), rule::less,
             [&](u32* keys, u32* values, watchful_order order) {
               const graph captured(test_stream(), [&] {
                 thrust::sort_by_key(pprim::par_nosync.on(test_stream().get()), keys, keys + n, values,
                                     order);
               });
               for (int replay = 0; replay < 2; ++replay) captured.replay(test_stream());
               test_stream().wait();
             });
}

struct by_columns {
  __host__ __device__ bool operator()(u32 a, u32 b) const {
    return first[a] != first[b] ? first[a] < first[b] : second[a] > second[b];
  }

  const u32* first;
  const u32* second;
};

TEST_P(sort_comparators, sorts_row_numbers_through_other_arrays_and_any_iterator) {
  const std::size_t n = sized(9001, 700'000);
  const std::vector<u32> first = random_below<u32>(n, 300, 1);
  const std::vector<u32> second = random_below<u32>(n, 20, 2);
  std::vector<u32> expected = positions<u32>(n);
  std::stable_sort(expected.begin(), expected.end(), by_columns{first.data(), second.data()});
  std::reverse(expected.begin(), expected.end());

  const device_array<u32> device_first(first);
  const device_array<u32> device_second(second);
  const std::vector<u32> rows = positions<u32>(n);
  const device_array<u32> backward(std::vector<u32>(rows.rbegin(), rows.rend()));
  thrust::stable_sort(pprim::par, thrust::make_reverse_iterator(backward.end()),
                      thrust::make_reverse_iterator(backward.begin()),
                      by_columns{device_first.begin(), device_second.begin()});
  EXPECT_TRUE(holds(backward, expected));
}

TEST_P(sort_comparators, takes_a_count_on_the_device_and_replays) {
  const std::size_t size = 20'000;
  const std::vector<u32> keys = sealed_keys(key_shape::cell_numbers, size);
  for (const int count : {0, 300, 19'999}) {
    check_sort(whole(count), keys, rule::less, [&](u32* first, u32* values, watchful_order order) {
      device_array<int> on_device(std::vector<int>{1});
      const graph captured(test_stream(), [&] {
        pprim::segmented_sort_by_key(pprim::par_nosync.on(test_stream().get()),
                                     pprim::counted(on_device.begin(), size), first, values, order);
      });
      on_device.write({count});
      captured.replay(test_stream());
      test_stream().wait();
    });
  }
}

// Other types.

TEST_P(sort_comparators, assigns_only_to_keys_that_were_constructed) {
  for (const std::size_t n : {std::size_t{300}, std::size_t{1500}, std::size_t{9000}}) {
    std::vector<u32> numbers = random_below<u32>(n, 5000, 1);
    const device_array<checked_number> keys(checked_numbers(numbers));
    const device_array<checked_number> row(checked_numbers(numbers));
    thrust::sort(pprim::par, keys.begin(), keys.end());
    pprim::segmented_sort(pprim::par, pprim::rows(1, n, n), row.begin());
    std::sort(numbers.begin(), numbers.end());
    EXPECT_TRUE(holds(keys, checked_numbers(numbers))) << n;
    EXPECT_TRUE(holds(row, checked_numbers(numbers))) << n;
  }
}

struct by_first_word {
  template <class Record>
  __host__ __device__ bool operator()(const Record& a, const Record& b) const {
    return a.words[0] % 1000 < b.words[0] % 1000;
  }
};

template <class Key, class Value>
void check_records(std::size_t n) {
  const std::vector<Key> keys = random_bits<Key>(n, 4);
  const std::vector<Value> values = random_bits<Value>(n, 5);
  std::vector<std::size_t> order = positions<std::size_t>(n);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return by_first_word{}(keys[a], keys[b]); });
  const device_array<Key> device_keys(keys);
  const device_array<Value> device_values(values);
  thrust::sort_by_key(pprim::par, device_keys.begin(), device_keys.end(), device_values.begin(),
                      by_first_word{});
  EXPECT_TRUE(holds(device_keys, reference::gather(order, keys))) << n;
  EXPECT_TRUE(holds(device_values, reference::gather(order, values))) << n;
}

/// The last request of a sort whose allocator refuses all.
template <class Key>
std::size_t least_request(std::size_t n) {
  const device_array<Key> keys(1);
  limited_allocator memory{0};
  EXPECT_THROW(thrust::sort(pprim::par(memory), keys.begin(), keys.begin() + n, by_first_word{}),
               std::bad_alloc);
  return memory.refused;
}

TEST_P(sort_comparators, asks_for_no_more_than_thrust_at_any_size) {
  for (std::size_t n = 5000; n < 4'000'000'000; n = (n * 5 / 3) + 1) {
    EXPECT_LE((least_request<record<u32, 1>>(n)), thrust_scratch_bytes(n, 4, 0)) << n;
    EXPECT_LE((least_request<record<u64, 8>>(n)), thrust_scratch_bytes(n, 64, 0)) << n;
  }
}

TEST_P(sort_comparators, takes_the_widest_and_the_narrowest_rows_that_a_block_holds) {
  for (const std::size_t n : {std::size_t{700}, sized(20'000, 3'000'000)}) {
    check_records<record<u64, 8>, record<u64, 4>>(n);
    check_records<record<u8, 1>, u16>(n);
  }
}

/// Too large for a block to hold, and without a default.
struct large_key {
  explicit large_key(u32 number) : words{number / 4, number} {}
  __host__ __device__ bool operator<(const large_key& other) const { return words[0] < other.words[0]; }

  u32 words[25];
};

TEST_P(sort_comparators, takes_large_keys_by_their_positions) {
  const std::size_t n = 6001;
  const std::vector<u32> numbers = random_below<u32>(n, 2000, 2);
  const std::vector<large_key> keys(numbers.begin(), numbers.end());
  std::vector<u32> order = positions<u32>(n);
  std::stable_sort(order.begin(), order.end(), [&](u32 a, u32 b) { return keys[a] < keys[b]; });
  std::vector<u32> expected;
  for (const u32 position : order)
    expected.insert(expected.end(), std::begin(keys[position].words), std::end(keys[position].words));

  for (const std::size_t limit : {SIZE_MAX, thrust_scratch_bytes(n, sizeof(large_key), 0)}) {
    const device_array<u32> words(n * 25);
    auto* const first = reinterpret_cast<large_key*>(words.begin());
    check(cudaMemcpy(first, keys.data(), n * sizeof(large_key), cudaMemcpyHostToDevice));
    limited_allocator memory{limit};
    thrust::stable_sort(pprim::par(memory), first, first + n);
    EXPECT_TRUE(holds(words, expected));
    expect_ran<sort_branch::merge_pass>(limit != SIZE_MAX);

    check(cudaMemcpy(first, keys.data(), n * sizeof(large_key), cudaMemcpyHostToDevice));
    pprim::segmented_sort(pprim::par, pprim::rows(1, n, n), first);
    EXPECT_TRUE(holds(words, expected));
  }
}

TEST_P(sort_comparators, takes_large_values_and_argsorts_by_their_positions) {
  using value = record<u32, 20>;
  const std::size_t n = 6001;
  const std::vector<u32> keys = sealed_keys(key_shape::cell_numbers, n);
  const std::vector<std::size_t> order = reference::sorted_order(whole(n), keys, false);
  const std::vector<value> values = random_bits<value>(n, 3);
  const device_array<u32> complaint(1);
  const device_array<u32> device_keys(keys);
  const device_array<u32> indices(n);
  const watchful_order less{rule::less, complaint.begin()};

  pprim::argsort(pprim::par, device_keys.begin(), device_keys.end(), indices.begin(), less);
  EXPECT_TRUE(holds(indices, {order.begin(), order.end()}));
  const device_array<value> device_values(values);
  thrust::stable_sort_by_key(pprim::par, device_keys.begin(), device_keys.end(), device_values.begin(), less);
  EXPECT_TRUE(holds(device_keys, reference::gather(order, keys)));
  EXPECT_TRUE(holds(device_values, reference::gather(order, values)));

  const device_array<u32> row_keys(keys);
  const device_array<value> row_values(values);
  pprim::segmented_sort_by_key(pprim::par, pprim::rows(1, n, n), row_keys.begin(), row_values.begin(), less);
  EXPECT_TRUE(holds(row_keys, reference::gather(order, keys)));
  EXPECT_TRUE(holds(row_values, reference::gather(order, values)));
  expect_ran<sort_branch::rows_by_index>();
}

}  // namespace
}  // namespace support
