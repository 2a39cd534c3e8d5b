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
  int passes;   // of the segment
  u32 samples;  // the same

  /// The first tile of a segment that has so many.
  PPRIM_HOST_DEVICE static tile_place first_of(const merge_shape& shape, layout::range segment, u32 entry,
                                               u32 tiles) {
    const auto in_last = static_cast<u32>(segment.size() - std::size_t{tiles - 1} * shape.tile_items);
    return {segment, entry, 0, shape.passes_for(tiles - 1),
            ((tiles - 1) << shape.sample_bits) + divide_up(in_last, max(shape.stride(), 1))};
  }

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
  u32 samples;   // from the group's first to the segment's last

  PPRIM_DEVICE run_group(const merge_shape& shape, const tile_place& place, int pass)
      : run_bits(pass * shape.way_bits), tile(place.index & low_bits(run_bits + shape.way_bits)) {
    run_items = static_cast<std::size_t>(shape.tile_items) << run_bits;
    begin = place.segment.begin + static_cast<std::size_t>(place.index - tile) * shape.tile_items;
    items = min(run_items << shape.way_bits, place.segment.end - begin);
    samples = place.samples - ((place.index - tile) << shape.sample_bits);
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t begin_of(int way) const { return begin + way * run_items; }
  [[nodiscard]] PPRIM_DEVICE std::size_t length_of(int way) const {
    return min(items - min(way * run_items, items), run_items);
  }

  /// Counted from the group's first sample. A run's samples end where the next one's begin.
  [[nodiscard]] PPRIM_DEVICE u32 first_sample_of(int way) const {
    return static_cast<u32>(
        min<u64>(u64{static_cast<u32>(way)} << (run_bits + merge_shape::sample_bits), samples));
  }
};

/// Without a head, `list` stands for one array.
struct merge_tiles {
  merge_shape shape;
  big_segments list;
  tile_place array;  // its first tile
  u32 array_tiles;

  /// For one thread. The list's `steps_taken` gets the highest bit of any segment's last tile.
  PPRIM_DEVICE static void append(const big_segments& list, layout::range segment) {
    list.append(segment, 0);
    hw::atomic_or(&list.head->steps_taken, static_cast<u32>((segment.size() - 1) / list.tile_items));
  }

  [[nodiscard]] PPRIM_DEVICE u32 count() const { return list.head != nullptr ? list.tiles() : array_tiles; }

  [[nodiscard]] PPRIM_DEVICE int most_passes() const {
    return list.head != nullptr ? shape.passes_for(list.head->steps_taken) : array.passes;
  }

  /// For whole warps.
  [[nodiscard]] PPRIM_DEVICE tile_place place_of(u32 tile) const {
    tile_place place = array;
    if (list.head != nullptr) {
      const u32 entry = list.entry_of(tile);
      const big_segment& segment = list.entries[entry];
      place = tile_place::first_of(shape, segment.range, entry, segment.tiles);
      tile -= segment.first_tile;
    }
    place.index = tile;
    return place;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
