// Every overload of Thrust's plain and transformed scans. Each adds in the type that Thrust's own does.
#pragma once

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/nvtx_range.hpp>
#include <thrustx/detail/dispatch/range.cuh>
#include <thrustx/detail/scan/scan.cuh>

#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <thrust/transform_scan.h>

#include <cuda/std/functional>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Derived, class In, class Out, class Op>
void inclusive_scan_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, In first,
                            In last, Out out, Op op) {
  using sum = value_of<In>;
  if constexpr (scan::fits_v<sum>) {
    const nvtx_range range(name);
    scan::whole(context_of(policy), dispatch::length(first, last), first, out, op, scan::without_init<sum>());
  } else {
    dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::inclusive_scan(policy, first, last, out, op); });
  }
}

template <class Derived, class In, class Out, class Init, class Op>
void inclusive_scan_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, In first,
                            In last, Out out, Init init, Op op) {
  using sum = result_t<Op, Init, value_of<In>>;
  if constexpr (scan::fits_v<sum>) {
    const nvtx_range range(name);
    scan::whole(context_of(policy), dispatch::length(first, last), first, out, op,
                scan::inclusive_from<sum>(init));
  } else {
    dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::inclusive_scan(policy, first, last, out, init, op); });
  }
}

template <class Derived, class In, class Out, class Init, class Op>
void exclusive_scan_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, In first,
                            In last, Out out, Init init, Op op) {
  if constexpr (scan::fits_v<Init>) {
    const nvtx_range range(name);
    scan::whole(context_of(policy), dispatch::length(first, last), first, out, op,
                scan::exclusive_from(init));
  } else {
    dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::exclusive_scan(policy, first, last, out, init, op); });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Op = ::cuda::std::plus<>>
PPRIM_HOST_DEVICE Out inclusive_scan(policy_base<Derived>& policy, In first, In last, Out out, Op op = {}) {
  PPRIM_HOST_OR_DEVICE((dispatch::inclusive_scan_on_host("inclusive_scan", policy, first, last, out, op)),
                       (th::inclusive_scan(th::seq, first, last, out, op)));
  return dispatch::advanced(out, dispatch::length(first, last));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Init, class Op>
PPRIM_HOST_DEVICE Out inclusive_scan(policy_base<Derived>& policy, In first, In last, Out out, Init init,
                                     Op op) {
  PPRIM_HOST_OR_DEVICE(
      (dispatch::inclusive_scan_on_host("inclusive_scan", policy, first, last, out, init, op)),
      (th::inclusive_scan(th::seq, first, last, out, init, op)));
  return dispatch::advanced(out, dispatch::length(first, last));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Init = value_of<In>, class Op = ::cuda::std::plus<>>
PPRIM_HOST_DEVICE Out exclusive_scan(policy_base<Derived>& policy, In first, In last, Out out,
                                     Init init = Init{}, Op op = {}) {
  PPRIM_HOST_OR_DEVICE(
      (dispatch::exclusive_scan_on_host("exclusive_scan", policy, first, last, out, init, op)),
      (th::exclusive_scan(th::seq, first, last, out, init, op)));
  return dispatch::advanced(out, dispatch::length(first, last));
}

template <class Item, class Transform, class In>
using transformed = th::transform_iterator<Transform, In, Item, Item>;

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Transform, class Op>
PPRIM_HOST_DEVICE Out transform_inclusive_scan(policy_base<Derived>& policy, In first, In last, Out out,
                                               Transform transform, Op op) {
  using items = transformed<result_t<Transform, value_of<In>>, Transform, In>;
  const items begin(first, transform);
  const items end(last, transform);
  PPRIM_HOST_OR_DEVICE(
      (dispatch::inclusive_scan_on_host("transform_inclusive_scan", policy, begin, end, out, op)),
      (th::inclusive_scan(th::seq, begin, end, out, op)));
  return dispatch::advanced(out, dispatch::length(first, last));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Transform, class Init, class Op>
PPRIM_HOST_DEVICE Out transform_inclusive_scan(policy_base<Derived>& policy, In first, In last, Out out,
                                               Transform transform, Init init, Op op) {
  using items = transformed<result_t<Transform, value_of<In>>, Transform, In>;
  const items begin(first, transform);
  const items end(last, transform);
  PPRIM_HOST_OR_DEVICE(
      (dispatch::inclusive_scan_on_host("transform_inclusive_scan", policy, begin, end, out, init, op)),
      (th::inclusive_scan(th::seq, begin, end, out, init, op)));
  return dispatch::advanced(out, dispatch::length(first, last));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Transform, class Init, class Op>
PPRIM_HOST_DEVICE Out transform_exclusive_scan(policy_base<Derived>& policy, In first, In last, Out out,
                                               Transform transform, Init init, Op op) {
  using items = transformed<Init, Transform, In>;
  const items begin(first, transform);
  const items end(last, transform);
  PPRIM_HOST_OR_DEVICE(
      (dispatch::exclusive_scan_on_host("transform_exclusive_scan", policy, begin, end, out, init, op)),
      (th::exclusive_scan(th::seq, begin, end, out, init, op)));
  return dispatch::advanced(out, dispatch::length(first, last));
}

}  // namespace dispatch
PPRIM_END_DETAIL
