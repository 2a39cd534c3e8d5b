// The merge sort, for a comparator on large arrays and long segments.
//
// It is the GPU merge sort of Baxter's moderngpu and of CUB, on the merge path of Green, McColl and Bader
// (2012). But in one array, the sample sort makes first runs of up to millions of items, which saves about
// ten passes.
#pragma once

#include <thrustx/detail/sort/merge/merge_passes.cuh>
#include <thrustx/detail/sort/sample/sample_sort.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
class merge_sort {
  using passes = merge_passes<Types>;
  using first_runs = first_runs_kernel<Types>;

 public:
  /// For a call that does not need it: the steps do nothing.
  merge_sort() = default;

  /// For one array, whose length the host knows.
  merge_sort(const device_info& device, const segment_list& list) {
    const std::size_t longest =
        sample_sort<Types>::longest_on(device) / passes::tile_items * passes::tile_items;
    static const int k = tuning::knob("PARTS", 1);
    is_sampled_ = k && longest >= device.multiprocessors * tuning::fewest_sampled_per_multiprocessor;
    if (is_sampled_) {
      // As many runs as the same passes can merge, and all as long.
      const std::size_t runs = std::size_t{1} << bit_length((list.longest - 1) / longest);
      first_run_ = round_up(divide_up(list.longest, runs), passes::tile_items);
      sample_ = {device, first_run_};
    } else {
      first_run_ = run_of_one_block(device, list);
    }
    passes_ = {list, 1, first_run_};
  }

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
    if (is_sampled_) sample_.load(device);
    if (!is_sampled_) first_runs_ = launcher<first_runs>(device);
    passes_.load(device);
  }

  void lay_out(scratch_plan& scratch) {
    if (!*this) return;
    if (big_.capacity > 0) {
      big_.head = scratch.take<list_head>(1);
      big_.entries = scratch.take<big_segment>(big_.capacity);
    }
    scratch_plan earlier = scratch;
    sample_.lay_out(earlier);
    passes_.lay_out(scratch);
    scratch.cover(earlier);
  }

  /// A segmented sort clears its head and fills it.
  [[nodiscard]] const big_segments& list() const { return big_; }

  void enqueue(const call_context& call, const sort_input<Types>& input) const {
    if (!*this) return;
    if (is_sampled_) {
      for (std::size_t first = 0; first < input.list.longest; first += first_run_) {
        const std::size_t length = min(first_run_, input.list.longest - first);
        sample_.enqueue(call, {segment_list::of({1, length, length}), input.codec, input.home + first}, true);
      }
    } else {
      const std::size_t shared_bytes = first_runs::sorter::shared_bytes({static_cast<int>(first_run_), 0});
      const std::size_t blocks =
          min<std::size_t>(passes_.most_tiles(), 8 * first_runs_.resident_blocks(shared_bytes));
      first_runs_.launch_early({passes_.state_of(input, big_)}, static_cast<int>(blocks), shared_bytes,
                               call.stream);
    }
    passes_.enqueue(call, input, big_);
  }

 private:
  static std::size_t run_of_one_block(const device_info& device, const segment_list& list) {
    const block_room room = first_runs::sorter::room_within(
        tuning::bucket_sort_shared_bytes(device, list.array_size), tuning::bucket_sort_capacity);
    return room.capacity / passes::tile_items * passes::tile_items;
  }

  std::size_t first_run_ = 0;
  bool is_sampled_ = false;
  big_segments big_{};
  sample_sort<Types> sample_;
  launcher<first_runs> first_runs_;
  passes passes_;
};

}  // namespace sort
PPRIM_END_DETAIL
