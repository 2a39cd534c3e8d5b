// Segmented sorts and argsorts by comparators, right and broken.
#include "items.hpp"
#include "segmentations.hpp"
#include "sizes.hpp"

#include <support/card_test.hpp>
#include <support/key_shapes.hpp>

#include <thrustx/pprim.cuh>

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
  expect_ran<sort_branch::packed_segments, sort_branch::merge_pass>();
  expect_not_ran<sort_branch::broken_comparator, sort_branch::broken_merge_pass>();
}

TEST_P(sort_comparators, keeps_every_pair_whatever_the_comparator_says) {
  tolerate_races();  // two ranks with the same item write one word, and either may win
  for (const rule kind : {rule::less_or_equal, rule::with_nans, rule::at_random, rule::always})
    check_segments(short_and_long(), key_shape::cell_numbers, kind);
  expect_ran<sort_branch::broken_comparator, sort_branch::broken_merge_pass>();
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

TEST_P(sort_comparators, merges_runs_too_long_for_narrow_counts) {
  const lowered_huge_count huge(1000);
  check_segments(short_and_long(), key_shape::cell_numbers, rule::less);
}

// Other types.

TEST_P(sort_comparators, assigns_only_to_keys_that_were_constructed) {
  for (const std::size_t n : {std::size_t{1500}, std::size_t{9000}}) {
    std::vector<u32> numbers = random_below<u32>(n, 5000, 1);
    const device_array<checked_number> keys(checked_numbers(numbers));
    pprim::segmented_sort(pprim::par, pprim::rows(1, n, n), keys.begin());
    std::sort(numbers.begin(), numbers.end());
    EXPECT_TRUE(holds(keys, checked_numbers(numbers))) << n;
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

  const device_array<u32> words(n * 25);
  auto* const first = reinterpret_cast<large_key*>(words.begin());
  check(cudaMemcpy(first, keys.data(), n * sizeof(large_key), cudaMemcpyHostToDevice));
  pprim::segmented_sort(pprim::par, pprim::rows(1, n, n), first);
  EXPECT_TRUE(holds(words, expected));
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
  pprim::segmented_sort_by_key(pprim::par, pprim::rows(1, n, n), device_keys.begin(), device_values.begin(),
                               less);
  EXPECT_TRUE(holds(device_keys, reference::gather(order, keys)));
  EXPECT_TRUE(holds(device_values, reference::gather(order, values)));
  expect_ran<sort_branch::rows_by_index>();
}

}  // namespace
}  // namespace support
