// Where blocks post the carries of their tiles, and how a block joins those before its own.
//
// No block builds on another's partial result: each reads every tile's own carry once, and joins them in
// fixed groups. So the order of additions never depends on timing, and no chain of waits forms.
#pragma once

#include <thrustx/detail/call/scratch_plan.hpp>
#include <thrustx/detail/gpu/claims.cuh>
#include <thrustx/detail/scan/carry.cuh>
#include <thrustx/detail/scan/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// A word holds the call's epoch, the carry's state and 32 bits of its sum, so it needs no clearing or fence.
template <class Carry>
class board {
  using sum_type = typename Carry::sum_type;
  static constexpr bool sum_in_words = sizeof(sum_type) <= tuning::largest_tagged_sum_bytes;
  static constexpr int words_per_tile = sum_in_words ? words_of<sum_type>::count : 1;

  static constexpr int claim_words =
      tuning::threads<u8>;  // words at the start: a short scan has no more tiles

 public:
  /// The words of one tile, as they were last seen.
  struct entry {
    u64 word[words_per_tile];
  };

  board() = default;
  board(scratch_plan& scratch, std::size_t tiles)
      : words_(scratch.take_tagged_words(claim_words +
                                         round_up(tiles, tuning::tiles_per_group) * words_per_tile)),
        wide_sums_(scratch.take<sum_type>(sum_in_words ? 0 : tiles)),
        epoch_(scratch.epoch()) {}

  /// For one thread.
  PPRIM_DEVICE void post(u32 tile, const Carry& total) const {
    const u64 tag = u64{epoch_ << Carry::state_bits | total.state} << 32;
    if constexpr (sum_in_words) {
      const words_of<sum_type> sum(total.sum);
      PPRIM_UNROLL()
      for (int i = 0; i < words_per_tile; ++i) hw::post(word_at(tile, i), tag | sum.word[i]);
    } else {
      memcpy(static_cast<void*>(wide_sums_ + tile), static_cast<const void*>(&total.sum), sizeof(sum_type));
      hw::fence();
      hw::post(word_at(tile, 0), tag);
    }
  }

  [[nodiscard]] PPRIM_DEVICE claims tiles() const {
    return {words_, u64{epoch_} << (32 + Carry::state_bits)};
  }

  [[nodiscard]] PPRIM_DEVICE entry look(u32 tile) const {
    entry seen;
    PPRIM_UNROLL()
    for (int i = 0; i < words_per_tile; ++i) seen.word[i] = hw::peek(word_at(tile, i));
    return seen;
  }

  [[nodiscard]] PPRIM_DEVICE bool is_posted(const entry& seen) const {
    bool posted = true;
    PPRIM_UNROLL()
    for (const u64 word : seen.word) posted &= word >> (32 + Carry::state_bits) == epoch_;
    return posted;
  }

  /// The tile's carry. If it was not yet in `seen`, this waits for it.
  [[nodiscard]] PPRIM_DEVICE Carry await(u32 tile, entry seen) const {
    while (!is_posted(seen)) {
      hw::spin();
      seen = look(tile);
    }
    Carry total;
    total.state =
        Carry::may_cut ? static_cast<u32>(seen.word[0] >> 32) & low_bits(Carry::state_bits) : Carry::filled;
    if constexpr (sum_in_words) {
      words_of<sum_type> sum;
      PPRIM_UNROLL()
      for (int i = 0; i < words_per_tile; ++i) sum.word[i] = static_cast<u32>(seen.word[i]);
      sum.copy_to(total.sum);
    } else {
      hw::fence();
      memcpy(static_cast<void*>(&total.sum), static_cast<const void*>(wide_sums_ + tile), sizeof(sum_type));
    }
    return total;
  }

 private:
  // A group's first words lie together, then its second ones, so that a warp reads whole lines.
  [[nodiscard]] PPRIM_DEVICE u64* word_at(u32 tile, int word) const {
    constexpr u32 group = tuning::tiles_per_group;
    return words_ + claim_words + (std::size_t{tile / group} * words_per_tile + word) * group + tile % group;
  }

  u64* words_ = nullptr;
  sum_type* wide_sums_ = nullptr;
  u32 epoch_ = 0;
};

/// One block's progress through the board. All its threads hold the same.
template <class Carry, int Warps>
class board_reader {
  // Two groups for each warp let one round trip cover the tiles that all other blocks drew meanwhile.
  static constexpr int groups_per_warp =
      sizeof(Carry::sum) <= tuning::largest_tagged_sum_bytes && Warps <= 8 ? 2 : 1;

 public:
  static constexpr int groups_per_round = Warps * groups_per_warp;

  /// The carry of all tiles before `tile`, which never decreases from call to call. `groups` is shared memory
  /// for `groups_per_round` carries; a block barrier must lie between two calls.
  template <class Op>
  PPRIM_DEVICE Carry before(u32 tile, const board<Carry>& posted, Op& op, Carry* groups) {
    for (;;) {
      typename board<Carry>::entry seen[groups_per_warp] = {};
      PPRIM_UNROLL()
      for (int turn = 0; turn < groups_per_warp; ++turn) {
        if (tile_of(turn) < tile) seen[turn] = posted.look(tile_of(turn));
      }
      PPRIM_UNROLL()
      for (int turn = 0; turn < groups_per_warp; ++turn) {
        if (tile_of(turn) - lane_index() >= tile) break;
        Carry mine;
        if (tile_of(turn) < tile) mine = posted.await(tile_of(turn), seen[turn]);
        mine = join_lanes(op, mine);
        if (lane_index() == warp_size - 1) groups[turn * Warps + warp_index()] = mine;
      }
      hw::sync_block();
      const int whole =
          static_cast<int>(min<u32>((tile - joined_tiles_) / tuning::tiles_per_group, groups_per_round));
      joined_ = join_all<groups_per_round>(op, joined_, groups, whole);
      joined_tiles_ += whole * tuning::tiles_per_group;
      if (joined_tiles_ == tile) return joined_;
      if (whole < groups_per_round) return scan::join(op, joined_, groups[whole]);
      hw::sync_block();
    }
  }

 private:
  [[nodiscard]] PPRIM_DEVICE u32 tile_of(int turn) const {
    return joined_tiles_ + turn * Warps * warp_size + hw::thread_index();
  }

  Carry joined_;
  u32 joined_tiles_ = 0;  // whole groups only
};

}  // namespace scan
PPRIM_END_DETAIL
