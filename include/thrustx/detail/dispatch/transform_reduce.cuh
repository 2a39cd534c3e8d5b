// Thrust's `transform_reduce`.
#pragma once

#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/host_results.cuh>

#include <thrust/execution_policy.h>
#include <thrust/transform_reduce.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Derived, class In, class Transform, class Init, class Op>
Init transform_reduce_on_host(policy_base<Derived>& policy, In first, In last, Transform transform, Init init,
                              Op op) {
  using sum = result_t<Op, Init, result_t<Transform, value_of<In>>>;
  if constexpr (reduce::fits_v<sum, Init>) {
    const nvtx_range range("transform_reduce");
    return dispatch::total_on_host(context_of(policy), dispatch::length(first, last),
                                   reduce::sum_of<sum>(detail::unwrap_input(first), transform, op), init);
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::transform_reduce(policy, first, last, transform, init, op); });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Transform, class Init, class Op>
PPRIM_HOST_DEVICE Init transform_reduce(policy_base<Derived>& policy, In first, In last, Transform transform,
                                        Init init, Op op) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::transform_reduce_on_host(policy, first, last, transform, init, op)),
                              (th::transform_reduce(th::seq, first, last, transform, init, op)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
