// The segments that a block holds at once, as the groups of a block sort.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/sort/block/block_room.cuh>
#include <thrustx/detail/sort/block/span_map.cuh>
#include <thrustx/detail/sort/segmented/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// What some segments ask of a block, in one word, so that one scan adds up both counts.
struct segment_demand {
  static constexpr int item_bits = 20;

  u32 word = 0;

  /// Up to two items are sorted by the thread that finds them, and so ask for nothing.
  PPRIM_DEVICE static segment_demand of(int size) { return {size <= 2 ? 0 : size | 1U << item_bits}; }

  PPRIM_DEVICE segment_demand operator+(u32 more) const { return {word + more}; }

  [[nodiscard]] PPRIM_DEVICE int items() const { return static_cast<int>(word & low_bits(item_bits)); }
  [[nodiscard]] PPRIM_DEVICE int segments() const { return static_cast<int>(word >> item_bits); }

  /// As `block_sums`. A warp counts as `too_many` items at most, which keeps the sums within their field.
  template <int Threads>
  PPRIM_DEVICE block_sum<u32> add_up(int too_many, u32* warp_totals) const {
    const segment_demand through{warp_sums(word)};
    if (lane_index() == warp_size - 1)
      warp_totals[warp_index()] = through.word - max(through.items() - too_many, 0);
    hw::sync_block();
    return {sum_of_first(warp_totals, warp_index()) + through.word - word,
            sum_of_first(warp_totals, Threads / warp_size)};
  }
};

/// It lives in shared memory. Its segments begin within 2^31 items of each other.
template <int Threads, int Capacity>
struct packed_segments {
  static constexpr bool is_one = false;
  static constexpr int most_segments = tuning::packed_segments_per_thread * Threads;
  static_assert((Threads / warp_size + warp_size + 1) * (Capacity + 1) < 1 << segment_demand::item_bits &&
                most_segments + Threads < 1 << (32 - segment_demand::item_bits));

  span_map<Capacity> map;
  u32 bounds[most_segments];  // a segment's start and end in the block
  u32 moves[most_segments];   // from an index in the block to the low bits of a position
  std::size_t first;          // the position of the first item
  segment_demand held;
  u32 squared_sizes;

  /// For all threads. A block barrier must follow.
  PPRIM_DEVICE void clear() {
    map.clear();
    if (hw::thread_index() == 0) squared_sizes = 0;
  }

  /// For whole warps, in which a lane may have an empty range. `before` is the demand of the segments before
  /// its own.
  PPRIM_DEVICE void enter(layout::range range, segment_demand before) {
    const auto size = static_cast<u32>(range.size());
    const u32 squares = hw::warp_add(size * size);
    if (lane_index() == 0 && squares != 0) hw::atomic_add(&squared_sizes, squares);
    if (size == 0) return;
    const auto start = static_cast<u32>(before.items());
    const int segment = before.segments();
    PPRIM_ASSERT(segment < most_segments);
    map.enter(segment, start, size);
    bounds[segment] = start | (start + size) << 16;
    moves[segment] = static_cast<u32>(range.begin - start);
    if (segment == 0) first = range.begin;
  }

  /// The items that lie between the first one and this one, but are not held.
  [[nodiscard]] PPRIM_DEVICE u32 skipped_before(u32 item) const {
    return moves[map.find(item)] - static_cast<u32>(first);
  }
  [[nodiscard]] PPRIM_DEVICE int groups() const { return held.segments(); }
  [[nodiscard]] PPRIM_DEVICE int comparisons() const { return static_cast<int>(squared_sizes); }
  [[nodiscard]] PPRIM_DEVICE u32 number_of(u32 item) const { return map.find(item); }

  [[nodiscard]] PPRIM_DEVICE group group_of(u32 item) const { return at(number_of(item)); }

  [[nodiscard]] PPRIM_DEVICE group at(u32 number) const {
    const u32 both = bounds[number];
    return {both & 0xffff, both >> 16};
  }
};

}  // namespace sort
PPRIM_END_DETAIL
