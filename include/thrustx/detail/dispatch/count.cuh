// Thrust's `count` and `count_if`.
#pragma once

#include <thrustx/detail/dispatch/host_results.cuh>

#include <thrust/count.h>
#include <thrust/execution_policy.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Derived, class In, class Predicate>
difference_of<In> count_if_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, In first,
                                   In last, Predicate predicate) {
  const nvtx_range range(name);
  return static_cast<difference_of<In>>(
      dispatch::count_on_host(context_of(policy), dispatch::length(first, last), detail::unwrap_input(first),
                              reduce::one_if<value_of<In>, Predicate>{predicate}));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Predicate>
PPRIM_HOST_DEVICE difference_of<In> count_if(policy_base<Derived>& policy, In first, In last,
                                             Predicate predicate) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::count_if_on_host("count_if", policy, first, last, predicate)),
                              (th::count_if(th::seq, first, last, predicate)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Value>
PPRIM_HOST_DEVICE difference_of<In> count(policy_base<Derived>& policy, In first, In last,
                                          const Value& value) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::count_if_on_host("count", policy, first, last, equals<Value>{value})),
      (th::count(th::seq, first, last, value)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
