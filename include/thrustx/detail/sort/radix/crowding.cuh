// Judges from a sorted sample whether the keys that agree in their highest bits would fit a block.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/sort/block/merge_path.cuh>
#include <thrustx/detail/sort/keys/key_codec.cuh>
#include <thrustx/detail/sort/radix/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

struct sample_density {
  int samples;
  std::size_t length;
  float per_full_bucket;

  PPRIM_DEVICE sample_density(int sample_count, std::size_t keys, int bucket_capacity)
      : samples(sample_count),
        length(keys),
        per_full_bucket(static_cast<float>(samples * bucket_capacity) / static_cast<float>(length)) {}

  /// Whether a bucket can be too full, and yet seldom show it by the samples that it holds.
  [[nodiscard]] PPRIM_DEVICE bool is_sparse() const {
    return per_full_bucket < tuning::sparse_samples_per_bucket;
  }
};

/// It lives in shared memory. Equal keys never count as a crowd, since a bucket of them needs no sorting.
template <class Ordered>
class crowding {
 public:
  /// For all threads. A block barrier must follow.
  PPRIM_DEVICE void clear() {
    const int bits = hw::thread_index();
    if (bits <= key_bits)
      in_reach_.by_bits[bits] = next_.by_bits[bits] = in_dense_range_.by_bits[bits] =
          beside_frequent_.by_bits[bits] = 0;
    if (bits == 0) distinct_ = singletons_ = in_tail_ = 0;
  }

  /// The same. `sorted(rank)` returns a sample.
  template <int Threads, class Sorted>
  PPRIM_DEVICE void measure(const sample_density& density, Sorted sorted) {
    const int samples = density.samples;
    const int reach = static_cast<int>(density.per_full_bucket * 0.9F) + 2;
    const int range_bits =
        index_bits(static_cast<int>(tuning::samples_per_range / density.per_full_bucket) + 1);
    const auto range = static_cast<int>(density.per_full_bucket * static_cast<float>(1 << range_bits));
    for (int rank = hw::thread_index(); rank < samples; rank += Threads) {
      const Ordered own = sorted(rank);
      const auto other_at = [&](int at) { return at >= 0 && at < samples ? own ^ sorted(at) : Ordered{0}; };
      in_reach_.enter(other_at(rank + reach));
      const Ordered to_last = other_at(rank - 1);
      if (rank == 0 || to_last != 0) {
        const int run = run_from(rank, samples, [&](int at) { return sorted(at) == own; });
        const Ordered to_next = other_at(rank + run);
        hw::atomic_add(&distinct_, 1U);
        if (run <= tuning::most_repeats_in_tail) hw::atomic_add(run == 1 ? &singletons_ : &in_tail_, 1U);
        if (density.is_sparse()) next_.enter(to_next, run);
        // Less 1, a missing neighbour is the farthest.
        if (run > reach) beside_frequent_.enter(min(to_last - 1, to_next - 1) + 1, run - reach);
      }
      if (!density.is_sparse()) continue;
      if (other_at(rank + range) != 0)
        in_dense_range_.enter(max<Ordered>((sorted(rank + range) - own) >> range_bits, 1));
    }
  }

  /// For whole warps: if the keys that agree from bit `shift` up share a bucket.
  [[nodiscard]] PPRIM_DEVICE bool leaves_buckets_that_fit(const sample_density& density, int shift) const {
    const auto samples = static_cast<u32>(density.samples);
    const auto share = [&](const tally& of, int spare_bits = 0) {
      return static_cast<float>(of.within(min(shift + spare_bits, key_bits))) / static_cast<float>(samples);
    };

    // One rare key in the bucket of a frequent one makes all of that bucket need sorting. If the sample
    // misses most rare keys, the nearest is as much nearer than in the sample as there are more keys.
    const bool has_strays =
        singletons_ > tuning::strays_per_key_in_tail * in_tail_ || distinct_ >= samples / 8;
    const int nearer_bits = bit_length(density.length / samples) + tuning::spare_bits_of_strays;
    if (has_strays && share(beside_frequent_, nearer_bits) > tuning::most_share_beside_strays) return false;

    // Samples fall into buckets by Poisson's law. This is about the share that have a next one in theirs.
    const float mean = density.per_full_bucket * tuning::fullest_mean_bucket;
    const float most_with_next = max(mean / (2 + 0.7F * mean), tuning::least_telling_share);
    return share(in_reach_) + share(beside_frequent_) <= tuning::most_far_too_full_share &&
           share(next_) <= most_with_next && share(in_dense_range_) <= tuning::most_just_too_full_share;
  }

 private:
  static constexpr int key_bits = 8 * sizeof(Ordered);

  // The length of a run of equal samples, in a time that grows with its logarithm.
  template <class IsEqual>
  PPRIM_DEVICE static int run_from(int first, int samples, IsEqual is_equal) {
    int bound = 1;
    while (first + bound < samples && is_equal(first + bound)) bound *= 2;
    return sort::partition_point(first + bound / 2 + 1, min(first + bound, samples), is_equal) - first;
  }

  // Counts distances between keys by their number of bits, so that one count serves every shift.
  struct tally {
    u32 by_bits[key_bits + 1];

    // A distance of 0 stands for no other key.
    PPRIM_DEVICE void enter(Ordered distance, u32 samples = 1) {
      if (distance != 0) hw::atomic_add(by_bits + bit_length(distance), samples);
    }

    [[nodiscard]] PPRIM_DEVICE u32 within(int shift) const {
      u32 count = 0;
      for (int bits = lane_index(); bits <= shift; bits += warp_size) count += by_bits[bits];
      return hw::warp_add(count);
    }
  };

  tally in_reach_;         // samples that share a bucket with one too far on for a bucket that fits
  tally next_;             // samples that share one with the next, which tells the mean bucket's size
  tally in_dense_range_;   // samples followed by more keys than the buckets of their range could hold
  tally beside_frequent_;  // samples of a key that fills a bucket, by the nearest other key
  u32 distinct_;
  u32 singletons_;  // keys that the sample holds once
  u32 in_tail_;     // or a few times
};

/// For whole warps: whether the keys use few values of the digit at `shift`, as letters do. It looks at pairs
/// of keys that the sorted sample holds only once.
template <class Sorted>
PPRIM_DEVICE bool uses_few_values(int shift, int samples, Sorted sorted) {
  constexpr int rows = 4;
  u32 pairs = 0;
  u32 alike = 0;
  PPRIM_UNROLL()
  for (int row = 0; row < rows; ++row) {
    const int rank = (lane_index() * rows + row) * (samples / (rows * warp_size)) + 1;
    const auto own = sorted(rank);
    const bool is_rare = own != sorted(rank - 1) && own != sorted(rank + 1);
    const u32 partners = hw::ballot(is_rare) & (is_rare ? lanes_below() : 0);
    pairs += count_bits(partners);
    alike += count_bits(partners & hw::match_bits<digit_bits>(static_cast<u32>(own >> shift)));
  }
  return hw::warp_add(alike) * tuning::most_values_of_letter >
         hw::warp_add(pairs) + tuning::fewest_telling_pairs;
}

}  // namespace sort
PPRIM_END_DETAIL
