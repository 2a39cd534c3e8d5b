// Segmented sorts over every layout, and argsorts.
#include "items.hpp"
#include "segmentations.hpp"
#include "sizes.hpp"
#include "sort_instances.hpp"

#include <support/card_test.hpp>
#include <support/key_shapes.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

namespace support {
namespace {

PPRIM_CARD_SUITE(segmented_sort);

const std::size_t many_items = sized(40'000, 1'000'000);

constexpr bool ascending = false;
constexpr bool descending = true;

/// `outside` with the items of `inside` in place of those that the segments cover.
template <class T>
std::vector<T> patched(std::vector<T> outside, const segments& parts, const std::vector<T>& inside) {
  for (const segment& part : parts) {
    std::copy(inside.data() + part.begin, inside.data() + part.end, outside.data() + part.begin);
  }
  return outside;
}

template <class Layout, class Key>
void check_pairs(const Layout& layout, const segmentation& cut, const std::vector<Key>& keys,
                 bool is_descending) {
  SCOPED_TRACE(cut.name + (is_descending ? ", descending" : ", ascending"));
  const device_array<Key> device_keys(keys, {1});
  const device_array<u32> values(positions<u32>(keys.size()));
  if (is_descending) {
    pprim::segmented_sort_by_key(pprim::par, layout, device_keys.begin(), values.begin(),
                                 thrust::greater<>{});
  } else {
    pprim::segmented_sort_by_key(pprim::par, layout, device_keys.begin(), values.begin());
  }

  const std::vector<u32> order = values.read();
  ASSERT_TRUE(reference::is_sorted_order(cut.parts, keys, order, is_descending));
  ASSERT_TRUE(same_bits(order, patched(positions<u32>(keys.size()), cut.parts, order)))
      << "outside the segments";
  EXPECT_TRUE(holds(device_keys, reference::gather(order, keys)));
}

template <class Key>
void check_offsets(const segmentation& cut, const std::vector<Key>& keys, bool is_descending) {
  const device_array<int> offsets(offsets_of<int>(cut));
  check_pairs(pprim::offsets(offsets.begin(), cut.parts.size(), cut.array_size), cut, keys, is_descending);
}

std::vector<u32> keys_with_ties(std::size_t size) {
  return shaped_keys<u32>(key_shape::and_of_four, size, 1);
}

TEST_P(segmented_sort, takes_offsets) {
  for (const segmentation& cut : segmentations(many_items, gaps::none)) {
    check_offsets(cut, random_bits<u32>(cut.array_size, 2), ascending);
  }
}

TEST_P(segmented_sort, takes_ranges) {
  for (const segmentation& cut : segmentations(many_items, gaps::between_segments)) {
    const device_array<int> begins(begins_of<int>(cut));
    const device_array<int> ends(ends_of<int>(cut));
    check_pairs(pprim::ranges(begins.begin(), ends.begin(), cut.parts.size(), cut.array_size), cut,
                keys_with_ties(cut.array_size), descending);
  }
}

TEST_P(segmented_sort, packs_segments_from_far_apart_among_empty_ones) {
  // From a table that fills within a turn, to stretches without a single item.
  for (const std::size_t one_in : {2, 3, 40, 3000}) {
    random_words random(one_in);
    std::vector<std::size_t> lengths(sized(20'000, 3'000'000));
    for (std::size_t& length : lengths) length = random.below(one_in) == 0 ? 1 + random.below(4) : 0;
    lengths[lengths.size() / 2] = segment_sizes()[3];  // too long for a block
    segmentation cut = lay_out("one in " + std::to_string(one_in), lengths, gaps::none);
    check_offsets(cut, keys_with_ties(cut.array_size), one_in % 2 == 1);
    cut.array_size += gap_for_radix_sort();
    check_offsets(cut, keys_with_ties(cut.array_size), one_in % 2 == 1);
  }
  expect_ran<sort_branch::sparse_segments, sort_branch::turn_without_demand, sort_branch::block_passes>();
}

TEST_P(segmented_sort, gives_each_of_a_few_segments_a_block) {
  const std::size_t last = short_segment_capacity();
  for (const std::vector<std::size_t>& lengths :
       {std::vector<std::size_t>{1, 2, 0}, {3, last}, {last + 1, 77}}) {
    const segmentation cut = lay_out("few", lengths, gaps::none);
    check_offsets(cut, random_bits<u32>(cut.array_size, 3), ascending);
    check_offsets(cut, keys_with_ties(cut.array_size), descending);
  }
  expect_ran<sort_branch::block_for_segment, sort_branch::multiway_merge>();
  expect_not_ran<sort_branch::packed_segments>();
}

TEST_P(segmented_sort, takes_offsets_that_are_padded_with_empty_segments) {
  const std::size_t segments = sized(30'000, 3'000'000);
  const std::vector<std::size_t> filled = lengths_between(2, 90, segments / 9);
  for (const std::size_t first : {std::size_t{0}, segments / 3, segments - filled.size()}) {
    std::vector<std::size_t> lengths(segments);
    std::copy(filled.begin(), filled.end(), lengths.begin() + static_cast<std::ptrdiff_t>(first));
    lengths.back() += 3;  // right behind the stretches that are skipped
    const segmentation cut = lay_out("from " + std::to_string(first), lengths, gaps::none);
    check_offsets(cut, keys_with_ties(cut.array_size), ascending);
  }
}

TEST_P(segmented_sort, ranks_only_short_segments_by_comparing) {
  for (const std::size_t length : {3, 8, 400}) {
    forget_what_ran();
    const segmentation cut = in_rows(12'000 / length, length, length);
    check_offsets(cut, random_below<u32>(cut.array_size, 5, length), descending);
    expect_ran<sort_branch::rank_by_comparing>(length < 400);
  }
}

TEST_P(segmented_sort, compares_segments_of_every_remainder_with_the_least_and_greatest_keys) {
  for (const gaps spacing : {gaps::none, gaps::between_segments}) {
    const segmentation cut = lay_out("3 to 30", lengths_between(3, 30, many_items), spacing);
    const device_array<int> begins(begins_of<int>(cut));
    const device_array<int> ends(ends_of<int>(cut));
    std::vector<u32> keys = random_below<u32>(cut.array_size, 4, 1);
    for (u32& key : keys) key -= 2;
    check_pairs(pprim::ranges(begins.begin(), ends.begin(), cut.parts.size(), cut.array_size), cut, keys,
                spacing == gaps::none);
  }
  expect_ran<sort_branch::packed_segments, sort_branch::rank_by_comparing>();
  expect_not_ran<sort_branch::rank_by_bins>();
}

TEST_P(segmented_sort, takes_keys_that_crowd_in_each_segment) {
  for (const std::size_t length : {30, 90, 700}) {
    const segmentation cut = in_rows(600, length, length);
    std::vector<u32> keys = random_below<u32>(cut.array_size, 3, length);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = (keys[i] << 28U) | (i % 997 == 0 ? i % 0xffffff : 0);
    }
    check_offsets(cut, keys, ascending);
  }
  expect_ran<sort_branch::rank_by_comparing, sort_branch::rank_by_digits>();
}

TEST_P(segmented_sort, is_right_around_each_number_of_segments_that_changes_the_launch) {
  for (const std::size_t segments : segment_count_edges()) {
    const segmentation cut = lay_out("short", random_below<std::size_t>(segments, 9, 1), gaps::none);
    check_offsets(cut, keys_with_ties(cut.array_size), ascending);
  }
}

TEST_P(segmented_sort, takes_bounds_of_narrow_types) {
  const segmentation cut = lay_out("16-bit offsets", lengths_between(0, 50, 9000), gaps::none);
  const device_array<u16> offsets(offsets_of<u16>(cut));
  check_pairs(pprim::offsets(offsets.begin(), cut.parts.size(), cut.array_size), cut,
              keys_with_ties(cut.array_size), ascending);

  const device_array<std::int8_t> counts(std::vector<std::int8_t>{100, -100});
  check_pairs(pprim::counted(counts.begin(), 300), prefix(100, 300), keys_with_ties(300), ascending);
  check_pairs(pprim::counted(counts.begin() + 1, 300), prefix(0, 300), keys_with_ties(300), ascending);
}

TEST_P(segmented_sort, takes_rows) {
  const auto check_rows = [](std::size_t count, std::size_t length, std::size_t pitch) {
    const segmentation cut = in_rows(count, length, pitch);
    check_pairs(pprim::rows(count, length, pitch), cut, keys_with_ties(cut.array_size), length % 2 == 1);
  };
  check_rows(0, 10, 10);
  check_rows(5, 0, 3);
  check_rows(500, 1, 2);
  check_rows(300, 24, 24);
  check_rows(20, 1001, 1024);
  check_rows(1, 5000, 5000);
  check_rows(2, many_items * 2 / 3, many_items);
}

void check_count(int on_device, std::size_t means, std::size_t array_size) {
  const device_array<int> count(std::vector<int>{on_device});
  check_pairs(pprim::counted(count.begin(), array_size), prefix(means, array_size),
              keys_with_ties(array_size), means % 2 == 1);
}

TEST_P(segmented_sort, takes_a_count_on_the_device) {
  check_count(0, 0, 0);
  for (const sort_method method : sort_methods) {
    const std::size_t size = sort_size(method, sizeof(u32), sizeof(u32));
    for (const std::size_t count : {std::size_t{0}, std::size_t{1}, std::size_t{100}, size / 10, size}) {
      check_count(static_cast<int>(count), count, size);
    }
  }
}

TEST_P(segmented_sort, a_count_in_a_long_array_leaves_one_block_sooner) {
  const std::size_t size = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  const std::size_t last = most_counted_items_of_one_block(size);
  for (const std::size_t count : {last, last + 1}) {
    forget_what_ran();
    check_count(static_cast<int>(count), count, size);
    expect_ran<sort_branch::sample_sort>(count > last);
  }
}

TEST_P(segmented_sort, is_right_around_every_edge) {
  segmentation cut = lay_out("every edge", segment_edges(), gaps::none);
  check_offsets(cut, keys_with_ties(cut.array_size), ascending);
  cut.array_size += gap_for_radix_sort();
  check_offsets(cut, keys_with_ties(cut.array_size), descending);
}

TEST_P(segmented_sort, merges_the_long_segments_of_a_small_array) {
  segmentation cut = lay_out("every method", segment_sizes(), gaps::none);
  for (const std::size_t excess : {0, 1}) {
    forget_what_ran();
    cut.array_size = gap_for_radix_sort() + excess;
    check_offsets(cut, keys_with_ties(cut.array_size), ascending);
    expect_ran<sort_branch::multiway_merge>(excess == 0);
    expect_ran<sort_branch::hybrid_radix_sort>(excess > 0);
  }
}

TEST_P(segmented_sort, takes_every_shape_in_segments_of_every_method) {
  segmentation cut = lay_out("every method", segment_sizes(), gaps::none);
  cut.array_size += gap_for_radix_sort();
  const auto check_shape = [&](key_shape shape) {
    SCOPED_TRACE(shape);
    std::vector<u32> keys(cut.array_size);
    for (const segment& part : cut.parts) {
      const std::vector<u32> own = shaped_keys<u32>(shape, part.end - part.begin, part.begin);
      std::copy(own.begin(), own.end(), keys.data() + part.begin);
    }
    check_offsets(cut, keys, ascending);
  };
  for (const key_shape shape : {key_shape::zipf, key_shape::sorted, key_shape::sixteen_distinct})
    check_shape(shape);
  for (const key_shape shape : hurtful_shapes) check_shape(shape);
  expect_ran<sort_branch::packed_segments, sort_branch::block_passes, sort_branch::onesweep_pass,
             sort_branch::histogram_finds_sorted>();
}

TEST_P(segmented_sort, splits_a_long_segment_once_and_sorts_its_buckets) {
  std::vector<std::size_t> lengths = segment_sizes();
  lengths.pop_back();  // the one for the whole grid
  segmentation cut = lay_out("no big segment", lengths, gaps::none);
  cut.array_size += gap_for_radix_sort();
  std::vector<u32> keys = random_bits<u32>(cut.array_size, 8);
  for (std::size_t i = 0; i + 9 < keys.size(); i += 5) keys[i] = keys[i + 9];
  for (const bool is_descending : {ascending, descending}) check_offsets(cut, keys, is_descending);
  expect_ran<sort_branch::block_passes, sort_branch::local_sort>();
  expect_not_ran<sort_branch::onesweep_pass>();
}

TEST_P(segmented_sort, takes_floats_with_zeros_and_nans) {
  const segmentation cut = lay_out("every method", segment_sizes(), gaps::none);
  std::vector<float> keys = random_bits<float>(cut.array_size, 3);
  for (std::size_t i = 0; i < keys.size(); i += 7) keys[i] = std::copysign(0.0F, keys[i]);
  for (std::size_t i = 1; i < keys.size(); i += 11) keys[i] = std::copysign(std::nanf(""), keys[i]);
  check_offsets(cut, keys, descending);
}

TEST_P(segmented_sort, takes_keys_alone) {
  const segmentation cut = lay_out("every method", segment_sizes(), gaps::none);
  const std::vector<int> keys = random_bits<int>(cut.array_size, 4);
  const device_array<int> offsets(offsets_of<int>(cut));
  const device_array<int> data(keys);
  pprim::segmented_sort(pprim::par, pprim::offsets(offsets.begin(), cut.parts.size(), cut.array_size),
                        data.begin());
  EXPECT_TRUE(holds(data, reference::gather(reference::sorted_order(cut.parts, keys, ascending), keys)));
}

TEST_P(segmented_sort, moves_class_values_within_the_segments_only) {
  using value = record<u16, 7>;
  const segmentation cut = lay_out("every method", segment_sizes(), gaps::between_segments);
  const std::vector<u32> keys = keys_with_ties(cut.array_size);
  const std::vector<value> values = random_bits<value>(cut.array_size, 5);
  const device_array<int> begins(begins_of<int>(cut));
  const device_array<int> ends(ends_of<int>(cut));
  const device_array<u32> device_keys(keys);
  const device_array<value> device_values(values);
  pprim::segmented_sort_by_key(pprim::par,
                               pprim::ranges(begins.begin(), ends.begin(), cut.parts.size(), cut.array_size),
                               device_keys.begin(), device_values.begin());

  const std::vector<std::size_t> order = reference::sorted_order(cut.parts, keys, ascending);
  EXPECT_TRUE(holds(device_keys, reference::gather(order, keys)));
  EXPECT_TRUE(holds(device_values, reference::gather(order, values)));
}

// Bad input.

TEST_P(segmented_sort, clamps_counts_and_offsets_to_the_array) {
  for (const std::size_t size : {std::size_t{100}, many_items / 2}) {
    check_count(-1, 0, size);
    check_count(static_cast<int>(size) + 1, size, size);

    const stray_offsets stray = offsets_out_of_range(size);
    const device_array<int> offsets(stray.offsets);
    check_pairs(pprim::offsets(offsets.begin(), stray.clamped.parts.size(), size), stray.clamped,
                keys_with_ties(size), ascending);
  }
}

TEST_P(segmented_sort, leaves_the_keys_as_they_are_when_offsets_descend) {
  const std::size_t size = many_items / 2;
  const std::vector<u32> keys = random_bits<u32>(size, 6);
  for (const std::vector<int>& bad : offsets_that_descend(size)) {
    const device_array<int> offsets(bad);
    const auto layout = pprim::offsets(offsets.begin(), bad.size() - 1, size);
    const device_array<u32> device_keys(keys);
    const device_array<u32> values(size);
    // Here the guard bands watch the scratch memory too.
    const device_array<std::byte> memory(pprim::sort_workspace_bytes<u32, u32>(size, bad.size() - 1));
    const auto policy = pprim::par(pprim::workspace{memory.begin(), memory.size()});

    pprim::segmented_argsort(policy, layout, device_keys.begin(), values.begin());
    pprim::segmented_sort_by_key(policy, layout, device_keys.begin(), values.begin());
    EXPECT_TRUE(holds(device_keys, keys));
  }
  check_count(static_cast<int>(size), size, size);  // the next call is unharmed
}

TEST_P(segmented_sort, takes_a_range_that_ends_before_it_begins_as_empty) {
  const segments parts = {{0, 40}, {60, 100}};
  const std::vector<u32> keys = random_bits<u32>(100, 9);
  const device_array<int> begins(std::vector<int>{0, 50, 60});
  const device_array<int> ends(std::vector<int>{40, 20, 100});
  const device_array<u32> device_keys(keys);
  const device_array<u32> indices(positions<u32>(keys.size()));
  pprim::segmented_argsort(pprim::par, pprim::ranges(begins.begin(), ends.begin(), 3, keys.size()),
                           device_keys.begin(), indices.begin());
  EXPECT_TRUE(reference::is_sorted_order(parts, keys, indices.read(), ascending));
}

// Argsort.

PPRIM_CARD_SUITE(argsort);

TEST_P(argsort, writes_the_stable_order_and_leaves_the_keys) {
  std::vector<std::size_t> sizes = {0, 1};
  for (const sort_method method : sort_methods) sizes.push_back(sort_size(method, sizeof(u32), sizeof(u32)));
  for (const std::size_t n : sizes) {
    // Sorted keys need no moving, but their indices must still be written.
    for (const key_shape shape : {key_shape::cell_numbers, key_shape::sorted}) {
      SCOPED_TRACE(testing::Message() << n << " keys, " << shape);
      const std::vector<u32> keys = shaped_keys<u32>(shape, n, 7);
      const device_array<u32> device_keys(keys);
      const device_array<u32> indices(n, {1});
      pprim::argsort(pprim::par, device_keys.begin(), device_keys.end(), indices.begin());
      EXPECT_TRUE(reference::is_sorted_order(whole(n), keys, indices.read(), ascending));
      EXPECT_TRUE(holds(device_keys, keys));
    }
  }
}

TEST_P(argsort, moves_wide_indices_where_narrow_ones_would_overflow) {
  const std::size_t n = sort_size(sort_method::single_block, sizeof(u32), sizeof(u64));
  const std::vector<u32> keys = keys_with_ties(n);
  const device_array<u32> device_keys(keys);
  for (const std::size_t last_narrow : {n - 1, n - 2}) {
    const lowered_huge_count huge(last_narrow);
    const device_array<u64> indices(n);
    pprim::argsort(pprim::par, device_keys.begin(), device_keys.end(), indices.begin());
    EXPECT_TRUE(reference::is_sorted_order(whole(n), keys, indices.read(), ascending));
    expect_ran<sort_branch::wide_indices>(last_narrow < n - 1);
  }
}

struct scrambled {
  __host__ __device__ int operator()(u32 position) const {
    return static_cast<int>(position * 7919 % 1000) - 500;
  }
};

TEST_P(argsort, takes_computed_keys_and_indices_that_are_output_only) {
  const std::size_t n = sort_size(sort_method::sample_sort, sizeof(int), sizeof(u32));
  std::vector<int> keys(n);
  for (u32 i = 0; i < n; ++i) keys[i] = scrambled{}(i);
  const auto first = thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), scrambled{});
  const device_array<std::int64_t> indices(n);
  const auto output = thrust::make_transform_output_iterator(indices.begin(), cuda::std::identity{});
  pprim::argsort(pprim::par, first, first + static_cast<std::ptrdiff_t>(n), output, thrust::greater<>{});
  EXPECT_TRUE(reference::is_sorted_order(whole(n), keys, indices.read(), descending));
}

TEST_P(argsort, counts_segments_from_the_start_of_the_array) {
  std::vector<std::size_t> lengths = segment_sizes();
  lengths.insert(lengths.begin(), {1, 0, 1});
  const segmentation cut = lay_out("every method", lengths, gaps::between_segments);
  const std::vector<u32> keys = keys_with_ties(cut.array_size);
  const device_array<int> begins(begins_of<int>(cut));
  const device_array<int> ends(ends_of<int>(cut));
  const device_array<u32> device_keys(keys);
  const device_array<u32> indices(cut.array_size);
  pprim::segmented_argsort(pprim::par,
                           pprim::ranges(begins.begin(), ends.begin(), cut.parts.size(), cut.array_size),
                           device_keys.begin(), indices.begin(), thrust::greater<>{});

  const std::vector<u32> order = indices.read();
  EXPECT_TRUE(reference::is_sorted_order(cut.parts, keys, order, descending));
  EXPECT_TRUE(same_bits(order, patched(dirty_items<u32>(cut.array_size), cut.parts, order)))
      << "outside the segments";
  EXPECT_TRUE(holds(device_keys, keys));
}

}  // namespace
}  // namespace support
