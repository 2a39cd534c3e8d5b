// The shapes of the sort's blocks, and the thresholds between its methods.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

// In these, `key` and `value` are sizes in bytes. A kernel with 1,024 threads on a multiprocessor has 64
// registers for each, which sets the rows of a pass.

PPRIM_HOST_DEVICE constexpr int in_registers(int bytes) { return bytes == 0 ? 0 : max(bytes, 4); }

// Sorting in shared memory.

/// A bin is ranked by comparing all its items with each other. Ranking by one digit costs about as much as
/// this many comparisons for each item.
inline constexpr int comparisons_per_digit = 8;
inline constexpr int usual_digits = 4;  // wider keys seldom need more than their leading ones

/// So many comparisons take less time than a digit, however few the items.
inline constexpr unsigned always_affordable_comparisons = 4096;

/// Where a word cannot hold all of a key, equal keys have to be compared twice, so fewer comparisons pay.
PPRIM_HOST_DEVICE constexpr int most_inexact_comparisons(int key) { return key <= 4 ? 12 : 24; }

/// Ranking by digits compares this many pairs for each thread, to see how many digits the keys need, and adds
/// some bits for the other pairs. If these rounds of swaps do not mend the rest, it takes all digits.
inline constexpr int partners_per_thread = 8;
inline constexpr int spare_leading_bits = 6;
inline constexpr int most_mending_rounds = 10;

// Slices.

inline constexpr int slice_threads = 512;
inline constexpr int fewest_slice_levels = 5;
inline constexpr int most_slice_levels = 7;

/// Each block looks at all keys, so beyond about this many full slices the one launch is faster.
inline constexpr int most_slices = 132;

/// A block looks this often for a claim before it doubts that the slice's block has started.
inline constexpr int slice_patience = 16;

// One block, and one launch.

inline constexpr int one_launch_threads = 512;
inline constexpr int one_launch_capacity = 12288;

/// Above this, several blocks are faster than one.
PPRIM_HOST_DEVICE constexpr int one_block_limit(int key) { return key <= 4 ? 8192 : 6144; }

inline constexpr int bucket_bits = 9;
/// With less shared memory, there are half as many buckets.
inline constexpr std::size_t shared_bytes_for_most_buckets = std::size_t{160} << 10;
inline constexpr int buckets_per_multiprocessor = 4;
inline constexpr int most_dealing_multiprocessors = 256;

/// Fewer items are not worth another block.
inline constexpr int fewest_items_per_bucket = 512;

/// The mean bucket fills at most this much of a block. With `samples_per_full_bucket`, or half as many up to
/// the roomy fill, at most one bucket in 25,000 overflows, whatever the keys.
inline constexpr int bucket_fill_percent = 42;
inline constexpr int roomy_fill_percent = 33;
inline constexpr int samples_per_full_bucket = 16;

/// A glance at the keys' order takes a round trip, which weighs little once the tiles are this full.
inline constexpr int order_check_fill_percent = 50;

/// Keys of one or two digits take so few passes that those are soon faster.
constexpr std::size_t most_dealt_per_multiprocessor(int key) {
  return key == 1 ? 7000 : key == 2 ? 12000 : 32000;
}

inline constexpr std::size_t one_launch_scratch_bytes = std::size_t{60} << 20;

// Passes over digits.

inline constexpr int pass_threads = 1024;

/// The larger the tile, the longer the runs that it writes. So one block takes a whole multiprocessor.
PPRIM_HOST_DEVICE constexpr int pass_rows(int key, int value) {
  return min(20, 96 / max(in_registers(key), in_registers(value)));
}

/// For a block that passes over a segment alone. A bucket seldom overflows, so there small code matters most.
PPRIM_HOST_DEVICE constexpr int long_segment_rows(int key, int value) {
  return pass_rows(key, value) * 3 / 4;
}
inline constexpr int overflow_rows = 4;

/// Tiles whose counts a thread has in flight as it looks back.
inline constexpr int look_back_tiles = 8;

inline constexpr int survey_threads = 1024;
inline constexpr std::size_t survey_shared_bytes = std::size_t{128} << 10;

inline constexpr int plan_threads = 512;
inline constexpr int items_per_sample = 4096;
inline constexpr int fewest_samples = 1024;
PPRIM_HOST_DEVICE constexpr int most_samples(int key, bool roomy) { return key <= 8 && roomy ? 4096 : 1024; }

/// A plan takes one more digit if the sample shows greater shares of the keys in buckets that overflow, or a
/// mean bucket that fills more of a block.
inline constexpr float most_far_too_full_share = 0.04F;
inline constexpr float most_just_too_full_share = 0.22F;
inline constexpr float fullest_mean_bucket = 0.9F;

/// With fewer samples in a full bucket, a plan also judges the density of the keys.
inline constexpr float sparse_samples_per_bucket = 2;

/// It does so over ranges of at least this many samples, which gives the density to about a tenth.
inline constexpr float samples_per_range = 64;

/// Fewer samples that share a bucket may come from a few dense spots, and tell nothing of the mean.
inline constexpr float least_telling_share = 0.02F;

/// The time of the steps that a plan chooses from, in tenths of a pass.
inline constexpr int pass_cost = 10;
inline constexpr int finish_cost = 11;
inline constexpr int copy_cost = 7;

/// A finish takes longer than a pass, so it cannot help keys of one or two digits.
PPRIM_HOST_DEVICE constexpr bool may_finish(int key) { return key > 2; }

// Finishing buckets, and sorting short segments.

inline constexpr int finish_threads = 512;
inline constexpr int finish_blocks = 2;
inline constexpr int finish_capacity = 8192;

/// Where blocks that share a multiprocessor would get less, one block takes it all.
inline constexpr std::size_t fewest_finish_shared_bytes = std::size_t{72} << 10;

/// A narrower gap between two buckets' keys does not end a block's filling.
inline constexpr int fewest_buckets_of_gap = 64;

/// Where each key occurs this often, a filling holds no more keys than one digit tells apart.
inline constexpr int repeats_for_one_digit = 12;

/// Blocks draw the short segments in stretches of at least this many items.
inline constexpr std::size_t shortest_stretch = 2048;
inline constexpr int stretches_per_block = 6;

/// Several shares for each resident block even out buckets of unequal cost.
inline constexpr int most_shares_per_block = 8;

/// One block sorts a segment alone unless it is longer than both this share of the array and this many items.
inline constexpr std::size_t most_big_segments = 1024;
inline constexpr std::size_t fewest_items_of_big_segment = 24576;

}  // namespace sort::tuning
PPRIM_END_DETAIL
