// Every overload of `unique`, `unique_by_key`, their `_copy` forms, and `unique_count`.
#pragma once

#include <thrustx/detail/dispatch/fallback.cuh>
#include <thrustx/detail/dispatch/host_results.cuh>
#include <thrustx/detail/select/select.cuh>

#include <thrust/execution_policy.h>
#include <thrust/unique.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Derived, class Keys, class Out, class Equal>
Out unique_on_host([[maybe_unused]] const char* name, [[maybe_unused]] bool in_place,
                   policy_base<Derived>& policy, Keys first, Keys last, Out out, Equal equal) {
  if constexpr (scan::fits_v<value_of<Keys>>) {
    const nvtx_range range(name);
    const std::size_t n = dispatch::length(first, last);
    const std::size_t runs = dispatch::outputs_on_host(policy, n, [&](const device_info& device, u64* count) {
      return select::of_unique_keys(device, n, detail::unwrap_input(first), detail::unwrap(out), equal,
                                    in_place, count);
    });
    return dispatch::advanced(out, runs);
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::unique_copy(policy, first, last, out, equal); });
  }
}

template <class Derived, class Keys, class In, class KeysOut, class Out, class Equal>
th::pair<KeysOut, Out> unique_by_key_on_host([[maybe_unused]] const char* name,
                                             [[maybe_unused]] bool in_place, policy_base<Derived>& policy,
                                             Keys first, Keys last, In in, KeysOut keys_out, Out out,
                                             Equal equal) {
  if constexpr (scan::fits_v<value_of<Keys>, value_of<In>>) {
    const nvtx_range range(name);
    const std::size_t n = dispatch::length(first, last);
    const std::size_t runs = dispatch::outputs_on_host(policy, n, [&](const device_info& device, u64* count) {
      return select::of_unique_pairs(device, n, detail::unwrap_input(first), detail::unwrap_input(in),
                                     detail::unwrap(keys_out), detail::unwrap(out), equal, in_place, count);
    });
    return {dispatch::advanced(keys_out, runs), dispatch::advanced(out, runs)};
  } else {
    return dispatch::fall_back<large_items>(
        [&] { return th::cuda_cub::unique_by_key_copy(policy, first, last, in, keys_out, out, equal); });
  }
}

template <class Derived, class Keys, class Equal>
difference_of<Keys> unique_count_on_host(policy_base<Derived>& policy, Keys first, Keys last, Equal equal) {
  const nvtx_range range("unique_count");
  const std::size_t n = dispatch::length(first, last);
  if (n == 0) return 0;
  const auto keys = detail::unwrap_input(first);
  const auto changes = reduce::combined<bool>(keys, keys + 1, reduce::differs<Equal>{equal});
  return static_cast<difference_of<Keys>>(
      1 + dispatch::count_on_host(context_of(policy), n - 1, changes, reduce::unchanged()));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class Equal = functors::equal_to<value_of<Keys>>>
PPRIM_HOST_DEVICE Keys unique(policy_base<Derived>& policy, Keys first, Keys last, Equal equal = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::unique_on_host("unique", true, policy, first, last, first, equal)),
                              (th::unique(th::seq, first, last, equal)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class Out, class Equal = functors::equal_to<value_of<Keys>>>
PPRIM_HOST_DEVICE Out unique_copy(policy_base<Derived>& policy, Keys first, Keys last, Out out,
                                  Equal equal = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::unique_on_host("unique_copy", false, policy, first, last, out, equal)),
      (th::unique_copy(th::seq, first, last, out, equal)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class In, class Equal = functors::equal_to<value_of<Keys>>>
PPRIM_HOST_DEVICE th::pair<Keys, In> unique_by_key(policy_base<Derived>& policy, Keys first, Keys last, In in,
                                                   Equal equal = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE(
      (dispatch::unique_by_key_on_host("unique_by_key", true, policy, first, last, in, first, in, equal)),
      (th::unique_by_key(th::seq, first, last, in, equal)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class In, class KeysOut, class Out,
          class Equal = functors::equal_to<value_of<Keys>>>
PPRIM_HOST_DEVICE th::pair<KeysOut, Out> unique_by_key_copy(policy_base<Derived>& policy, Keys first,
                                                            Keys last, In in, KeysOut keys_out, Out out,
                                                            Equal equal = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::unique_by_key_on_host("unique_by_key_copy", false, policy, first,
                                                               last, in, keys_out, out, equal)),
                              (th::unique_by_key_copy(th::seq, first, last, in, keys_out, out, equal)));
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Keys, class Equal = functors::equal_to<value_of<Keys>>>
PPRIM_HOST_DEVICE difference_of<Keys> unique_count(policy_base<Derived>& policy, Keys first, Keys last,
                                                   Equal equal = {}) {
  PPRIM_RETURN_HOST_OR_DEVICE((dispatch::unique_count_on_host(policy, first, last, equal)),
                              (th::unique_count(th::seq, first, last, equal)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
