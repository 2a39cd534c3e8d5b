// Both overloads of `copy_if`.
#pragma once

#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/selections.cuh>

#include <thrust/copy.h>
#include <thrust/execution_policy.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

/// `stencil` is one iterator, or none.
template <class Derived, class In, class Out, class Predicate, class... Stencil>
Out copy_if_on_host(policy_base<Derived>& policy, In first, In last, Out out, Predicate predicate,
                    Stencil... stencil) {
  if constexpr (scan::fits_v<value_of<In>>) {
    return dispatch::advanced(out, dispatch::select_on_host("copy_if", policy, first, last, {true, false},
                                                            out, select::no_output(), stencil..., predicate));
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::copy_if(policy, first, last, stencil..., out, predicate); });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Predicate>
PPRIM_HOST_DEVICE Out copy_if(policy_base<Derived>& policy, In first, In last, Out out, Predicate predicate) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::copy_if_on_host(policy, first, last, out, predicate)),
                              (th::copy_if(th::seq, first, last, out, predicate)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Stencil, class Out, class Predicate>
PPRIM_HOST_DEVICE Out copy_if(policy_base<Derived>& policy, In first, In last, Stencil stencil, Out out,
                              Predicate predicate) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::copy_if_on_host(policy, first, last, out, predicate, stencil)),
                              (th::copy_if(th::seq, first, last, stencil, out, predicate)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
