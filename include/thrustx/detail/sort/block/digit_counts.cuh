// Ranks a block's items by a digit, equal digits in their order. Each warp takes consecutive rows of 32.
#pragma once

#include <thrustx/detail/gpu/block.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Where a lane stands among those of its warp that have the same digit.
struct peer_place {
  u32 before;
  bool is_last;

  template <int Bits>
  PPRIM_DEVICE static peer_place of(u32 digit) {
    const u32 peers = hw::match_bits<Bits>(digit);
    return {static_cast<u32>(count_bits(peers & lanes_below())), (peers & lanes_above()) == 0};
  }
};

/// One count for each warp and digit, in shared memory. The calls come in the order in which they stand here.
class digit_counts {
 public:
  /// `digits` is a multiple of 32, and at most the number of threads.
  PPRIM_DEVICE digit_counts(u32* counts, int digits)
      : counts_(counts), own_(counts + warp_index() * digits), digits_(digits) {
    PPRIM_ASSERT(digits % warp_size == 0);
  }

  PPRIM_DEVICE void clear() const {
    PPRIM_UNROLL(8)
    for (int digit = 0; digit < digits_; digit += warp_size) own_[digit + lane_index()] = 0;
    hw::sync_warp();
  }

  PPRIM_DEVICE void count(u32 digit) const {
    PPRIM_ASSERT(digit < static_cast<u32>(digits_));
    hw::atomic_add(own_ + digit, 1U);
  }

  /// Turns the counts of the first `warps` warps into starts. Thread `d` passes the count of digit `d` to
  /// `counted` as early as it can, and gets back the number of items with a lower digit.
  template <class Counted>
  PPRIM_DEVICE u32 accumulate(int warps, u32* warp_totals, Counted counted) const {
    hw::sync_block();
    const bool has_digit = hw::thread_index() < digits_;
    u32* const column = counts_ + hw::thread_index();
    u32 start = 0;
    if (has_digit) {
      u32 total = 0;
      PPRIM_UNROLL(16)
      for (int warp = 0; warp < warps; ++warp) total += column[warp * digits_];
      counted(total);
      start = warp_sums(total) - total;
      if (lane_index() == warp_size - 1) warp_totals[warp_index()] = start + total;
    }
    hw::sync_block();
    if (has_digit) {
      start += sum_of_first(warp_totals, warp_index());
      // Loads go in batches, or each would wait for the store before it.
      constexpr int batch = 8;
      u32 next = start;
      for (int first = 0; first < warps; first += batch) {
        u32 in_warp[batch];
        PPRIM_UNROLL()
        for (int i = 0; i < batch; ++i) in_warp[i] = column[(first + i) * digits_];
        PPRIM_UNROLL()
        for (int i = 0; i < batch; ++i) {
          column[(first + i) * digits_] = next;
          next += in_warp[i];
        }
      }
    }
    hw::sync_block();
    return start;
  }

  /// For the warp's next row. No atomic is involved, since their order is not defined.
  [[nodiscard]] PPRIM_DEVICE u32 rank(u32 digit, const peer_place& among) const {
    const u32 rank = own_[digit] + among.before;
    hw::sync_warp();
    if (among.is_last) own_[digit] = rank + 1;
    hw::sync_warp();
    return rank;
  }

 private:
  u32* counts_;
  u32* own_;
  int digits_;
};

/// All steps, for items that are read from shared memory. It calls `place(item, rank)` for each, and returns
/// what `accumulate` does.
template <int Threads, int Bits, class Digit, class Place>
PPRIM_DEVICE u32 order_by_digit(const digit_counts& counts, int count, u32* warp_totals, Digit digit_of,
                                Place place) {
  const int per_warp = divide_up(count, 2 * Threads) * 2 * warp_size;
  const int first = warp_index() * per_warp;
  const int end = min(first + per_warp, count);
  counts.clear();
  PPRIM_UNROLL(1)
  for (int item = first + lane_index(); item < end; item += 2 * warp_size) {
    const u32 digits[] = {digit_of(item), digit_of(min(item + warp_size, end - 1))};
    counts.count(digits[0]);
    if (item + warp_size < end) counts.count(digits[1]);
  }
  const u32 start = counts.accumulate(Threads / warp_size, warp_totals, [](u32 /*total*/) {});

  // Rows go in pairs, so that their latencies overlap. Lanes past the end repeat the warp's last item: they
  // come after it, so they disturb nothing.
  PPRIM_UNROLL(1)
  for (int item = first + lane_index(); item - lane_index() < end; item += 2 * warp_size) {
    const int second = item + warp_size;
    const u32 digits[] = {digit_of(min(item, end - 1)), digit_of(min(second, end - 1))};
    const peer_place peers[] = {peer_place::of<Bits>(digits[0]), peer_place::of<Bits>(digits[1])};
    const u32 ranks[] = {counts.rank(digits[0], peers[0]), counts.rank(digits[1], peers[1])};
    if (item < end) place(item, ranks[0]);
    if (second < end) place(second, ranks[1]);
  }
  hw::sync_block();
  return start;
}

}  // namespace sort
PPRIM_END_DETAIL
