// Building blocks for one warp. All 32 lanes call each function together.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>

#include <cstring>

PPRIM_BEGIN_DETAIL

inline constexpr int warp_size = 32;

PPRIM_DEVICE int lane_index() { return static_cast<int>(static_cast<u32>(hw::thread_index()) % warp_size); }
PPRIM_DEVICE int warp_index() { return static_cast<int>(static_cast<u32>(hw::thread_index()) / warp_size); }
PPRIM_DEVICE u32 lanes_below() { return (1U << lane_index()) - 1; }
PPRIM_DEVICE u32 lanes_above() { return ~1U << lane_index(); }

/// The bytes of an object as 32-bit words, which is all that shuffles and posts can carry.
template <class T>
struct words_of {
  static constexpr int count = divide_up(sizeof(T), sizeof(u32));
  u32 word[count] = {};

  words_of() = default;
  PPRIM_DEVICE explicit words_of(const T& object) {
    memcpy(word, static_cast<const void*>(&object), sizeof(T));
  }
  PPRIM_DEVICE void copy_to(T& object) const { memcpy(static_cast<void*>(&object), word, sizeof(T)); }
};

/// Applies `change` to each 32-bit word of an object.
template <class T, class Change>
PPRIM_DEVICE T map_words(T object, Change change) {
  words_of<T> words(object);
  // A loop would put the words in local memory. More than 64 end there anyway.
  PPRIM_UNROLL(words_of<T>::count <= 64 ? words_of<T>::count : 1)
  for (int i = 0; i < words_of<T>::count; ++i) words.word[i] = change(words.word[i]);
  words.copy_to(object);
  return object;
}

template <class T>
PPRIM_DEVICE T shuffle(const T& mine, int lane) {
  return detail::map_words(mine, [lane](u32 word) { return hw::shuffle(word, lane); });
}

template <class T>
PPRIM_DEVICE T shuffle_up(const T& mine, int lanes) {
  return detail::map_words(mine, [lanes](u32 word) { return hw::shuffle_up(word, lanes); });
}

template <class T>
PPRIM_DEVICE T shuffle_down(const T& mine, int lanes) {
  return detail::shuffle(mine, (lane_index() + lanes) % warp_size);
}

/// Returns a value that all lanes hold already. The compiler then knows it, and branches on it cost less.
PPRIM_DEVICE int same_in_all_lanes(int value) { return static_cast<int>(hw::shuffle(value, 0)); }

/// The inclusive scan of one value in each lane.
template <class T, class Op>
PPRIM_DEVICE T warp_scan(T mine, Op&& op) {
  PPRIM_UNROLL(sizeof(T) <= 32 ? 5 : 1)
  for (int lanes = 1; lanes < warp_size; lanes *= 2) {
    const T before = detail::shuffle_up(mine, lanes);
    if (lane_index() >= lanes) mine = op(before, mine);
  }
  return mine;
}

template <class T>
PPRIM_DEVICE T warp_sums(T mine) {
  return warp_scan(mine, [](T a, T b) { return a + b; });
}

/// The first index from `low` to `high` at which `is_past` holds, or `high`. It looks at 32 indices at once,
/// and ends with an index in that range even if `is_past` is not monotone.
template <class Index, class Predicate>
PPRIM_DEVICE Index warp_search(Index low, Index high, Predicate is_past) {
  while (low < high) {
    const Index stride = (high - low + warp_size - 1) >> 5;
    const Index probe = low + stride * (lane_index() + 1) - 1;
    const u32 past = hw::ballot(probe >= high || is_past(probe));
    if (past == 0) return high;
    low += stride * lowest_bit(past);
    high = min(high, low + stride - 1);
  }
  return min(low, high);
}

/// The same from 0, in fewer steps the nearer `guess` is. The first looks at distances from it that double.
template <class Predicate>
PPRIM_DEVICE std::size_t warp_search_near(std::size_t guess, std::size_t high, Predicate is_past) {
  const int rank = lane_index() - warp_size / 2;
  const std::size_t probe =
      min(rank < 0 ? guess - min(guess, std::size_t{1} << (-1 - rank)) : guess + low_bits(rank), high);
  const u32 past = hw::ballot(probe == high || is_past(probe));
  const int first = past != 0 ? lowest_bit(past) : warp_size;
  const std::size_t before = shuffle(probe, max(first - 1, 0));
  const std::size_t after = shuffle(probe, min(first, warp_size - 1));
  return warp_search(first > 0 ? before + 1 : 0, past != 0 ? after : high, is_past);
}

/// Swaps the roles of lanes and bits: bit `b` of lane `l` becomes bit `l` of lane `b`.
PPRIM_DEVICE u32 transpose_bits(u32 word) {
  u32 low_halves = 0xffff;
  PPRIM_UNROLL()
  for (int width = warp_size / 2; width > 0; width /= 2, low_halves ^= low_halves << width) {
    const u32 other = hw::shuffle(word, lane_index() ^ width);
    word = (lane_index() & width) == 0 ? (word & low_halves) | (other & low_halves) << width
                                       : (word & ~low_halves) | (other & ~low_halves) >> width;
  }
  return word;
}

PPRIM_END_DETAIL
