// The one place that says which method sorts what. The sizes are those of 32-bit pairs on a Hopper.
//
//   Words, one array       to 16,764, if the call waits and knows the length   rank sort
//                          to 8,192; to 4,096 of a longer, counted array       one block
//                          to 2.6 million                                      sample sort
//                          more                                                hybrid radix sort
//   Words, segments        to 7,300                                            a block sorts many at once
//                          more, in an array of up to a million                merge sort
//                          to 24,576, or to 1/1,024 of the array               a block sorts one
//                          more                                                hybrid radix sort
//   Three doubles or more  46,000 to 660,000 rows                              merge sort
//   Comparator, one array                                                      merge sort
//   Comparator, segments   to 6,400                                            a block sorts many at once
//                          more                                                merge sort
//
// Where a length is known only on the device, all methods that it may need are launched, and the kernels
// decide. These classes offer the driver's steps, but get their input with the last.
#pragma once

#include <thrustx/detail/sort/merge/merge_sort.cuh>
#include <thrustx/detail/sort/radix/radix_sort.cuh>
#include <thrustx/detail/sort/rank/rank_sort.cuh>
#include <thrustx/detail/sort/sample/sample_sort.cuh>
#include <thrustx/detail/sort/segmented/segmented_sort.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Without `MayRank`, the rank sort is not even compiled.
template <class Types, bool MayRank>
class array_sort {
 public:
  array_sort(const device_info& device, const segment_list& list)
      : is_small_(MayRank && list.longest <= rank_sort<Types>::longest_on(device)),
        longest_sampled_(sample_sort<Types>::longest_on(device)) {
    if (list.longest <= longest_sampled_ || list.is_on_device())
      sample_ = {device, list.longest, list.is_on_device()};
    if (list.longest > longest_sampled_) radix_ = {device, list};
  }

  /// It loads both methods for small arrays, and lays out the sample sort's scratch, whether or not this call
  /// waits. So it leaves the next one warm.
  void load(const device_info& device) {
    if constexpr (MayRank) {
      if (is_small_) rank_.load(device);
    }
    sample_.load(device);
    radix_.load(device);
  }

  void lay_out(scratch_plan& scratch) {
    scratch_plan other = scratch;
    sample_.lay_out(other);
    radix_.lay_out(scratch);
    scratch.cover(other);
  }

  /// `is_early` is for a call that has launched another kernel before.
  void enqueue(const call_context& call, const sort_input<Types>& input, bool is_early) {
    if constexpr (MayRank) {
      if (rank_.try_enqueue(call, input)) return;
    }
    sample_.enqueue(call, input, is_early);
    radix_.enqueue(call, input, longest_sampled_);
  }

 private:
  bool is_small_;
  std::size_t longest_sampled_;
  rank_sort<Types> rank_;
  sample_sort<Types> sample_;
  hybrid_radix_sort<Types> radix_;
};

template <class Types>
class compared_segments_sort {
 public:
  compared_segments_sort(const device_info& device, const segment_list& list) : short_(device, list) {
    if (list.longest > short_.longest_in_place()) merge_ = {device, list, short_.longest_in_place()};
  }

  void load(const device_info& device) {
    short_.load(device);
    merge_.load(device);
  }

  void lay_out(scratch_plan& scratch) {
    short_.lay_out(scratch);
    merge_.lay_out(scratch);
  }

  void enqueue(const call_context& call, const sort_input<Types>& input, bool /*is_early*/) {
    short_.enqueue(call, input, {}, merge_.list());
    merge_.enqueue(call, input, true);
  }

 private:
  short_segments_sort<Types> short_;
  merge_sort<Types> merge_;
};

template <class Types>
class segments_sort {
 public:
  segments_sort(const device_info& device, const segment_list& list)
      : short_(device, list, merges(device, list)) {
    if (list.longest <= short_.longest_in_place()) return;
    if (merges(device, list)) {
      merge_ = {device, list, short_.longest_in_place()};
    } else if (list.longest > longest_for_one_block(list.array_size)) {
      radix_ = {device, list};
    } else {
      spare_size_ = list.array_size;
    }
  }

  void load(const device_info& device) {
    short_.load(device);
    merge_.load(device);
    radix_.load(device);
  }

  void lay_out(scratch_plan& scratch) {
    short_.lay_out(scratch);
    merge_.lay_out(scratch);
    radix_.lay_out(scratch);
    spare_ = spare_size_ > 0 ? take_pairs<Types>(scratch, spare_size_) : radix_.spare();
  }

  void enqueue(const call_context& call, const sort_input<Types>& input, bool /*is_early*/) {
    radix_.clear_list(call);
    short_.enqueue(call, input, spare_, radix_ ? radix_.list() : merge_.list());
    merge_.enqueue(call, {input.list, {{input.codec}}, {{input.home.keys, input.home.values}}}, true);
    radix_.enqueue_listed(call, input);
  }

 private:
  static bool merges(const device_info& device, const segment_list& list) {
    return list.array_size <= tuning::most_items_with_merged_segments(device);
  }

  short_segments_sort<Types> short_;
  std::size_t spare_size_ = 0;
  pairs<Types> spare_{};
  merge_sort<compared_words<Types>, false> merge_;
  hybrid_radix_sort<Types> radix_;
};

/// Floats use all their bits, so a key with more than a word of them takes several radix sorts.
template <class Fields>
inline constexpr bool has_long_floats_v = Fields::float_bytes > sizeof(u128);

inline bool merges_long_floats(const device_info& device, std::size_t items) {
  const std::size_t each = items / device.multiprocessors;
  return each > tuning::most_ranked_long_floats && each < tuning::most_merged_long_floats;
}

template <class Types, class Layout, bool MayRank = std::is_same_v<Layout, layout::whole>>
using method_for = std::conditional_t<
    Types::is_compared,
    std::conditional_t<std::is_same_v<Layout, layout::whole>, merge_sort<Types>,
                       compared_segments_sort<Types>>,
    std::conditional_t<layout::is_one_segment_v<Layout>, array_sort<Types, MayRank>, segments_sort<Types>>>;

}  // namespace sort
PPRIM_END_DETAIL
