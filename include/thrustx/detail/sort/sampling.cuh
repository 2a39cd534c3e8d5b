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

/// One random position in each of 2^`bits` equal strata of `length`, which is at least as many.
PPRIM_DEVICE std::size_t sample_position(u32 sample, int bits, std::size_t length, u32 seed) {
  u32 random = (sample + (seed << 14) + (seed >> 18)) * 0x9e3779b1U;
  random = (random ^ random >> 15) * 0x85ebca6bU;
  random = (random ^ random >> 13) * 0xc2b2ae35U;
  return (length * sample >> bits) + (u64{random} * static_cast<u32>(length >> bits) >> 32);
}

}  // namespace sort
PPRIM_END_DETAIL
