// The look-back: how a block joins the carries of the tiles before its own.
//
// Unlike a decoupled look-back, no block builds on another's prefix: each reads every tile's own carry once,
// and joins them in fixed groups. So the order of additions never depends on timing, and no chain of waits
// forms.
#pragma once

#include <thrustx/detail/scan/tile_status.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// One block's progress through the tile status. All its threads hold the same.
template <class Carry, int Warps>
class look_back {
  // Two groups for each warp let one round trip cover the tiles that all other blocks drew meanwhile.
  static constexpr int groups_per_warp =
      sizeof(typename Carry::sum_type) <= tuning::largest_register_item_bytes ? 2 : 1;

 public:
  static constexpr int groups_per_round = Warps * groups_per_warp;
  static_assert(groups_per_round <= warp_size);

  /// A thread's words of one round.
  struct round {
    typename tile_status<Carry>::entry seen[groups_per_warp];
  };

  /// Starts the loads of the first round of `before(tile)`, and does not wait for them.
  [[nodiscard]] PPRIM_DEVICE round look(u32 tile, const tile_status<Carry>& status) const {
    round own{};
    PPRIM_UNROLL()
    for (int turn = 0; turn < groups_per_warp; ++turn) {
      if (tile_of(turn) < tile) own.seen[turn] = status.look(tile_of(turn));
    }
    return own;
  }

  /// The carry of all tiles before `tile`, which never decreases from call to call. `groups` is shared memory
  /// for `groups_per_round` carries; a block barrier must lie between two calls.
  template <class Op>
  PPRIM_DEVICE Carry before(u32 tile, const tile_status<Carry>& status, Op& op, Carry* groups) {
    return before(tile, status, op, groups, look(tile, status));
  }

  template <class Op>
  PPRIM_DEVICE Carry before(u32 tile, const tile_status<Carry>& status, Op& op, Carry* groups, round own) {
    PPRIM_ASSERT(tile >= joined_tiles_);
    for (;; own = look(tile, status)) {
      PPRIM_UNROLL()
      for (int turn = 0; turn < groups_per_warp; ++turn) {
        if (tile_of(turn) - lane_index() >= tile) break;
        Carry mine;
        if (tile_of(turn) < tile) mine = status.await(tile_of(turn), own.seen[turn]);
        mine = join_group(op, mine);
        if (lane_index() == warp_size - 1) detail::construct(groups + turn * Warps + warp_index(), mine);
      }
      hw::sync_block();
      const int whole =
          static_cast<int>(min<u32>((tile - joined_tiles_) / tuning::tiles_per_group, groups_per_round));
      joined_ = scan::join_all<groups_per_round>(op, joined_, groups, whole);
      joined_tiles_ += whole * tuning::tiles_per_group;
      if (joined_tiles_ == tile) return joined_;
      if (whole < groups_per_round) return scan::join(op, joined_, groups[whole]);
      hw::sync_block();
    }
  }

 private:
  // In the last lane. Runs are mostly shorter than a tile, and then the group's last tile has all of its sum.
  template <class Op>
  PPRIM_DEVICE static Carry join_group(Op& op, Carry mine) {
    if constexpr (Carry::counts && Carry::may_cut) {
      if (hw::ballot(mine.is_cut()) >> (warp_size - 1) != 0) {
        mine.count = hw::warp_add(static_cast<u32>(mine.count));
        return mine;
      }
    }
    return scan::join_lanes(op, mine);
  }

  [[nodiscard]] PPRIM_DEVICE u32 tile_of(int turn) const {
    return joined_tiles_ + turn * Warps * warp_size + hw::thread_index();
  }

  Carry joined_;
  u32 joined_tiles_ = 0;  // whole groups only
};

}  // namespace scan
PPRIM_END_DETAIL
