// Which kernel reduces the segments of a layout.
#pragma once

#include <thrustx/detail/reduce/reduce.cuh>
#include <thrustx/detail/select/select.cuh>

PPRIM_BEGIN_DETAIL
namespace reduce {

/// An algorithm for `run_call`.
template <class Layout, class In, class Out, class Sum, class Init, class Op>
auto of_segments(const device_info& device, const Layout& layout, In in, Out out,
                 const scan::initial_value<Sum, Init>& seed, Op op) {
  if constexpr (layout::is_list_v<Layout>) {
    return reduce::totals(device, layout, reduce::sum_of<Sum>(in, unchanged(), op), out, seed);
  } else {
    return select::of_flagged_sums(device, layout, in, out, seed, op);
  }
}

}  // namespace reduce
PPRIM_END_DETAIL
