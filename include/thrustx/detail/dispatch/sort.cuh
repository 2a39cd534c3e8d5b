// Every overload of Thrust's sorts. What is no radix sort runs Thrust's kernels, which are stable too.
#pragma once

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/dispatch/nvtx_range.hpp>
#include <thrustx/detail/dispatch/range.cuh>
#include <thrustx/detail/sort/key_traits.cuh>
#include <thrustx/detail/sort/sort.cuh>

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <cuda/std/functional>

PPRIM_BEGIN_DETAIL
namespace dispatch {

// `Order` is one type or none. A call without an order stays so when it goes to Thrust, whose default a user
// may have specialized.

template <class Key, class Order = ::cuda::std::less<Key>>
struct radix_order {
  static constexpr bool applies = is_radix_sortable_v<Key, Order>;
  using type = Order;
};

template <class Derived, class Keys, class... Order>
void sort_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, Keys first, Keys last,
                  [[maybe_unused]] Order... order) {
  using radix = radix_order<value_of<Keys>, Order...>;
  if constexpr (radix::applies) {
    const nvtx_range range(name);
    sort::whole(context_of(policy), dispatch::length(first, last), first, sort::no_values{},
                sort::is_descending_v<typename radix::type>);
  } else {
    th::cuda_cub::stable_sort(policy, first, last, order...);
  }
}

template <class Derived, class Keys, class Values, class... Order>
void sort_by_key_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, Keys first,
                         Keys last, Values values, [[maybe_unused]] Order... order) {
  using radix = radix_order<value_of<Keys>, Order...>;
  if constexpr (radix::applies) {
    const nvtx_range range(name);
    sort::whole(context_of(policy), dispatch::length(first, last), first, values,
                sort::is_descending_v<typename radix::type>);
  } else {
    th::cuda_cub::stable_sort_by_key(policy, first, last, values, order...);
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class... Order>
PPRIM_HOST_DEVICE void stable_sort(policy_base<Derived>& policy, Keys first, Keys last, Order... order) {
  PPRIM_HOST_OR_DEVICE((dispatch::sort_on_host("stable_sort", policy, first, last, order...)),
                       (th::stable_sort(th::seq, first, last, order...)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class Values, class... Order>
PPRIM_HOST_DEVICE void stable_sort_by_key(policy_base<Derived>& policy, Keys first, Keys last, Values values,
                                          Order... order) {
  PPRIM_HOST_OR_DEVICE(
      (dispatch::sort_by_key_on_host("stable_sort_by_key", policy, first, last, values, order...)),
      (th::stable_sort_by_key(th::seq, first, last, values, order...)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class... Order>
PPRIM_HOST_DEVICE void sort(policy_base<Derived>& policy, Keys first, Keys last, Order... order) {
  PPRIM_HOST_OR_DEVICE((dispatch::sort_on_host("sort", policy, first, last, order...)),
                       (th::stable_sort(th::seq, first, last, order...)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class Values, class... Order>
PPRIM_HOST_DEVICE void sort_by_key(policy_base<Derived>& policy, Keys first, Keys last, Values values,
                                   Order... order) {
  PPRIM_HOST_OR_DEVICE((dispatch::sort_by_key_on_host("sort_by_key", policy, first, last, values, order...)),
                       (th::stable_sort_by_key(th::seq, first, last, values, order...)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
