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
  static constexpr int items = tuning::plan_items(types::key_bytes);
  using sorter = block_sort<types, threads, items>;

  struct alignas(16) header {
    ordered differing[threads / warp_size];
    // Samples by the highest bit in which they differ from the first other key beyond a bucket's reach.
    u32 by_distance[8 * sizeof(ordered) + 1];
    u32 distinct;
    u32 in_heavy_runs;
  };

  big_segments list;
  const typename types::key* keys;
  Codec codec;
  int bucket_capacity;
  u32 seed;
  // If `starts_list`, the one segment of `whole` is listed first, provided it is longer than `shortest`.
  bool starts_list;
  segment_list whole;
  std::size_t shortest;
  list_head* overflow_head;

  static std::size_t shared_bytes() { return sizeof(header) + sorter::shared_bytes(threads * items); }

  PPRIM_DEVICE void operator()() const {
    layout::range range{};
    if (starts_list) {
      range = whole.at(0);
      if (range.size() <= shortest) range = {};
    } else if (static_cast<u32>(hw::block_index()) < list.size()) {
      const big_segment& segment = list.entries[hw::block_index()];
      range = {segment.begin, segment.begin + segment.length};
    }

    const int sample_bits = index_bits(static_cast<int>(
        clamp<std::size_t>(range.size() / tuning::items_per_sample, threads, threads * items)));
    const int samples = range.size() > 0 ? 1 << sample_bits : 0;
    typename types::key sample[items] = {};
    sorter::each(samples, [&](int i, int item) {
      sample[i] = keys[range.begin + sample_position(item, sample_bits, range.size(), seed)];
    });
    if (starts_list && hw::thread_index() == 0) {
      *list.head = {};
      *overflow_head = {};
      if (samples > 0) list.append(range, 0);
    }
    if (samples > 0) plan_from(sample, samples, range.size());
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  PPRIM_DEVICE void plan_from(const typename types::key (&sample)[items], int samples,
                              std::size_t length) const {
    const u32 entry = hw::block_index();
    for (int i = hw::thread_index(); i < types::key_bytes * digit_values; i += threads)
      list.histogram(entry, 0)[i] = 0;
    if (hw::thread_index() <= 8 * static_cast<int>(sizeof(ordered)))
      head().by_distance[hw::thread_index()] = 0;
    if (hw::thread_index() == 0) head().distinct = head().in_heavy_runs = 0;

    // Sort the sample.
    const sorter block(codec, threads * items, sizeof(header));
    u32 ranks[items] = {};
    block.rank(sample, samples, one_group(samples), ranks);
    hw::sync_block();
    ordered* const sorted = block.template first_area<ordered>();
    sorter::each(samples, [&](int i, int /*item*/) { sorted[ranks[i]] = codec(sample[i]); });
    hw::sync_block();

    // Samples that are `reach` apart and still share a bucket show one that is too full, unless all its keys
    // are equal.
    const float per_full_bucket =
        static_cast<float>(samples) * static_cast<float>(bucket_capacity) / static_cast<float>(length);
    const int reach = per_full_bucket < 0.25F ? 1 : static_cast<int>(per_full_bucket * 0.9F) + 2;
    ordered differing = 0;
    sorter::each(samples, [&](int /*i*/, int item) {
      const ordered own = sorted[item];
      differing |= own ^ sorted[0];
      if (item == 0 || own != sorted[item - 1]) hw::atomic_add(&head().distinct, 1U);
      int other = item + reach;
      if (other < samples && sorted[other] == own) hw::atomic_add(&head().in_heavy_runs, 1U);
      while (other < samples && sorted[other] == own) other += other - item;
      if (other < samples) hw::atomic_add(head().by_distance + bit_length(own ^ sorted[other]), 1U);
    });
    differing = block_union<threads>(differing, head().differing);
    if (warp_index() != 0) return;

    // With a sparse sample, even buckets that fit hold two samples now and then.
    const float tolerated_share = reach == 1 ? greater(0.02F, 0.8F * per_full_bucket) : 0.04F;
    const int split_shift = choose_split(
        differing, static_cast<u32>(tolerated_share * static_cast<float>(samples)), samples, length);
    if (lane_index() != 0) return;
    big_segment& segment = list.entries[entry];
    segment.split_shift = split_shift;
    segment.plan.lay_over(differing, split_shift, 0);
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
