// The segmented sort's own step, for all but the longest segments.
//
// Like Hou, Liu, Wang and Feng, "Fast Segmented Sort on GPUs" (2017), it treats segments by their length. But
// it does not bin them first: a block takes them as they come, and packs the short ones into one block sort.
#pragma once

#include <thrustx/detail/sort/segmented/few_segments.cuh>
#include <thrustx/detail/sort/segmented/kernel.cuh>
#include <thrustx/detail/sort/segmented/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
class short_segments_sort {
  using kernel = segments_kernel<Types>;
  using few_kernel = few_segments_kernel<Types>;

 public:
  /// Unless it `lists_all_long` segments, those that do not fit a block, it needs a spare side for them.
  short_segments_sort(const device_info& device, const segment_list& list, bool lists_all_long = true)
      : room_(kernel::room_within(tuning::bucket_sort_shared_bytes(device, list.array_size))),
        is_few_(list.segments <= tuning::most_few_segments(device, kernel::threads)),
        takes_few_kernel_(is_few_ && (lists_all_long || list.longest <= longest_in_place())) {}

  [[nodiscard]] std::size_t longest_in_place() const { return static_cast<std::size_t>(room_.capacity); }

  void load(const device_info& device) {
    if (takes_few_kernel_) {
      few_ = launcher<few_kernel>(device);
    } else {
      overlap_ = launcher<overlap_kernel<Types>>(device);
      sort_ = launcher<kernel>(device);
    }
  }

  void lay_out(scratch_plan& scratch) {
    if (!is_few_) counters_ = scratch.take_counters(1 + overlap_flag::counters_needed);
  }

  /// Puts the segments that are too long for a block on `big`, which is empty. Without a `spare` side, that
  /// is all that it cannot sort in place.
  void enqueue(const call_context& call, const sort_input<Types>& input, const pairs<Types>& spare,
               const big_segments& big) const {
    const segment_list& list = input.list;
    if (takes_few_kernel_) {
      return few_.launch_early({list, big, input.home, input.codec, room_}, static_cast<int>(list.segments),
                               few_kernel::sorter::shared_bytes(room_), call.stream);
    }
    overlap_flag overlap{};
    if (overlap_flag::takes_a_kernel<kernel::threads>(list)) {
      overlap = {counters_ + 1};
      const std::size_t parts = divide_up(list.segments, tuning::overlaps_checked_at_once);
      overlap_.launch({list, overlap}, static_cast<int>(min<std::size_t>(parts, overlap_.resident_blocks(0))),
                      0, call.stream);
    }

    const std::size_t shared_bytes = kernel::shared_bytes(room_);
    const std::size_t blocks = is_few_ ? list.segments : sort_.resident_blocks(shared_bytes);
    const list_path path(list, !is_few_);
    const std::size_t stretch = is_few_ ? 1 : min(stretch_for(path, blocks), std::size_t{1} << 31);
    const std::size_t stretches = divide_up(path.length(), stretch);
    const typename kernel::bucket_sorter buckets(double_buffer<Types>{words_at(input.home), spare},
                                                 input.codec, room_, shared_bytes);
    sort_.launch_early({path, stretch, static_cast<u32>(stretches), counters_, overlap, big,
                        spare.keys == nullptr, input.home, input.codec, room_, buckets},
                       static_cast<int>(min(stretches, blocks)), shared_bytes, call.stream);
  }

 private:
  [[nodiscard]] std::size_t stretch_for(const list_path& path, std::size_t blocks) const {
    const std::size_t per_block = divide_up(path.length(), blocks);
    if (per_block <= tuning::shortest_stretch) return max(per_block, tuning::shortest_only_stretch);
    if (path.is_sparse()) {
      const std::size_t stretches = clamp<std::size_t>(
          path.list().segments / blocks / tuning::shortest_sparse_stretch, 1, tuning::stretches_per_block);
      return max(divide_up(per_block, stretches), tuning::shortest_stretch);
    }
    // Whole fillings of a block, with some room for the segment that reaches past the end. Then they shrink,
    // so that the last wave of stretches fills the card too.
    const std::size_t filling = path.steps_of(room_.capacity - room_.capacity / 64, kernel::most_segments);
    const std::size_t stretch = round_up(divide_up(per_block, tuning::stretches_per_block), filling);
    return divide_up(per_block, divide_up(per_block, stretch));
  }

  static pairs<Types> words_at([[maybe_unused]] const typename Types::home& home) {
    if constexpr (Types::is_compared) {
      return {};
    } else {
      return home;
    }
  }

  block_room room_;
  bool is_few_;            // whether each segment gets a block
  bool takes_few_kernel_;  // which leaves all long ones to the merge sort
  u32* counters_ = nullptr;
  launcher<few_kernel> few_;
  launcher<overlap_kernel<Types>> overlap_;
  launcher<kernel> sort_;
};

}  // namespace sort
PPRIM_END_DETAIL
