// The segments that a block holds at once, as the groups of a block sort.
#pragma once

#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/sort/block/block_room.cuh>
#include <thrustx/detail/sort/block/span_map.cuh>
#include <thrustx/detail/sort/segmented/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// What some segments ask of a block, in one word, so that one scan adds up all three. The fields have room
/// for a filling and one more segment from each thread.
struct segment_demand {
  static constexpr int item_bits = 24;
  static constexpr int segment_bits = 11;

  u64 word = 0;

  /// Up to two items are sorted by the thread that finds them, and so ask for nothing.
  PPRIM_DEVICE static segment_demand of(int size) {
    const auto items = static_cast<u32>(size);
    return {size <= 2 ? 0 : items | u64{1} << item_bits | u64{items * items} << (item_bits + segment_bits)};
  }

  PPRIM_DEVICE segment_demand operator+(u64 more) const { return {word + more}; }

  [[nodiscard]] PPRIM_DEVICE int items() const { return static_cast<int>(word & low_bits(item_bits)); }
  [[nodiscard]] PPRIM_DEVICE int segments() const {
    return static_cast<int>(word >> item_bits & low_bits(segment_bits));
  }

  /// Of each item with all of its segment. This field may overflow for segments that do not fit.
  [[nodiscard]] PPRIM_DEVICE int comparisons() const {
    return static_cast<int>(word >> (item_bits + segment_bits));
  }
};

/// It lives in shared memory. Its segments begin within 2^31 items of each other.
template <int Threads, int Capacity>
struct packed_segments {
  static constexpr bool is_one = false;
  static constexpr int most_segments = tuning::packed_segments_per_thread * Threads;
  static_assert(Threads * (Capacity + 1) + Capacity < 1 << segment_demand::item_bits &&
                most_segments + Threads < 1 << segment_demand::segment_bits);

  span_map<Capacity> map;
  u32 bounds[most_segments];  // a segment's start and end in the block
  u32 moves[most_segments];   // from an index in the block to the low bits of a position
  std::size_t first;          // the position of the first item
  segment_demand held;

  /// `before` is the demand of the segments before it.
  PPRIM_DEVICE void enter(layout::range range, segment_demand before) {
    const auto size = static_cast<u32>(range.size());
    const auto start = static_cast<u32>(before.items());
    const int segment = before.segments();
    PPRIM_ASSERT(segment < most_segments);
    map.enter(segment, start, size);
    bounds[segment] = start | (start + size) << 16;
    moves[segment] = static_cast<u32>(range.begin - start);
    if (segment == 0) first = range.begin;
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t move_of(u32 item) const {
    return first + (moves[map.find(item)] - static_cast<u32>(first));
  }
  [[nodiscard]] PPRIM_DEVICE std::size_t position(u32 item) const { return move_of(item) + item; }
  [[nodiscard]] PPRIM_DEVICE int groups() const { return held.segments(); }
  [[nodiscard]] PPRIM_DEVICE int comparisons() const { return held.comparisons(); }
  [[nodiscard]] PPRIM_DEVICE u32 number_of(u32 item) const { return map.find(item); }

  [[nodiscard]] PPRIM_DEVICE group group_of(u32 item) const {
    const u32 both = bounds[map.find(item)];
    return {both & 0xffff, both >> 16};
  }
};

}  // namespace sort
PPRIM_END_DETAIL
