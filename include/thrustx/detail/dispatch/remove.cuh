// Every overload of `remove`, `remove_if`, `remove_copy` and `remove_copy_if`.
#pragma once

#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/selections.cuh>

#include <thrust/execution_policy.h>
#include <thrust/remove.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Derived, class In, class... Test>
In remove_if_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, In first, In last,
                     Test... test) {
  if constexpr (scan::fits_v<value_of<In>>) {
    return dispatch::advanced(first, dispatch::select_on_host(name, policy, first, last, {false, true}, first,
                                                              select::no_output(), test...));
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::remove_if(policy, first, last, test...); });
  }
}

/// `stencil` is one iterator, or none.
template <class Derived, class In, class Out, class Predicate, class... Stencil>
Out remove_copy_if_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, In first, In last,
                           Out out, Predicate predicate, Stencil... stencil) {
  if constexpr (scan::fits_v<value_of<In>>) {
    return dispatch::advanced(out, dispatch::select_on_host(name, policy, first, last, {false, false}, out,
                                                            select::no_output(), stencil..., predicate));
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::remove_copy_if(policy, first, last, stencil..., out, predicate); });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Value>
PPRIM_HOST_DEVICE In remove(policy_base<Derived>& policy, In first, In last, const Value& value) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::remove_if_on_host("remove", policy, first, last, equals<Value>{value})),
      (th::remove_if(th::seq, first, last, equals<Value>{value})));
}

// `test` is a predicate, or a stencil and a predicate.
PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class... Test>
PPRIM_HOST_DEVICE In remove_if(policy_base<Derived>& policy, In first, In last, Test... test) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::remove_if_on_host("remove_if", policy, first, last, test...)),
                              (th::remove_if(th::seq, first, last, test...)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Value>
PPRIM_HOST_DEVICE Out remove_copy(policy_base<Derived>& policy, In first, In last, Out out,
                                  const Value& value) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::remove_copy_if_on_host("remove_copy", policy, first, last, out, equals<Value>{value})),
      (th::remove_copy_if(th::seq, first, last, out, equals<Value>{value})));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Out, class Predicate>
PPRIM_HOST_DEVICE Out remove_copy_if(policy_base<Derived>& policy, In first, In last, Out out,
                                     Predicate predicate) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::remove_copy_if_on_host("remove_copy_if", policy, first, last, out, predicate)),
      (th::remove_copy_if(th::seq, first, last, out, predicate)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Stencil, class Out, class Predicate>
PPRIM_HOST_DEVICE Out remove_copy_if(policy_base<Derived>& policy, In first, In last, Stencil stencil,
                                     Out out, Predicate predicate) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::remove_copy_if_on_host("remove_copy_if", policy, first, last, out, predicate, stencil)),
      (th::remove_copy_if(th::seq, first, last, stencil, out, predicate)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
