// The merge sort, for long segments with a comparator: blocks sort the first runs, and passes merge them in
// pairs. It is the GPU merge sort of Baxter's moderngpu and of CUB, on the merge path of Green, McColl and
// Bader (2012).
#pragma once

#include <thrustx/detail/sort/merge/merge_passes.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
class merge_sort {
  using passes = merge_passes<Types>;
  using first_runs = first_runs_kernel<Types>;

 public:
  /// For a call that does not need it: the steps do nothing.
  merge_sort() = default;

  /// For the segments of more than `shortest` items.
  merge_sort(const device_info& device, const segment_list& list, std::size_t shortest)
      : first_run_(run_of_one_block(device, list)) {
    big_.tile_items = passes::tile_items;
    big_.capacity = static_cast<u32>(min(list.array_size / shortest, list.segments));
    passes_ = {list, big_.capacity, first_run_};
  }

  explicit operator bool() const { return first_run_ > 0; }

  void load(const device_info& device) {
    if (!*this) return;
    first_runs_ = launcher<first_runs>(device);
    passes_.load(device);
  }

  void lay_out(scratch_plan& scratch) {
    if (!*this) return;
    big_.head = scratch.take<list_head>(1);
    big_.entries = scratch.take<big_segment>(big_.capacity);
    passes_.lay_out(scratch);
  }

  /// A segmented sort clears its head and fills it.
  [[nodiscard]] const big_segments& list() const { return big_; }

  void enqueue(const call_context& call, const sort_input<Types>& input) const {
    if (!*this) return;
    const std::size_t shared_bytes = first_runs::sorter::shared_bytes({static_cast<int>(first_run_), 0});
    first_runs_.launch_early({passes_.state_of(input, big_)}, passes_.blocks_of(first_runs_, shared_bytes),
                             shared_bytes, call.stream);
    passes_.enqueue(call, input, big_);
  }

 private:
  static std::size_t run_of_one_block(const device_info& device, const segment_list& list) {
    const block_room room = first_runs::sorter::room_within(
        tuning::bucket_sort_shared_bytes(device, list.array_size), tuning::bucket_sort_capacity);
    return room.capacity / passes::tile_items * passes::tile_items;
  }

  std::size_t first_run_ = 0;
  big_segments big_{};
  launcher<first_runs> first_runs_;
  passes passes_;
};

}  // namespace sort
PPRIM_END_DETAIL
