// A job of the scan kernel as an algorithm of one launch, and the entries of Thrust's scans.
#pragma once

#include <thrustx/detail/call/driver.hpp>
#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/scan/chained_scan.cuh>
#include <thrustx/detail/scan/prefix_sums.cuh>
#include <thrustx/detail/scan/segments.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// Whether a tile can hold an item of each type.
template <class... Items>
inline constexpr bool fits_v = (sizeof(Items) + ...) <= tuning::largest_item_bytes;

/// The tiles of a job on up to `most_items`, and their scratch. It needs only the job's constants.
template <class Job>
struct tile_plan {
  using kernel = chained_scan_kernel<Job>;

  typename kernel::tiling shape;
  std::size_t most_short_items;
  std::size_t most_short_tiles;
  std::size_t most_tiles;
  // A single tile needs neither.
  tile_status<typename Job::carry> status{};
  u32* counters = nullptr;

  tile_plan(const device_info& device, std::size_t most_items)
      : shape(kernel::shape_on(device, most_items)), most_short_items(kernel::most_short_items_on(device)) {
    const std::size_t longest_short = min(most_items, most_short_items);
    most_short_tiles = kernel::is_short(longest_short, most_short_items, shape)
                           ? divide_up(longest_short, kernel::short_tile)
                           : 1;
    most_tiles = max(shape.most_tiles(most_items), most_short_tiles);
  }

  void lay_out(scratch_plan& scratch, bool orders_loads = false) {
    if (most_tiles <= 1 && !Job::has_second_pass) return;
    status = {scratch, most_tiles, Job::can_be_short ? most_short_tiles : 0, orders_loads};
    counters = scratch.take_counters(kernel::counters_needed);
  }
};

/// The workspace that serves each of these jobs. A small call may have smaller tiles than a larger one.
template <class... Jobs>
std::size_t workspace_bytes_for(const device_info& device, std::size_t most_items) {
  return std::max({detail::workspace_bytes_of(tile_plan<Jobs>(device, most_items))...,
                   detail::workspace_bytes_of(
                       tile_plan<Jobs>(device, min<std::size_t>(most_items, small_call_items)))...});
}

/// A job as an algorithm for `run_call`. Without items, it launches only if there is a count to report.
template <class Job>
class chained_scan {
  using kernel = chained_scan_kernel<Job>;
  static_assert(Job::staged::bytes <= tuning::largest_item_bytes, "pprim scans items of at most 896 bytes");

 public:
  chained_scan(const device_info& device, const Job& job, std::size_t most_items)
      : job_(job), most_items_(most_items), plan_(device, most_items) {}

  void load(const device_info& device) {
    if (most_items_ > 0 || Job::carry::counts) launch_ = launcher<kernel>(device);
  }

  void lay_out(scratch_plan& scratch) {
    plan_.lay_out(scratch, job_.overwrites_input());
    job_.lay_out(scratch);
  }

  void enqueue(const call_context& call) const {
    if (!launch_) return;
    const kernel work{
        job_,         plan_.shape,   plan_.most_short_items, {most_items_, plan_.shape.split(most_items_)},
        plan_.status, plan_.counters};
    const int resident = min(launch_.resident_blocks(work.shared_bytes()),
                             call.device.multiprocessors * kernel::blocks_per_multiprocessor);
    std::size_t blocks = clamp<std::size_t>(work.expected.split.tiles, 1, static_cast<std::size_t>(resident));
    if constexpr (Job::can_be_short) {
      // A short scan needs a block for each tile.
      if (!Job::knows_length) blocks = max(blocks, plan_.most_short_tiles);
      if (Job::knows_length && kernel::is_short(most_items_, plan_.most_short_items, plan_.shape))
        blocks = plan_.most_short_tiles;
    }
    launch_.launch(work, static_cast<int>(blocks), work.shared_bytes(), call.stream);
  }

 private:
  Job job_;
  std::size_t most_items_;
  tile_plan<Job> plan_;
  launcher<kernel> launch_;
};

/// The scan of each segment, as an algorithm.
template <class Sum, class Segments, class In, class Out, class Op>
auto of_segments(const device_info& device, const Segments& segments, In in, Out out, Op op,
                 const initial_value<Sum>& seed) {
  using job = prefix_sums<Sum, Segments, In, Out, Op>;
  return chained_scan<job>(device, job{{}, segments, {in}, out, op, seed}, segments.most_items());
}

template <class Sum, class Segments, class In, class Out, class Op>
void within(const call_context& call, const Segments& segments, In in, Out out, Op op,
            const initial_value<Sum>& seed) {
  detail::run_call(call, scan::of_segments(call.device, segments, detail::unwrap_input(in),
                                           detail::unwrap(out), op, seed));
}

template <class Sum, class Init, class In, class Out, class Op>
void whole(const call_context& call, std::size_t n, In in, Out out, Op op,
           const initial_value<Sum, Init>& seed) {
  const one_segment<layout::whole, false> all{{}, {n}, false};
  if constexpr (std::is_same_v<Sum, Init>) {
    scan::within(call, all, in, out, op, seed);
  } else {
    const items_with_init<Sum, Init, decltype(detail::unwrap_input(in)), Op> items{detail::unwrap_input(in),
                                                                                   op, seed};
    detail::run_call(
        call, scan::of_segments(call.device, all, items, detail::unwrap(out), op, without_init<Sum>()));
  }
}

template <class Sum, class Keys, class Equal, class In, class Out, class Op>
void by_key(const call_context& call, std::size_t n, Keys keys, Equal equal, In in, Out out, Op op,
            const initial_value<Sum>& seed) {
  scan::within(
      call, key_runs<decltype(detail::unwrap_input(keys)), Equal>{{}, n, detail::unwrap_input(keys), equal},
      in, out, op, seed);
}

}  // namespace scan
PPRIM_END_DETAIL
