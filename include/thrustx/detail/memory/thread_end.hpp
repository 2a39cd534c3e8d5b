// Driver 580 deadlocks when threads end while their per-thread streams still have work that uses a CUDA
// memory pool. It does not if each thread waits for its stream first.
#pragma once

#include <thrustx/detail/memory/streams.hpp>

#include <sys/syscall.h>
#include <unistd.h>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

inline bool has_primary_context(int ordinal) {
  unsigned flags = 0;
  int is_active = 0;
  driver_function<int(int, unsigned*, int*)>("cuDevicePrimaryCtxGetState")(ordinal, &flags, &is_active);
  return is_active != 0;
}

/// Leaves the current device as it is, starts no context after a reset, and breaks no capture.
inline void wait_for_own_stream(int ordinal) noexcept try {
  if (!has_primary_context(ordinal)) return;
  const device_scope scope(ordinal);
  const relaxed_capture relaxed;
  if (!is_captured(cudaStreamPerThread)) succeeded(cudaStreamSynchronize(cudaStreamPerThread));
} catch (const cuda_failure&) {  // NOLINT(bugprone-empty-catch): CUDA has shut down or failed
}

/// Has the calling thread wait for its own stream on this device, one of the first 64, when the thread ends.
inline void wait_at_thread_end(int ordinal) noexcept {
  constexpr int most_devices = 64;  // the bits of a word, since a set that needs a destructor might be gone
  thread_local u64 devices = 0;
  // It holds nothing, so a call from an exit handler, after its destructor, touches nothing that is gone.
  struct waiter {
    ~waiter() {
      // The main thread ends with the process, and gets here before the exit handlers that may stop its work.
      if (::syscall(SYS_gettid) == ::getpid()) return;
      for (int device = 0; device < most_devices; ++device) {
        if ((devices >> device & 1) != 0) wait_for_own_stream(device);
      }
    }
  };
  [[maybe_unused]] thread_local const waiter at_end;
  if (ordinal < most_devices) devices |= u64{1} << ordinal;
}

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
