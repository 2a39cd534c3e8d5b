// Where a sort samples its keys.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>

#include <atomic>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Each call samples elsewhere, so that no input is unlucky for long. A stable sort has only one result, so
/// this shows in the time alone.
inline u32 next_sample_seed() {
  static std::atomic<u32> calls{0};
  return calls.fetch_add(1, std::memory_order_relaxed);
}

PPRIM_DEVICE u64 random_word(u32 sample, u32 seed) {
  u32 random = (sample + (seed << 14) + (seed >> 18)) * 0x9e3779b1U;
  random = (random ^ random >> 15) * 0x85ebca6bU;
  return u32{(random ^ random >> 13) * 0xc2b2ae35U};
}

/// One random position in each of 2^`bits` equal strata of `length`, which is at least as many.
PPRIM_DEVICE u32 position_in_stratum(u32 sample, int bits, u64 length, u32 seed) {
  return static_cast<u32>((length * sample >> bits) + (random_word(sample, seed) * (length >> bits) >> 32));
}

/// Independent positions: how often they meet in a bucket depends on its size, and not on the input's order.
PPRIM_DEVICE std::size_t position_anywhere(u32 sample, u64 length, u32 seed) {
  const u64 random = random_word(sample, seed);
  return random * (length >> 32) + (random * static_cast<u32>(length) >> 32);
}

}  // namespace sort
PPRIM_END_DETAIL
