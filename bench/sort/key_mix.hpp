// Keys of one shape, which may repeat, lie in a narrow range, and have strays of another shape among them.
#pragma once

#include "sort/shapes.hpp"

namespace bench {

struct key_mix {
  key_shape shape = key_shape::uniform;
  std::size_t distinct = 0;  // if not 0, the shape has only so many keys
  bool cycles = false;       // whether those come in turn, or at random
  int shift = 0;             // to the right
  std::size_t stray_in = 0;  // if not 0, one key in so many is a stray
  key_shape strays = key_shape::uniform;

  /// Key `i` of `n`, as the low `bits` bits of a word.
  __host__ __device__ u64 operator()(std::size_t i, std::size_t n, int bits) const {
    // The shapes take the draws below 4.
    if (stray_in != 0 && random_bits(i, 4) % stray_in == 0) return key_maker{strays, bits, n}(i);
    if (distinct == 0) return key_maker{shape, bits, n}(i) >> shift;
    return key_maker{shape, bits, distinct}((cycles ? i : random_bits(i, 5)) % distinct) >> shift;
  }
};

}  // namespace bench
