// Orders a block's keys digit by digit, however they crowd together, or by merging if that would take
// too many digits. Only their indices move.
#pragma once

#include <thrustx/detail/sort/block/digit_counts.cuh>
#include <thrustx/detail/sort/block/merge_order.cuh>
#include <thrustx/detail/sort/block/row_swizzle.cuh>
#include <thrustx/detail/sort/block/tuning.cuh>
#include <thrustx/detail/sort/keys/digits.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// All pointers are to shared memory.
template <class Types, int Threads>
struct digit_order {
  using ordered = typename Types::ordered;
  static constexpr int warps = Threads / warp_size;

  typename Types::codec codec;
  pairs<Types> items;
  int count;
  u16* order;  // the result: where the items lie, in their sorted order
  u16* other_order;
  u32* counts;                              // for `digit_counts`
  u32* warp_totals;                         // a word for each warp
  deciding_bits<ordered, true>* warp_bits;  // the same
  ordered* warp_closest;
  row_swizzle swizzle{};

  /// No ordered key lies below `least` or above `greatest`.
  template <class Groups>
  PPRIM_DEVICE void sort(ordered least, ordered greatest, const Groups& groups, bool is_alone) {
    deciding_bits<ordered, true> found{};
    bool descends = false;
    PPRIM_UNROLL(2)
    for (int item = hw::thread_index(); item < count; item += Threads) {
      found.take(key_in(item) ^ key_in(0));
      descends |= key_in(item) < key_in(max(item - 1, 0));
      order[item] = static_cast<u16>(item);
    }
    if (!hw::sync_block_any(descends)) return hw::mark<branch::block_finds_sorted>();
    found = block_union<Threads>(found, warp_bits);
    ordered differing = found.mask();
    hw::mark<branch::rank_by_digits>();

    // Subtracting the least key narrows a range that straddles a power of two, but fills gaps between fields.
    const ordered constant_low = bits_below<ordered>(lowest_bit(found.differing));
    least &= ~constant_low;
    const ordered in_range = bits_below<ordered>(bit_length(greatest - least)) & ~constant_low;
    const bool subtracts = digits_in(in_range) < digits_in(differing);
    const ordered base = subtracts ? least : 0;
    if (subtracts) differing = in_range;

    // The leading digits alone often leave only a few neighbours to swap. Where they do not, the guess costs
    // as much as all digits again, which no other block's work makes up for in a lone one.
    const int fewest_to_guess = tuning::usual_digits + (is_alone ? 1 : 0);
    const bool guesses = Groups::is_one && digits_in(differing) >= fewest_to_guess;
    ordered bits = guesses ? leading_bits(differing, base) : differing;
    if constexpr (sizeof(ordered) > sizeof(u32)) {
      if (digits_in(bits) > tuning::digits_per_merge(count)) return merge(groups);
    }
    bool restarts = Groups::is_one && is_alone && digits_in(differing) > 1;
    if (restarts) swizzle = row_swizzle::apply<Threads>(items, count);
    for (;; bits = differing, restarts = true) {
      if (restarts) {
        // Read in the order so far, periodic keys would put a warp's lanes in one bank.
        PPRIM_UNROLL(1)
        for (int item = hw::thread_index(); item < count; item += Threads)
          order[item] = static_cast<u16>(swizzle(item));
        hw::sync_block();
      }
      pass_over(bits, base, groups);
      if (bits == differing || transpose_neighbours()) return;
    }
  }

 private:
  [[nodiscard]] PPRIM_DEVICE ordered key_in(int place) const { return codec(items.keys[place]); }
  [[nodiscard]] PPRIM_DEVICE ordered key_at(int rank) const { return key_in(order[rank]); }

  template <class Groups>
  PPRIM_DEVICE void merge(const Groups& groups) {
    using list = index_list<Types, sizeof(ordered)>;
    const auto less = [ascending = codec](typename Types::key a, typename Types::key b) {
      return ascending(a) < ascending(b);
    };
    merge_order<Threads, list, decltype(less), true> lists{
        less, {items, order}, {items, other_order}, reinterpret_cast<u16*>(counts)};
    lists.sort(count, groups);
    order = lists.order.indices;
    hw::sync_block();
  }

  template <class Groups>
  PPRIM_DEVICE void pass_over(ordered bits, ordered base, const Groups& groups) {
    for (u32 group_bits = low_bits(index_bits(groups.groups())); bits != 0 || group_bits != 0;) {
      const bool of_key = Groups::is_one || bits != 0;
      const int shift =
          of_key ? take_lowest_digit<sizeof(ordered)>(bits) : take_lowest_digit<sizeof(u32)>(group_bits);
      const auto digit_of = [&](int rank) {
        return (of_key ? static_cast<u32>((key_at(rank) - base) >> shift)
                       : groups.number_of(order[rank]) >> shift) %
               digit_values;
      };
      order_by_digit<Threads, digit_bits>(
          digit_counts(counts, digit_values), count, warp_totals, digit_of,
          [&](int rank, u32 new_rank) { other_order[new_rank] = order[rank]; });
      ::cuda::std::swap(order, other_order);
    }
  }

  // The digits that tell apart sampled pairs of keys, with some bits to spare. All, unless that saves two.
  [[nodiscard]] PPRIM_DEVICE ordered leading_bits(ordered differing, ordered base) const {
    const int item = hw::thread_index() * count / Threads;
    const ordered own = key_in(item) - base;
    ordered closest = ~ordered{0};  // less 1, so that equal keys do not count
    PPRIM_UNROLL(4)
    for (int i = 1; i <= tuning::partners_per_thread; ++i) {
      const int other = item + i * count / (2 * tuning::partners_per_thread + 1);
      closest = min(closest, (own ^ (key_in(other < count ? other : other - count) - base)) - 1);
    }
    closest = warp_least(closest);
    if (lane_index() == 0) warp_closest[warp_index()] = closest;
    hw::sync_block();
    closest = warp_least(warp_closest[lane_index() % warps]) + 1;

    const int needed_from = max(bit_length(closest) - 1 - tuning::spare_leading_bits, 0);
    ordered rest = differing;
    do {
      take_highest_digit(rest);
    } while (rest >> needed_from != 0);
    return digits_in(rest) >= 2 ? differing & ~rest : differing;
  }

  // A few rounds of odd-even transposition. Returns whether no neighbours are left out of order.
  [[nodiscard]] PPRIM_DEVICE bool transpose_neighbours() const {
    hw::mark<branch::transposition>();
    int quiet_rounds = 0;
    for (int round = 0; round < tuning::most_transposition_rounds && quiet_rounds < 2; ++round) {
      bool swapped = false;
      PPRIM_UNROLL(2)
      for (int rank = 2 * hw::thread_index() + round % 2; rank + 1 < count; rank += 2 * Threads) {
        const u16 left = order[rank];
        const u16 right = order[rank + 1];
        if (key_in(left) <= key_in(right)) continue;
        order[rank] = right;
        order[rank + 1] = left;
        swapped = true;
      }
      quiet_rounds = hw::sync_block_any(swapped) ? 0 : quiet_rounds + 1;
    }
    if (quiet_rounds < 2) hw::mark<branch::transposition_gives_up>();
    return quiet_rounds == 2;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
