// Plans each big segment from a sample: how many of the highest digits leave buckets that a block can finish.
#pragma once

#include <thrustx/detail/sort/big_segments.cuh>
#include <thrustx/detail/sort/block_sort.cuh>
#include <thrustx/detail/sort/sampling.cuh>
#include <thrustx/detail/sort/segment_list.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// One block for each segment. A bad sample costs time only: the survey checks the plan against all keys.
template <class Codec>
struct plan_kernel {
  using types = pair_types<Codec, no_values>;
  using ordered = typename types::ordered;
  static constexpr int threads = tuning::plan_threads;
  static constexpr int min_blocks = 1;

  using sorter = block_sort<types, threads>;

  struct alignas(16) header {
    ordered differing[threads / warp_size];
    // Samples by the highest bit in which they differ from the first other key beyond a bucket's reach.
    u32 by_distance[8 * sizeof(ordered) + 1];
    u32 distinct;
    u32 in_heavy_runs;
    u16 order[tuning::most_samples(types::key_bytes, true)];
  };

  big_segments list;
  typename types::key* keys;
  Codec codec;
  int bucket_capacity;
  int most_samples;
  u32 seed;
  // If `starts_list`, the one segment of `whole` is listed first, provided it is longer than `shortest`.
  bool starts_list;
  segment_list whole;
  std::size_t shortest;
  list_head* overflow_head;

  static int most_samples_on(const device_info& device) {
    return tuning::most_samples(types::key_bytes,
                                device.shared_per_block >= tuning::fewest_finish_shared_bytes);
  }

  [[nodiscard]] std::size_t shared_bytes() const {
    return sizeof(header) + sorter::shared_bytes({most_samples, digit_values});
  }

  PPRIM_DEVICE void operator()() const {
    layout::range range{};
    if (starts_list) {
      range = whole.at(0);
      if (range.size() <= shortest) range = {};
    } else if (static_cast<u32>(hw::block_index()) < list.size()) {
      const big_segment& segment = list.entries[hw::block_index()];
      range = {segment.begin, segment.begin + segment.length};
    }

    if (starts_list && hw::thread_index() == threads - 1) {
      *list.head = {};
      *overflow_head = {};
      if (range.size() > 0) list.append(range, 0);
    }
    if (range.size() > 0) plan_for(range);
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  PPRIM_DEVICE void plan_for(layout::range range) const {
    const std::size_t length = range.size();
    const int samples = 1 << index_bits(static_cast<int>(clamp<std::size_t>(
                            length / tuning::items_per_sample, tuning::fewest_samples, most_samples)));
    const u32 entry = hw::block_index();
    for (int i = hw::thread_index(); i < types::key_bytes * digit_values; i += threads)
      list.histogram(entry, 0)[i] = 0;
    if (hw::thread_index() <= 8 * static_cast<int>(sizeof(ordered)))
      head().by_distance[hw::thread_index()] = 0;
    if (hw::thread_index() == 0) head().distinct = head().in_heavy_runs = 0;

    const sorter block(codec, {most_samples, digit_values}, sizeof(header));
    const auto held = block.fill(samples, [&](int item) {
      return pairs<types>{keys + range.begin, {}}.get(position_anywhere(item, length, seed));
    });
    ordered differing = 0;
    for (int item = hw::thread_index(); item < samples; item += threads)
      differing |= codec(block.items().keys[item]) ^ held.least;
    differing = block_union<threads>(differing, head().differing);

    int split_shift = 0;
    if constexpr (tuning::may_finish(types::key_bytes))
      split_shift = find_split(block, held, differing, length);
    if (hw::thread_index() != 0) return;
    big_segment& segment = list.entries[entry];
    segment.split_shift = split_shift;
    segment.plan.lay_over(differing, split_shift, 0);
  }

  // Sorts the sample that the block holds. Only the first warp gets the result.
  PPRIM_DEVICE int find_split(const sorter& block, const typename sorter::contents& held, ordered differing,
                              std::size_t length) const {
    const int samples = held.count;
    block.sort(held, one_group{},
               [&](u32 rank, u32 item, const auto& /*own*/) { head().order[rank] = static_cast<u16>(item); });
    hw::sync_block();
    const auto sorted = [&](int rank) { return codec(block.items().keys[head().order[rank]]); };

    // Samples that are `reach` apart and still share a bucket show one that is too full, unless all its keys
    // are equal.
    const float per_full_bucket =
        static_cast<float>(samples) * static_cast<float>(bucket_capacity) / static_cast<float>(length);
    const int reach = per_full_bucket < 0.25F ? 1 : static_cast<int>(per_full_bucket * 0.9F) + 2;
    for (int rank = hw::thread_index(); rank < samples; rank += threads) {
      const ordered own = sorted(rank);
      if (rank == 0 || own != sorted(rank - 1)) hw::atomic_add(&head().distinct, 1U);
      int other = rank + reach;
      if (other < samples && sorted(other) == own) hw::atomic_add(&head().in_heavy_runs, 1U);
      while (other < samples && sorted(other) == own) other += other - rank;
      if (other < samples) hw::atomic_add(head().by_distance + bit_length(own ^ sorted(other)), 1U);
    }
    hw::sync_block();
    if (warp_index() != 0) return 0;

    // With a sparse sample, even buckets that fit hold two samples now and then.
    const float tolerated_share = reach == 1 ? greater(0.02F, 0.8F * per_full_bucket) : 0.04F;
    return choose_split(differing, static_cast<u32>(tolerated_share * static_cast<float>(samples)), samples,
                        length);
  }

  PPRIM_DEVICE static int choose_split(ordered differing, u32 tolerated, u32 samples, std::size_t length) {
    // One rare key in the bucket of a frequent one makes all of that bucket need sorting, and the sample will
    // not show it. Where there are both kinds, ask for many more buckets than there are rare keys.
    const bool has_both = head().in_heavy_runs >= samples / 8 && head().distinct >= samples / 8;
    int bits_wanted = has_both ? bit_length(length / samples * head().distinct) + 3 : 0;
    while (differing != 0) {
      const int shift = take_highest_digit(differing);
      bits_wanted -= digit_bits;
      u32 crowded = 0;
      for (int bits = lane_index(); bits <= shift; bits += warp_size) crowded += head().by_distance[bits];
      if (hw::warp_add(crowded) <= tolerated && bits_wanted <= 0) return shift;
    }
    return 0;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
