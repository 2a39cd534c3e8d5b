// Turns any of Thrust's CUDA policies into one of pprim's, with the same stream, wait and allocator.
#pragma once

#include <thrustx/detail/dispatch/own_overloads.cuh>
#include <thrustx/detail/dispatch/policy_base.cuh>

#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/detail/temporary_buffer.h>
#include <thrust/pair.h>

#include <type_traits>

PPRIM_BEGIN_DETAIL
namespace dispatch {

/// For all policies without an allocator, so that they share their instantiations.
struct adopted_policy : stream_policy<adopted_policy> {
  using stream_policy::stream_policy;
};

template <class Original>
struct adopted_with_memory : stream_policy<adopted_with_memory<Original>> {
  PPRIM_HOST_DEVICE adopted_with_memory(cudaStream_t stream, bool waits, Original& policy)
      : stream_policy<adopted_with_memory>(stream, waits), original(&policy) {}

  Original* original;
};

PPRIM_CALLS_HOST_CODE
template <class T, class Original>
PPRIM_HOST_DEVICE th::pair<T*, std::ptrdiff_t> get_temporary_buffer(adopted_with_memory<Original>& policy,
                                                                    std::ptrdiff_t count) {
  const auto buffer = th::get_temporary_buffer<T>(*policy.original, count);
  return {buffer.first.get(), buffer.second};
}

PPRIM_CALLS_HOST_CODE
template <class Original, class Pointer>
PPRIM_HOST_DEVICE void return_temporary_buffer(adopted_with_memory<Original>& policy, Pointer pointer,
                                               std::ptrdiff_t count) {
  auto* data = th::raw_pointer_cast(pointer);
  th::return_temporary_buffer(*policy.original,
                              th::pointer<std::remove_pointer_t<decltype(data)>, Original>(data), count);
}

PPRIM_CALLS_HOST_CODE
template <class Policy>
PPRIM_HOST_DEVICE auto adopt(Policy& policy) {
  cudaStream_t stream = th::cuda_cub::stream(policy);
  const bool waits = th::cuda_cub::must_perform_optional_synchronization(policy);
  if constexpr (has_own_memory<Policy>::value) {
    return adopted_with_memory<Policy>(stream, waits, policy);
  } else {
    return adopted_policy(stream, waits);
  }
}

/// Whether a call passes to pprim: Thrust is dispatching on a CUDA policy that is not ours, and would find
/// none but its own overloads.
template <template <class...> class Call, class Policy, class... Arguments>
inline constexpr bool is_adopted_v =
    std::conjunction_v<std::is_convertible<Policy*, th::cuda_cub::execution_policy<Policy>*>,
                       std::negation<std::is_convertible<Policy*, policy_base<Policy>*>>,
                       std::negation<has_own_overload<Call, Policy, Arguments...>>>;

}  // namespace dispatch
PPRIM_END_DETAIL

// An overload in Thrust's CUDA namespace, where ADL finds it for all CUDA policies. It takes the policy as it
// is, and so beats Thrust's own, which take a base. It calls the algorithm anew: only Thrust's public entry
// accepts a const policy.
//
// Whole algorithms pass, not just the hooks for memory. So if the linker mixes files that were built with and
// without these overloads, each temporary still goes back to where it came from.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PPRIM_ADOPT(name)                                                                                   \
  PPRIM_BEGIN_DETAIL                                                                                        \
  namespace dispatch::by_adl {                                                                              \
  void name(); /* hides our own namespaces and functions of this name */                                    \
  template <class... Arguments>                                                                             \
  using name##_result = decltype(name(std::declval<Arguments>()...));                                       \
  }                                                                                                         \
  PPRIM_END_DETAIL                                                                                          \
  THRUST_NAMESPACE_BEGIN                                                                                    \
  namespace cuda_cub {                                                                                      \
  PPRIM_CALLS_HOST_CODE                                                                                     \
  template <class Policy, class... Arguments,                                                               \
            ::std::enable_if_t<::pprim::detail::dispatch::is_adopted_v<                                     \
                                   ::pprim::detail::dispatch::by_adl::name##_result, Policy, Arguments...>, \
                               int> = 0>                                                                    \
  PPRIM_HOST_DEVICE auto name(Policy& policy, Arguments&&... arguments) {                                   \
    const auto adopted = ::pprim::detail::dispatch::adopt(policy);                                          \
    return name(adopted, arguments...);                                                                     \
  }                                                                                                         \
  }                                                                                                         \
  THRUST_NAMESPACE_END
// NOLINTEND(bugprone-macro-parentheses)
