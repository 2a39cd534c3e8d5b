// Which digits the hybrid radix sort passes over, and whether a local sort follows.
#pragma once

#include <thrustx/detail/sort/keys/digits.cuh>
#include <thrustx/detail/sort/radix/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The passes over one big segment.
struct digit_plan {
  // The highest digit comes first, so the passes take them in reverse. Keys whose digits may be split have
  // at most 8, and keep the `high_shift`s in the other half, so that a list entry needs no more scratch.
  u8 shifts[sizeof(u128)];
  u8 low_masks[sizeof(u64)];
  u8 passes;
  bool sorts_locally;  // whether they leave buckets, for a local sort
  bool copies_home;    // whether a copy follows, since they leave the sorted pairs on the spare side

  [[nodiscard]] PPRIM_DEVICE int steps() const { return passes + (copies_home ? 1 : 0); }

  template <class Codec>
  [[nodiscard]] PPRIM_DEVICE digit_place place_of(int digit) const {
    if (!digit_place::may_split<Codec>) return digit_place::at(shifts[digit]);
    return {shifts[digit], shifts[sizeof(u64) + digit], low_masks[digit]};
  }

  /// Keys that agree from this bit up share a bucket.
  [[nodiscard]] PPRIM_DEVICE int bucket_shift() const { return shifts[passes - 1]; }

  /// Passes over the `deciding` bits, for pairs that lie on `side`. Those below `split_shift` are left to a
  /// local sort if that is faster.
  template <class Codec, class Word>
  PPRIM_DEVICE void lay_over(Word deciding, int split_shift, u32 side) {
    int all = 0;
    int splitting = 1;
    bool leaps = false;
    for (Word left = deciding; left != 0; ++all) {
      if (left >> split_shift != 0) splitting = all + 1;
      const digit_place place = take_highest_split_digit<Codec>(left);
      set_place<Codec>(all, place);
      leaps |= place.high_shift != place.shift;
    }
    const bool ends_spare = (all + side) % 2 != 0;
    sorts_locally = splitting < all && splitting * tuning::pass_cost + tuning::local_sort_cost <
                                           all * tuning::pass_cost + (ends_spare ? tuning::copy_cost : 0);
    passes = static_cast<u8>(sorts_locally ? splitting : all);
    copies_home = !sorts_locally && ends_spare;

    // Where all digits are passed over, they are laid from below. Spare bits then fall to the highest, which
    // so has few values and a quick pass. As many digits as bytes cover whatever the sample has missed.
    constexpr int key_bytes = sizeof(typename Codec::word);
    if (sorts_locally || (leaps && all < key_bytes)) return;
    if (all == key_bytes) deciding = ~Word{0};
    while (all > 0) set_place<Codec>(--all, digit_place::at(take_lowest_digit<key_bytes>(deciding)));
  }

  template <class Codec, class Word>
  [[nodiscard]] PPRIM_DEVICE bool covers(Word deciding) const {
    // The last digit may reach up into a gap of the one before, but would give a bit there too little weight.
    auto below = ~Word{0};
    for (int i = 0; i < passes; ++i) {
      deciding &= ~(place_of<Codec>(i).template mask<Word>() & below);
      below = bits_below<Word>(shifts[i]);
    }
    return (sorts_locally ? deciding >> bucket_shift() : deciding) == 0;
  }

 private:
  template <class Codec>
  PPRIM_DEVICE void set_place(int digit, const digit_place& place) {
    shifts[digit] = static_cast<u8>(place.shift);
    if constexpr (digit_place::may_split<Codec>) {
      shifts[sizeof(u64) + digit] = static_cast<u8>(place.high_shift);
      low_masks[digit] = static_cast<u8>(place.low_mask);
    }
  }
};

}  // namespace sort
PPRIM_END_DETAIL
