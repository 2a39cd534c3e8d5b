// Segmented scans and reductions over every layout, and compaction.
#include "items.hpp"
#include "segmentations.hpp"
#include "sizes.hpp"

#include <support/card_test.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

namespace support {
namespace {

using reference::direction;
using reference::scan_kind;

PPRIM_CARD_SUITE(segmented_scan);

const std::size_t many_items = sized(12'000, 1'000'000);

/// The output starts dirty, so a write outside the segments shows.
template <class Layout>
void check_scans(const Layout& layout, const segmentation& cut, direction way) {
  SCOPED_TRACE(way == direction::forward ? "forward" : "backward");
  const std::vector<stretch> items = numbered_stretches(cut.array_size, way == direction::backward);
  const device_array<stretch> in(items);
  const device_array<stretch> out(cut.array_size);
  const operand_watch watch;

  pprim::segmented_inclusive_scan(pprim::par, layout, in.begin(), out.begin(), watch.op());
  EXPECT_TRUE(holds(out, reference::scan<stretch>(cut.parts, items, dirty_items<stretch>(cut.array_size),
                                                  scan_kind::inclusive, std::nullopt, join{}, way)));
  pprim::segmented_exclusive_scan(pprim::par, layout, in.begin(), in.begin(), init_stretch, watch.op());
  EXPECT_TRUE(holds(
      in, reference::scan<stretch>(cut.parts, items, items, scan_kind::exclusive, init_stretch, join{}, way)))
      << "exclusive, in place";
}

template <class Layout>
void check_reduction(const Layout& layout, const segmentation& cut) {
  const std::vector<stretch> items = numbered_stretches(cut.array_size);
  const device_array<stretch> in(items);
  const device_array<stretch> results(cut.parts.size());
  const operand_watch watch;
  pprim::segmented_reduce(pprim::par, layout, in.begin(), results.begin(), init_stretch, watch.op());
  EXPECT_TRUE(holds(results, reference::reduce(cut.parts, items, init_stretch, join{}))) << "reduction";
}

template <class Layout>
void check_layout(const Layout& layout, const segmentation& cut) {
  SCOPED_TRACE(cut.name);
  check_scans(layout, cut, direction::forward);
  check_scans(pprim::backward(layout), cut, direction::backward);
  check_reduction(layout, cut);
}

TEST_P(segmented_scan, takes_rows) {
  const auto check_rows = [](std::size_t count, std::size_t length, std::size_t pitch) {
    check_layout(pprim::rows(count, length, pitch), in_rows(count, length, pitch));
  };
  check_rows(0, 10, 10);
  check_rows(5, 0, 0);
  check_rows(5, 0, 3);
  check_rows(1, 1, 1);
  check_rows(2000, 1, 1);
  check_rows(2000, 1, 3);
  check_rows(many_items / 100, 24, 24);
  check_rows(many_items / 100, 33, 40);
  check_rows(40, 256, 256);
  check_rows(5, 1023, 1030);
  check_rows(3, 5, 9000);
  check_rows(3, many_items / 3, (many_items / 3) + 7);
}

/// Closes the gaps between rows, so that a small array can stand for a vast one.
struct without_padding {
  PPRIM_HOST_DEVICE std::size_t operator()(std::size_t position) const {
    return (position / pitch * length) + (position % pitch);
  }

  std::size_t length;
  std::size_t pitch;
};

TEST_P(segmented_scan, takes_rows_that_lie_further_apart_than_32_bits_reach) {
  constexpr std::size_t some_items = 7000;
  const std::vector<u32> items = random_bits<u32>(some_items, 1);
  for (const std::size_t pitch : {(u64{1} << 24U) + 1, (u64{1} << 31U) - 1, (u64{1} << 32U) + 3500}) {
    for (const std::size_t length : {2, 70, 3500}) {
      const auto rows = pprim::rows(some_items / length, length, pitch);
      const segmentation dense = in_rows(some_items / length, length, length);
      const auto check_way = [&](const auto& layout, direction way) {
        const device_array<u32> data(items);
        const auto spread = thrust::make_permutation_iterator(
            data.begin(), thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0),
                                                          without_padding{length, pitch}));
        pprim::segmented_inclusive_scan(pprim::par, layout, spread, spread);
        EXPECT_TRUE(holds(data, reference::scan<u32>(dense.parts, items, items, scan_kind::inclusive,
                                                     std::nullopt, std::plus<>{}, way)))
            << dense.name << " stand for a pitch of " << pitch;
      };
      check_way(rows, direction::forward);
      check_way(pprim::backward(rows), direction::backward);
    }
  }
}

TEST_P(segmented_scan, takes_offsets) {
  for (const segmentation& cut : segmentations(many_items, gaps::none)) {
    const device_array<int> offsets(offsets_of<int>(cut));
    check_layout(pprim::offsets(offsets.begin(), cut.parts.size(), cut.array_size), cut);
  }
}

TEST_P(segmented_scan, takes_ranges) {
  for (const segmentation& cut : segmentations(many_items, gaps::between_segments)) {
    const device_array<u64> begins(begins_of<u64>(cut));
    const device_array<u64> ends(ends_of<u64>(cut));
    check_layout(pprim::ranges(begins.begin(), ends.begin(), cut.parts.size(), cut.array_size), cut);
  }
}

TEST_P(segmented_scan, takes_full_tiles_of_words_with_gaps) {
  const std::size_t n = sized(50'000, 5'000'000);
  for (const std::size_t length : {1, 7, 100, 991, 992, 3001}) {
    const std::size_t pitch = length + 1 + (length % 37);
    const segmentation cut = in_rows(n / length, length, pitch);
    const std::vector<u32> items = random_bits<u32>(cut.array_size, length);
    const auto check_way = [&](const auto& layout, direction way) {
      const device_array<u32> data(items, {length % 3});
      pprim::segmented_inclusive_scan(pprim::par, layout, data.begin(), data.begin());
      EXPECT_TRUE(holds(data, reference::scan<u32>(cut.parts, items, items, scan_kind::inclusive,
                                                   std::nullopt, std::plus<>{}, way)))
          << length;
    };
    const device_array<int> begins(begins_of<int>(cut));
    const device_array<int> ends(ends_of<int>(cut));
    const auto ranges = pprim::ranges(begins.begin(), ends.begin(), cut.parts.size(), cut.array_size);
    const auto rows = pprim::rows(cut.parts.size(), length, pitch);
    check_way(rows, direction::forward);
    check_way(ranges, direction::forward);
    length % 2 == 0 ? check_way(pprim::backward(rows), direction::backward)
                    : check_way(pprim::backward(ranges), direction::backward);
  }
  expect_ran<pprim::detail::scan::branch::load_async>(GetParam() == "sm_90");
}

struct alignas(16) wide_stretch {
  stretch items;
  record<u32, 20> words;
};

struct join_wide {
  __host__ __device__ wide_stretch operator()(const wide_stretch& left, const wide_stretch& right) const {
    return {items(left.items, right.items), add_words{}(left.words, right.words)};
  }

  watchful_join items;
};

TEST_P(segmented_scan, moves_wide_items_within_the_segments_only) {
  const segmentation cut = lay_out("", lengths_between(0, 300, many_items / 2), gaps::between_segments);
  const device_array<u64> begins(begins_of<u64>(cut));
  const device_array<u64> ends(ends_of<u64>(cut));
  const auto ranges = pprim::ranges(begins.begin(), ends.begin(), cut.parts.size(), cut.array_size);
  const auto check_way = [&](const auto& layout, direction way) {
    std::vector<wide_stretch> items = random_bits<wide_stretch>(cut.array_size, 1);
    const std::vector<stretch> numbers = numbered_stretches(cut.array_size, way == direction::backward);
    // An item in a gap keeps its random bits, of which the operator would complain.
    for (const segment& part : cut.parts) {
      for (std::size_t i = part.begin; i < part.end; ++i) items[i].items = numbers[i];
    }
    const wide_stretch init{init_stretch, items[0].words};
    u32 unread = 0;
    const join_wide on_host{{&unread}};
    const operand_watch watch;
    const device_array<wide_stretch> in(items);
    const device_array<wide_stretch> out(cut.array_size);
    pprim::segmented_inclusive_scan(pprim::par, layout, in.begin(), out.begin(), join_wide{watch.op()});
    EXPECT_TRUE(
        holds(out, reference::scan<wide_stretch>(cut.parts, items, dirty_items<wide_stretch>(cut.array_size),
                                                 scan_kind::inclusive, std::nullopt, on_host, way)));
    pprim::segmented_exclusive_scan(pprim::par, layout, in.begin(), in.begin(), init, join_wide{watch.op()});
    EXPECT_TRUE(holds(in, reference::scan<wide_stretch>(cut.parts, items, items, scan_kind::exclusive, init,
                                                        on_host, way)));
  };
  check_way(ranges, direction::forward);
  check_way(pprim::backward(ranges), direction::backward);
  expect_ran<scan_branch::load_words, scan_branch::store_words>();
}

void check_count(int on_device, std::size_t means, std::size_t array_size) {
  const device_array<int> count(std::vector<int>{on_device});
  check_layout(pprim::counted(count.begin(), array_size), prefix(means, array_size));
}

TEST_P(segmented_scan, takes_a_count_on_the_device) {
  check_count(0, 0, 0);
  check_count(7, 7, 20);
  for (const std::size_t count : {std::size_t{0}, std::size_t{1}, many_items / 10, many_items}) {
    check_count(static_cast<int>(count), count, many_items);
  }
}

/// Any nonzero flag is a head, and item 0 is one without a flag.
std::vector<u16> flags_every(std::size_t items, std::size_t size) {
  random_words random(items);
  std::vector<u16> flags(size);
  for (std::size_t i = 1; i < size; ++i) {
    if (random.below(items) == 0) flags[i] = static_cast<u16>(1U << random.below(16));
  }
  return flags;
}

segmentation flagged(const std::vector<u16>& flags, std::size_t count) {
  const segments parts = split_at(count, [&](std::size_t i) { return flags[i] != 0; });
  return {std::to_string(count) + " items under " + std::to_string(parts.size()) + " heads", parts,
          flags.size()};
}

TEST_P(segmented_scan, takes_head_flags) {
  for (const std::size_t n : {std::size_t{0}, std::size_t{1}, std::size_t{300}, many_items / 2}) {
    for (const std::size_t every : {1, 20, 6000}) {
      const std::vector<u16> flags = flags_every(every, n);
      const device_array<u16> device_flags(flags, {1});
      check_layout(pprim::head_flags(device_flags.begin(), n), flagged(flags, n));
    }
  }
}

TEST_P(segmented_scan, takes_head_flags_with_a_count_on_the_device) {
  const std::vector<u16> flags = flags_every(500, many_items);
  const device_array<u16> device_flags(flags);
  for (const std::size_t count : {std::size_t{0}, std::size_t{9}, many_items / 3}) {
    const device_array<int> device_count(std::vector<int>{static_cast<int>(count)});
    check_layout(pprim::head_flags(device_flags.begin(), pprim::counted(device_count.begin(), many_items)),
                 flagged(flags, count));
  }
}

TEST_P(segmented_scan, adds_words_from_zero_by_default) {
  for (const segmentation& cut : segmentations(sized(50'000, 3'000'000), gaps::none)) {
    SCOPED_TRACE(cut.name);
    const std::vector<u32> items = random_bits<u32>(cut.array_size, 1);
    const device_array<int> offsets(offsets_of<int>(cut));
    const auto layout = pprim::offsets(offsets.begin(), cut.parts.size(), cut.array_size);
    const device_array<u32> in(items, {1});
    const device_array<u32> out(cut.array_size, {2});
    const device_array<u32> totals(cut.parts.size());
    const auto expected = [&](scan_kind kind) {
      return reference::scan<u32>(cut.parts, items, dirty_items<u32>(cut.array_size), kind, 0U,
                                  std::plus<>{});
    };

    pprim::segmented_inclusive_scan(pprim::par, layout, in.begin(), out.begin());
    EXPECT_TRUE(holds(out, expected(scan_kind::inclusive)));
    pprim::segmented_exclusive_scan(pprim::par, layout, in.begin(), out.begin());
    EXPECT_TRUE(holds(out, expected(scan_kind::exclusive)));
    pprim::segmented_reduce(pprim::par, layout, in.begin(), totals.begin());
    EXPECT_TRUE(holds(totals, reference::reduce(cut.parts, items, 0U)));
  }
}

TEST_P(segmented_scan, reduces_segments_by_lanes_warps_and_blocks) {
  using branch = pprim::detail::reduce::branch;
  const auto check_rows = [](std::size_t count, std::size_t length) {
    forget_what_ran();
    check_reduction(pprim::rows(count, length, length + 1), in_rows(count, length, length + 1));
  };
  for (const std::size_t length : {4, 5, 32, 33}) {
    check_rows(40, length);
    expect_ran<branch::lanes_for_segment>();
    expect_not_ran<branch::warp_for_segment, branch::segment_across_blocks>();
  }
  check_rows(3, many_items);
  expect_ran<branch::warp_for_segment, branch::segment_across_blocks>();
}

TEST_P(segmented_scan, reduces_whole_segments_unless_a_block_would_get_too_many_items) {
  using branch = pprim::detail::reduce::branch;
  for (const std::size_t longest : {std::size_t{900}, 2 * many_items}) {
    std::vector<std::size_t> lengths = lengths_between(0, 900, many_items);
    lengths[lengths.size() / 2] = longest;
    const segmentation cut = lay_out("", lengths, gaps::none);
    const device_array<int> offsets(offsets_of<int>(cut));
    forget_what_ran();
    check_reduction(pprim::offsets(offsets.begin(), cut.parts.size(), cut.array_size), cut);
    expect_ran<branch::whole_segments>(longest == 900);
  }
}

TEST_P(segmented_scan, shares_out_the_items_of_a_short_list_with_gaps) {
  using branch = pprim::detail::reduce::branch;
  constexpr std::size_t most = pprim::detail::reduce::tuning::most_counted_segments;
  for (const std::size_t count : {std::size_t{3}, std::size_t{257}, most, most + 1}) {
    const std::size_t length = (many_items / count) + 1;
    forget_what_ran();
    check_reduction(pprim::rows(count, length, 3 * length), in_rows(count, length, 3 * length));
    count <= most ? expect_ran<branch::shares_by_items>() : expect_not_ran<branch::shares_by_items>();
  }
}

TEST_P(segmented_scan, assigns_only_to_objects) {
  const std::vector<u16> flags = flags_every(700, many_items);
  const segmentation cut = flagged(flags, many_items);
  const std::vector<checked_number> items = checked_numbers(random_bits<u32>(many_items, 1));
  const device_array<int> offsets(offsets_of<int>(cut));
  const auto layout = pprim::offsets(offsets.begin(), cut.parts.size(), many_items);
  const device_array<checked_number> data(items);
  const device_array<checked_number> totals(std::vector<checked_number>(cut.parts.size()));
  pprim::segmented_reduce(pprim::par, layout, data.begin(), totals.begin());
  EXPECT_TRUE(holds(totals, reference::reduce(cut.parts, items, checked_number())));
  pprim::segmented_inclusive_scan(pprim::par, layout, data.begin(), data.begin());
  EXPECT_TRUE(holds(data, reference::inclusive_scan(cut.parts, items)));
}

TEST_P(segmented_scan, reduces_in_the_type_of_the_operators_result) {
  const device_array<u8> in(std::vector<u8>{200, 200, 200, 200, 200});
  const device_array<u8> offsets(std::vector<u8>{0, 3, 3, 5});
  const device_array<u32> results(3);
  pprim::segmented_reduce(pprim::par, pprim::offsets(offsets.begin(), 3, 5), in.begin(), results.begin(),
                          u8{1}, thrust::plus<>{});
  EXPECT_EQ(results.read(), (std::vector<u32>{601, 1, 401}));
}

// Bad input.

TEST_P(segmented_scan, clamps_counts_and_offsets_to_the_array) {
  for (const std::size_t size : {std::size_t{100}, many_items / 2}) {
    check_count(-1, 0, size);
    check_count(static_cast<int>(size) + 1, size, size);

    const stray_offsets stray = offsets_out_of_range(size);
    const device_array<int> offsets(stray.offsets);
    check_layout(pprim::offsets(offsets.begin(), stray.clamped.parts.size(), size), stray.clamped);

    // Cut to 32 bits or taken as signed, these would be small.
    const device_array<u64> begins(std::vector<u64>{3, (u64{1} << 32U) + 1});
    const device_array<u64> ends(std::vector<u64>{(u64{1} << 32U) + 1, ~u64{0}});
    check_layout(pprim::ranges(begins.begin(), ends.begin(), 2, size),
                 {"clamped ranges", {{3, size}, {size, size}}, size});
  }
}

TEST_P(segmented_scan, stays_inside_the_arrays_when_offsets_descend) {
  const std::vector<stretch> items = numbered_stretches(many_items);
  const device_array<stretch> in(items);
  const device_array<stretch> out(many_items);
  const device_array<u32> complaint(1);
  const watchful_join op{complaint.begin()};
  for (const std::vector<int>& bad : offsets_that_descend(many_items)) {
    const device_array<int> offsets(bad);
    const device_array<stretch> results(bad.size() - 1);
    const auto layout = pprim::offsets(offsets.begin(), results.size(), many_items);
    pprim::segmented_inclusive_scan(pprim::par, layout, in.begin(), out.begin(), op);
    pprim::segmented_inclusive_scan(pprim::par, pprim::backward(layout), in.begin(), out.begin(), op);
    pprim::segmented_reduce(pprim::par, layout, in.begin(), results.begin(), init_stretch, op);

    const device_array<u64> wide(std::vector<u64>(bad.begin(), bad.end()));
    const auto ranges = pprim::ranges(wide.begin(), wide.begin() + 1, results.size(), many_items);
    pprim::segmented_inclusive_scan(pprim::par, ranges, in.begin(), out.begin(), op);
    pprim::segmented_reduce(pprim::par, ranges, in.begin(), results.begin(), init_stretch, op);
  }
  EXPECT_TRUE(holds(in, items));
  check_count(static_cast<int>(many_items), many_items, many_items);  // the next call is unharmed
}

TEST_P(segmented_scan, touches_no_gap_between_ranges_that_overlap) {
  for (u64 seed = 0; seed < 12; ++seed) {
    // Ranges that overlap or nest, in order and then in none, with gaps between their clusters.
    random_words random(seed);
    const std::size_t size = seed % 2 == 0 ? 300 : many_items;
    const std::size_t longest = seed % 3 == 0 ? 8 : size / 20;
    std::vector<u64> begins = random_below<u64>(size / longest, size - longest, seed);
    if (seed < 8) std::sort(begins.begin(), begins.end());
    std::vector<u64> ends;
    std::vector<bool> is_covered(size);
    for (const u64 begin : begins) {
      ends.push_back(begin + random.below(longest));
      for (u64 i = begin; i < ends.back(); ++i) is_covered[i] = true;
    }
    const device_array<u64> device_begins(begins);
    const device_array<u64> device_ends(ends);
    const auto ranges = pprim::ranges(device_begins.begin(), device_ends.begin(), begins.size(), size);
    const read_watch watch(size);
    const device_array<u32> out(size);
    const device_array<u32> totals(begins.size());
    pprim::segmented_inclusive_scan(pprim::par, ranges, watch.positions(), out.begin());
    pprim::segmented_inclusive_scan(pprim::par, pprim::backward(ranges), watch.positions(), out.begin());
    pprim::segmented_reduce(pprim::par, ranges, watch.positions(), totals.begin());

    const std::vector<u8> reads = watch.reads();
    const std::vector<u32> written = out.read();
    const u32 dirt = dirty_items<u32>(1)[0];
    for (std::size_t i = 0; i < size; ++i) {
      ASSERT_TRUE(is_covered[i] || (reads[i] == 0 && written[i] == dirt))
          << "item " << i << ", seed " << seed;
    }
  }
}

// Compaction.

PPRIM_CARD_SUITE(compact);

template <class Length>
void check_compaction(const Length& length, std::size_t count, const std::vector<u16>& flags) {
  const std::vector<u32> items = random_bits<u32>(flags.size(), 2);
  const std::vector<u32> kept = reference::compact(count, items, flags);
  SCOPED_TRACE(testing::Message() << kept.size() << " kept of " << count);
  const device_array<u16> device_flags(flags);
  const device_array<u32> in(items, {1});
  const device_array<u32> out(kept.size());
  const device_array<int> kept_counts(2);

  pprim::compact(pprim::par, length, in.begin(), device_flags.begin(), out.begin(), kept_counts.begin());
  EXPECT_TRUE(holds(out, kept));
  pprim::compact(pprim::par, length, in.begin(), device_flags.begin(), in.begin(), kept_counts.begin() + 1);
  EXPECT_TRUE(holds(in, overwritten(items, kept))) << "in place";
  EXPECT_EQ(kept_counts.read(), std::vector<int>(2, static_cast<int>(kept.size())));
}

TEST_P(compact, keeps_flagged_items_in_order) {
  for (const std::size_t n : scan_sizes(sizeof(u32))) {
    check_compaction(n, n, std::vector<u16>(n, 0));
    check_compaction(n, n, std::vector<u16>(n, 0x100));
    check_compaction(n, n, flags_every(2, n));
    check_compaction(n, n, flags_every(5000, n));
  }
}

TEST_P(compact, takes_a_count_on_the_device) {
  const std::vector<u16> flags = flags_every(2, many_items);
  const auto size = static_cast<int>(many_items);
  for (const int on_device : {-3, 0, 1, size / 10, size, size + 5}) {
    const device_array<int> count(std::vector<int>{on_device});
    check_compaction(pprim::counted(count.begin(), many_items),
                     static_cast<std::size_t>(std::clamp(on_device, 0, size)), flags);
  }
}

TEST_P(compact, may_write_its_count_over_the_one_that_it_reads) {
  const std::vector<u16> flags = flags_every(2, many_items);
  const std::vector<u32> items = positions<u32>(many_items);
  const device_array<u16> device_flags(flags);
  for (const std::size_t length : {std::size_t{50}, many_items - 1}) {
    const std::vector<u32> kept = reference::compact(length, items, flags);
    const device_array<u32> data(items);
    const device_array<int> count(std::vector<int>{static_cast<int>(length)});
    pprim::compact(pprim::par, pprim::counted(count.begin(), many_items), data.begin(), device_flags.begin(),
                   data.begin(), count.begin());
    EXPECT_TRUE(holds(data, overwritten(items, kept)));
    EXPECT_EQ(count.read()[0], static_cast<int>(kept.size()));
  }
}

TEST_P(compact, writes_its_count_only_after_every_thread_has_read_the_length) {
  const device_array<u16> no_flags(std::vector<u16>(10 * many_items, 0));
  const device_array<u32> data(no_flags.size());
  device_array<int> count(1);
  // Most blocks get no tile. Few schedules stall one of them before it has read.
  for (int attempt = 0; attempt < 150; ++attempt) {
    count.write({300});
    pprim::compact(pprim::par, pprim::counted(count.begin(), data.size()), data.begin(), no_flags.begin(),
                   data.begin(), count.begin());
    ASSERT_TRUE(holds(count, {0}));
  }
}

TEST_P(compact, takes_computed_items_and_a_count_that_is_output_only) {
  const std::vector<u16> flags = flags_every(3, many_items);
  const std::vector<u64> kept = reference::compact(many_items, positions<u64>(many_items), flags);
  const device_array<u16> device_flags(flags);
  const device_array<u64> out(kept.size());
  const device_array<u64> count(1);
  pprim::compact(pprim::par, many_items, thrust::counting_iterator<u64>(0), device_flags.begin(), out.begin(),
                 thrust::make_transform_output_iterator(count.begin(), cuda::std::negate<u64>{}));
  EXPECT_TRUE(holds(out, kept));
  EXPECT_EQ(count.read()[0], 0 - kept.size());
}

}  // namespace
}  // namespace support
