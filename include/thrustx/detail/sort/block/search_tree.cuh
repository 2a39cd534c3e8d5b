// A complete binary search tree in shared memory, in Eytzinger's layout: level by level from index 1, so that
// the nodes of a level lie in different banks. The nodes' contents are the caller's.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// With `Unrolled` levels or fewer, the descent has no loop; 0 keeps the code small instead.
template <int Unrolled, int FewestLevels = 0>
struct search_tree {
  int levels;

  /// The node for the key that has `rank` lesser ones in the tree.
  [[nodiscard]] PPRIM_DEVICE u32 node_of(u32 rank) const {
    PPRIM_ASSERT(rank + 1 < 1U << levels);
    return ((1U << levels) + rank + 1) >> (lowest_bit(rank + 1) + 1);
  }

  /// Sets `places[i]` to the number of nodes for which `is_before(node, i)`. The searches go side by side, so
  /// that their latencies overlap.
  template <int Batch, class IsBefore>
  PPRIM_DEVICE void search(u32 (&places)[Batch], IsBefore is_before) const {
    PPRIM_ASSERT(levels >= FewestLevels && (Unrolled == 0 || levels <= Unrolled));
    PPRIM_UNROLL()
    for (u32& node : places) node = 1;
    PPRIM_UNROLL(Unrolled > 0 ? Unrolled : 1)
    for (int level = 0; level < (Unrolled > 0 ? Unrolled : levels); ++level) {
      if (level >= FewestLevels && level >= levels) break;
      PPRIM_UNROLL()
      for (int i = 0; i < Batch; ++i) places[i] = 2 * places[i] + (is_before(places[i], i) ? 1 : 0);
    }
    PPRIM_UNROLL()
    for (u32& node : places) node -= 1U << levels;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
