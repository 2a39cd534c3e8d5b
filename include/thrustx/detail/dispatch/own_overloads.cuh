// Finds out whether a library has overloaded one of Thrust's hooks or algorithms for its own policy.
#pragma once

#include <thrustx/detail/dispatch/policy_base.cuh>

#include <cstddef>
#include <type_traits>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <int Number>
struct other_policy : policy_base<other_policy<Number>> {};

/// An overload for `Policy` itself, or for a base of the library's, takes this type. Those for all policies,
/// Thrust's and ours, do not: with several policies among its bases, they cannot deduce which one is meant.
template <class Policy>
struct own_overload_probe : Policy, other_policy<1>, other_policy<2> {};

/// Whether `Call<probe&, Arguments...>` is well formed. A final policy cannot be probed, so it counts as
/// having overloads of its own.
template <class Void, template <class...> class Call, class Policy, class... Arguments>
struct probe_succeeds : std::false_type {};
template <template <class...> class Call, class Policy, class... Arguments>
struct probe_succeeds<std::void_t<Call<own_overload_probe<Policy>&, Arguments...>>, Call, Policy,
                      Arguments...> : std::true_type {};

template <template <class...> class Call, class Policy, class... Arguments>
struct has_own_overload
    : std::disjunction<std::is_final<Policy>, probe_succeeds<void, Call, Policy, Arguments...>> {};

namespace memory_hooks {

// Before C++20, a call with template arguments is looked up by ADL only if some template has its name.
template <class T>
void get_temporary_buffer();

template <class... Arguments>
using get_buffer = decltype(get_temporary_buffer<u8>(std::declval<Arguments>()...));
template <class... Arguments>
using get_bytes = decltype(malloc(std::declval<Arguments>()...));

}  // namespace memory_hooks

/// Whether the policy has an allocator, in either of the two ways that Thrust offers.
template <class Policy>
struct has_own_memory : std::disjunction<has_own_overload<memory_hooks::get_buffer, Policy, std::ptrdiff_t>,
                                         has_own_overload<memory_hooks::get_bytes, Policy, std::size_t>> {};

}  // namespace dispatch
PPRIM_END_DETAIL
