// The shapes of the scan's blocks and tiles. The choices of speed were made for an H100.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace scan::tuning {

/// Tiles that a block holds at once. Two is the fewest with which one can wait for the carries before it.
inline constexpr int stages = 2;

/// A block has no load in flight while it scans and stores, so others must. Three is the most that leave each
/// thread 80 registers, and a full tile for each stage in the 228 KiB of sm_90.
inline constexpr int blocks_per_multiprocessor = 3;

/// A job that counts may store little, and then the fixed work of a tile decides. From 8 bytes on, two blocks
/// with larger tiles were faster than three, for `reduce_by_key` and `copy_if` on an H200. For wide items it
/// is a bound: a tile looks back at a sum from every block, and with three those would outnumber its items.
constexpr int blocks_for(bool counts, bool is_wide, std::size_t item_bytes) {
  return is_wide || (counts && item_bytes >= 8) ? 2 : blocks_per_multiprocessor;
}

/// From here on, the lanes' items could meet 16 to a bank. See wide_items.cuh.
inline constexpr std::size_t smallest_wide_item_bytes = 64;

/// A third of a stage of two blocks on sm_90. Above it, a block has half the threads, so that up to about
/// 144 bytes each has three items for a scan across lanes. Fewer threads would keep too few loads in flight.
inline constexpr std::size_t most_bytes_per_wide_row = std::size_t{18} << 10;

/// 31 words: the longest odd run whose flags fit one word. Runs of odd length meet in no bank.
inline constexpr int most_bytes_per_thread = 124;

/// Six divides the 30 items that follow the first of a full thread.
inline constexpr int unrolled_items = 6;

/// The largest item of which two stages of one warp fit the smallest shared memory, 64 KiB.
inline constexpr std::size_t largest_item_bytes = 896;

/// Four words: the widest load of a thread. Kernels keep several such items in registers, and no larger ones.
inline constexpr std::size_t largest_register_item_bytes = 16;

/// Where shared memory allows, a tile has this many items, which keeps the posted sums below 1% of the data.
inline constexpr int fewest_items_per_tile = 128;

/// One row of all 32 banks. CUDA also keeps 1 KiB of each block's shared memory for itself.
inline constexpr int shared_line_bytes = 128;
inline constexpr std::size_t reserved_shared_bytes = 1024;

/// A thread's own loads take up to 32 of its registers, and half as many if they are words.
inline constexpr int bytes_in_flight_per_thread = 128;
inline constexpr int most_loads_in_flight = 16;

/// Four words are the widest access, with which a thread of a short scan hands on its results.
inline constexpr int short_items_per_thread = 4;

/// Beyond one wave of short tiles the ring is as fast, unless it has tails to find first.
constexpr int short_tiles_per_multiprocessor(bool has_tails) { return has_tails ? 2 : 1; }

/// A short scan looks this often for a carry before it doubts that the tile's block has started. A look is a
/// round trip to the L2 cache, so that is several times as long as a tile takes.
inline constexpr int short_patience = 32;

/// Without tails to find, one tile of the ring replaces several short ones, as it needs no scratch. This
/// keeps the chain of each thread within 32 items.
inline constexpr int most_items_of_lone_tile = 8192;

/// Rows are prefetched with their padding, if that adds at most an eighth to the traffic.
inline constexpr std::size_t items_per_prefetched_padding = 8;

/// Of short segments, a lane loads the bounds of so many at once. Their round trips then take about as long
/// as their instructions.
inline constexpr int listed_rows_in_flight = 4;

/// A warp joins a group of posted sums in one step. The same groups in every block fix the order of
/// additions.
inline constexpr int tiles_per_group = warp_size;

/// 256 threads, or as many as have two stages of one item each in 64 KiB.
constexpr int threads_for(std::size_t item_bytes, bool is_wide = false) {
  int threads = 256;
  if (is_wide && threads * item_bytes > most_bytes_per_wide_row) threads /= 2;
  while (threads > warp_size && threads * item_bytes > warp_size * largest_item_bytes) threads /= 2;
  return threads;
}

}  // namespace scan::tuning
PPRIM_END_DETAIL
