// The overloads of `lower_bound`, `upper_bound` and `binary_search` that take many needles.
#pragma once

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/nvtx_range.hpp>
#include <thrustx/detail/dispatch/range.cuh>
#include <thrustx/detail/search/search.cuh>

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/system/detail/generic/binary_search.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <search::answer Answer, class Derived, class In, class Needles, class Out, class Less>
Out search_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, In first, In last,
                   Needles needles, Needles needles_end, Out out, Less less) {
  if constexpr (std::is_copy_constructible_v<value_of<Needles>>) {
    using algorithm =
        search::searches<Answer, decltype(detail::unwrap_input(first)),
                         decltype(detail::unwrap_input(needles)), decltype(detail::unwrap(out)), Less>;
    const nvtx_range range(name);
    const std::size_t count = dispatch::length(needles, needles_end);
    detail::run_call(context_of(policy),
                     algorithm(detail::unwrap_input(first), dispatch::length(first, last),
                               detail::unwrap_input(needles), count, detail::unwrap(out), less));
    return dispatch::advanced(out, count);
  } else {
    return dispatch::fall_back<uncopyable_needles>([&] {
      namespace generic = th::system::detail::generic;
      if constexpr (Answer == search::answer::lower_bound) {
        return generic::lower_bound(policy, first, last, needles, needles_end, out, less);
      } else if constexpr (Answer == search::answer::upper_bound) {
        return generic::upper_bound(policy, first, last, needles, needles_end, out, less);
      } else {
        return generic::binary_search(policy, first, last, needles, needles_end, out, less);
      }
    });
  }
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Needles, class Out, class Less = ::cuda::std::less<>>
PPRIM_HOST_DEVICE Out lower_bound(policy_base<Derived>& policy, In first, In last, Needles needles,
                                  Needles needles_end, Out out, Less less = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::search_on_host<search::answer::lower_bound>(
                                  "lower_bound", policy, first, last, needles, needles_end, out, less)),
                              (th::lower_bound(th::seq, first, last, needles, needles_end, out, less)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Needles, class Out, class Less = ::cuda::std::less<>>
PPRIM_HOST_DEVICE Out upper_bound(policy_base<Derived>& policy, In first, In last, Needles needles,
                                  Needles needles_end, Out out, Less less = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::search_on_host<search::answer::upper_bound>(
                                  "upper_bound", policy, first, last, needles, needles_end, out, less)),
                              (th::upper_bound(th::seq, first, last, needles, needles_end, out, less)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class In, class Needles, class Out, class Less = ::cuda::std::less<>>
PPRIM_HOST_DEVICE Out binary_search(policy_base<Derived>& policy, In first, In last, Needles needles,
                                    Needles needles_end, Out out, Less less = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::search_on_host<search::answer::is_present>(
                                  "binary_search", policy, first, last, needles, needles_end, out, less)),
                              (th::binary_search(th::seq, first, last, needles, needles_end, out, less)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
