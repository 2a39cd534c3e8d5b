// Sorts pairs that are ordered by their highest bits: a block takes as many whole buckets at once as fit.
#pragma once

#include <thrustx/detail/sort/block/block_sort.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// For whole warps: how many of `count` items lie before a gap that takes most of their range, and so would
/// leave most bins empty. `bucket_of` gives an item's key with its `within_bucket` bits cleared.
template <class Ordered, class Bucket>
PPRIM_DEVICE int items_before_gap(int count, Ordered within_bucket, Bucket bucket_of) {
  const Ordered probe = bucket_of(lane_index() * (count - 1) / (warp_size - 1));
  const Ordered step = probe - shuffle_up(probe, 1);
  const u32 gaps = hw::ballot(step > (bucket_of(count - 1) - bucket_of(0)) / 2 &&
                              step / tuning::fewest_buckets_of_gap > within_bucket);
  if (gaps == 0) return count;
  hw::mark<branch::gap_between_buckets>();
  const Ordered middle = shuffle(probe - step / 2, lowest_bit(gaps));
  return warp_search(0, count, [&](int item) { return bucket_of(item) >= middle; });
}

/// Sorts the leading buckets of `length` pairs, into `to`, which may be `from`. Keys that agree from bit
/// `shift` up share a bucket. Returns how many pairs that were: none if the first bucket does not fit. A
/// block barrier must come before.
template <class Types, int Threads>
PPRIM_DEVICE int sort_leading_buckets(block_sort<Types, Threads> block, pairs<Types> from, pairs<Types> to,
                                      std::size_t length, typename Types::codec codec, int shift,
                                      bool are_unwritten) {
  using ordered = typename Types::ordered;
  const int count = count_from(0, length, block.capacity());
  const bool takes_all = static_cast<std::size_t>(count) == length;
  const typename Types::key next = from.keys[takes_all ? 0 : count];
  block.fill(count, from, are_unwritten);

  const auto within_bucket = bits_below<ordered>(shift);
  const auto bucket_of = [&](int item) { return codec(block.items().keys[item]) & ~within_bucket; };
  const ordered least = bucket_of(0);
  if (warp_index() == 0) {
    // Leave the bucket that reaches beyond what fits.
    const ordered beyond = codec(next) & ~within_bucket;
    int taken =
        takes_all ? count : warp_search(0, count, [&](int item) { return bucket_of(item) >= beyond; });
    if (taken > 0) {
      taken = items_before_gap(taken, within_bucket, bucket_of);
      const ordered range = bucket_of(taken - 1) - least;
      if (shift <= digit_bits && range >= digit_values &&
          range <= static_cast<u32>(taken) / tuning::repeats_for_one_digit) {
        hw::mark<branch::buckets_of_one_digit>();
        taken = warp_search(0, taken, [&](int item) { return bucket_of(item) - least >= digit_values; });
      }
    }
    if (lane_index() == 0) *block.warp_totals() = taken;
  }
  hw::sync_block();
  const auto whole = static_cast<int>(*block.warp_totals());
  if (whole == 0) return 0;

  hw::mark<branch::local_sort>();
  if (hw::thread_index() == Threads - 1) (from + count).prefetch_items(count_from(count, length, whole));
  block.sort({whole, least, (bucket_of(whole - 1) | within_bucket) - least}, one_group{}, writer(to));
  return whole;
}

}  // namespace sort
PPRIM_END_DETAIL
