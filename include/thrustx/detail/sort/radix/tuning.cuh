// The constants of the hybrid radix sort. "Measured" means chosen by the benchmark's `sort/` rows on an H100
// or H200. `key` is a size in bytes.
#pragma once

#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

// Onesweep and the histogram.

/// The larger the tile, the longer the runs that it writes. So one block, as large as CUDA allows, takes a
/// whole multiprocessor.
inline constexpr int pass_threads = 1024;

/// Loads in flight wait in the L1 cache, and a Hopper's next step of shared memory would halve that.
/// Measured: a pass then takes 4% longer, and with the step before, 2%.
inline constexpr std::size_t pass_shared_bytes = std::size_t{195} << 10;

/// The logic units are idle while a tile loads, so some rows find their peers then. Measured on 32-bit keys:
/// this share takes up to 8% off a long pass, and more would slow a short one. Wider keys lose, since writing
/// them hides all of that work.
constexpr int early_rows(int key, int rows) { return key == 4 ? rows * 2 / 5 : 0; }

/// Tiles whose status a thread has in flight as it looks back: what the registers beside the next keys hold.
inline constexpr int look_back_tiles = 8;

/// Room for a copy of four digits' counts in each of the 32 banks, so that no two lanes meet in one.
inline constexpr std::size_t histogram_shared_bytes = std::size_t{128} << 10;

// The plan.

/// One sample for about two fillings of a block. Measured from 6 to 28 million pairs: four times as many take
/// up to 14 microseconds more, and plan no better. With fewer than 1,024, the shares below would rest on a
/// handful of samples.
inline constexpr int items_per_sample = 16384;
inline constexpr int fewest_samples = 1024;
PPRIM_HOST_DEVICE constexpr int most_samples(int key, bool roomy) { return key <= 8 && roomy ? 4096 : 1024; }

/// A plan takes one more digit if the sample shows greater shares of the keys in buckets that overflow, or a
/// mean bucket that fills more of a block. Measured on uniform and normal keys of 250 to 700 million, around
/// the sizes at which the overflows cost as much as one more pass.
inline constexpr float most_far_too_full_share = 0.04F;
inline constexpr float most_just_too_full_share = 0.22F;
inline constexpr float fullest_mean_bucket = 0.9F;

/// Where a multiprocessor has only a few fillings, a block that meets buckets which overflow keeps all others
/// waiting. Measured on normal floats. For wider keys, the further passes cost more than that.
constexpr int planned_capacity(int key, int capacity, std::size_t items_per_multiprocessor) {
  return key <= 4 && items_per_multiprocessor < std::size_t{8} * capacity ? capacity * 3 / 5 : capacity;
}

/// With fewer samples in a full bucket, two seldom meet in one, so a plan also judges the density of the
/// keys.
inline constexpr float sparse_samples_per_bucket = 2;

/// It does so over ranges of at least this many samples, which by Poisson's law gives it to an eighth.
inline constexpr float samples_per_range = 64;

/// Fewer samples that share a bucket may come from a few dense spots, and tell nothing of the mean.
inline constexpr float least_telling_share = 0.02F;

/// By Poisson's law, keys that a sample mostly misses are seen once far more often than from 2 to 16 times.
/// In the tail of a few frequent keys the ratio is 0.4 if their shares fall geometrically, and 1.2 if with
/// the rank's square. In doubt they are strays: those cost a third more unforeseen than all digits do.
inline constexpr int most_repeats_in_tail = 16;
inline constexpr u32 strays_per_key_in_tail = 3;

/// With these, a stray meets a frequent key's bucket about one time in eight. Up to this share of the keys,
/// the second round of such buckets costs less than half a pass.
inline constexpr int spare_bits_of_strays = 3;
inline constexpr float most_share_beside_strays = 0.125F;

/// The measured times of the steps that a plan chooses from, in tenths of a pass.
inline constexpr int pass_cost = 10;
inline constexpr int local_sort_cost = 11;
inline constexpr int copy_cost = 7;

/// Measured: a local sort of text takes as long as five passes, so after three letters it saves none.
inline constexpr int fewest_letters_of_text = 3;

/// Two letters of a language are alike about one time in 15, and two random digits one time in 256. The
/// verdict takes this many pairs more, so that a few do not decide it.
inline constexpr u32 most_values_of_letter = 32;
inline constexpr u32 fewest_telling_pairs = 256;

/// By the costs above, a local sort cannot help keys of one or two digits.
PPRIM_HOST_DEVICE constexpr bool may_sort_locally(int key) { return key > 2; }

// The local sort.

/// Several shares for each resident block even out buckets of unequal cost. Each share ends with a filling
/// that is not full, so it gets at least as many fillings as there are shares.
inline constexpr int most_shares_per_block = 8;

/// A bound for a length that only the device knows: the shortest that comes here gives each share about one
/// filling.
inline constexpr int most_shares_of_counted = 2;

/// One block sorts a segment or a bucket alone, unless it is longer than both this share of the items and
/// this many items. The share is less than a block's even part of the work, and bounds the list's scratch. A
/// shorter segment would give the grid a single tile, and so gain nothing.
inline constexpr std::size_t most_big_segments = 1024;
inline constexpr std::size_t fewest_items_of_big_segment = 24576;

}  // namespace sort::tuning
PPRIM_END_DETAIL
