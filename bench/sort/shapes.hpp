// The distributions of keys that sorts are measured on.
#pragma once

#include "harness/random.hpp"

#include <array>
#include <cmath>
#include <cstring>

namespace bench {

enum class key_shape {
  uniform,
  // What users sort.
  below_2p20,
  cells,       // eight particles to a cell
  morton,      // of points on a sphere
  normal,      // floating-point keys only
  two_fields,  // a small id in each half of the key
  zipf,        // ids in order of frequency, with exponent 1.1
  zipf_hashed,
  distinct_16,
  and_of_4,
  clustered,  // 300 narrow clusters
  marked,     // cells, but one key in twenty is all ones
  text,       // lower-case letters, early ones more often
  sorted,
  displaced,  // sorted, but for one key in a hundred
  reversed,
  // Made to hurt.
  equal_but_one,
  giant_bucket,  // nine keys in ten differ only in their low half
  top_outlier,   // one key has its top bit set, and the others use only their low half
  periodic,      // an evenly spaced sample sees only small keys
  any_width,     // each key has a random number of leading zeros
};

struct named_shape {
  const char* name;
  key_shape shape;
};

/// In the order of the enumerators.
inline constexpr std::array<named_shape, 21> named_shapes{{
    {"uniform", key_shape::uniform},
    {"below_2p20", key_shape::below_2p20},
    {"cells", key_shape::cells},
    {"morton", key_shape::morton},
    {"normal", key_shape::normal},
    {"two_fields", key_shape::two_fields},
    {"zipf", key_shape::zipf},
    {"zipf_hashed", key_shape::zipf_hashed},
    {"distinct_16", key_shape::distinct_16},
    {"and_of_4", key_shape::and_of_4},
    {"clustered", key_shape::clustered},
    {"marked", key_shape::marked},
    {"text", key_shape::text},
    {"sorted", key_shape::sorted},
    {"displaced", key_shape::displaced},
    {"reversed", key_shape::reversed},
    {"equal_but_one", key_shape::equal_but_one},
    {"giant_bucket", key_shape::giant_bucket},
    {"top_outlier", key_shape::top_outlier},
    {"periodic", key_shape::periodic},
    {"any_width", key_shape::any_width},
}};

inline const char* name_of(key_shape shape) { return named_shapes[static_cast<std::size_t>(shape)].name; }

/// Makes key `i` of `n`, as the low `bits` bits of a word.
struct key_maker {
  key_shape shape;
  int bits;
  std::size_t n;

  __host__ __device__ u64 operator()(std::size_t i) const {
    const int half = bits / 2;
    const u64 random = random_key(i);
    switch (shape) {
      case key_shape::below_2p20:
        return random % (1U << 20);
      case key_shape::cells:
        return random % (n / 8 + 1);
      case key_shape::morton:
        return morton_code(i);
      case key_shape::normal:
        return normal_float(i);
      case key_shape::two_fields:
        return (random % 3000) << half | random_bits(i, 1) % 50'000;
      case key_shape::zipf:
        return zipf_rank(i);
      case key_shape::zipf_hashed:
        return random_key(zipf_rank(i), 1);
      case key_shape::distinct_16:
        return random_key(random % 16, 1);
      case key_shape::and_of_4:
        return random & random_key(i, 1) & random_key(i, 2) & random_key(i, 3);
      case key_shape::clustered:
        return random_key(random_bits(i, 1) % 300, 2) ^ (random >> half);
      case key_shape::marked:
        return random_bits(i, 1) % 20 == 0 ? ~u64{0} >> (64 - bits) : random % (n / 8 + 1);
      case key_shape::text:
        return letters(random);
      case key_shape::sorted:
        return ascending_key(i);
      case key_shape::displaced:
        return random_bits(i, 1) % 100 == 0 ? random : ascending_key(i);
      case key_shape::reversed:
        return ascending_key(n - 1 - i);
      case key_shape::equal_but_one:
        return i == n / 3 ? random_key(0) / 2 : random_key(0);
      case key_shape::giant_bucket:
        return random_bits(i, 1) % 10 == 0 ? random : random_key(0) ^ (random >> half);
      case key_shape::top_outlier:
        return i == n / 3 ? u64{1} << (bits - 1) : random >> half;
      case key_shape::periodic:
        return in_even_sample(i) ? random >> half : random;
      case key_shape::any_width:
        return random >> (random_bits(i, 1) % bits);
      case key_shape::uniform:
        break;
    }
    return random;
  }

  __host__ __device__ u64 random_key(u64 index, u64 draw = 0) const {
    return random_bits(index, draw) >> (64 - bits);
  }

  __host__ __device__ u64 letters(u64 random) const {
    u64 word = 0;
    for (int shift = 0; shift < bits; shift += 8) {
      const u64 byte = random >> shift & 0xff;
      word |= ('a' + (26 * byte * byte >> 16)) << shift;
    }
    return word;
  }

  // Spread over the whole range of keys, at uneven steps.
  __host__ __device__ u64 ascending_key(std::size_t i) const {
    const u64 step = ~u64{0} / n;
    return (i * step + random_bits(i) % step) >> (64 - bits);
  }

  // Whether a sample of 8,192 keys at equal steps takes key i, with the steps rounded either way. That
  // covers the smaller powers of two as well.
  __host__ __device__ bool in_even_sample(std::size_t i) const {
    const std::size_t samples = n / 2 < 8192 ? n / 2 + 1 : 8192;
    return i % (n / samples) == 0 || (i * samples + n - 1) / n * n / samples == i;
  }

  // Inverts the continuous distribution over the ranks from 1 to n.
  __host__ __device__ u64 zipf_rank(std::size_t i) const {
    const double tail = pow(static_cast<double>(n), -0.1);
    return static_cast<u64>(pow(1 - random_fraction(i) * (1 - tail), -10.0));
  }

  __host__ __device__ static double random_angle(std::size_t i) {
    return 6.283185307179586 * random_fraction(i, 1);
  }

  __host__ __device__ u64 morton_code(std::size_t i) const {
    const int axis_bits = bits / 3;
    const auto cell = [axis_bits](double coordinate) {
      return static_cast<u64>((0.5 + 0.49 * coordinate) * (1 << axis_bits));
    };
    const double height = 2 * random_fraction(i) - 1;
    const double radius = sqrt(1 - height * height);
    const u64 x = cell(radius * cos(random_angle(i)));
    const u64 y = cell(radius * sin(random_angle(i)));
    const u64 z = cell(height);
    u64 code = 0;
    for (int bit = axis_bits - 1; bit >= 0; --bit) {
      code = code << 3 | (x >> bit & 1) << 2 | (y >> bit & 1) << 1 | (z >> bit & 1);
    }
    return code;
  }

  __host__ __device__ u64 normal_float(std::size_t i) const {
    const double wide = sqrt(-2 * log(random_fraction(i))) * cos(random_angle(i));
    const auto narrow = static_cast<float>(wide);
    u64 wide_bits = 0;
    u32 narrow_bits = 0;
    memcpy(&wide_bits, &wide, sizeof(wide));
    memcpy(&narrow_bits, &narrow, sizeof(narrow));
    return bits == 64 ? wide_bits : narrow_bits;
  }
};

}  // namespace bench
