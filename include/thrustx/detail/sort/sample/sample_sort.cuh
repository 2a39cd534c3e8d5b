// The sample sort, for small and medium arrays, in one launch.
//
// It builds on Leischner, Osipov and Sanders, "GPU Sample Sort" (2010), but has one level only, and is
// stable: splitters compare by key and position, so the buckets are even whatever the keys, equal ones too.
#pragma once

#include <thrustx/detail/sort/sample/kernel.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
class sample_sort {
  using kernel = sample_sort_kernel<Types>;

 public:
  /// For a call that does not need it: the steps do nothing.
  sample_sort() = default;

  /// For arrays of up to `longest` items. It leaves alone one that is longer than `longest_on(device)`.
  sample_sort(const device_info& device, std::size_t longest, bool is_counted = false)
      : limits_(limits_for(device, longest)),
        longest_(static_cast<u32>(min<std::size_t>(longest, limits_.longest))) {
    if (is_counted && partitions()) limits_.one_block /= tuning::one_block_divisor_of_counted;
  }

  static std::size_t longest_on(const device_info& device) { return widest_limits(device).longest; }
  [[nodiscard]] const partition_limits& limits() const { return limits_; }

  void load(const device_info& device) {
    if (longest_ > 0) launcher_ = launcher<kernel>(device);
  }

  void lay_out(scratch_plan& scratch) {
    if (!partitions()) return;
    partitioned_ = take_pairs<Types>(scratch, longest_);
    spare_ = take_pairs<Types>(scratch, longest_);
    bucket_starts_ = scratch.take<u16>(limits_.table_entries(longest_));
    counters_ = scratch.take_counters(kernel::counters_needed);
  }

  /// `is_early` is for a call that has launched another kernel before.
  void enqueue(const call_context& call, const sort_input<Types>& input, bool is_early) const {
    if (longest_ == 0) return;
    const std::size_t shared_bytes = kernel::shared_bytes(limits_.room);
    const kernel sorts{
        input.list,        input.codec,    limits_,   input.home,
        partitioned_,      bucket_starts_, counters_, {{{}, spare_}, input.codec, limits_.room, shared_bytes},
        next_sample_seed()};
    const int blocks = partitions() ? min(limits_.shape_of(longest_).tiles, limits_.multiprocessors) : 1;
    is_early ? launcher_.launch_early(sorts, blocks, shared_bytes, call.stream)
             : launcher_.launch(sorts, blocks, shared_bytes, call.stream);
  }

 private:
  [[nodiscard]] bool partitions() const { return longest_ > limits_.one_block; }

  static partition_limits limits_within(const device_info& device, std::size_t shared_bytes, int most_items) {
    // Few items need few bins.
    const int digits = most_items <= kernel::threads / warp_size * digit_values
                           ? digit_values
                           : max(partition_limits::most_buckets(device), digit_values);
    return {device, kernel::sorter::room_within(shared_bytes - kernel::header_end, most_items, digits),
            Types::key_bytes, Types::value_bytes};
  }

  static partition_limits widest_limits(const device_info& device) {
    return limits_within(device, device.shared_per_block, tuning::sample_sort_capacity);
  }

  // A small call asks only for the shared memory that it needs, and so can start beside other kernels.
  static partition_limits limits_for(const device_info& device, std::size_t longest) {
    if (longest > small_call_items) return widest_limits(device);
    const int most_items =
        round_up(min(static_cast<int>(longest), tuning::one_block_limit(Types::key_bytes)), warp_size);
    const partition_limits modest =
        limits_within(device, shared_beside_neighbour(device), max(most_items, warp_size));
    return modest.longest >= longest ? modest : widest_limits(device);
  }

  partition_limits limits_{};
  u32 longest_ = 0;
  pairs<Types> partitioned_{};
  pairs<Types> spare_{};  // for buckets that overflow
  u16* bucket_starts_ = nullptr;
  u32* counters_ = nullptr;
  launcher<kernel> launcher_;
};

}  // namespace sort
PPRIM_END_DETAIL
