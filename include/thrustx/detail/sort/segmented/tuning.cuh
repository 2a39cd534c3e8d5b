// The constants of the segmented sort.
#pragma once

#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

/// Blocks draw the segments in stretches of the merge path. Each stretch costs a search of the list, which
/// four items for each thread outweigh.
inline constexpr std::size_t shortest_stretch = 4 * bucket_sort_threads;

/// With more segments than items, most steps are empty segments. A turn over those is one round trip, and a
/// stretch's search and its sort take about eight. This many turns keep them to a fifth of the time.
inline constexpr std::size_t shortest_sparse_stretch = 32 * bucket_sort_threads;

/// With this many stretches for each block, the last one keeps the others waiting for a sixth of the time at
/// most.
inline constexpr int stretches_per_block = 6;

}  // namespace sort::tuning
PPRIM_END_DETAIL
