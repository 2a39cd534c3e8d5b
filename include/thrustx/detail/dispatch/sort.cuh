// Every overload of Thrust's sorts. All are stable.
#pragma once

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/dispatch/nvtx_range.hpp>
#include <thrustx/detail/dispatch/range.cuh>
#include <thrustx/detail/sort/sort.cuh>

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <cuda/std/functional>

PPRIM_BEGIN_DETAIL
namespace dispatch {

/// `values` may be `no_values`. The default is Thrust's own, which a user may have specialized.
template <class Derived, class Keys, class Values, class Order = functors::less<value_of<Keys>>>
void sort_on_host(const char* name, policy_base<Derived>& policy, Keys first, Keys last, Values values,
                  Order order = {}) {
  const nvtx_range range(name);
  sort::within(context_of(policy), layout::whole{dispatch::length(first, last)}, first, values, order);
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class... Order>
PPRIM_HOST_DEVICE void stable_sort(policy_base<Derived>& policy, Keys first, Keys last, Order... order) {
  PPRIM_HOST_OR_DEVICE(
      (dispatch::sort_on_host("stable_sort", policy, first, last, sort::no_values{}, order...)),
      (th::stable_sort(th::seq, first, last, order...)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class Values, class... Order>
PPRIM_HOST_DEVICE void stable_sort_by_key(policy_base<Derived>& policy, Keys first, Keys last, Values values,
                                          Order... order) {
  PPRIM_HOST_OR_DEVICE((dispatch::sort_on_host("stable_sort_by_key", policy, first, last, values, order...)),
                       (th::stable_sort_by_key(th::seq, first, last, values, order...)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class... Order>
PPRIM_HOST_DEVICE void sort(policy_base<Derived>& policy, Keys first, Keys last, Order... order) {
  PPRIM_HOST_OR_DEVICE((dispatch::sort_on_host("sort", policy, first, last, sort::no_values{}, order...)),
                       (th::stable_sort(th::seq, first, last, order...)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class Values, class... Order>
PPRIM_HOST_DEVICE void sort_by_key(policy_base<Derived>& policy, Keys first, Keys last, Values values,
                                   Order... order) {
  PPRIM_HOST_OR_DEVICE((dispatch::sort_on_host("sort_by_key", policy, first, last, values, order...)),
                       (th::stable_sort_by_key(th::seq, first, last, values, order...)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
