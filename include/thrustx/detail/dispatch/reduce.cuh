// Every overload of `reduce`, `reduce_into` and `reduce_by_key`. Each adds in the type that Thrust's own
// does.
#pragma once

#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/host_results.cuh>
#include <thrustx/detail/select/select.cuh>

#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/system/detail/generic/reduce_by_key.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Derived, class In, class Init, class Op>
Init reduce_on_host(policy_base<Derived>& policy, In first, In last, Init init, Op op) {
  using sum = result_t<Op, Init, value_of<In>>;
  if constexpr (reduce::fits_v<sum, Init>) {
    const nvtx_range range("reduce");
    return dispatch::total_on_host(context_of(policy), dispatch::length(first, last),
                                   reduce::sum_of<sum>(detail::unwrap_input(first), reduce::unchanged(), op),
                                   init);
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::reduce(policy, first, last, init, op); });
  }
}

template <class Derived, class In, class Out, class Init, class Op>
void reduce_into_on_host(policy_base<Derived>& policy, In first, In last, Out out, Init init, Op op) {
  using sum = result_t<Op, Init, value_of<In>>;
#if THRUST_VERSION >= 300100
  if constexpr (!reduce::fits_v<sum>) {
    dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::reduce_into(policy, first, last, out, init, op); });
  } else
#endif
  {
    const nvtx_range range("reduce_into");
    const call_context call = context_of(policy);
    detail::run_call(call,
                     reduce::totals(call.device, layout::whole{dispatch::length(first, last)},
                                    reduce::sum_of<sum>(detail::unwrap_input(first), reduce::unchanged(), op),
                                    detail::unwrap(out), scan::inclusive_from<sum>(init)));
  }
}

template <class Derived, class Keys, class In, class KeysOut, class Out, class Equal, class Op>
th::pair<KeysOut, Out> reduce_by_key_on_host(policy_base<Derived>& policy, Keys first, Keys last, In in,
                                             KeysOut keys_out, Out out, Equal equal, Op op) {
  if constexpr (scan::fits_v<value_of<Keys>, value_of<In>>) {
    const nvtx_range range("reduce_by_key");
    const std::size_t n = dispatch::length(first, last);
    const std::size_t runs = dispatch::outputs_on_host(policy, n, [&](const device_info& device, u64* count) {
      return select::of_sums_by_key(device, n, detail::unwrap_input(first), detail::unwrap_input(in),
                                    detail::unwrap(keys_out), detail::unwrap(out), equal, op, count);
    });
    return {dispatch::advanced(keys_out, runs), dispatch::advanced(out, runs)};
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::reduce_by_key(policy, first, last, in, keys_out, out, equal, op); });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Init = value_of<In>, class Op = functors::plus<Init>>
PPRIM_HOST_DEVICE Init reduce(policy_base<Derived>& policy, In first, In last,
                              Init init = static_cast<Init>(0), Op op = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::reduce_on_host(policy, first, last, init, op)),
                              (th::reduce(th::seq, first, last, init, op)));
}

// Thrust calls this from CCCL 3.1 on.
PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Init = value_of<In>, class Op = functors::plus<Init>>
PPRIM_HOST_DEVICE void reduce_into(policy_base<Derived>& policy, In first, In last, Out out,
                                   Init init = static_cast<Init>(0), Op op = {}) {
  PPRIM_HOST_OR_DEVICE((dispatch::reduce_into_on_host(policy, first, last, out, init, op)),
                       (*out = th::reduce(th::seq, first, last, init, op)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class In, class KeysOut, class Out, class Equal, class Op>
PPRIM_HOST_DEVICE th::pair<KeysOut, Out> reduce_by_key(policy_base<Derived>& policy, Keys first, Keys last,
                                                       In in, KeysOut keys_out, Out out, Equal equal, Op op) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::reduce_by_key_on_host(policy, first, last, in, keys_out, out, equal, op)),
      (th::reduce_by_key(th::seq, first, last, in, keys_out, out, equal, op)));
}

// Thrust's generic layer picks the default operator, from the output's type, and calls the overload above.
PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class In, class KeysOut, class Out,
          class Equal = functors::equal_to<value_of<Keys>>>
PPRIM_HOST_DEVICE th::pair<KeysOut, Out> reduce_by_key(policy_base<Derived>& policy, Keys first, Keys last,
                                                       In in, KeysOut keys_out, Out out, Equal equal = {}) {
  return th::system::detail::generic::reduce_by_key(policy, first, last, in, keys_out, out, equal);
}

}  // namespace dispatch
PPRIM_END_DETAIL
