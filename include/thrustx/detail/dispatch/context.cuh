// Reduces any Thrust CUDA policy to a `call_context`, so that no algorithm is compiled once for each policy.
#pragma once

#include <thrustx/detail/dispatch/temporary_buffer.cuh>
#include <thrustx/detail/memory/call_context.hpp>

#include <thrust/detail/temporary_buffer.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Policy>
void deallocate_through(void* policy, void* data, std::size_t bytes) {
  th::return_temporary_buffer(*static_cast<Policy*>(policy), th::pointer<u8, Policy>(static_cast<u8*>(data)),
                              static_cast<std::ptrdiff_t>(bytes));
}

template <class Policy>
void* allocate_through(void* policy, std::size_t bytes) {
  const auto wanted = static_cast<std::ptrdiff_t>(bytes);
  const auto buffer = th::get_temporary_buffer<u8>(*static_cast<Policy*>(policy), wanted);
  void* data = buffer.first.get();
  if (data != nullptr && buffer.second >= wanted) return data;
  if (data != nullptr) deallocate_through<Policy>(policy, data, static_cast<std::size_t>(buffer.second));
  throw out_of_memory("pprim: the policy's allocator could not supply %zu bytes", bytes);
}

}  // namespace dispatch

/// The policy must outlive the context.
template <class Derived>
call_context context_of(const THRUST_NS_QUALIFIER::cuda_cub::execution_policy<Derived>& base) {
  namespace cuda_cub = THRUST_NS_QUALIFIER::cuda_cub;
  // Thrust's hooks take even a const policy as a mutable one.
  auto& policy = const_cast<Derived&>(static_cast<const Derived&>(base));
  call_context call{detail::explicit_stream(cuda_cub::stream(policy)),
                    cuda_cub::must_perform_optional_synchronization(policy), current_device()};
  if constexpr (dispatch::uses_pool_v<Derived>) {
    call.pool = dispatch::checked_pool_of(policy, call.device);
  } else {
    call.user = {&policy, dispatch::allocate_through<Derived>, dispatch::deallocate_through<Derived>,
                 std::is_same_v<Derived, dispatch::workspace_policy>};
  }
  return call;
}

PPRIM_END_DETAIL
