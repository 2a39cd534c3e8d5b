// The merge sort, for a comparator, in one launch: blocks sort the first runs, and each pass merges from 2 to
// 32 runs at once.
//
// Within a block it is the merge sort of Baxter's moderngpu and of CUB. Those merge two runs in a pass. The
// cuts through more come from regular sampling, as in Shi and Schaeffer, "Parallel Sorting by Regular
// Sampling" (1992), and Satish, Harris and Garland, "Designing Efficient Sorting Algorithms for Manycore
// GPUs" (2009).
#pragma once

#include <thrustx/detail/sort/merge/kernel.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Without `MayBeLong`, the kernel for long arrays is not even compiled, and the other takes them.
template <class Types, bool MayBeLong = true>
class merge_sort {
  using short_kernel = merge_sort_kernel<Types, tuning::short_array_blocks>;
  using long_kernel =
      std::conditional_t<MayBeLong, merge_sort_kernel<Types, tuning::long_array_blocks>, short_kernel>;

  static constexpr bool holds_pointers = seems_to_read_arrays_v<typename Types::codec, typename Types::key>;
  static constexpr unsigned long_shared_percent = tuning::long_shared_percent(holds_pointers);
  static constexpr int long_blocks = tuning::long_array_blocks::per_multiprocessor;

 public:
  /// For a call that does not need it: the steps do nothing.
  merge_sort() = default;

  static merge_limits limits_on(const device_info& device) {
    constexpr int bytes = Types::key_bytes + Types::value_bytes;
    const std::size_t shared_out =
        device.shared_per_multiprocessor * long_shared_percent / 100 / long_blocks - 1024;
    return {device.multiprocessors, holds_pointers ? max(bytes, tuning::bytes_of_reading_comparison) : bytes,
            short_kernel::capacity_within(tuning::bucket_sort_shared_bytes(device, small_call_items)),
            long_kernel::capacity_within(max(shared_out, tuning::fewest_shared_bytes_of_merge))};
  }

  /// For the list's one array.
  merge_sort(const device_info& device, const segment_list& list) : merge_sort(device, list.array_size, 0) {}

  /// For the segments of more than `shortest` items.
  merge_sort(const device_info& device, const segment_list& list, std::size_t shortest)
      : merge_sort(device, list.array_size,
                   static_cast<u32>(min(list.array_size / shortest, list.segments))) {}

  explicit operator bool() const { return tiles_.array_tiles > 0; }

  void load(const device_info& device) {
    if (is_long_) {
      long_ = launcher<long_kernel>(device);
    } else if (*this) {
      short_ = launcher<short_kernel>(device);
    }
  }

  void lay_out(scratch_plan& scratch) {
    if (most_tiles() < 2) return;
    progress_ = {scratch.take_counters(merge_progress::counters_needed)};
    if (is_listed()) {
      tiles_.list.head = progress_.head_of_list();
      tiles_.list.entries = scratch.take<big_segment>(tiles_.list.capacity);
    }
    spare_ = take_pairs<Types>(scratch, tiles_.array.segment.size());
    cuts_ = scratch.take<u64>(most_cuts_);
    samples_ = scratch.take<typename Types::key>(most_samples_);
    given_up_ = scratch.take<u32>(max(tiles_.list.capacity, 1U));
  }

  /// It is empty, and a segmented sort fills it.
  [[nodiscard]] const big_segments& list() const { return tiles_.list; }

  /// `is_early` is for a call that has launched another kernel before.
  void enqueue(const call_context& call, const sort_input<Types>& input, bool is_early) const {
    if (*this) is_long_ ? launch(long_, call, input, is_early) : launch(short_, call, input, is_early);
  }

 private:
  merge_sort(const device_info& device, std::size_t items, u32 segments) {
    if (items == 0) return;
    const merge_limits limits = limits_on(device);
    most_cuts_ = limits.most_cuts(items, segments);
    most_samples_ = limits.most_samples(items, segments);
    is_long_ = MayBeLong && !limits.is_short(items);
    tiles_.shape = is_long_                                 ? limits.long_shape_of(items)
                   : segments == 0 && limits.is_lone(items) ? merge_shape{static_cast<int>(items), 1}
                                                            : limits.short_shape_of(static_cast<int>(items));
    tiles_.list.tile_items = tiles_.shape.tile_items;
    tiles_.list.capacity = segments;
    tiles_.array_tiles = static_cast<u32>(divide_up(items, tiles_.shape.tile_items));
    tiles_.array = tile_place::first_of(tiles_.shape, {0, items}, 0, tiles_.array_tiles);
  }

  template <class Kernel>
  void launch(const launcher<Kernel>& loaded, const call_context& call, const sort_input<Types>& input,
              bool is_early) const {
    const int most_items = most_tiles() > 1 ? tiles_.shape.most_items() : tiles_.shape.tile_items;
    const block_room room{round_up(most_items, warp_size), 0};
    const Kernel sorts{tiles_,   {input.home, spare_}, input.codec, room, progress_, samples_, cuts_,
                       given_up_};
    const std::size_t shared_bytes = Kernel::shared_bytes(room);
    auto blocks = static_cast<int>(min<std::size_t>(most_tiles(), loaded.resident_blocks(shared_bytes)));
    if (is_long_) blocks = min(blocks, call.device.multiprocessors * long_blocks);
    is_early && !is_long_
        ? loaded.launch_early(sorts, blocks, shared_bytes, call.stream)
        : loaded.launch(sorts, blocks, shared_bytes, call.stream, is_long_ ? long_shared_percent : 0);
  }

  [[nodiscard]] bool is_listed() const { return tiles_.list.capacity > 0; }
  [[nodiscard]] std::size_t most_tiles() const {
    return std::size_t{tiles_.array_tiles} + tiles_.list.capacity;
  }

  merge_tiles tiles_{};
  std::size_t most_cuts_ = 0;
  std::size_t most_samples_ = 0;
  pairs<Types> spare_{};
  merge_progress progress_{};
  typename Types::key* samples_ = nullptr;
  u64* cuts_ = nullptr;
  u32* given_up_ = nullptr;
  bool is_long_ = false;
  launcher<short_kernel> short_;
  launcher<long_kernel> long_;
};

}  // namespace sort
PPRIM_END_DETAIL
