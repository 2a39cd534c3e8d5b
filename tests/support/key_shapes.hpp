// Keys as users sort them, and keys made to hurt a sort that adapts to them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <vector>

namespace support {

enum class key_shape : std::uint8_t {
  uniform,
  narrow,  ///< Below 2^20.
  cell_numbers,
  morton_surface,
  normal_floats,  ///< The bits of a `float`, or of a `double` in 64-bit keys.
  two_fields,
  zipf,
  sixteen_distinct,
  and_of_four,
  sorted,
  nearly_sorted,  ///< One key in a hundred is displaced.
  reversed,
  all_equal,
  equal_but_one,
  giant_bucket,     ///< Nine keys in ten differ in their low bits only.
  nested_buckets,   ///< Whatever bits a split takes, most keys agree in them.
  top_bit_outlier,  ///< Narrow keys, and one with its top bit set.
  periodic,         ///< Every sample with an even stride sees one key only.
  sorted_but_last,
  extremes,  ///< The lowest and highest keys, which a sort may use as padding.
};

inline constexpr std::array usual_shapes = {
    key_shape::uniform,       key_shape::narrow,     key_shape::cell_numbers, key_shape::morton_surface,
    key_shape::normal_floats, key_shape::two_fields, key_shape::zipf,         key_shape::sixteen_distinct,
    key_shape::and_of_four,   key_shape::sorted,     key_shape::nearly_sorted};

inline constexpr std::array hurtful_shapes = {
    key_shape::reversed,     key_shape::all_equal,       key_shape::equal_but_one,
    key_shape::giant_bucket, key_shape::nested_buckets,  key_shape::top_bit_outlier,
    key_shape::periodic,     key_shape::sorted_but_last, key_shape::extremes};

std::ostream& operator<<(std::ostream& out, key_shape shape);

/// Unsigned keys of `bits` bits: 8, 16, 32 or 64.
std::vector<std::uint64_t> shaped_words(key_shape shape, std::size_t size, unsigned bits, std::uint64_t seed);

template <class Unsigned>
std::vector<Unsigned> shaped_keys(key_shape shape, std::size_t size, std::uint64_t seed) {
  const std::vector<std::uint64_t> words = shaped_words(shape, size, 8 * sizeof(Unsigned), seed);
  return std::vector<Unsigned>(words.begin(), words.end());
}

}  // namespace support
