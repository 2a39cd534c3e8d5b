// Plans each big segment from a sample: how many of the highest digits leave buckets that a block can sort.
#pragma once

#include <thrustx/detail/sort/block/block_sort.cuh>
#include <thrustx/detail/sort/keys/sampling.cuh>
#include <thrustx/detail/sort/radix/big_segments.cuh>
#include <thrustx/detail/sort/radix/crowding.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// One block for each segment. A bad sample costs time only: the histogram kernel checks the plan against all
/// keys.
template <class Codec>
struct plan_kernel {
  using types = pair_types<Codec, no_values>;
  using ordered = typename types::ordered;
  static constexpr int threads = tuning::bucket_sort_threads;
  static constexpr int min_blocks = 1;

  using sorter = block_sort<types, threads>;

  struct alignas(16) header {
    deciding_bits<ordered> bits[threads / warp_size];
    crowding<ordered> crowds;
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
                                device.shared_per_block >= tuning::fewest_shared_bytes_of_two_blocks);
  }

  [[nodiscard]] std::size_t shared_bytes() const {
    return sizeof(header) + sorter::shared_bytes({most_samples, digit_values});
  }

  PPRIM_DEVICE void operator()() const {
    layout::range range{};
    if (starts_list) {
      range = whole.at(0);
      if (range.size() <= shortest || whole.is_skipped()) range = {};
    } else if (static_cast<u32>(hw::block_index()) < list.size()) {
      range = list.entries[hw::block_index()].range;
    }

    if (hw::block_index() == 0 && hw::thread_index() == threads - 1) {
      *overflow_head = {};
      if (starts_list) *list.head = {};
      if (starts_list && range.size() > 0) list.append(range, 0);
    }
    if (range.size() > 0) plan_for(range);
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  PPRIM_DEVICE void plan_for(layout::range range) const {
    hw::mark<branch::hybrid_radix_sort>();
    const std::size_t length = range.size();
    const int samples = 1 << index_bits(static_cast<int>(clamp<std::size_t>(
                            length / tuning::items_per_sample, tuning::fewest_samples, most_samples)));
    const u32 entry = hw::block_index();
    for (int i = hw::thread_index(); i < types::key_bytes * digit_values; i += threads)
      list.histogram(entry, 0)[i] = 0;
    head().crowds.clear();

    const sorter block(codec, {most_samples, digit_values}, sizeof(header));
    const auto held = block.fill(samples, [&](int item) {
      return pairs<types>{keys + range.begin, {}}.get(position_anywhere(item, length, seed));
    });
    deciding_bits<ordered> bits{};
    for (int item = hw::thread_index(); item < samples; item += threads)
      bits.take(codec(block.items().keys[item]) ^ held.least);
    const ordered deciding = block_union<threads>(bits, head().bits).mask();

    int split_shift = 0;
    if constexpr (tuning::may_sort_locally(types::key_bytes))
      split_shift = find_split(block, held, deciding, length);
    if (hw::thread_index() != 0) return;
    big_segment& segment = list.entries[entry];
    segment.split_shift = split_shift;
    segment.plan.lay_over<Codec>(deciding, split_shift, 0);
  }

  // Sorts the sample that the block holds. Only the first warp gets the result.
  PPRIM_DEVICE int find_split(const sorter& block, const typename sorter::contents& held, ordered deciding,
                              std::size_t length) const {
    block.sort(held, one_group{},
               [&](u32 rank, u32 item, const auto& /*own*/) { head().order[rank] = static_cast<u16>(item); });
    hw::sync_block();
    const sample_density density(held.count, length, bucket_capacity);
    const auto sorted = [&](int rank) { return codec(block.items().keys[head().order[rank]]); };
    head().crowds.template measure<threads>(density, sorted);
    hw::sync_block();
    if (warp_index() != 0) return 0;
    const bool may_be_text =
        sizeof(ordered) <= sizeof(u64);  // in a wider key, the passes would cost more still
    const int top = bit_length(deciding);
    while (deciding != 0) {
      const int shift = take_highest_split_digit<Codec>(deciding).shift;
      if (!head().crowds.leaves_buckets_that_fit(density, shift)) continue;
      // Text crowds a local sort's bins, and ties in its leading digits.
      bool is_text = may_be_text && divide_up(top - shift, digit_bits) >= tuning::fewest_letters_of_text;
      for (int letter = 0; letter < 2 && is_text; ++letter)
        is_text = deciding != 0 && uses_few_values(take_highest_digit(deciding), held.count, sorted);
      if (is_text) hw::mark<branch::text_like_digits>();
      return is_text ? 0 : shift;
    }
    return 0;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
