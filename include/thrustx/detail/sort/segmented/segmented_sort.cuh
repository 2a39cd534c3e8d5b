// The segmented sort's own step, for all but the longest segments.
//
// Like Hou, Liu, Wang and Feng, "Fast Segmented Sort on GPUs" (2017), it treats segments by their length. But
// it does not bin them first: a block takes them as they come, and packs the short ones into one block sort.
#pragma once

#include <thrustx/detail/sort/segmented/kernel.cuh>
#include <thrustx/detail/sort/segmented/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
class short_segments_sort {
  using kernel = segments_kernel<Types>;

 public:
  short_segments_sort(const device_info& device, const segment_list& list)
      : room_(kernel::room_within(tuning::bucket_sort_shared_bytes(device, list.array_size))) {}

  /// A longer segment needs a spare side.
  [[nodiscard]] std::size_t longest_in_place() const { return static_cast<std::size_t>(room_.capacity); }

  void load(const device_info& device) {
    overlap_ = launcher<overlap_kernel<Types>>(device);
    sort_ = launcher<kernel>(device);
  }

  /// The list of big segments must come next, so that one memset clears both heads.
  void lay_out(scratch_plan& scratch) { head_ = scratch.take<segments_head>(1); }

  /// Puts the segments that are too long for a block on `big`, whose head and first `cleared_entries` it
  /// clears first.
  void enqueue(const call_context& call, const sort_input<Types>& input, const pairs<Types>& spare,
               const big_segments& big, u32 cleared_entries) const {
    const void* const end =
        big.head != nullptr ? static_cast<void*>(big.entries + cleared_entries) : head_ + 1;
    check(cudaMemsetAsync(head_, 0, address_of(end) - address_of(head_), call.stream),
          "pprim: clearing scratch memory");
    const segment_list& list = input.list;
    if (list.is_on_device())
      overlap_.launch({list, head_}, overlap_.blocks_for(list.segments), 0, call.stream);

    const std::size_t shared_bytes = kernel::shared_bytes(room_);
    const std::size_t resident = sort_.resident_blocks(shared_bytes);
    const list_path path(list);
    const std::size_t stretch = stretch_for(path, resident);
    const typename kernel::bucket_sorter buckets(double_buffer<Types>{words_at(input.home), spare},
                                                 input.codec, room_, shared_bytes);
    sort_.launch_early({path, head_, stretch, big, input.home, input.codec, room_, buckets},
                       static_cast<int>(min(divide_up(path.length(), stretch), resident)), shared_bytes,
                       call.stream);
  }

 private:
  [[nodiscard]] std::size_t stretch_for(const list_path& path, std::size_t blocks) const {
    const std::size_t per_block = divide_up(path.length(), blocks);
    if (path.is_sparse()) {
      const std::size_t stretches = clamp<std::size_t>(
          path.list().segments / blocks / tuning::shortest_sparse_stretch, 1, tuning::stretches_per_block);
      return max(divide_up(per_block, stretches), tuning::shortest_stretch);
    }
    // Whole fillings of a block, with some room for the segment that reaches past the end.
    const std::size_t stretch = max(per_block / tuning::stretches_per_block, tuning::shortest_stretch);
    const std::size_t filling = room_.capacity - room_.capacity / 64;
    return stretch > filling ? round_up(stretch, filling) : stretch;
  }

  static pairs<Types> words_at([[maybe_unused]] const typename Types::home& home) {
    if constexpr (Types::is_compared) {
      return {};
    } else {
      return home;
    }
  }

  block_room room_;
  segments_head* head_ = nullptr;
  launcher<overlap_kernel<Types>> overlap_;
  launcher<kernel> sort_;
};

}  // namespace sort
PPRIM_END_DETAIL
