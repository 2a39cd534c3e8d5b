// Ranks a block's items by a digit, equal digits in their order.
#pragma once

#include <thrustx/detail/gpu/block.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Returns the count of the lane's digit before this row, plus the lanes below that have it too, and adds the
/// row to `counts`, which are the warp's own. No atomic is involved, since their order is not defined.
template <int Bits, class Count>
PPRIM_DEVICE u32 rank_row(Count* counts, u32 digit) {
  const u32 peers = hw::match_bits<Bits>(digit);
  const u32 rank = counts[digit] + count_bits(peers & lanes_below());
  hw::sync_warp();
  if (peers >> lane_index() == 1) counts[digit] = static_cast<Count>(rank + 1);
  hw::sync_warp();
  return rank;
}

/// Each warp ranks consecutive rows of 32 items. The calls come in the order in which they stand here.
template <int Threads, int Items, int Bits>
class stable_ranker {
 public:
  static constexpr int digits = 1 << Bits;
  static constexpr int shared_bytes = Threads / warp_size * digits * sizeof(u16);

  /// `warp_totals` is shared memory for a word for each warp.
  PPRIM_DEVICE stable_ranker(int count, void* shared, u32* warp_totals)
      : count_(count),
        rows_(divide_up(count, Threads)),
        pairs_(static_cast<u32*>(shared)),
        warp_totals_(warp_totals) {}

  /// Calls `visit(i, item)` for each of the warp's rows, in lanes past the count too.
  template <class Visit>
  PPRIM_DEVICE void for_each_row(Visit visit) const {
    const int first = warp_index() * rows_ * warp_size;
    const int rows = lesser(rows_, divide_up(count_ - first, warp_size));
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) {
      if (i >= rows) break;
      visit(i, first + i * warp_size + lane_index());
    }
  }

  PPRIM_DEVICE void clear() const {
    PPRIM_UNROLL()
    for (int i = 0; i < digits / 2; i += warp_size) pairs_[warp_index() * digits / 2 + i + lane_index()] = 0;
    hw::sync_warp();
  }

  /// Within `for_each_row`: the digit and the item's rank within the warp, in `Bits + 9` bits.
  [[nodiscard]] PPRIM_DEVICE u32 count(int item, u32 digit) const {
    static_assert(Items * warp_size <= 1 << 9);
    if (item >= count_) digit = digits - 1;
    return rank_row<Bits>(own(), digit) << Bits | digit;
  }

  /// Turns the counts into starts. One thread adds two digits at once.
  PPRIM_DEVICE void accumulate() const {
    hw::sync_block();
    const int warps = divide_up(count_, rows_ * warp_size);
    const bool adds = hw::thread_index() < digits / 2;
    u32* const column = pairs_ + hw::thread_index();
    u32 totals = 0;
    u32 before = 0;
    if (adds) {
      PPRIM_UNROLL(8)
      for (int warp = 0; warp < warps; ++warp) totals += column[warp * digits / 2];
      const u32 both = (totals & 0xffff) + (totals >> 16);
      before = warp_sums(both) - both;
      if (lane_index() == warp_size - 1) warp_totals_[warp_index()] = before + both;
    }
    hw::sync_block();
    if (adds) {
      before += sum_of_first(warp_totals_, warp_index());
      u32 starts = before | (before + totals) << 16;
      PPRIM_UNROLL(8)
      for (int warp = 0; warp < warps; ++warp) {
        const u32 counts = column[warp * digits / 2];
        column[warp * digits / 2] = starts;
        starts += counts;
      }
    }
    hw::sync_block();
  }

  /// The rank within the block, from what `count` returned.
  [[nodiscard]] PPRIM_DEVICE u32 rank(u32 counted) const {
    return own()[counted % digits] + (counted >> Bits);
  }

  /// How many items have a lower digit.
  [[nodiscard]] PPRIM_DEVICE u32 start(int digit) const {
    return reinterpret_cast<const u16*>(pairs_)[digit];
  }

 private:
  [[nodiscard]] PPRIM_DEVICE u16* own() const {
    return reinterpret_cast<u16*>(pairs_) + warp_index() * digits;
  }

  int count_;
  int rows_;
  u32* pairs_;  // of 16-bit counts, a row for each warp
  u32* warp_totals_;
};

}  // namespace sort
PPRIM_END_DETAIL
