// What both sorts within a block are told: their room, and the groups that they sort apart.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// What a block's shared memory holds.
struct block_room {
  int capacity;  // in items
  int digits;    // that the warps can count; the same words serve as bins
};

/// Groups are runs of two items or more, which are sorted apart in one go.
struct group {
  u32 start;
  u32 end;
};

struct one_group {
  static constexpr bool is_one = true;

  PPRIM_DEVICE static int groups() { return 1; }
  PPRIM_DEVICE static u32 number_of(int /*item*/) { return 0; }
};

}  // namespace sort
PPRIM_END_DETAIL
