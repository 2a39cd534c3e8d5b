// What the overloads that return a sum or a number of items have in common.
#pragma once

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/dispatch/nvtx_range.hpp>
#include <thrustx/detail/dispatch/range.cuh>
#include <thrustx/detail/reduce/reduce.cuh>

#include <thrust/execution_policy.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

/// `op(init, sum of the n items)`, as an `Init`.
template <class Reducer, class Init>
Init total_on_host(const call_context& call, std::size_t n, const Reducer& reducer, Init init) {
  const auto seed = scan::inclusive_from<typename Reducer::sum_type>(init);
  Init total = init;
  detail::run_call_into(total, call, [&](Init* slot) {
    return reduce::totals(call.device, layout::whole{n}, reducer, raw_output<Init>{slot}, seed);
  });
  return n == 0 ? init : total;  // the sum's type may not hold the init
}

/// How many of `n` items become 1 by `transform`, and not 0.
template <class In, class Transform>
std::size_t count_on_host(const call_context& call, std::size_t n, In in, Transform transform) {
  return dispatch::total_on_host(call, n, reduce::sum_of<u64, true>(in, transform, ::cuda::std::plus<u64>()),
                                 u64{0});
}

/// The count of the algorithm that `make(device, count)` returns. Like Thrust, a call without items does
/// nothing.
template <class Derived, class Make>
std::size_t outputs_on_host(policy_base<Derived>& policy, std::size_t n, Make make) {
  u64 outputs = 0;
  if (n == 0) return outputs;
  const call_context call = context_of(policy);
  detail::run_call_into(outputs, call, [&](u64* slot) { return make(call.device, slot); });
  return outputs;
}

}  // namespace dispatch
PPRIM_END_DETAIL
