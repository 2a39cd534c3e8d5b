// All that an algorithm knows of a policy.
#pragma once

#include <thrustx/detail/gpu/device.hpp>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {
class pool_state;
}
}  // namespace pprim::detail

PPRIM_BEGIN_DETAIL

/// An allocator or a workspace, with its type erased.
struct user_memory {
  void* owner = nullptr;
  void* (*allocate)(void* owner, std::size_t bytes) = nullptr;
  void (*deallocate)(void* owner, void* data, std::size_t bytes) = nullptr;
  bool aligned = false;  // whether `allocate` keeps to `scratch_alignment`
};

struct call_context {
  cudaStream_t stream;
  bool wait;
  device_info device;
  // Scratch comes from `user` if that has an owner, else from `pool`, else from the device's default pool.
  pool_state* pool = nullptr;
  user_memory user{};
};

PPRIM_END_DETAIL
