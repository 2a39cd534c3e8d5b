// How the merge sort cuts one array, or the listed segments, into tiles, runs and groups of runs.
#pragma once

#include <thrustx/detail/sort/keys/compared.cuh>
#include <thrustx/detail/sort/merge/shape.cuh>
#include <thrustx/detail/sort/radix/big_segments.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// A tile within its segment.
struct tile_place {
  layout::range segment;
  u32 entry;
  u32 index;
  int passes;  // of the segment

  /// Where the segment lies after so many passes: 0 for home. The last pass ends there.
  [[nodiscard]] PPRIM_DEVICE u32 side_after(int done) const { return (passes - done) % 2; }
};

/// The runs that a pass merges into one.
struct run_group {
  std::size_t begin;
  std::size_t items;
  std::size_t run_items;
  int run_bits;  // of the tiles in a run
  u32 tile;      // the one that it was made for, counted from the group's first

  PPRIM_DEVICE run_group(const merge_shape& shape, const tile_place& place, int pass)
      : run_bits(pass * shape.way_bits), tile(place.index & low_bits(run_bits + shape.way_bits)) {
    run_items = static_cast<std::size_t>(shape.tile_items) << run_bits;
    begin = place.segment.begin + static_cast<std::size_t>(place.index - tile) * shape.tile_items;
    items = min(run_items << shape.way_bits, place.segment.end - begin);
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t begin_of(int way) const { return begin + way * run_items; }
  [[nodiscard]] PPRIM_DEVICE std::size_t length_of(int way) const {
    return min(items - min(way * run_items, items), run_items);
  }
};

/// Without a head, `list` stands for one array.
struct merge_tiles {
  merge_shape shape;
  big_segments list;
  std::size_t array_length;
  u32 array_tiles;

  /// For one thread. The list's `steps_taken` gets the highest bit of any segment's last tile.
  PPRIM_DEVICE static void append(const big_segments& list, layout::range segment) {
    list.append(segment, 0);
    hw::atomic_or(&list.head->steps_taken, static_cast<u32>((segment.size() - 1) / list.tile_items));
  }

  [[nodiscard]] PPRIM_DEVICE u32 count() const { return list.head != nullptr ? list.tiles() : array_tiles; }

  [[nodiscard]] PPRIM_DEVICE int most_passes() const {
    return shape.passes_for(list.head != nullptr ? list.head->steps_taken : array_tiles - 1);
  }

  /// For whole warps.
  [[nodiscard]] PPRIM_DEVICE tile_place place_of(u32 tile) const {
    if (list.head == nullptr) return {{0, array_length}, 0, tile, shape.passes_for(array_tiles - 1)};
    const u32 entry = list.entry_of(tile);
    const big_segment& segment = list.entries[entry];
    return {segment.range, entry, tile - segment.first_tile, shape.passes_for(segment.tiles - 1)};
  }
};

}  // namespace sort
PPRIM_END_DETAIL
