// Every overload of `min_element`, `max_element` and `minmax_element`. Of equal items, each picks the first.
#pragma once

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/nvtx_range.hpp>
#include <thrustx/detail/dispatch/range.cuh>
#include <thrustx/detail/reduce/reduce.cuh>

#include <thrust/execution_policy.h>
#include <thrust/extrema.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <reduce::extremum... Wanted, class Derived, class In, class Less>
auto extrema_on_host(policy_base<Derived>& policy, In first, In last, Less less) {
  using reducer = reduce::extrema<decltype(detail::unwrap_input(first)), Less, Wanted...>;
  using writer = reduce::positions_to<reducer::count>;
  reduce::positions<reducer::count> found{};
  const layout::whole all{dispatch::length(first, last)};
  if (all.length == 0) return found;
  const call_context call = context_of(policy);
  detail::run_call_into(found, call, [&](decltype(found)* slot) {
    return reduce::reduction<layout::whole, reducer, writer>(call.device, all,
                                                             {detail::unwrap_input(first), {less}}, {slot});
  });
  return found;
}

template <class Derived, class In, class Less>
In min_element_on_host(policy_base<Derived>& policy, In first, In last, Less less) {
  if constexpr (reduce::fits_v<reduce::candidates<value_of<In>, 1>>) {
    const nvtx_range range("min_element");
    const auto found = dispatch::extrema_on_host<reduce::extremum::least>(policy, first, last, less);
    return dispatch::advanced(first, found.of[0]);
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::min_element(policy, first, last, less); });
  }
}

template <class Derived, class In, class Less>
In max_element_on_host(policy_base<Derived>& policy, In first, In last, Less less) {
  if constexpr (reduce::fits_v<reduce::candidates<value_of<In>, 1>>) {
    const nvtx_range range("max_element");
    const auto found = dispatch::extrema_on_host<reduce::extremum::greatest>(policy, first, last, less);
    return dispatch::advanced(first, found.of[0]);
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::max_element(policy, first, last, less); });
  }
}

template <class Derived, class In, class Less>
th::pair<In, In> minmax_element_on_host(policy_base<Derived>& policy, In first, In last, Less less) {
  if constexpr (reduce::fits_v<reduce::candidates<value_of<In>, 2>>) {
    const nvtx_range range("minmax_element");
    const auto found = dispatch::extrema_on_host<reduce::extremum::least, reduce::extremum::greatest>(
        policy, first, last, less);
    return {dispatch::advanced(first, found.of[0]), dispatch::advanced(first, found.of[1])};
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::minmax_element(policy, first, last, less); });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Less = functors::less<value_of<In>>>
PPRIM_HOST_DEVICE In min_element(policy_base<Derived>& policy, In first, In last, Less less = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::min_element_on_host(policy, first, last, less)),
                              (th::min_element(th::seq, first, last, less)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Less = functors::less<value_of<In>>>
PPRIM_HOST_DEVICE In max_element(policy_base<Derived>& policy, In first, In last, Less less = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::max_element_on_host(policy, first, last, less)),
                              (th::max_element(th::seq, first, last, less)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Less = functors::less<value_of<In>>>
PPRIM_HOST_DEVICE th::pair<In, In> minmax_element(policy_base<Derived>& policy, In first, In last,
                                                  Less less = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::minmax_element_on_host(policy, first, last, less)),
                              (th::minmax_element(th::seq, first, last, less)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
