// The hybrid radix sort, for large arrays and the longest segments: a plan from a sample, a histogram,
// Onesweep passes, and a local sort of the buckets in shared memory. Buckets that overflow by far take a
// second round.
//
// The passes are those of Adinets and Merrill, "Onesweep" (2022). Stopping early for a local sort follows
// Stehle and Jacobsen, "A Memory Bandwidth-Efficient Hybrid Radix Sort on GPUs" (2017). Theirs partitions
// from the highest digit down, and is not stable. Here the few highest digits are sorted from the lowest of
// them up.
//
// Whatever depends on the keys, the kernels decide: those with nothing to do return at once.
#pragma once

#include <thrustx/detail/sort/radix/histogram.cuh>
#include <thrustx/detail/sort/radix/local_sort.cuh>
#include <thrustx/detail/sort/radix/onesweep.cuh>
#include <thrustx/detail/sort/radix/plan.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
class hybrid_radix_sort {
  using codec = typename Types::codec;
  using local_sort = local_sort_kernel<Types>;
  using onesweep = onesweep_kernel<Types>;
  static constexpr bool may_sort_locally = tuning::may_sort_locally(Types::key_bytes);

 public:
  /// For a call that does not need it: the steps do nothing.
  hybrid_radix_sort() = default;

  hybrid_radix_sort(const device_info& device, const segment_list& list) : array_size_(list.array_size) {
    overflow_ = {nullptr,          nullptr,
                 nullptr,          onesweep::tile_items_for(device, array_size_),
                 Types::key_bytes, static_cast<u32>(most_big_segments(array_size_))};
    big_ = overflow_;
    big_.capacity = static_cast<u32>(min<std::size_t>(big_.capacity, list.segments));
    most_tiles_ = onesweep::most_tiles(device, array_size_) + overflow_.capacity;
    statuses_.is_wide = list.longest > tile_statuses::most_narrow_items();
  }

  explicit operator bool() const { return array_size_ > 0; }

  void load(const device_info& device) {
    if (!*this) return;
    plan_ = launcher<plan_kernel<codec>>(device);
    histogram_ = launcher<histogram_kernel<codec>>(device);
    onesweep_ = launcher<onesweep>(device);
    if constexpr (may_sort_locally) local_sort_ = launcher<local_sort>(device);
  }

  void lay_out(scratch_plan& scratch) {
    if (!*this) return;
    big_.head = scratch.take<list_head>(1);
    big_.entries = scratch.take<big_segment>(big_.capacity);
    overflow_.head = scratch.take<list_head>(1);
    overflow_.entries = scratch.take<big_segment>(overflow_.capacity);
    // The two lists are sorted one after the other, so they share the rest.
    big_.histograms = overflow_.histograms =
        scratch.take<u64>(std::size_t{overflow_.capacity} * Types::key_bytes * digit_values);
    statuses_.words = scratch.take<std::byte>(most_tiles_ * statuses_.bytes_per_tile());
    spare_ = take_pairs<Types>(scratch, array_size_);
  }

  /// Sorts the input's one segment, if it is longer than `shortest`.
  void enqueue(const call_context& call, const sort_input<Types>& input, std::size_t shortest) const {
    enqueue_steps(call, input, true, shortest);
  }

  // A segmented sort fills the list itself. Until then, it may use the spare side.

  void clear_list(const call_context& call) const {
    if (*this)
      check(cudaMemsetAsync(big_.head, 0, sizeof(list_head), call.stream), "pprim: clearing scratch memory");
  }
  [[nodiscard]] const big_segments& list() const { return big_; }
  [[nodiscard]] pairs<Types> spare() const { return spare_; }
  void enqueue_listed(const call_context& call, const sort_input<Types>& input) const {
    enqueue_steps(call, input, false, 0);
  }

 private:
  void enqueue_steps(const call_context& call, const sort_input<Types>& input, bool starts_list,
                     std::size_t shortest) const {
    if (!*this) return;
    const block_room room = local_sort::room_on(call.device);
    const plan_kernel<codec> plan{
        big_,
        input.home.keys,
        input.codec,
        tuning::planned_capacity(Types::key_bytes, room.capacity, array_size_ / call.device.multiprocessors),
        plan_kernel<codec>::most_samples_on(call.device),
        next_sample_seed(),
        starts_list,
        input.list,
        shortest,
        overflow_.head};
    plan_.launch_early(plan, static_cast<int>(big_.capacity), plan.shared_bytes(), call.stream);
    enqueue_passes(call, input, big_);
    if constexpr (may_sort_locally) {
      const std::size_t shared_bytes = local_sort::shared_bytes(room);
      const int resident = local_sort_.resident_blocks(shared_bytes);
      const std::size_t fillings = array_size_ / (static_cast<std::size_t>(resident) * room.capacity);
      const bool is_counted = starts_list && input.list.is_on_device();
      const auto shares = static_cast<int>(
          clamp<std::size_t>(fillings / tuning::most_shares_per_block, 1,
                             is_counted ? tuning::most_shares_of_counted : tuning::most_shares_per_block));
      local_sort_.launch_early({big_, overflow_, {{input.home, spare_}, input.codec, room, shared_bytes}},
                               resident * shares, shared_bytes, call.stream);
      enqueue_passes(call, input, overflow_);
    }
  }

  void enqueue_passes(const call_context& call, const sort_input<Types>& input,
                      const big_segments& list) const {
    const histogram_kernel<codec> histogram{list,
                                            {{input.home.keys, {}}, {spare_.keys, {}}},
                                            input.codec,
                                            statuses_,
                                            histogram_kernel<codec>::count_words_on(call.device)};
    histogram_.launch_early(histogram, call.device.multiprocessors, histogram.shared_bytes(), call.stream);
    const onesweep passes{list, {input.home, spare_}, input.codec, statuses_};
    onesweep_.launch_early(passes, onesweep_.resident_blocks(passes.shared_bytes()), passes.shared_bytes(),
                           call.stream);
  }

  std::size_t array_size_ = 0;
  std::size_t most_tiles_ = 0;
  big_segments big_{};
  big_segments overflow_{};
  tile_statuses statuses_{};
  pairs<Types> spare_{};
  launcher<plan_kernel<codec>> plan_;
  launcher<histogram_kernel<codec>> histogram_;
  launcher<onesweep> onesweep_;
  launcher<local_sort> local_sort_;
};

}  // namespace sort
PPRIM_END_DETAIL
