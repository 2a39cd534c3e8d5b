// The branches of the reduction that tests assert to have run. See `hw::mark`.
#pragma once

#include <thrustx/detail/namespace.cuh>

PPRIM_BEGIN_DETAIL
namespace reduce {

enum class branch {
  shares_by_items,
  whole_segments,
  lanes_for_segment,
  warp_for_segment,
  segment_across_blocks,
};

}  // namespace reduce
PPRIM_END_DETAIL
