// How a scan's items are cut into tiles for blocks, and slices for warps.
#pragma once

#include <thrustx/detail/gpu/bulk.cuh>
#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/scan/branch.cuh>
#include <thrustx/detail/scan/tuning.cuh>

#include <algorithm>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The items of a call, in the order of the scan. Indices count along it; positions index the arrays.
struct traversal {
  std::ptrdiff_t start;  // the position of index 0
  int step;              // 1, or -1 for a backward scan
  std::size_t length;

  PPRIM_DEVICE static traversal over(std::size_t begin, std::size_t end, bool backward) {
    return {static_cast<std::ptrdiff_t>(backward ? end - 1 : begin), backward ? -1 : 1, end - begin};
  }

  [[nodiscard]] PPRIM_DEVICE std::ptrdiff_t position(std::size_t index) const {
    return start + step * static_cast<std::ptrdiff_t>(index);
  }

  /// Of the indices from `first` through `last`.
  [[nodiscard]] PPRIM_DEVICE layout::range positions(std::size_t first, std::size_t last) const {
    const auto lowest = static_cast<std::size_t>(position(step > 0 ? first : last));
    return {lowest, lowest + (last - first) + 1};
  }
};

/// A tile in one stage of a block's ring.
struct tile {
  traversal items;
  std::size_t first;  // index
  int count;
  std::byte* memory;         // shared
  hw::copy_barrier* landed;  // one for each column
  u32 phase;                 // of `landed`
};

/// One warp's part of a tile. Lane `l` scans the `per_thread` items from `l * per_thread` on.
struct warp_tile {
  tile whole;
  int offset;  // within the tile
  int count;
  int per_thread;
  u32* words;  // shared, the warp's own until it has stored these items
  u16* list;   // shared, the warp's own while it stores them: an entry for each item, if the job asks

  [[nodiscard]] PPRIM_DEVICE std::size_t first() const { return whole.first + offset; }
  [[nodiscard]] PPRIM_DEVICE bool ends_tile() const { return count > 0 && offset + count == whole.count; }
  [[nodiscard]] PPRIM_DEVICE bool ends_all() const {
    return count > 0 && first() + count == whole.items.length;
  }

  // The lane's own items.
  [[nodiscard]] PPRIM_DEVICE int own_first() const { return lane_index() * per_thread; }
  [[nodiscard]] PPRIM_DEVICE int own_count() const { return clamp(count - own_first(), 0, per_thread); }
};

/// One thread's part of a short scan's tile.
struct thread_tile {
  static constexpr int size = tuning::short_items_per_thread;

  const traversal& items;
  int first;        // index, which may lie past the end
  int last_tested;  // the last index of the tile whose next item may be looked at; may lie before the tile

  [[nodiscard]] PPRIM_DEVICE int length() const { return static_cast<int>(items.length); }
};

/// The types of the arrays that a tile holds in shared memory, one after the other: one, or keys and values.
template <class... Items>
struct columns {
  static constexpr int count = sizeof...(Items);
  static constexpr std::size_t bytes = (sizeof(Items) + ...);
  static constexpr std::size_t widest = std::max({sizeof(Items)...});
  static constexpr std::size_t alignment = std::max({alignof(Items)..., std::size_t{bulk_unit}});
};

struct tile_split {
  int per_thread;
  u32 tiles;
};

/// Picks the items for each thread from the length and the card alone, which keeps floats repeatable.
template <class Columns, int Threads>
class tiling {
  // Threads read their items from shared memory side by side. An odd number of words or items apart, they
  // meet in no bank.
  static constexpr int grain = Columns::bytes <= 2 ? 4 / Columns::bytes : 1;

 public:
  static constexpr int stage_alignment = max<int>(Columns::alignment, tuning::shared_line_bytes);
  /// What a stage takes beyond its items: each column is as far off alignment as in global memory.
  static constexpr int stage_padding = bulk_unit + (Columns::count - 1) * (bulk_unit + Columns::alignment);

  /// A tile has at most `bytes` and `most_per_thread` items for each thread, and at least one.
  tiling(std::size_t bytes, int most_per_thread, int multiprocessors) : multiprocessors_(multiprocessors) {
    const int grains = min(static_cast<int>(bytes / (Threads * Columns::bytes)), most_per_thread) / grain;
    most_per_thread_ = grain * max((grains - 1) | 1, 1);
  }

  [[nodiscard]] PPRIM_HOST_DEVICE int largest_tile() const { return most_per_thread_ * Threads; }

  [[nodiscard]] PPRIM_HOST_DEVICE int stage_bytes() const {
    return round_up(largest_tile() * static_cast<int>(Columns::bytes) + stage_padding, stage_alignment);
  }

  /// One tile if that holds all. Else the fewest tiles that load all multiprocessors alike.
  [[nodiscard]] PPRIM_HOST_DEVICE int per_thread(std::size_t length) const {
    const auto wave = static_cast<u32>(multiprocessors_ * largest_tile());
    if (length >= std::size_t{wave} * many_waves) return most_per_thread_;
    const auto items = static_cast<u32>(length);
    const u32 tiles =
        items <= static_cast<u32>(largest_tile()) ? 1 : divide_up(items, wave) * multiprocessors_;
    return grain * static_cast<int>(divide_up(items, tiles * Threads * grain) | 1);
  }

  [[nodiscard]] PPRIM_HOST_DEVICE tile_split split(std::size_t length) const {
    const int items = per_thread(length);
    return {items, static_cast<u32>(divide_up(length, items * Threads))};
  }

  /// The most tiles that any length up to `length` has.
  [[nodiscard]] std::size_t most_tiles(std::size_t length) const {
    if (length <= static_cast<std::size_t>(largest_tile())) return 1;
    const std::size_t in_whole_waves = round_up(divide_up(length, largest_tile()), multiprocessors_);
    return min(in_whole_waves, divide_up(length, Threads * grain));
  }

 private:
  static constexpr int many_waves = 32;  // a last wave that is not full then costs at most 3%

  int multiprocessors_;
  int most_per_thread_;
};

}  // namespace scan
PPRIM_END_DETAIL
