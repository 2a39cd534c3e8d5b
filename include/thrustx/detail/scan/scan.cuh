// The scan engine's entry: one launch for a call.
#pragma once

#include <thrustx/detail/call/driver.hpp>
#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/scan/pipeline.cuh>
#include <thrustx/detail/scan/running_sums.cuh>
#include <thrustx/detail/scan/segments.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

template <class Sum>
inline constexpr bool fits_v = sizeof(Sum) <= tuning::largest_item_bytes;

/// The tiles of a job on up to `most_items`, and their scratch.
template <class Job>
struct tile_plan {
  using kernel = pipeline<Job>;

  decltype(kernel::shape) shape;
  std::size_t most_short_items;
  std::size_t most_short_tiles;
  std::size_t most_tiles;
  // A single tile needs neither.
  board<typename Job::carry> posted{};
  u32* next_ticket = nullptr;

  tile_plan(const device_info& device, std::size_t most_items)
      : shape(kernel::shape_on(device)), most_short_items(kernel::most_short_items_on(device)) {
    const std::size_t longest_short = min(most_items, most_short_items);
    most_short_tiles = kernel::is_short(longest_short, most_short_items, shape)
                           ? divide_up(longest_short, kernel::short_tile)
                           : 1;
    most_tiles = max(shape.most_tiles(most_items), most_short_tiles);
  }

  void lay_out(scratch_plan& scratch) {
    if (most_tiles <= 1) return;
    posted = {scratch, most_tiles};
    next_ticket = scratch.take_counters(1);
  }
};

/// A job as an algorithm for `run_call`. The grid is sized for `work`, which counts items or results; without
/// any, nothing is launched.
template <class Job>
class chained_scan {
  static_assert(fits_v<typename Job::item>, "pprim scans items of at most 896 bytes");

 public:
  chained_scan(const device_info& device, const Job& job, std::size_t work)
      : job_(job), work_(work), plan_(device, work) {}

  void load(const device_info& device) {
    if (work_ > 0) launch_ = launcher<pipeline<Job>>(device);
  }

  void lay_out(scratch_plan& scratch) { plan_.lay_out(scratch); }

  void enqueue(const call_context& call) const {
    if (work_ == 0) return;
    const pipeline<Job> kernel{
        job_,         plan_.shape,      plan_.most_short_items, {work_, plan_.shape.cut_of(work_)},
        plan_.posted, plan_.next_ticket};
    const int resident = min(launch_.resident_blocks(kernel.shared_bytes()),
                             call.device.multiprocessors * tuning::blocks_per_multiprocessor);
    std::size_t blocks = min<std::size_t>(kernel.expected.cut.tiles, resident);
    if constexpr (Job::can_be_short) {
      // A short scan needs a block for each tile.
      if (!Job::knows_length) blocks = max(blocks, plan_.most_short_tiles);
      if (Job::knows_length && pipeline<Job>::is_short(work_, plan_.most_short_items, plan_.shape))
        blocks = plan_.most_short_tiles;
    }
    launch_.launch(kernel, static_cast<int>(blocks), kernel.shared_bytes(), call.stream);
  }

 private:
  Job job_;
  std::size_t work_;
  tile_plan<Job> plan_;
  launcher<pipeline<Job>> launch_;
};

template <class Job>
void run(const call_context& call, const Job& job, std::size_t work) {
  detail::run_call(call, chained_scan<Job>(call.device, job, work));
}

template <class Sum, class Segments, class In, class Out, class Op>
void within(const call_context& call, const Segments& segments, In in, Out out, Op op,
            const start<Sum>& seed) {
  using job = running_sums<Sum, Segments, decltype(detail::unwrap_input(in)),
                           write_items<decltype(detail::unwrap(out))>, Op>;
  scan::run(call, job{segments, {detail::unwrap_input(in)}, {detail::unwrap(out)}, op, seed},
            segments.most_items());
}

template <class Sum, class Init, class In, class Out, class Op>
void whole(const call_context& call, std::size_t n, In in, Out out, Op op, const start<Sum, Init>& seed) {
  using segment = one_segment<layout::whole, false>;
  const segment all{{}, {n}, false};
  if constexpr (std::is_same_v<Sum, Init>) {
    scan::within(call, all, in, out, op, seed);
  } else {
    using items = items_with_init<Sum, Init, decltype(detail::unwrap_input(in)), Op>;
    using job = running_sums<Sum, segment, items, write_items<decltype(detail::unwrap(out))>, Op>;
    scan::run(call, job{all, {{detail::unwrap_input(in), op, seed}}, {detail::unwrap(out)}, op, {}}, n);
  }
}

template <class Sum, class Keys, class Equal, class In, class Out, class Op>
void by_key(const call_context& call, std::size_t n, Keys keys, Equal equal, In in, Out out, Op op,
            const start<Sum>& seed) {
  scan::within(
      call, key_runs<decltype(detail::unwrap_input(keys)), Equal>{{}, n, detail::unwrap_input(keys), equal},
      in, out, op, seed);
}

}  // namespace scan
PPRIM_END_DETAIL
