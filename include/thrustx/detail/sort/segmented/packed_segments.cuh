// The segments that a block holds at once, as the groups of a block sort.
#pragma once

#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/sort/block/block_room.cuh>
#include <thrustx/detail/sort/block/span_map.cuh>
#include <thrustx/detail/sort/segmented/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// What some segments ask of a block, in one word, so that one scan adds up all three. Each field has room
/// for a filling and one more segment from each thread.
struct segment_demand {
  static constexpr int item_bits = 24;
  static constexpr int segment_bits = 11;
  static constexpr int longest_squared = 512;  // one such segment alone is too long to rank by comparing

  u64 word = 0;

  /// A segment of fewer than two items needs no sorting, and so asks for nothing.
  PPRIM_DEVICE static segment_demand of(int size) {
    const auto squared = static_cast<u32>(min(size, longest_squared));
    return {size < 2 ? 0 : size | u64{1} << item_bits | u64{squared * squared} << (item_bits + segment_bits)};
  }

  PPRIM_DEVICE segment_demand operator+(u64 more) const { return {word + more}; }

  [[nodiscard]] PPRIM_DEVICE int items() const { return static_cast<int>(word & low_bits(item_bits)); }
  [[nodiscard]] PPRIM_DEVICE int segments() const {
    return static_cast<int>(word >> item_bits & low_bits(segment_bits));
  }

  /// Whether comparing each item with all of its segment costs less than a digit would.
  [[nodiscard]] PPRIM_DEVICE bool is_short() const {
    return static_cast<int>(word >> (item_bits + segment_bits)) <= items() * tuning::comparisons_per_digit;
  }
};

/// It lives in shared memory.
template <int Segments, int Capacity>
struct packed_segments {
  static constexpr bool is_one = false;
  static_assert(Segments * (Capacity + 1) + Capacity < 1 << segment_demand::item_bits &&
                2 * Segments < 1 << segment_demand::segment_bits);

  span_map<Capacity> map;
  u32 bounds[Segments];         // a segment's start and end in the block
  std::size_t moves[Segments];  // from an index in the block to a position
  segment_demand held;

  /// `before` is the demand of the segments before it.
  PPRIM_DEVICE void enter(layout::range range, segment_demand before) {
    const auto size = static_cast<u32>(range.size());
    const auto start = static_cast<u32>(before.items());
    const int segment = before.segments();
    PPRIM_ASSERT(segment < Segments);
    map.enter(segment, start, size);
    bounds[segment] = start | (start + size) << 16;
    moves[segment] = range.begin - start;
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t move_of(u32 item) const { return moves[map.find(item)]; }
  [[nodiscard]] PPRIM_DEVICE std::size_t position(u32 item) const { return move_of(item) + item; }
  [[nodiscard]] PPRIM_DEVICE int groups() const { return held.segments(); }
  [[nodiscard]] PPRIM_DEVICE u32 number_of(u32 item) const { return map.find(item); }

  [[nodiscard]] PPRIM_DEVICE group group_of(u32 item) const {
    const u32 both = bounds[map.find(item)];
    return {both & 0xffff, both >> 16};
  }
};

}  // namespace sort
PPRIM_END_DETAIL
