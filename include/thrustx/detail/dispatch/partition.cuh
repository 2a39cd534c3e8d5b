// Every overload of `partition`, `stable_partition` and their `_copy` forms. All are stable.
#pragma once

#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/selections.cuh>

#include <thrust/execution_policy.h>
#include <thrust/partition.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

/// `test` is a predicate, or a stencil and a predicate.
template <class Derived, class In, class... Test>
In partition_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, In first, In last,
                     Test... test) {
  if constexpr (scan::fits_v<value_of<In>>) {
    const select::behind_kept<value_of<In>> rejected{dispatch::length(first, last)};
    return dispatch::advanced(
        first, dispatch::select_on_host(name, policy, first, last, {true, true}, first, rejected, test...));
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::stable_partition(policy, first, last, test...); });
  }
}

/// `stencil` is one iterator, or none.
template <class Derived, class In, class Kept, class Rejected, class Predicate, class... Stencil>
th::pair<Kept, Rejected> partition_copy_on_host([[maybe_unused]] const char* name,
                                                policy_base<Derived>& policy, In first, In last, Kept kept,
                                                Rejected rejected, Predicate predicate, Stencil... stencil) {
  if constexpr (scan::fits_v<value_of<In>>) {
    const std::size_t count = dispatch::select_on_host(name, policy, first, last, {true, false}, kept,
                                                       detail::unwrap(rejected), stencil..., predicate);
    return {dispatch::advanced(kept, count),
            dispatch::advanced(rejected, dispatch::length(first, last) - count)};
  } else {
    return dispatch::fall_back<large_items>([&] {
      return th::cuda_cub::stable_partition_copy(policy, first, last, stencil..., kept, rejected, predicate);
    });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class... Test>
PPRIM_HOST_DEVICE In partition(policy_base<Derived>& policy, In first, In last, Test... test) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::partition_on_host("partition", policy, first, last, test...)),
                              (th::partition(th::seq, first, last, test...)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class... Test>
PPRIM_HOST_DEVICE In stable_partition(policy_base<Derived>& policy, In first, In last, Test... test) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::partition_on_host("stable_partition", policy, first, last, test...)),
                              (th::stable_partition(th::seq, first, last, test...)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Kept, class Rejected, class Predicate>
PPRIM_HOST_DEVICE th::pair<Kept, Rejected> partition_copy(policy_base<Derived>& policy, In first, In last,
                                                          Kept kept, Rejected rejected, Predicate predicate) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::partition_copy_on_host("partition_copy", policy, first, last, kept, rejected, predicate)),
      (th::partition_copy(th::seq, first, last, kept, rejected, predicate)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Stencil, class Kept, class Rejected, class Predicate>
PPRIM_HOST_DEVICE th::pair<Kept, Rejected> partition_copy(policy_base<Derived>& policy, In first, In last,
                                                          Stencil stencil, Kept kept, Rejected rejected,
                                                          Predicate predicate) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::partition_copy_on_host("partition_copy", policy, first, last, kept,
                                                                rejected, predicate, stencil)),
                              (th::partition_copy(th::seq, first, last, stencil, kept, rejected, predicate)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Kept, class Rejected, class Predicate>
PPRIM_HOST_DEVICE th::pair<Kept, Rejected> stable_partition_copy(policy_base<Derived>& policy, In first,
                                                                 In last, Kept kept, Rejected rejected,
                                                                 Predicate predicate) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::partition_copy_on_host("stable_partition_copy", policy, first, last,
                                                                kept, rejected, predicate)),
                              (th::stable_partition_copy(th::seq, first, last, kept, rejected, predicate)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Stencil, class Kept, class Rejected, class Predicate>
PPRIM_HOST_DEVICE th::pair<Kept, Rejected> stable_partition_copy(policy_base<Derived>& policy, In first,
                                                                 In last, Stencil stencil, Kept kept,
                                                                 Rejected rejected, Predicate predicate) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::partition_copy_on_host("stable_partition_copy", policy, first, last, kept, rejected,
                                        predicate, stencil)),
      (th::stable_partition_copy(th::seq, first, last, stencil, kept, rejected, predicate)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
