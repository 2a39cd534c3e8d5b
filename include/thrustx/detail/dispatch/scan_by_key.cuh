// Every overload of Thrust's scans by key. Each adds in the type that Thrust's own does.
#pragma once

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/nvtx_range.hpp>
#include <thrustx/detail/dispatch/range.cuh>
#include <thrustx/detail/scan/scan.cuh>

#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include <cuda/std/functional>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Derived, class Keys, class In, class Out, class Equal, class Op>
void inclusive_scan_by_key_on_host(policy_base<Derived>& policy, Keys first, Keys last, In in, Out out,
                                   Equal equal, Op op) {
  using sum = value_of<In>;
  if constexpr (scan::fits_v<sum>) {
    const nvtx_range range("inclusive_scan_by_key");
    scan::by_key(context_of(policy), dispatch::length(first, last), first, equal, in, out, op,
                 scan::without_init<sum>());
  } else {
    dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::inclusive_scan_by_key(policy, first, last, in, out, equal, op); });
  }
}

template <class Derived, class Keys, class In, class Out, class Init, class Equal, class Op>
void exclusive_scan_by_key_on_host(policy_base<Derived>& policy, Keys first, Keys last, In in, Out out,
                                   Init init, Equal equal, Op op) {
  if constexpr (scan::fits_v<Init>) {
    const nvtx_range range("exclusive_scan_by_key");
    scan::by_key(context_of(policy), dispatch::length(first, last), first, equal, in, out, op,
                 scan::exclusive_from(init));
  } else {
    dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::exclusive_scan_by_key(policy, first, last, in, out, init, equal, op); });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class In, class Out, class Equal = ::cuda::std::equal_to<>,
          class Op = ::cuda::std::plus<>>
PPRIM_HOST_DEVICE Out inclusive_scan_by_key(policy_base<Derived>& policy, Keys first, Keys last, In in,
                                            Out out, Equal equal = {}, Op op = {}) {
  PPRIM_HOST_OR_DEVICE((dispatch::inclusive_scan_by_key_on_host(policy, first, last, in, out, equal, op)),
                       (th::inclusive_scan_by_key(th::seq, first, last, in, out, equal, op)));
  return dispatch::advanced(out, dispatch::length(first, last));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class In, class Out, class Init = value_of<In>,
          class Equal = ::cuda::std::equal_to<>, class Op = ::cuda::std::plus<>>
PPRIM_HOST_DEVICE Out exclusive_scan_by_key(policy_base<Derived>& policy, Keys first, Keys last, In in,
                                            Out out, Init init = Init{}, Equal equal = {}, Op op = {}) {
  PPRIM_HOST_OR_DEVICE(
      (dispatch::exclusive_scan_by_key_on_host(policy, first, last, in, out, init, equal, op)),
      (th::exclusive_scan_by_key(th::seq, first, last, in, out, init, equal, op)));
  return dispatch::advanced(out, dispatch::length(first, last));
}

}  // namespace dispatch
PPRIM_END_DETAIL
