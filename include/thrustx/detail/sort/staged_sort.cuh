// The sort of numbers, or by a comparator: stage the caller's arrays if need be, sort, and write them back.
#pragma once

#include <thrustx/detail/sort/choose_method.cuh>
#include <thrustx/detail/sort/keys/staging.cuh>
#include <thrustx/detail/sort/segmented/bounds.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// An algorithm for `run_call`.
template <class Layout, class Columns>
class staged_sort {
  using types = typename Columns::types;

 public:
  staged_sort(const device_info& device, const Layout& layout, const Columns& columns,
              const typename types::codec& codec)
      : bounds_(sort::bounds_of(layout)), columns_(columns), codec_(codec), method_(device, bounds_.list) {}

  void load(const device_info& device) {
    bounds_.load(device);
    method_.load(device);
    if constexpr (Columns::may_stage) staging_ = launcher<staging_kernel<Columns>>(device);
  }

  void lay_out(scratch_plan& scratch) {
    bounds_.lay_out(scratch);
    columns_.lay_out(scratch, bounds_.list.array_size);
    scratch_plan late = scratch;
    columns_.lay_out_late(late, bounds_.list.array_size);
    method_.lay_out(scratch);
    scratch.cover(late);
  }

  void enqueue(const call_context& call) {
    bounds_.enqueue(call);
    stage(call, staging_step::copy_in);
    method_.enqueue(call, {bounds_.list, codec_, columns_.words()}, columns_.takes(staging_step::copy_in));
    for (const staging_step step :
         {staging_step::set_values_aside, staging_step::write_values, staging_step::write_keys})
      stage(call, step);
  }

 private:
  void stage([[maybe_unused]] const call_context& call, [[maybe_unused]] staging_step step) const {
    if constexpr (Columns::may_stage) {
      if (!columns_.takes(step)) return;
      staging_.launch_early({bounds_.list, columns_, step}, staging_.blocks_for(bounds_.list.array_size), 0,
                            call.stream);
    }
  }

  decltype(sort::bounds_of(std::declval<Layout>())) bounds_;
  Columns columns_;
  typename types::codec codec_;
  method_for<types, Layout> method_;
  launcher<staging_kernel<Columns>> staging_;
};

}  // namespace sort
PPRIM_END_DETAIL
