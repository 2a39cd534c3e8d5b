// The constants of the segmented sort.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>
#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

/// Blocks draw the segments in stretches of the merge path. Each stretch costs a search of the list, which
/// four items for each thread outweigh.
inline constexpr std::size_t shortest_stretch = 4 * bucket_sort_threads;

/// Where blocks would else stay idle, each takes one stretch, down to an item for each thread.
inline constexpr std::size_t shortest_only_stretch = bucket_sort_threads;

/// A filling costs two round trips however few its items, so very short segments need many in one. Their
/// bounds take a fourteenth of a block's shared memory.
inline constexpr int packed_segments_per_thread = 2;

/// The radix sort takes six launches, which a call pays for even if no segment is long, and the merge sort
/// one. Nor may a small call ask for whole multiprocessors, as the radix sort's blocks do.
inline std::size_t most_items_with_merged_segments(const device_info& device) {
  return max(device.multiprocessors * std::size_t{7600}, small_call_items);
}

/// Their round trips add up to that of a launch.
inline constexpr int overlaps_checked_per_thread = 4;

/// So many segments each get a block, which checks the list itself. Measured: two waves of them are as fast
/// as packing short segments, and faster for longer ones.
inline std::size_t most_few_segments(const device_info& device, int threads) {
  return min(2 * device.multiprocessors * bucket_sort_blocks, overlaps_checked_per_thread * threads);
}

/// A block of the launch that checks a longer list prefetches the bounds for four turns of its eight warps.
inline constexpr int overlaps_checked_at_once = 4 * 8 * (warp_size - 1);

/// With more segments than items, most steps are empty segments. A turn over those is one round trip, and a
/// stretch's search and its sort take about eight. This many turns keep them to a fifth of the time.
inline constexpr std::size_t shortest_sparse_stretch = 32 * bucket_sort_threads;

/// With this many stretches for each block, the last one keeps the others waiting for a sixth of the time at
/// most.
inline constexpr int stretches_per_block = 6;

}  // namespace sort::tuning
PPRIM_END_DETAIL
