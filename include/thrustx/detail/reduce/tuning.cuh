// The shapes of the reduction's blocks and loads. The choices of speed were measured on an H200.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace reduce::tuning {

inline constexpr int threads = 256;  // as in the scan, whose look-back covers 512 blocks in a round with them

/// What a lane loads before it adds. With 32 warps on a multiprocessor that is 64 KiB in flight, twice what
/// the memory's latency asks for.
inline constexpr std::size_t bytes_per_lane = 64;
inline constexpr int most_rows = 4;

/// A lane's consecutive items: one 16-byte load, as far as that keeps the unrolled code short. At least two
/// halve the shuffles of wide sums, while their lanes still share lines of the cache.
constexpr int items_per_lane(std::size_t item_bytes) {
  return item_bytes <= 2 ? 8 : item_bytes <= 4 ? 4 : item_bytes <= 16 ? 2 : 1;
}

/// Four blocks leave each thread 64 registers, which hold its loads and sums of up to 24 bytes.
constexpr int min_blocks(std::size_t sum_bytes) { return sum_bytes <= 24 ? 4 : sum_bytes <= 64 ? 2 : 1; }

/// The grid fixes the order of additions, so it follows from the card, and not from the kernel's occupancy.
inline constexpr int blocks_per_multiprocessor = 4;

/// What one round of the look-back covers. For wide sums that takes two, which pays only where each warp of
/// the smaller grid would load many batches.
inline constexpr std::size_t most_blocks = 512;
inline constexpr std::size_t many_batches = 16;

/// Every block reads a list of up to this many segments, four to a thread, to share out its items evenly. A
/// longer list has a segment for every fourth of the 4,096 warps, or more.
inline constexpr std::size_t most_counted_segments = std::size_t{4} * threads;

/// A block takes whole segments even if each of its warps then loads this many batches more than its share.
/// The ticket, the search and the look-back take as many round trips.
inline constexpr std::size_t uneven_batches = 4;

/// A block takes this many items before a second one pays for the ticket and the look-back. It is no less
/// than a tile of a scan by key, so that a reduction needs no more scratch than that.
constexpr std::size_t fewest_items_per_block(std::size_t sum_bytes) {
  return clamp<std::size_t>((std::size_t{32} << 10) / sum_bytes, threads, 2048);
}

}  // namespace reduce::tuning
PPRIM_END_DETAIL
