#include "key_shapes.hpp"

#include "random.hpp"

#include <cmath>
#include <cstring>
#include <stdexcept>

namespace support {
namespace {

using u64 = std::uint64_t;

constexpr double full_turn = 6.283185307179586;

u64 low_bits(unsigned bits) { return ~u64{0} >> (64 - bits); }

/// Interleaves the coordinates of a random point on a sphere.
u64 morton_code(random_words& random, unsigned bits) {
  const double z = (2 * random.fraction()) - 1;
  const double angle = full_turn * random.fraction();
  const double radius = std::sqrt(1 - (z * z));
  const std::array point = {radius * std::cos(angle), radius * std::sin(angle), z};
  const unsigned axis_bits = bits / 3;
  u64 code = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto cell = static_cast<u64>((point[axis] + 1) / 2 * static_cast<double>(low_bits(axis_bits)));
    for (unsigned bit = 0; bit < axis_bits; ++bit) code |= ((cell >> bit) & 1U) << ((3 * bit) + axis);
  }
  return code;
}

u64 normal_float_bits(random_words& random, unsigned bits) {
  const double radius = std::sqrt(-2 * std::log(random.fraction()));
  const double wide = radius * std::cos(full_turn * random.fraction());
  u64 word = 0;
  if (bits == 64) {
    std::memcpy(&word, &wide, sizeof wide);
    return word;
  }
  const auto narrow = static_cast<float>(wide);
  std::memcpy(&word, &narrow, sizeof narrow);
  return word >> (32 - bits);
}

/// Inverts the distribution function of a power law with exponent 1.1, cut off at 2^30.
u64 zipf_id(random_words& random) { return static_cast<u64>(std::pow(1 - (0.875 * random.fraction()), -10)); }

/// Key number `i`, before it is cut to `bits` bits. All keys of an array get the same `common`.
u64 draw_key(key_shape shape, u64 i, u64 size, unsigned bits, u64 common, random_words& random) {
  const u64 word = random.next();
  const u64 top_bit = u64{1} << (bits - 1);
  const auto rising = [&](u64 position) {
    // Each key comes twice, so that ties are tested too.
    const u64 steps = (size / 2) + 1;
    return bits >= 32 ? position / 2 * (low_bits(bits) / steps) : position / 2 * low_bits(bits) / steps;
  };
  switch (shape) {
    case key_shape::uniform:
      return word;
    case key_shape::narrow:
      return word & low_bits(20);
    case key_shape::cell_numbers:
      return word % ((size / 8) + 1);
    case key_shape::morton_surface:
      return morton_code(random, bits);
    case key_shape::normal_floats:
      return normal_float_bits(random, bits);
    case key_shape::two_fields:
      return ((word % 1000) << (bits / 2)) | (random.below(50'000) & low_bits(bits / 2));
    case key_shape::zipf:
      return zipf_id(random);
    case key_shape::sixteen_distinct:
      return random_words(common + (word % 16)).next();
    case key_shape::and_of_four:
      return word & random.next() & random.next() & random.next();
    case key_shape::sorted:
      return rising(i);
    case key_shape::nearly_sorted:
      return rising(word % 100 == 0 ? random.below(size) : i);
    case key_shape::reversed:
      return rising(size - 1 - i);
    case key_shape::all_equal:
      return common;
    case key_shape::equal_but_one:
      return i == common % size ? word : common;
    case key_shape::giant_bucket:
      return random.below(10) == 0 ? word : common ^ (word & low_bits(bits / 3));
    case key_shape::nested_buckets:
      return common ^ (random.below(10) == 0 ? u64{1} << (word % bits) : word % 4);
    case key_shape::top_bit_outlier:
      return i == common % size ? top_bit : word & low_bits(bits / 2);
    case key_shape::periodic:
      return i % 2 == 0 ? common : word;
    case key_shape::sorted_but_last:
      return i + 1 == size ? 0 : rising(i);
    case key_shape::extremes:
      return (word % 2 == 0 ? 0 : top_bit) + random.below(4) - 2;
  }
  throw std::invalid_argument("unknown key shape");
}

}  // namespace

std::ostream& operator<<(std::ostream& out, key_shape shape) {
  constexpr std::array names = {"uniform",
                                "narrow",
                                "cell_numbers",
                                "morton_surface",
                                "normal_floats",
                                "two_fields",
                                "zipf",
                                "sixteen_distinct",
                                "and_of_four",
                                "sorted",
                                "nearly_sorted",
                                "reversed",
                                "all_equal",
                                "equal_but_one",
                                "giant_bucket",
                                "nested_buckets",
                                "top_bit_outlier",
                                "periodic",
                                "sorted_but_last",
                                "extremes"};
  static_assert(names.size() == usual_shapes.size() + hurtful_shapes.size());
  return out << names.at(static_cast<std::size_t>(shape));
}

std::vector<u64> shaped_words(key_shape shape, std::size_t size, unsigned bits, u64 seed) {
  random_words random(seed);
  const u64 common = random.next();
  std::vector<u64> words(size);
  for (std::size_t i = 0; i < size; ++i)
    words[i] = draw_key(shape, i, size, bits, common, random) & low_bits(bits);
  return words;
}

}  // namespace support
