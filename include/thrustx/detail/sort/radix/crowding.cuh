// Judges from a sorted sample whether the keys that agree in their highest bits would fit a block.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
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
    if (bits <= key_bits) in_reach_.by_bits[bits] = next_.by_bits[bits] = in_dense_range_.by_bits[bits] = 0;
    if (bits == 0) distinct_ = singletons_ = doubletons_ = in_heavy_runs_ = 0;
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
      const auto enter_other_key = [&](tally& into, int distance) {
        while (rank + distance < samples && sorted(rank + distance) == own) distance *= 2;
        if (rank + distance < samples) into.enter(own ^ sorted(rank + distance));
      };
      const auto repeats_at = [&](int distance) {
        return rank + distance < samples && sorted(rank + distance) == own;
      };
      if (rank == 0 || own != sorted(rank - 1)) {
        hw::atomic_add(&distinct_, 1U);
        if (!repeats_at(2)) hw::atomic_add(repeats_at(1) ? &doubletons_ : &singletons_, 1U);
      }
      if (repeats_at(reach)) hw::atomic_add(&in_heavy_runs_, 1U);
      enter_other_key(in_reach_, reach);
      if (!density.is_sparse()) continue;
      enter_other_key(next_, 1);
      if (rank + range < samples && sorted(rank + range) != own)
        in_dense_range_.enter((sorted(rank + range) - own) >> range_bits);
    }
  }

  /// For whole warps: after so many digits, of which the lowest is at `shift`.
  [[nodiscard]] PPRIM_DEVICE bool leaves_buckets_that_fit(const sample_density& density, int digits,
                                                          int shift) const {
    const auto samples = static_cast<u32>(density.samples);
    const auto share = [&](const tally& of) {
      return static_cast<float>(of.within(shift)) / static_cast<float>(samples);
    };

    // One rare key in the bucket of a frequent one makes all of that bucket need sorting, and the sample will
    // not show it. Where there are both kinds, ask for many more buckets than there are rare keys.
    const bool has_strays = singletons_ >= tuning::strays_seen_once_per_twice * (doubletons_ + 1);
    const bool has_both = in_heavy_runs_ >= samples / 8 && (distinct_ >= samples / 8 || has_strays);
    if (has_both && digits * digit_bits < bit_length(density.length / samples * distinct_) + 3) return false;

    // Samples fall into buckets by Poisson's law. This is about the share that have a next one in theirs.
    const float mean = density.per_full_bucket * tuning::fullest_mean_bucket;
    const float most_with_next = max(mean / (2 + 0.7F * mean), tuning::least_telling_share);
    return share(in_reach_) <= tuning::most_far_too_full_share && share(next_) <= most_with_next &&
           share(in_dense_range_) <= tuning::most_just_too_full_share;
  }

 private:
  static constexpr int key_bits = 8 * sizeof(Ordered);

  // Counts distances between keys by their number of bits, so that one count serves every shift.
  struct tally {
    u32 by_bits[key_bits + 1];

    PPRIM_DEVICE void enter(Ordered distance) { hw::atomic_add(by_bits + bit_length(distance), 1U); }

    [[nodiscard]] PPRIM_DEVICE u32 within(int shift) const {
      u32 count = 0;
      for (int bits = lane_index(); bits <= shift; bits += warp_size) count += by_bits[bits];
      return hw::warp_add(count);
    }
  };

  tally in_reach_;        // samples that share a bucket with one too far on for a bucket that fits
  tally next_;            // samples that share one with the next, which tells the mean bucket's size
  tally in_dense_range_;  // samples followed by more keys than the buckets of their range could hold
  u32 distinct_;
  u32 singletons_;  // keys that the sample holds once
  u32 doubletons_;  // or twice
  u32 in_heavy_runs_;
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
