// Finishes pairs that are ordered by their highest bits: a block sorts as many whole buckets at a time as it
// holds.
#pragma once

#include <thrustx/detail/sort/block_sort.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Sorts the leading buckets of `length` pairs, into `to`, which may be `from`. Keys that agree from bit
/// `shift` up share a bucket. Returns how many pairs that were: none if the first bucket does not fit. A
/// block barrier must come before.
template <class Types, int Threads>
PPRIM_DEVICE int sort_leading_buckets(const block_sort<Types, Threads>& block, pairs<Types> from,
                                      pairs<Types> to, std::size_t length, typename Types::codec codec,
                                      int shift) {
  using ordered = typename Types::ordered;
  const int count = count_from(0, length, block.capacity());
  const bool takes_all = static_cast<std::size_t>(count) == length;
  const typename Types::key next = from.keys[takes_all ? 0 : count];
  block.fill(count, from);

  // Leave the bucket that reaches beyond what fits.
  const auto within_bucket = bits_below<ordered>(shift);
  const auto key_at = [&](int item) { return codec(block.items().keys[item]); };
  const ordered beyond = codec(next) & ~within_bucket;
  const int whole =
      takes_all ? count : warp_search(0, count, [&](int item) { return key_at(item) >= beyond; });
  if (whole == 0) return 0;

  hw::mark("sort.finish");
  if (hw::thread_index() == Threads - 1) (from + count).prefetch_items(count_from(count, length, whole));
  const ordered least = key_at(0) & ~within_bucket;
  block.sort({whole, least, (key_at(whole - 1) | within_bucket) - least}, one_group{}, writer(to));
  return whole;
}

}  // namespace sort
PPRIM_END_DETAIL
