// The constants of the sample sort. "Measured" means chosen by the benchmark's `sort/` rows on an H100 or
// H200. `key` is a size in bytes.
#pragma once

#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

/// A thread for each bucket. A block sorts two items for each of the bins that the warps' counts of those
/// buckets make, of which a Hopper's shared memory holds this many with 64-bit keys.
inline constexpr int bucket_bits = 9;
inline constexpr int sample_sort_threads = 1 << bucket_bits;
inline constexpr int sample_sort_capacity = 12288;

/// Measured: above this, several blocks are faster than one.
PPRIM_HOST_DEVICE constexpr int one_block_limit(int key) { return key <= 4 ? 8192 : 6144; }

/// A counted call that has the blocks and the scratch for more turns to them sooner. Measured: they sort
/// uniform keys about as fast, and crowded ones faster.
inline constexpr unsigned one_block_divisor_of_counted = 2;

/// The counts of all buckets take 32 KiB. Where that is more than a fifth of a block's, there are half as
/// many.
inline constexpr std::size_t shared_bytes_for_most_buckets = std::size_t{160} << 10;

/// A block sorts its buckets one after the other, so a small card gets fewer, and turns to the radix sort
/// sooner. A Hopper gets all.
inline constexpr int buckets_per_multiprocessor = 4;

/// A bound: a block has a thread for each tile, and there are up to two tiles for each block.
inline constexpr int most_partitioning_blocks = sample_sort_threads / 2;

/// Fewer items than threads are not worth another block.
inline constexpr int fewest_items_per_bucket = sample_sort_threads;

/// A bound, from the gamma distribution of a bucket's size: with `samples_per_full_bucket` at this mean fill,
/// or half as many at the roomy one, at most one bucket in 25,000 overflows, whatever the keys.
inline constexpr int bucket_fill_percent = 42;
inline constexpr int roomy_fill_percent = 33;
inline constexpr int samples_per_full_bucket = 16;

/// The check for sorted input takes a round trip, which weighs little once the tiles are this full.
inline constexpr int order_check_fill_percent = 50;

/// Measured: keys of one or two digits take so few passes that the radix sort is faster beyond this.
constexpr std::size_t most_items_per_multiprocessor(int key) {
  return key == 1 ? 7000 : key == 2 ? 12000 : 32000;
}

/// It takes two copies of the pairs where the radix sort takes one. This keeps them within 64 MiB.
inline constexpr std::size_t sample_sort_scratch_bytes = std::size_t{60} << 20;

}  // namespace sort::tuning
PPRIM_END_DETAIL
