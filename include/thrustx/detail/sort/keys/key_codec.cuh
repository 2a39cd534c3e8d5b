// How a number becomes an unsigned word that ascends.
#pragma once

#include <thrustx/detail/sort/keys/key_traits.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <std::size_t Bytes>
using word_of_size = std::conditional_t<
    Bytes <= 1, u8,
    std::conditional_t<Bytes <= 2, u16,
                       std::conditional_t<Bytes <= 4, u32, std::conditional_t<Bytes <= 8, u64, u128>>>>;

/// A pass keeps a count for each warp and digit value in shared memory: 32 KiB for 8 bits.
inline constexpr int digit_bits = 8;
inline constexpr int digit_values = 1 << digit_bits;

/// Keys move as they are; only their order goes through this. Signedness and direction are run-time values,
/// so that all integers of one width share their kernels.
template <class Word, bool Floating>
struct key_codec {
  using word = Word;
  using ordered = std::conditional_t<(sizeof(Word) < sizeof(u32)), u32, Word>;
  static constexpr bool is_floating = Floating;
  static constexpr Word sign = Word{1} << (8 * sizeof(Word) - 1);

  Word flip;

  PPRIM_DEVICE ordered operator()(Word key) const {
    const auto flipped = static_cast<Word>(key ^ flip);
    if constexpr (Floating) {
      // From sign and magnitude to an offset from the middle, where the two zeros meet.
      return static_cast<Word>((flipped & sign) != 0 ? Word{0} - flipped : flipped | sign);
    } else {
      return flipped;
    }
  }

  /// The way back, for all keys but the negative zero.
  [[nodiscard]] PPRIM_DEVICE Word key_of(ordered ascending) const {
    const auto bits = static_cast<Word>(ascending);
    if constexpr (Floating) {
      if (bits == sign) return 0;
      return static_cast<Word>(((bits & sign) != 0 ? bits ^ sign : Word{0} - bits) ^ flip);
    } else {
      return static_cast<Word>(bits ^ flip);
    }
  }

  /// The key with the highest value in every digit.
  [[nodiscard]] PPRIM_DEVICE Word last_key() const {
    return static_cast<Word>((Floating ? sign - 1 : ~Word{0}) ^ flip);
  }
};

/// The stable order of two ordered keys, without a branch: equal ones go by their positions.
template <class Ordered>
PPRIM_DEVICE bool is_before(const Ordered& a, u32 a_position, const Ordered& b, u32 b_position) {
  if constexpr (std::is_same_v<Ordered, u32>) {
    return (u64{a} << 32 | a_position) < (u64{b} << 32 | b_position);
  } else {
    return (a < b) | ((a == b) & (a_position < b_position));
  }
}

/// Where a digit lies in a key. Its high bits may come from above a gap of bits that decide nothing.
struct digit_place {
  int shift;
  int high_shift;
  u32 low_mask;  // the bits that come by `shift`

  PPRIM_DEVICE static digit_place at(int shift) { return {shift, shift, digit_values - 1}; }

  /// In 32 bits, gaps seldom add up to a digit, and 128 are mostly packed. The gap that a sample finds in the
  /// exponents of floats holds the bits of their rare small values.
  template <class Codec>
  static constexpr bool may_split = sizeof(typename Codec::word) == sizeof(u64) && !Codec::is_floating;

  template <class Codec, class Word>
  [[nodiscard]] PPRIM_DEVICE u32 in(Word key) const {
    auto bits = static_cast<u32>(key >> shift);
    if constexpr (may_split<Codec>)
      bits = (bits & low_mask) | (static_cast<u32>(key >> high_shift) & ~low_mask);
    return bits % digit_values;
  }

  template <class Word>
  [[nodiscard]] PPRIM_DEVICE Word mask() const {
    return Word{low_mask} << shift | static_cast<Word>(digit_values - 1 - low_mask) << high_shift;
  }
};

/// One digit of a key's ordered form.
template <class Codec>
struct digit_picker {
  Codec codec;
  digit_place place;
  u32 flip;  // an integer's digit can be picked first, and flipped then

  PPRIM_DEVICE static digit_picker at(Codec codec, digit_place place) {
    return {codec, place, place.in<Codec>(codec.flip)};
  }

  PPRIM_DEVICE u32 operator()(typename Codec::word key) const {
    return Codec::is_floating ? place.in<Codec>(codec(key)) : place.in<Codec>(key) ^ flip;
  }
};

template <class Key>
using codec_of = key_codec<word_of_size<sizeof(Key)>, is_floating_key_v<Key>>;

template <class Key>
PPRIM_HOST_DEVICE codec_of<Key> make_codec(bool descending) {
  using word = typename codec_of<Key>::word;
  if constexpr (is_floating_key_v<Key>) {
    return {descending ? codec_of<Key>::sign : word{0}};
  } else {
    const word ascending = std::is_signed_v<Key> || std::is_same_v<Key, i128> ? codec_of<Key>::sign : word{0};
    return {descending ? static_cast<word>(~ascending) : ascending};
  }
}

}  // namespace sort
PPRIM_END_DETAIL
