// The constants of the merge sort. `key` is a size in bytes.
#pragma once

#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

/// Small blocks, so that several on a multiprocessor load and store while others merge.
inline constexpr int merge_threads = 256;

/// The items that a thread merges: odd, so that threads meet in no bank, and as many as leave a tile's keys
/// within 30 KiB, and its pairs within what one block sorts on the smallest card. Beyond 15, the search for a
/// thread's share weighs too little to gain by.
PPRIM_HOST_DEVICE constexpr int merged_items(int key, int value) {
  return (clamp(min(120 / key, 248 / (key + value + 4)), 1, 15) - 1) | 1;
}

}  // namespace sort::tuning
PPRIM_END_DETAIL
