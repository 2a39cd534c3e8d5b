// What all of pprim's policies derive from, and the hooks that give Thrust their stream.
#pragma once

#include <thrustx/detail/dispatch/host_or_device.cuh>
#include <thrustx/detail/gpu/default_stream.hpp>
#include <thrustx/detail/memory/call_context.hpp>

#include <thrust/system/cuda/execution_policy.h>

#include <type_traits>
#include <utility>

namespace pprim::detail {
inline namespace PPRIM_INTERFACE_NAMESPACE {
template <bool Waits>
class pool_policy;
}
}  // namespace pprim::detail

PPRIM_BEGIN_DETAIL
namespace dispatch {

namespace th = THRUST_NS_QUALIFIER;

/// Thrust finds the overloads in this namespace by ADL. They take a `policy_base`, which is a nearer base
/// than the one that Thrust's own take, so they win.
template <class Derived>
struct policy_base : th::cuda_cub::execution_policy<Derived> {
  /// Null for the current device's default pool.
  friend pool_state* pool_of(const policy_base& /*policy*/) { return nullptr; }
};

/// Matches `cuda::stream_ref`. What converts to a `cudaStream_t` is left to the overload for that.
template <class Stream>
using if_stream_ref = std::enable_if_t<!std::is_convertible_v<Stream, cudaStream_t> &&
                                       std::is_same_v<decltype(std::declval<Stream>().get()), cudaStream_t>>;

/// A policy that carries a stream and the choice to wait.
template <class Derived>
class stream_policy : public policy_base<Derived> {
 public:
  stream_policy() = default;
  PPRIM_HOST_DEVICE stream_policy(cudaStream_t stream, bool waits) : stream_(stream), waits_(waits) {}

  /// A copy of this policy that works on `stream`.
  PPRIM_CALLS_HOST_CODE
  PPRIM_HOST_DEVICE Derived on(cudaStream_t stream) const {
    Derived copy = static_cast<const Derived&>(*this);
    static_cast<stream_policy&>(copy).stream_ = stream;
    return copy;
  }

  template <class Stream, class = if_stream_ref<const Stream&>>
  Derived on(const Stream& stream) const {
    return on(stream.get());
  }

 private:
  template <bool>
  friend class detail::pool_policy;

  friend PPRIM_HOST_DEVICE cudaStream_t get_stream(const stream_policy& policy) {
    return detail::explicit_stream(policy.stream_);
  }
  friend PPRIM_HOST_DEVICE bool must_perform_optional_stream_synchronization(const stream_policy& policy) {
    return policy.waits_;
  }

  cudaStream_t stream_ = nullptr;
  bool waits_ = true;
};

}  // namespace dispatch
PPRIM_END_DETAIL
