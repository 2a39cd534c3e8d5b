// The alignment of all scratch memory and arrays.
#pragma once

#include <thrustx/detail/config.hpp>
#include <thrustx/detail/gpu/qualifiers.hpp>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// That of `cudaMalloc`, on which users' types and CUB's temporaries rely.
inline constexpr std::size_t scratch_alignment = 256;

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// More than any device has, and so little that sums of a few such sizes cannot overflow.
inline constexpr std::size_t impossible_bytes = std::size_t{1} << 60;

/// Rounds up. A size that is out of reach stays so, and does not wrap around.
constexpr std::size_t aligned_size(std::size_t bytes) {
  if (bytes >= impossible_bytes) return impossible_bytes;
  return (bytes + scratch_alignment - 1) / scratch_alignment * scratch_alignment;
}

/// Likewise, it does not wrap around.
template <class T>
PPRIM_HOST_DEVICE std::size_t array_bytes(std::size_t count) {
  return count < impossible_bytes / sizeof(T) ? count * sizeof(T) : impossible_bytes;
}

inline std::size_t padding_before(const void* pointer) {
  return (0 - reinterpret_cast<std::uintptr_t>(pointer)) % scratch_alignment;
}

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
