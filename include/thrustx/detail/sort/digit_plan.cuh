// Which digits to sort by. Digits are laid over the bits that decide, so the other bits cost nothing.
#pragma once

#include <thrustx/detail/sort/key_traits.cuh>
#include <thrustx/detail/sort/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Word>
PPRIM_DEVICE Word bits_below(int shift) {
  return shift < 8 * static_cast<int>(sizeof(Word)) ? (Word{1} << shift) - 1 : ~Word{0};
}

/// Collects the bits that decide the order of some keys. A bit decides nothing if it is the same in all, or
/// follows from the bit above it, as in small numbers of both signs, or small ones among marks of all ones.
template <class Word, bool IsWide = (sizeof(Word) > sizeof(u32))>
struct deciding_bits {
  Word differing;
  Word independent;

  /// Takes the bits in which a key differs from one that is the same for all.
  PPRIM_DEVICE void take(Word difference) {
    differing |= difference;
    independent |= difference ^ difference >> 1;
  }

  [[nodiscard]] PPRIM_DEVICE Word mask() const { return differing & independent; }
};

/// In 32 bits, those that follow the one above seldom add up to a digit, and looking for them costs more.
template <class Word>
struct deciding_bits<Word, false> {
  Word differing;

  PPRIM_DEVICE void take(Word difference) { differing |= difference; }
  [[nodiscard]] PPRIM_DEVICE Word mask() const { return differing; }
};

/// Removes the highest digit from `bits`, and returns its shift.
template <class Word>
PPRIM_DEVICE int take_highest_digit(Word& bits) {
  const int shift = max(bit_length(bits) - digit_bits, 0);
  bits &= bits_below<Word>(shift);
  return shift;
}

/// The same from below. The digit stays within a key of `KeyBytes`, even if it then overlaps the one before.
template <int KeyBytes, class Word>
PPRIM_DEVICE int take_lowest_digit(Word& bits) {
  const int shift = min(lowest_bit(bits), 8 * KeyBytes - digit_bits);
  bits &= ~bits_below<Word>(shift + digit_bits);
  return shift;
}

template <class Word>
PPRIM_DEVICE int digits_in(Word bits) {
  int digits = 0;
  for (; bits != 0; ++digits) take_highest_digit(bits);
  return digits;
}

/// The passes over one big segment.
struct digit_plan {
  u8 shifts[sizeof(u128)];  // the highest digit first, so the passes take them in reverse
  u8 passes;
  bool finishes;     // whether they leave buckets, for a finish in shared memory
  bool copies_home;  // whether a copy follows, since they leave the sorted pairs on the spare side

  [[nodiscard]] PPRIM_DEVICE int steps() const { return passes + (copies_home ? 1 : 0); }

  /// Keys that agree from this bit up share a bucket.
  [[nodiscard]] PPRIM_DEVICE int bucket_shift() const { return shifts[passes - 1]; }

  /// Passes over the `deciding` bits, for pairs that lie on `side`. Those below `split_shift` are left to a
  /// finish if that is faster.
  template <class Word>
  PPRIM_DEVICE void lay_over(Word deciding, int split_shift, u32 side) {
    int all = 0;
    int splitting = 1;
    for (; deciding != 0; ++all) {
      if (deciding >> split_shift != 0) splitting = all + 1;
      shifts[all] = static_cast<u8>(take_highest_digit(deciding));
    }
    const bool ends_spare = (all + side) % 2 != 0;
    finishes = splitting < all && splitting * tuning::pass_cost + tuning::finish_cost <
                                      all * tuning::pass_cost + (ends_spare ? tuning::copy_cost : 0);
    passes = static_cast<u8>(finishes ? splitting : all);
    copies_home = !finishes && ends_spare;
  }

  template <class Word>
  [[nodiscard]] PPRIM_DEVICE bool covers(Word deciding) const {
    for (int i = 0; i < passes; ++i) deciding &= ~(Word{digit_values - 1} << shifts[i]);
    return (finishes ? deciding >> bucket_shift() : deciding) == 0;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
