// The constants of the rank sort. "Measured" means on an H100 or H200.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

/// A slice has 31 to 127 keys. In planting its tree, the lanes that share a key must be of one warp, and at
/// 127 each lane already makes 32 comparisons.
inline constexpr int slice_threads = 512;
inline constexpr int fewest_slice_levels = 5;
inline constexpr int most_slice_levels = 7;

/// Each block looks at all keys. Measured: at this many full slices, the sample sort is as fast on uniform
/// keys. At half as many, it takes 1.3 times as long, and twice as long on skewed keys.
inline constexpr int most_slices = 132;

/// Rows by several fields are ranked in runs. A row's work within its run grows with their length, and that
/// in the others with their number. Measured, between 1,024 and 4,096 rows to a run.
constexpr int ranked_run_items(int length) {
  return length <= 8192 ? length : length <= 20'000 ? 2048 : 4096;
}

/// Measured: beyond this, packing a key of so many bytes is faster. One of over 16 may need several rounds.
constexpr std::size_t most_ranked_rows_per_multiprocessor(int key) { return key <= 16 ? 340 : 600; }

/// A block looks this often for a claim before it doubts that the slice's block has started. The round trips
/// add up to several times the microsecond within which the blocks of a launch start on an idle card.
inline constexpr int slice_patience = 16;

}  // namespace sort::tuning
PPRIM_END_DETAIL
