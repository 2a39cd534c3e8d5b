// Picks the methods for a sort of plain words, and launches their kernels. Whatever depends on the keys, or
// on a length on the device, the kernels decide: those with nothing to do return at once.
#pragma once

#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/sort/finish.cuh>
#include <thrustx/detail/sort/footprint.cuh>
#include <thrustx/detail/sort/plan.cuh>
#include <thrustx/detail/sort/slices.cuh>
#include <thrustx/detail/sort/survey.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// What all kernels of one call work on.
template <class Types>
struct sort_call {
  const device_info& device;
  cudaStream_t stream;
  bool is_awaited;
  segment_list list;
  typename Types::codec codec;
  pairs<Types> home;
  footprint<Types> scratch;
  u32* counters;

  [[nodiscard]] two_sides<Types> sides() const { return {home, scratch.spare}; }
};

/// Plan, survey, passes and finish, then survey and passes for the buckets that overflowed.
template <class Types>
class big_sort {
  using codec = typename Types::codec;

 public:
  big_sort() = default;
  explicit operator bool() const { return static_cast<bool>(plan_); }

  explicit big_sort(const device_info& device)
      : plan_(device), survey_(device), passes_(device), finish_(device) {}

  /// With `starts_list`, the call's one segment is listed first, unless the one launch sorts it.
  void launch(const sort_call<Types>& call, bool starts_list) const {
    const footprint<Types>& scratch = call.scratch;
    const big_segments big = scratch.big_list();
    const big_segments overflow = scratch.overflow_list();
    const finish_kernel<Types> finish{
        big,
        overflow,
        scratch.longest_for_one_block,
        call.sides(),
        call.codec,
        finish_kernel<Types>::room_within(footprint<Types>::finish_shared_bytes(call.device))};

    const plan_kernel<codec> plan{big,
                                  call.home.keys,
                                  call.codec,
                                  finish.room.capacity,
                                  plan_kernel<codec>::most_samples_on(call.device),
                                  next_sample_seed(),
                                  starts_list,
                                  call.list,
                                  scratch.limits.one_launch,
                                  overflow.head};
    plan_.launch_early(plan, static_cast<int>(scratch.most_big), plan.shared_bytes(), call.stream);
    survey_and_pass(call, big);
    if constexpr (tuning::may_finish(Types::key_bytes)) {
      const int resident = finish_.resident_blocks(finish.shared_bytes());
      const std::size_t windows =
          call.list.array_size / (static_cast<std::size_t>(resident) * finish.room.capacity);
      const auto shares = static_cast<int>(
          clamp<std::size_t>(windows / tuning::most_shares_per_block, 1, tuning::most_shares_per_block));
      finish_.launch_early(finish, resident * shares, finish.shared_bytes(), call.stream);
      survey_and_pass(call, overflow);
    }
  }

 private:
  void survey_and_pass(const sort_call<Types>& call, const big_segments& list) const {
    for (const bool is_recount : {false, true}) {
      const survey_kernel<codec> survey{list,
                                        {{call.home.keys, {}}, {call.scratch.spare.keys, {}}},
                                        call.codec,
                                        call.scratch.counts,
                                        survey_kernel<codec>::count_words_on(call.device),
                                        is_recount};
      survey_.launch_early(survey, call.device.multiprocessors, survey.shared_bytes(), call.stream);
    }
    const passes_kernel<Types> passes{list, call.sides(), call.codec, call.scratch.counts};
    passes_.launch_early(passes, passes_.resident_blocks(passes.shared_bytes()), passes.shared_bytes(),
                         call.stream);
  }

  launcher<plan_kernel<codec>> plan_;
  launcher<survey_kernel<codec>> survey_;
  launcher<passes_kernel<Types>> passes_;
  launcher<finish_kernel<Types>> finish_;
};

// An engine loads the kernels that a call may need when it is made, so that no launch fails for want of
// memory after another has changed the data.

/// Sorts one array.
template <class Types>
class array_engine {
 public:
  static constexpr bool is_segmented = false;

