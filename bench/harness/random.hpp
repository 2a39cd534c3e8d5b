// Random numbers as a function of an index, so that every run sees the same inputs.
#pragma once

#include "harness/device.hpp"

namespace bench {

/// The output function of the SplitMix64 generator: one to one, and each bit depends on all of `word`.
__host__ __device__ inline u64 scramble(u64 word) {
  word = (word + 1) * 0x9e3779b97f4a7c15U;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
  word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
  return word ^ (word >> 31);
}

/// Different `draw`s for one index are independent.
__host__ __device__ inline u64 random_bits(u64 index, u64 draw = 0) { return scramble(index + (draw << 48)); }

/// Uniform, strictly between 0 and 1.
__host__ __device__ inline double random_fraction(u64 index, u64 draw = 0) {
  return (static_cast<double>(random_bits(index, draw) >> 12) + 0.5) * 0x1p-52;
}

}  // namespace bench
