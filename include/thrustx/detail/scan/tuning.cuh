// The shapes of the scan's blocks and tiles.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace scan::tuning {

/// Tiles that a block holds at once: one waits for the sums before it, while the next ones load.
inline constexpr int stages = 2;

/// Blocks that share a multiprocessor, so that some always have loads in flight.
inline constexpr int blocks_per_multiprocessor = 3;

/// The most that one thread scans of a tile.
inline constexpr int most_bytes_per_thread = 124;

/// The largest item of which two stages of one warp fit the smallest shared memory, 64 KiB.
inline constexpr std::size_t largest_item_bytes = 896;

/// Where shared memory allows, a tile has this many items, which keeps the posted sums below 1% of the data.
inline constexpr int fewest_items_per_tile = 128;

/// A short scan gives each thread this many items, and each multiprocessor at most this many tiles.
inline constexpr int short_items_per_thread = 4;
constexpr int short_tiles_per_multiprocessor(bool has_tails) { return has_tails ? 2 : 1; }

/// Without tails to find, one tile of the ring is as fast as several short ones, up to this many items.
inline constexpr int most_items_of_lone_tile = 8192;

inline constexpr std::size_t largest_short_item_bytes = 16;

/// A short scan looks this often for a carry before it doubts that the tile's block has started.
inline constexpr int short_patience = 32;

/// Rows are prefetched with their padding, if they have this many items for each item of it.
inline constexpr std::size_t items_per_prefetched_padding = 8;

/// Every block folds the posted sums in the same groups, which fixes the order of additions.
inline constexpr int tiles_per_group = warp_size;

/// Wider sums are not spread over tagged words, but lie behind one.
inline constexpr std::size_t largest_tagged_sum_bytes = 16;

template <class Item>
inline constexpr int threads = sizeof(Item) <= largest_item_bytes / 8   ? 256
                               : sizeof(Item) <= largest_item_bytes / 4 ? 128
                               : sizeof(Item) <= largest_item_bytes / 2 ? 64
                                                                        : 32;

}  // namespace scan::tuning
PPRIM_END_DETAIL
