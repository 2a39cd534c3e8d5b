// The constants of the merge sort. "Measured" means chosen by sorts of 4- to 48-byte keys on an H100 or H200.
#pragma once

#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

/// For an array that takes up to two tiles for each multiprocessor. Its time is that of the steps in a row,
/// and those are fewer with more threads, and without indices.
struct short_array_blocks {
  static constexpr int threads = bucket_sort_threads;
  static constexpr int per_multiprocessor = bucket_sort_blocks;
  using aim = for_latency;
};

/// For a longer one. Measured: long tiles pay more than a fourth block does, since a thread's search then
/// weighs less.
struct long_array_blocks {
  static constexpr int threads = 256;
  static constexpr int per_multiprocessor = 3;
  using aim = for_throughput;
};

/// The share of the most shared memory that they take. The rest is L1 cache. Measured: without it, a
/// comparator that reads other arrays took 1.7 times as long.
constexpr unsigned long_shared_percent(bool reads_arrays) { return reads_arrays ? 70 : 100; }

/// Measured: up to so many words, a struct is copied faster by one thread than by several.
inline constexpr int most_words_copied_whole = 4;

/// With less shared memory, a tile of the widest rows would have fewer items than threads.
inline constexpr std::size_t fewest_shared_bytes_of_merge = std::size_t{31} << 10;

/// Measured: about 25 items for each thread, beyond which the searches weigh too little to gain by.
inline constexpr int most_items_of_merged_tile = 9216;

/// A bound: a warp has a lane for each run. Measured: the search for the cuts through 32 runs pays only for
/// the one pass, and through 16 only while it takes one turn of each warp.
inline constexpr int way_bits_of_one_pass = 5;
inline constexpr int way_bits_of_short_array = 4;
inline constexpr int way_bits_of_long_array = 3;

/// Measured: 16 samples from each tile. Fewer leave a block emptier, and more lengthen the search.
inline constexpr int sample_bits = 4;

/// The search for a cut between two samples misses the cache, and few warps are busy with one. So many keys
/// in flight take it from seven round trips to three.
inline constexpr int probes_of_cut = 7;

/// A comparator that reads other arrays takes as long as one of pairs this wide.
inline constexpr int bytes_of_reading_comparison = 16;

/// For each multiprocessor. Measured on three doubles: the merge sort beats ranking them at 450, and their
/// two radix sorts at 1,900. The bounds are where the times should cross.
inline constexpr std::size_t most_ranked_long_floats = 350;
inline constexpr std::size_t most_merged_long_floats = 5000;

// Measured, for pairs of so many bytes: the longest array that one block sorts faster than several, the
// longest tile that is faster than a second pass, and the shortest that is worth another block.
constexpr int longest_lone_tile(int bytes) { return clamp((36 << 10) / bytes, 1024, 4864); }
constexpr int longest_tile_of_one_pass(int bytes) { return min((16 << 10) / bytes, 3200); }
constexpr int shortest_merged_tile(int bytes) { return clamp((3 << 10) / bytes, 64, 256); }

}  // namespace sort::tuning
PPRIM_END_DETAIL
