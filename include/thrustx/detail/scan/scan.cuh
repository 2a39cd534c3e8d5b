// The scan engine's entry: one launch for a call.
#pragma once

#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/memory/call_context.hpp>
#include <thrustx/detail/scan/pipeline.cuh>
#include <thrustx/detail/scan/running_sums.cuh>
#include <thrustx/detail/scan/segments.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

template <class Sum>
inline constexpr bool fits_v = sizeof(Sum) <= tuning::largest_item_bytes;

/// The scratch of a job on up to `most_items`. A single tile takes none.
template <class Job>
scratch_need need(const device_info& device, std::size_t most_items) {
  const std::size_t tiles = pipeline<Job>::shape_on(device).most_tiles(most_items);
  return tiles > 1 ? board<typename Job::sum>::need(tiles) : scratch_need{};
}

/// Runs a job to the end of the call. The grid is sized for `work`, which counts items or results; without
/// any, nothing is launched.
template <class Job>
void run(const call_context& call, const Job& job, std::size_t work) {
  static_assert(fits_v<typename Job::item>, "pprim scans items of at most 896 bytes");
  if (work == 0) return scratch_lease(call, {}).finish();
  const launcher<pipeline<Job>> launch(call.device);
  const scratch_need needed = need<Job>(call.device, work);
  scratch_lease lease(call, needed);
  const auto shape = pipeline<Job>::shape_on(call.device);
  const pipeline<Job> kernel{job,
                             shape,
                             {work, shape.cut_of(work)},
                             board<typename Job::sum>(lease),
                             needed.counters > 0 ? lease.counters() : nullptr};
  const std::size_t resident = lesser(launch.resident_blocks(kernel.shared_bytes()),
                                      call.device.multiprocessors * tuning::blocks_per_multiprocessor);
  const auto blocks = static_cast<int>(lesser<std::size_t>(kernel.expected.cut.tiles, resident));
  launch.launch(kernel, blocks, kernel.shared_bytes(), call.stream);
  lease.finish();
}

template <class Sum, class Segments, class In, class Out, class Op>
void within(const call_context& call, const Segments& segments, In in, Out out, Op op,
            const start<Sum>& seed) {
  using job = running_sums<Sum, Segments, decltype(unwrap_input(in)), write_items<decltype(unwrap(out))>, Op>;
  run(call, job{segments, {unwrap_input(in)}, {unwrap(out)}, op, seed}, segments.most_items());
}

template <class Sum, class In, class Out, class Op>
void whole(const call_context& call, std::size_t n, In in, Out out, Op op, const start<Sum>& seed) {
  within(call, one_segment<layout::whole, false>{{}, {n}, false}, in, out, op, seed);
}

template <class Sum, class Keys, class Equal, class In, class Out, class Op>
void by_key(const call_context& call, std::size_t n, Keys keys, Equal equal, In in, Out out, Op op,
            const start<Sum>& seed) {
  within(call, key_runs<decltype(unwrap_input(keys)), Equal>{{}, n, unwrap_input(keys), equal}, in, out, op,
         seed);
}

}  // namespace scan
PPRIM_END_DETAIL
