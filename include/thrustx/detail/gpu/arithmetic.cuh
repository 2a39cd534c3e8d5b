// Integer helpers for host and device. They take values, so that device code can pass them host constants.
#pragma once

#include <thrustx/detail/gpu/hardware.cuh>

#include <cuda/std/bit>

PPRIM_BEGIN_DETAIL

template <class T>
PPRIM_HOST_DEVICE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
PPRIM_HOST_DEVICE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
PPRIM_HOST_DEVICE constexpr T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}

template <class T, class U>
PPRIM_HOST_DEVICE constexpr T divide_up(T value, U unit) {
  return (value + static_cast<T>(unit) - 1) / static_cast<T>(unit);
}

template <class T, class U>
PPRIM_HOST_DEVICE constexpr T round_up(T value, U unit) {
  return divide_up(value, unit) * static_cast<T>(unit);
}

/// How many of `total` things lie at `first` or later, if at most `most` count.
PPRIM_HOST_DEVICE constexpr int count_from(std::size_t first, std::size_t total, int most) {
  return first < total ? static_cast<int>(min<std::size_t>(total - first, most)) : 0;
}

/// A word whose lowest `count` bits are set, for a count from 0 to 32.
PPRIM_HOST_DEVICE constexpr u32 low_bits(int count) { return count < 32 ? (1U << count) - 1 : ~0U; }

PPRIM_HOST_DEVICE int count_bits(u32 word) { return ::cuda::std::popcount(word); }

/// The number of bits up to the highest that is set.
template <class Word>
PPRIM_HOST_DEVICE int bit_length(Word word) {
  if constexpr (sizeof(Word) > 8) {
    const auto high = static_cast<u64>(word >> 64);
    return high != 0 ? 64 + bit_length(high) : bit_length(static_cast<u64>(word));
  } else {
    return 8 * static_cast<int>(sizeof(Word)) - ::cuda::std::countl_zero(word);
  }
}

/// The bits that number `count` things.
PPRIM_HOST_DEVICE int index_bits(int count) { return bit_length(static_cast<u32>(count - 1)); }

/// The index of the lowest bit that is set. One must be.
template <class Word>
PPRIM_HOST_DEVICE int lowest_bit(Word word) {
  return bit_length(static_cast<Word>(word & (Word{0} - word))) - 1;
}

PPRIM_HOST_DEVICE std::size_t address_of(const void* pointer) {
  return reinterpret_cast<std::size_t>(pointer);
}

PPRIM_END_DETAIL
