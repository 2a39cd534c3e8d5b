// How the rows of many arrays cut their data.
#pragma once

#include "harness/random.hpp"

#include <cmath>
#include <vector>

namespace bench {

/// Lengths whose logarithms are uniform, so that each magnitude is equally common.
struct segment_mix {
  u32 segments;
  u32 shortest;
  u32 longest;
  u32 filled_in = 1;  // beside the first, only one segment in so many has items
  u32 padding = 0;    // the last so many have none

  /// `segments + 1` offsets, from 0.
  std::vector<u32> offsets() const {
    std::vector<u32> ends{0};
    for (u32 i = 0; i < segments; ++i) {
      const double length = shortest * std::pow((longest + 1.0) / shortest, random_fraction(i));
      const bool is_filled = i == 0 || (i < segments - padding && random_bits(i, 1) % filled_in == 0);
      ends.push_back(ends.back() + (is_filled ? static_cast<u32>(length) : 0));
    }
    return ends;
  }
};

inline constexpr segment_mix small_arrays{1024, 100, 6500};

}  // namespace bench
