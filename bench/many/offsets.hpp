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

  /// `segments + 1` offsets, from 0.
  std::vector<u32> offsets() const {
    std::vector<u32> ends{0};
    for (u32 i = 0; i < segments; ++i) {
      const double length = shortest * std::pow((longest + 1.0) / shortest, random_fraction(i));
      ends.push_back(ends.back() + static_cast<u32>(length));
    }
    return ends;
  }
};

inline constexpr segment_mix small_arrays{1024, 100, 6500};

}  // namespace bench