  array_engine(const device_info& device, const segment_list& list, const footprint<Types>& scratch) {
    // Whether or not this call waits, so that it leaves the next one warm.
    if (!list.is_on_device() && list.longest <= slices_kernel<Types>::longest_on(device))
      slices_ = launcher<slices_kernel<Types>>(device);
    if (scratch.most_big == 0 || list.is_on_device()) one_launch_ = launcher<one_launch<Types>>(device);
    if (scratch.most_big > 0) big_ = big_sort<Types>(device);
  }

  void launch(const sort_call<Types>& call) {
    // Slices shorten the wait, but take more of the card, which other streams might use.
    if (slices_ && call.is_awaited) claims_ = slice_claims::take();
    if (claims_) {
      const slicing cut = slices_kernel<Types>::cut_of(call.device, static_cast<int>(call.list.longest));
      const slices_kernel<Types> kernel{call.home, call.codec, cut, claims_};
      return slices_.launch(kernel, cut.slices(), kernel.shared_bytes(), call.stream);
    }

    const footprint<Types>& scratch = call.scratch;
    if (one_launch_) {
      const one_launch<Types> kernel{call.list,
                                     call.codec,
                                     scratch.limits,
                                     call.home,
                                     scratch.dealt,
                                     scratch.spare_of_dealt,
                                     scratch.bucket_starts,
                                     call.counters,
                                     next_sample_seed()};
      const auto length = static_cast<u32>(min<std::size_t>(call.list.longest, scratch.limits.one_launch));
      const int blocks =
          scratch.deals ? min(scratch.limits.deal_of(length).tiles, scratch.limits.multiprocessors) : 1;
      one_launch_.launch(kernel, blocks, kernel.shared_bytes(), call.stream);
    }
    if (big_) big_.launch(call, true);
  }

  /// After the call's wait, if it has one.
  void finish() const {
    if (claims_) claims_.give_back();
  }

 private:
  launcher<slices_kernel<Types>> slices_;
  slice_claims claims_;
  launcher<one_launch<Types>> one_launch_;
  big_sort<Types> big_;
};

/// Sorts each segment of a list.
template <class Types>
class segments_engine {
  using short_kernel = short_segments_kernel<Types>;

 public:
  static constexpr bool is_segmented = true;

  segments_engine(const device_info& device, const segment_list& /*list*/, const footprint<Types>& scratch)
      : overlap_(device), short_(device) {
    if (scratch.most_big > 0) big_ = big_sort<Types>(device);
  }

  void launch(const sort_call<Types>& call) const {
    const footprint<Types>& scratch = call.scratch;
    const segment_list& list = call.list;
    check(cudaMemsetAsync(scratch.head, 0, sizeof(*scratch.head), call.stream),
          "pprim: clearing scratch memory");
    if (list.is_on_device()) {
      overlap_.launch({list, &scratch.head->segments}, overlap_.blocks_for(list.segments), 0, call.stream);
    }

    short_kernel kernel{list,
                        &scratch.head->segments,
                        0,
                        scratch.big_list(),
                        scratch.longest_for_one_block,
                        call.sides(),
                        call.codec,
                        short_kernel::room_within(footprint<Types>::finish_shared_bytes(call.device))};
    const std::size_t shared_bytes = kernel.shared_bytes();
    const std::size_t resident = short_.resident_blocks(shared_bytes);
    kernel.stretch =
        max(list.array_size / (resident * tuning::stretches_per_block), tuning::shortest_stretch);
    // Whole fillings of a block, with some room for the segment that reaches past the end.
    const std::size_t filling = kernel.room.capacity - kernel.room.capacity / 64;
    if (kernel.stretch > filling) kernel.stretch = round_up(kernel.stretch, filling);
    short_.launch_early(kernel, static_cast<int>(min(divide_up(list.array_size, kernel.stretch), resident)),
                        shared_bytes, call.stream);
    if (big_) big_.launch(call, false);
  }

  static void finish() {}

 private:
  launcher<overlap_kernel<Types>> overlap_;
  launcher<short_kernel> short_;
  big_sort<Types> big_;
};

}  // namespace sort
PPRIM_END_DETAIL
