// Both overloads of `inner_product`.
#pragma once

#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/host_results.cuh>

#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Derived, class Left, class Right, class Init, class Op, class Product>
Init inner_product_on_host(policy_base<Derived>& policy, Left first, Left last, Right right, Init init, Op op,
                           Product product) {
  using sum = result_t<Op, Init, result_t<Product, value_of<Left>&, value_of<Right>&>>;
  if constexpr (reduce::fits_v<sum, Init>) {
    const nvtx_range range("inner_product");
    const auto products =
        reduce::combined<sum>(detail::unwrap_input(first), detail::unwrap_input(right), product);
    return dispatch::total_on_host(context_of(policy), dispatch::length(first, last),
                                   reduce::sum_of<sum>(products, reduce::unchanged(), op), init);
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::inner_product(policy, first, last, right, init, op, product); });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Left, class Right, class Init, class Op = functors::plus<Init>,
          class Product = functors::multiplies<Init>>
PPRIM_HOST_DEVICE Init inner_product(policy_base<Derived>& policy, Left first, Left last, Right right,
                                     Init init, Op op = {}, Product product = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::inner_product_on_host(policy, first, last, right, init, op, product)),
      (th::inner_product(th::seq, first, last, right, init, op, product)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
