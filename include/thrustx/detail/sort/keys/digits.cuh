// Digits are laid over the bits that decide the keys' order, so the other bits cost nothing.
#pragma once

#include <thrustx/detail/sort/branch.cuh>
#include <thrustx/detail/sort/keys/key_codec.cuh>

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

/// Removes the highest digit from `bits`, and returns its shift. The last may overlap the one before.
template <class Word>
PPRIM_DEVICE int take_highest_digit(Word& bits) {
  const int shift = max(bit_length(bits) - digit_bits, 0);
  bits &= bits_below<Word>(shift);
  return shift;
}

/// The same, but the digit leaps over the first gap in `bits`. Letters so take 6 digits in place of 8.
template <class Codec, class Word>
PPRIM_DEVICE digit_place take_highest_split_digit(Word& bits) {
  const int top = bit_length(bits);
  const int gap_top = bit_length(static_cast<Word>(~bits & bits_below<Word>(top)));
  const int low_width = digit_bits - (top - gap_top);
  const int below_gap = bit_length(static_cast<Word>(bits & bits_below<Word>(gap_top)));
  if (!digit_place::may_split<Codec> || top <= digit_bits || low_width <= 0 || below_gap == 0)
    return digit_place::at(take_highest_digit(bits));
  hw::mark<branch::split_digit>();
  const int shift = max(below_gap - low_width, 0);
  bits &= bits_below<Word>(shift);
  return {shift, top - digit_bits, low_bits(low_width)};
}

/// The same from below, without a leap. The digit stays within a key of `KeyBytes`, even if it then overlaps
/// the one before.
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

}  // namespace sort
PPRIM_END_DETAIL
