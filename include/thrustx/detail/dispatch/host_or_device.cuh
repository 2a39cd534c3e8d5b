// Thrust's algorithms may be called from device code, where they run in the calling thread.
#pragma once

#include <thrustx/detail/gpu/qualifiers.hpp>

#include <nv/target>

// Each argument is an expression in parentheses. The device pass has to see the host's as well, or it would
// not compile the kernels that the host launches.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PPRIM_HOST_OR_DEVICE(on_host, on_device) \
  NV_IF_TARGET(NV_IS_HOST, (on_host;), (if (false) { on_host; } on_device;))
#define PPRIM_RETURN_HOST_OR_DEVICE(on_host, on_device) \
  NV_IF_TARGET(NV_IS_HOST, (return on_host;), (if (false) { return on_host; } return on_device;))
// NOLINTEND(bugprone-macro-parentheses)

// A constant that device code can refer to.
#ifdef __CUDA_ARCH__
#define PPRIM_GLOBAL_CONSTANT __device__ constexpr
#else
#define PPRIM_GLOBAL_CONSTANT inline constexpr
#endif
