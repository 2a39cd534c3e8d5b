// Driver 580 deadlocks when threads end while their per-thread streams still have work that uses a CUDA
// memory pool. It does not if each thread waits for its stream first.
#pragma once

#include <thrustx/detail/gpu/device.hpp>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Has the calling thread wait for its own stream on this device when it ends, before the driver destroys
/// that.
inline void wait_at_thread_end(int ordinal) noexcept {
  constexpr int most_devices = 64;
  thread_local u64 devices = 0;
  // It holds nothing, so a call from an exit handler, after its destructor, touches nothing that is gone.
  struct waiter {
    ~waiter() {
      const relaxed_capture relaxed;
      for (int device = 0; device < most_devices; ++device) {
        if ((devices >> device & 1) != 0 && succeeded(cudaSetDevice(device)))
          succeeded(cudaStreamSynchronize(cudaStreamPerThread));
      }
    }
  };
  [[maybe_unused]] thread_local const waiter at_end;
  if (ordinal < most_devices) devices |= u64{1} << ordinal;
}

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
