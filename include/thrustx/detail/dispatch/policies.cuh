// The types of `pprim::par` and of all that it returns.
#pragma once

#include <thrustx/detail/dispatch/own_overloads.cuh>
#include <thrustx/detail/dispatch/policy_base.cuh>
#include <thrustx/detail/memory/workspace_stack.hpp>
#include <thrustx/pool.hpp>

#include <thrust/detail/allocator_aware_execution_policy.h>

namespace pprim::detail {
inline namespace PPRIM_INTERFACE_NAMESPACE {

class workspace_policy : public dispatch::stream_policy<workspace_policy> {
 public:
  workspace_policy() = default;
  explicit workspace_policy(workspace memory) : stack_{memory} {}

  friend workspace_stack& stack_of(const workspace_policy& policy) { return policy.stack_; }

 private:
  mutable workspace_stack stack_;  // Thrust takes temporaries through const policies too
};

template <bool Waits>
struct default_policy;

template <bool Waits>
class pool_policy : public dispatch::stream_policy<pool_policy<Waits>> {
 public:
  PPRIM_HOST_DEVICE pool_policy() { this->waits_ = Waits; }
  PPRIM_HOST_DEVICE pool_policy(const default_policy<Waits>& /*plain*/) : pool_policy() {}
  PPRIM_HOST_DEVICE explicit pool_policy(cudaStream_t stream) : pool_policy() { this->stream_ = stream; }

  pool_policy operator()(pool& source) const {
    pool_policy copy = *this;
    copy.pool_ = &pool_access::state(source);
    return copy;
  }

  workspace_policy operator()(workspace source) const { return on_my_stream(workspace_policy(source)); }

  PPRIM_CALLS_HOST_CODE
  template <class Allocator>
  PPRIM_HOST_DEVICE auto operator()(Allocator&& source) const {
    const dispatch::th::detail::allocator_aware_execution_policy<dispatch::stream_policy> with_allocator{};
    return on_my_stream(with_allocator(static_cast<Allocator&&>(source)));
  }

  friend pool_state* pool_of(const pool_policy& policy) { return policy.pool_; }

 private:
  PPRIM_CALLS_HOST_CODE
  template <class Policy>
  PPRIM_HOST_DEVICE Policy on_my_stream(Policy policy) const {
    dispatch::stream_policy<Policy>& base = policy;
    base.stream_ = this->stream_;
    base.waits_ = Waits;
    return policy;
  }

  pool_state* pool_ = nullptr;
};

/// It holds nothing, like `thrust::cuda::par`: to read through a `thrust::pointer<T, Policy>`, Thrust asks a
/// null pointer to the policy for its stream.
template <bool Waits>
struct default_policy : dispatch::policy_base<default_policy<Waits>> {
  PPRIM_HOST_DEVICE pool_policy<Waits> on(cudaStream_t stream) const {
    return pool_policy<Waits>().on(stream);
  }

  template <class Stream, class = dispatch::if_stream_ref<const Stream&>>
  pool_policy<Waits> on(const Stream& stream) const {
    return on(stream.get());
  }

  pool_policy<Waits> operator()(pool& source) const { return pool_policy<Waits>()(source); }
  workspace_policy operator()(workspace source) const { return pool_policy<Waits>()(source); }

  PPRIM_CALLS_HOST_CODE
  template <class Allocator>
  PPRIM_HOST_DEVICE auto operator()(Allocator&& source) const {
    return pool_policy<Waits>()(static_cast<Allocator&&>(source));
  }

  friend PPRIM_HOST_DEVICE bool must_perform_optional_stream_synchronization(const default_policy&) {
    return Waits;
  }
};

}  // namespace PPRIM_INTERFACE_NAMESPACE
}  // namespace pprim::detail

PPRIM_BEGIN_DETAIL
namespace dispatch {

using detail::default_policy;
using detail::pool_policy;
using detail::workspace_policy;

/// Whether a pool serves the policy. It does for all of pprim's that bring no memory of their own.
template <class Policy>
inline constexpr bool uses_pool_v =
    std::conjunction_v<std::is_base_of<policy_base<Policy>, Policy>, std::negation<has_own_memory<Policy>>>;
template <>
inline constexpr bool uses_pool_v<workspace_policy> = false;

/// The policy's own pool, if it has one.
template <class Policy>
pool_state* checked_pool_of(const Policy& policy, const device_info& device) {
  pool_state* pool = pool_of(policy);
  if (pool != nullptr && pool->ordinal() != device.ordinal) {
    throw_error(cudaErrorInvalidDevice,
                "pprim: the policy's pool is for another device than the current one");
  }
  return pool;
}

}  // namespace dispatch
PPRIM_END_DETAIL
