// Packs a key of several fields into as few bits as the keys of one call need.
//
// A field keeps its distance from the least in the array, without the low bits that are the same in all.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/sort/keys/fields.cuh>
#include <thrustx/detail/sort/keys/value_scale.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// What some keys span. All zero, it stands for no keys.
template <class Word, int Count>
struct field_ranges {
  static constexpr u32 filled = 1;
  static constexpr u32 loses_bits = 2;  // some key cannot be decoded

  Word inverted_least[Count];
  Word greatest[Count];
  Word differing[Count];
  u32 flags;

  PPRIM_DEVICE static field_ranges of(const ordered_fields<Word, Count>& key, bool is_lossy) {
    field_ranges own{};
    PPRIM_UNROLL()
    for (int i = 0; i < Count; ++i) own.inverted_least[i] = ~(own.greatest[i] = key.field[i]);
    own.flags = filled | (is_lossy ? loses_bits : 0);
    return own;
  }

  PPRIM_DEVICE void join(const field_ranges& other) {
    const bool are_both_filled = (flags & other.flags & filled) != 0;
    PPRIM_UNROLL()
    for (int i = 0; i < Count; ++i) {
      differing[i] |= other.differing[i] | (are_both_filled ? greatest[i] ^ other.greatest[i] : 0);
      inverted_least[i] = max(inverted_least[i], other.inverted_least[i]);
      greatest[i] = max(greatest[i], other.greatest[i]);
    }
    flags |= other.flags;
  }

  /// For whole warps.
  PPRIM_DEVICE void join_lanes() {
    PPRIM_UNROLL()
    for (int i = 0; i < Count; ++i) {
      const Word of_all = ~warp_least(~greatest[i]);
      differing[i] = warp_union(differing[i] | ((flags & filled) != 0 ? greatest[i] ^ of_all : 0));
      inverted_least[i] = ~warp_least(~inverted_least[i]);
      greatest[i] = of_all;
    }
    flags = hw::warp_or(flags);
  }

  /// For all threads; only the first warp gets the result. `per_warp` is shared memory.
  template <int Threads>
  PPRIM_DEVICE void join_block(field_ranges* per_warp) {
    join_lanes();
    if (lane_index() == 0) per_warp[warp_index()] = *this;
    hw::sync_block();
    if (warp_index() != 0) return;
    *this = per_warp[lane_index() % (Threads / warp_size)];
    join_lanes();
  }
};

/// Where each field lies in the packed key, a number of `total_bits` with the last field lowest.
/// `First` is the type of the first.
template <class Word, int Count, class First>
struct packing {
  using ordered = ordered_fields<Word, Count>;

  Word least[Count];
  Word mask[Count];    // of its bits
  int dropped[Count];  // low bits
  int offset[Count];
  int total_bits;
  value_scale<codec_of<First>> by_value;
  int value_bits;  // of `by_value`, above the fields

  PPRIM_DEVICE static packing of(const field_ranges<Word, Count>& ranges) {
    packing plan{};
    PPRIM_UNROLL()
    for (int i = Count - 1; i >= 0; --i) {
      plan.least[i] = ~ranges.inverted_least[i];
      if (ranges.differing[i] == 0) continue;
      plan.dropped[i] = lowest_bit(ranges.differing[i]);
      const int bits = bit_length((ranges.greatest[i] - plan.least[i]) >> plan.dropped[i]);
      plan.mask[i] = ~Word{0} >> (8 * static_cast<int>(sizeof(Word)) - bits);
      plan.offset[i] = plan.total_bits;
      plan.total_bits += bits;
    }
    return plan;
  }

  /// The bits of a float crowd into few of its exponents, which costs the sort passes and comparisons. So
  /// where the word has room, the first field's value leads, on an even scale. That never contradicts the
  /// fields' order.
  PPRIM_DEVICE void lead_by_value(const field_ranges<Word, Count>& ranges, int word_bits) {
    using first = typename codec_of<First>::ordered;
    constexpr int fewest_bits = 8;  // a digit
    constexpr int most_bits = 24;   // all that a `float` resolves
    by_value = {static_cast<first>(least[0]), static_cast<first>(ranges.greatest[0] - least[0])};
    if (by_value.applies() && word_bits - total_bits >= fewest_bits)
      value_bits = min(word_bits - total_bits, most_bits);
  }

  /// For a packed key that fits a `Packed`.
  template <class Packed>
  [[nodiscard]] PPRIM_DEVICE Packed pack(const ordered& key) const {
    PPRIM_ASSERT(total_bits <= 8 * static_cast<int>(sizeof(Packed)));
    Packed packed = 0;
    PPRIM_UNROLL()
    for (int i = 0; i < Count; ++i) packed |= static_cast<Packed>(bits_of(key, i)) << offset[i];
    if (is_floating_key_v<First> && value_bits > 0) {
      const u32 value = by_value(static_cast<typename codec_of<First>::ordered>(key.field[0]));
      packed |= static_cast<Packed>(value >> (32 - value_bits)) << total_bits;
    }
    return packed;
  }

  /// The 128 bits from `lowest` up.
  [[nodiscard]] PPRIM_DEVICE u128 pack_part(const ordered& key, int lowest) const {
    u128 packed = 0;
    PPRIM_UNROLL()
    for (int i = 0; i < Count; ++i) {
      const int shift = offset[i] - lowest;
      if (shift >= 0 && shift < 128) packed |= u128{bits_of(key, i)} << shift;
      if (shift < 0 && -shift < 8 * static_cast<int>(sizeof(Word))) packed |= bits_of(key, i) >> -shift;
    }
    return packed;
  }

  template <class Packed>
  [[nodiscard]] PPRIM_DEVICE ordered unpack(Packed packed) const {
    ordered key;
    PPRIM_UNROLL()
    for (int i = 0; i < Count; ++i)
      key.field[i] = least[i] + ((static_cast<Word>(packed >> offset[i]) & mask[i]) << dropped[i]);
    return key;
  }

 private:
  [[nodiscard]] PPRIM_DEVICE Word bits_of(const ordered& key, int i) const {
    return (key.field[i] - least[i]) >> dropped[i];
  }
};

}  // namespace sort
PPRIM_END_DETAIL
