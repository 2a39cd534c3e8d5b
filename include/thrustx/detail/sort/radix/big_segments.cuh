// The segments that the whole grid sorts together, listed on the device.
//
// A plain call has one. A segmented call lists its longest. Buckets that overflow go on a second list, which
// the same kernels then sort.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/sort/branch.cuh>
#include <thrustx/detail/sort/radix/digit_plan.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The most segments or buckets that are too long for one block. One more than the division gives, so that a
/// longer array never needs less.
inline std::size_t most_big_segments(std::size_t array_size) {
  return min(array_size / tuning::fewest_items_of_big_segment + 1, tuning::most_big_segments);
}

/// Of a segment or a bucket among so many items.
PPRIM_HOST_DEVICE std::size_t longest_for_one_block(std::size_t items) {
  return max(items / tuning::most_big_segments, tuning::fewest_items_of_big_segment);
}

struct big_segment {
  layout::range range;
  u32 first_tile;  // tiles are numbered through the list
  u32 tiles;
  u32 side;         // where the pairs lie before the passes
  int split_shift;  // bits below this may be left to the local sort

  // What the histogram kernel finds.
  u64 counted_items;
  u32 bits[words_of<deciding_bits<u128>>::count];
  u32 unsorted;
  u32 needs_recount;

  u32 passed_tiles;
  digit_plan plan;
};

/// Zero before a call's first use.
struct list_head {
  u64 entries_and_tiles;  // in one word, so that one atomic keeps `first_tile` ascending
  u32 steps_taken;        // a bit for each step that some entry takes
  u32 next_ticket;        // of the passes
  u32 next_share;         // of the histogram
  u32 concluded_entries;  // whose plans it has checked
  u32 has_recounts;
};

struct big_segments {
  list_head* head;
  big_segment* entries;
  u64* histograms;  // `digit_values` counts for each byte of the key, for each entry
  int tile_items;
  int key_bytes;
  u32 capacity;  // in entries

  [[nodiscard]] PPRIM_DEVICE u32 size() const { return static_cast<u32>(head->entries_and_tiles >> 32); }
  [[nodiscard]] PPRIM_DEVICE u32 tiles() const { return static_cast<u32>(head->entries_and_tiles); }

  /// The listed items, with each segment rounded up to whole tiles.
  [[nodiscard]] PPRIM_DEVICE std::size_t slots() const { return std::size_t{tiles()} * tile_items; }

  /// The counts of one of the plan's digits.
  [[nodiscard]] PPRIM_DEVICE u64* histogram(u32 entry, int digit) const {
    return histograms + (std::size_t{entry} * key_bytes + digit) * digit_values;
  }

  /// For one thread. The new entry has no passes yet.
  PPRIM_DEVICE void append(layout::range range, u32 side) const {
    big_segment segment{};
    segment.range = range;
    segment.tiles = static_cast<u32>(divide_up(range.size(), tile_items));
    segment.side = side;
    const u64 before = hw::atomic_add(&head->entries_and_tiles, u64{1} << 32 | segment.tiles);
    segment.first_tile = static_cast<u32>(before);
    PPRIM_ASSERT(before >> 32 < capacity);
    entries[before >> 32] = segment;
  }

  /// For all threads of a block: lists the range if it is too long for one block, as a part of `all_items`.
  /// Returns whether it is.
  [[nodiscard]] PPRIM_DEVICE bool takes_over(layout::range range, u32 side, std::size_t all_items) const {
    if (range.size() <= longest_for_one_block(all_items)) return false;
    hw::mark<branch::big_overflow>();
    if (hw::thread_index() == 0) append(range, side);
    return true;
  }

  /// For whole warps.
  [[nodiscard]] PPRIM_DEVICE u32 entry_of(u32 tile) const {
    return warp_search(1U, size(), [&](u32 entry) { return entries[entry].first_tile > tile; }) - 1;
  }

  /// Cuts all items into an even share for each block of the grid, and calls `visit(entry, from, to)` for
  /// each segment's part of one share. The indices count from the segment's start.
  template <class Visit>
  PPRIM_DEVICE void for_each_part(u32 which, Visit visit) const {
    constexpr std::size_t unit = 512;  // keeps the parts aligned
    const std::size_t all = slots();
    if (all == 0) return;
    const std::size_t share = round_up(divide_up(all, hw::grid_blocks()), unit);
    const std::size_t begin = share * which;
    if (begin >= all) return;
    for (u32 entry = entry_of(static_cast<u32>(begin / tile_items)); entry < size(); ++entry) {
      const std::size_t first = std::size_t{entries[entry].first_tile} * tile_items;
      if (first >= begin + share) return;
      const std::size_t from = max(begin, first) - first;
      const std::size_t to = min(begin + share - first, entries[entry].range.size());
      if (from < to) visit(entry, from, to);
    }
  }
};

/// The words through which the tiles of a pass tell each other their counts, `digit_values` for each tile.
/// Two bits of each are flags.
struct tile_statuses {
  void* words;
  bool is_wide;  // u64s, for a billion items or more; else u32s

  PPRIM_HOST_DEVICE static std::size_t most_narrow_items() { return hw::largest_narrow_count() >> 2; }

  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t bytes_per_tile() const {
    return digit_values * (is_wide ? sizeof(u64) : sizeof(u32));
  }
};

}  // namespace sort
PPRIM_END_DETAIL
