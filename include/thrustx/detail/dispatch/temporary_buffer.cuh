// The hooks through which Thrust's own algorithms take their temporaries from a pool or a workspace. For a
// policy with an allocator, Thrust has hooks of its own.
#pragma once

#include <thrustx/detail/dispatch/policies.cuh>
#include <thrustx/detail/memory/temporaries.hpp>

#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/pair.h>

#include <cstdlib>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Policy>
inline constexpr bool owns_temporaries_v = uses_pool_v<Policy> || std::is_same_v<Policy, workspace_policy>;

template <class Policy>
void* take_temporary(Policy& policy, std::size_t bytes) {
  if constexpr (uses_pool_v<Policy>) {
    const device_info device = current_device();
    pool_state* own = checked_pool_of(policy, device);
    return with_thrust_errors([&] {
      pool_state& pool = own != nullptr ? *own : default_pool_state(device.ordinal);
      return temporaries::of_process().take(pool, bytes, th::cuda_cub::stream(policy), *device.context);
    });
  } else {
    return stack_of(policy).take(bytes);
  }
}

template <class Policy>
void give_back_temporary(Policy& policy, void* data, [[maybe_unused]] std::size_t bytes) {
  if constexpr (uses_pool_v<Policy>) {
    temporaries::of_process().give_back(data, th::cuda_cub::must_perform_optional_synchronization(policy));
  } else {
    stack_of(policy).give_back(data, bytes);
  }
}

PPRIM_CALLS_HOST_CODE
template <class T, class Derived, class = std::enable_if_t<owns_temporaries_v<Derived>>>
PPRIM_HOST_DEVICE th::pair<T*, std::ptrdiff_t> get_temporary_buffer(policy_base<Derived>& policy,
                                                                    std::ptrdiff_t count) {
  void* data = nullptr;
  if (count > 0) {
    const std::size_t bytes = array_bytes<T>(static_cast<std::size_t>(count));
    PPRIM_HOST_OR_DEVICE((data = take_temporary(static_cast<Derived&>(policy), bytes)),
                         (data = std::malloc(bytes)));
  }
  return {static_cast<T*>(data), data != nullptr ? count : 0};
}

PPRIM_CALLS_HOST_CODE
template <class Derived, class Pointer, class = std::enable_if_t<owns_temporaries_v<Derived>>>
PPRIM_HOST_DEVICE void return_temporary_buffer(policy_base<Derived>& policy, Pointer pointer,
                                               std::ptrdiff_t count) noexcept {
  auto* data = th::raw_pointer_cast(pointer);
  if (data == nullptr) return;
  const std::size_t bytes =
      array_bytes<std::remove_pointer_t<decltype(data)>>(static_cast<std::size_t>(count));
  PPRIM_HOST_OR_DEVICE((give_back_temporary(static_cast<Derived&>(policy), data, bytes)), (std::free(data)));
}

}  // namespace dispatch
PPRIM_END_DETAIL
