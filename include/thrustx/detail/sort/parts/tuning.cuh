// The constants of merging sorted parts. `key` is a size in bytes.
#pragma once

#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

/// Small blocks, so that several on a multiprocessor load and store while others merge.
inline constexpr int merge_threads = 256;

/// The items that a thread merges: odd, so that threads meet in no bank, and as many as leave a tile's keys
/// within 30 KiB. That is no fewer than Thrust's merge sort takes, so the table of tiles is no longer than
/// its.
PPRIM_HOST_DEVICE constexpr int merged_items(int key) { return (clamp(120 / key, 1, 17) - 1) | 1; }

}  // namespace sort::tuning
PPRIM_END_DETAIL
