// What plain C++ parts of pprim share: symbol names, visibility and integer types.
#pragma once

#include <thrustx/version.hpp>

#include <cstddef>
#include <cstdint>

// Pastes up to 24 tokens into one name.
#define PPRIM_JOIN(...) PPRIM_JOIN_PADDED(__VA_ARGS__, , , , , , , , , , , , , , , , , , , , , , , , )
#define PPRIM_JOIN_PADDED(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, ...) \
  a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p##q##r##s##t##u##v##w##x

// The inline namespace of code without kernels, such as the pool. All libraries in a process that use this
// version of pprim share it.
#define PPRIM_VERSION_NAMESPACE \
  PPRIM_JOIN(v, PPRIM_VERSION_MAJOR, _, PPRIM_VERSION_MINOR, _, PPRIM_VERSION_PATCH)

// Without kernels, the public headers offer only what a host compiler can use: policies, pools and arrays.
#if defined(__CUDACC__) || defined(PPRIM_SIMULATOR)
#define PPRIM_HAS_KERNELS 1
#else
#define PPRIM_HAS_KERNELS 0
#endif

#define PPRIM_HIDDEN __attribute__((visibility("hidden")))
#define PPRIM_EXPORTED __attribute__((visibility("default")))

namespace pprim::detail {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = unsigned long long;  // the spelling that CUDA's atomics take

}  // namespace pprim::detail
