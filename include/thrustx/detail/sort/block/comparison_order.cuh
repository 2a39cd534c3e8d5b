// Orders a block's keys by counting, for each, those of its group that come after it: Knuth's "comparison
// counting" (TAOCP, section 5.2). Its time grows with the square of a group, but does not depend on the keys.
#pragma once

#include <thrustx/detail/sort/block/block_room.cuh>
#include <thrustx/detail/sort/block/tuning.cuh>
#include <thrustx/detail/sort/keys/pairs.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// A thread ranks a share of one group: a few neighbours, so that one load serves several comparisons. All
/// pointers are to shared memory.
template <class Types, int Threads>
struct comparison_order {
  using words = words_of<typename Types::ordered>;
  static constexpr int share_items = tuning::compared_at_once(Types::key_bytes);

  typename Types::codec codec;
  const typename Types::key* keys;
  int count;
  u16* order;           // the result: the items, in their sorted order
  u16* group_of_share;  // room for a number for each item

  /// Ends with a block barrier.
  template <class Groups>
  PPRIM_DEVICE void sort([[maybe_unused]] const Groups& groups) const {
    hw::mark<branch::rank_by_comparing>();
    const int shares = first_share_of(groups.groups(), count);
    if constexpr (Groups::is_one) {
      // One group is short, and would leave most threads idle. Spare lanes repeat the last share.
      constexpr int lanes = tuning::lanes_for_lone_share;
      PPRIM_UNROLL(1)
      for (int task = hw::thread_index(); task - lane_index() < shares * lanes; task += Threads)
        rank_share<lanes>(0, count, min(task / lanes, shares - 1) * share_items, task < shares * lanes);
    } else {
      list_shares(groups);
      PPRIM_UNROLL(1)
      for (int share = hw::thread_index(); share < shares; share += Threads) {
        const int number = group_of_share[share];
        const group in = groups.at(number);
        const u32 first = in.start + (share - first_share_of(number, in.start)) * share_items;
        if (first < in.end) rank_share<1>(in.start, in.end, first, true);
      }
    }
    hw::sync_block();
  }

 private:
  // It allows each group before the most padding, which spares a scan. So a group's last share may be empty.
  PPRIM_DEVICE static int first_share_of(u32 number, u32 start) {
    return static_cast<int>((start + number * (share_items - 1)) / share_items);
  }

  template <class Groups>
  PPRIM_DEVICE void list_shares(const Groups& groups) const {
    PPRIM_UNROLL(1)
    for (int number = hw::thread_index(); number < groups.groups(); number += Threads) {
      const group in = groups.at(number);
      PPRIM_UNROLL(1)
      for (int share = first_share_of(number, in.start); share < first_share_of(number + 1, in.end); ++share)
        group_of_share[share] = static_cast<u16>(number);
    }
    hw::sync_block();
  }

  // Padding has the last key and comes last, so it is after every item.
  PPRIM_DEVICE void load(words (&share)[share_items], int first, int items) const {
    PPRIM_UNROLL()
    for (int i = 0; i < share_items; ++i)
      share[i] = words(codec(i == 0 || i < items ? (keys + first)[i] : codec.last_key()));
  }

  // `Lanes` neighbouring lanes have the same share, of the group from `start` to `end`. Equal keys go by
  // their positions.
  template <int Lanes>
  PPRIM_DEVICE void rank_share(int start, int end, int first, bool writes) const {
    words own[share_items];
    load(own, first, end - first);
    u32 later[share_items] = {};

    // All threads of a group take as many turns, and each steps over its own share. Only the first turn can
    // meet padding.
    const int lane = lane_index() % Lanes;
    const int last_share = start + ((end - start - 1) & -share_items);
    int turn = last_share - (lane + 1) * share_items;
    const auto other = [&] { return turn < first ? turn : turn + share_items; };
    words theirs[share_items];
    if (turn >= start) load(theirs, other(), end - other());
    PPRIM_UNROLL(1)
    while (turn >= start) {
      PPRIM_UNROLL()
      for (int i = 0; i < share_items; ++i) {
        PPRIM_UNROLL()
        for (const words& each : theirs)
          hw::count_if_greater(each.word, turn + 1, own[i].word, first, later[i]);
      }
      turn -= Lanes * share_items;
      if (turn < start) break;
      load(theirs, other(), share_items);
    }

    u16* const last_place = order + last_share + share_items - 1;
    PPRIM_UNROLL()
    for (int i = 0; i < share_items; ++i) {
      PPRIM_UNROLL()
      for (int lanes = 1; lanes < Lanes; lanes *= 2) later[i] += hw::shuffle(later[i], lane_index() ^ lanes);
      PPRIM_UNROLL()
      for (int j = 0; j < share_items; ++j) {
        if (j != i) hw::count_if_greater(own[j].word, j > i ? 1 : 0, own[i].word, 0, later[i]);
      }
      if (writes && lane == i % Lanes && (i == 0 || first + i < end))
        *(last_place - later[i]) = static_cast<u16>(first + i);
    }
  }
};

}  // namespace sort
PPRIM_END_DETAIL
