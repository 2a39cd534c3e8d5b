// How each segment's sum starts.
#pragma once

#include <thrustx/detail/gpu/hardware.cuh>

#include <cstring>
#include <memory>
#include <type_traits>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The host holds the init as bytes, and constructs no `Sum`: nvcc would let it call a `__device__`
/// constructor, which then does nothing or ends the process.
template <class Sum, class Init = Sum>
struct start {
  bool exclusive = false;
  bool has_init = false;
  alignas(Init) std::byte init_bytes[sizeof(Init)] = {};

  [[nodiscard]] PPRIM_DEVICE Sum init() const {
    return static_cast<Sum>(*reinterpret_cast<const Init*>(init_bytes));
  }
};

template <class Sum>
start<Sum> without_init() {
  return {};
}

/// For a reduction, or an inclusive scan without segments.
template <class Sum, class Init>
auto inclusive_from(const Init& init) {
  if constexpr (std::is_arithmetic_v<Sum> && std::is_arithmetic_v<Init> && !std::is_same_v<Sum, Init>) {
    return scan::inclusive_from<Sum>(static_cast<Sum>(init));  // so that all numbers share one kernel
  } else {
    start<Sum, Init> seed;
    seed.has_init = true;
    std::memcpy(seed.init_bytes, static_cast<const void*>(std::addressof(init)), sizeof(Init));
    return seed;
  }
}

template <class Sum>
start<Sum> exclusive_from(const Sum& init) {
  start<Sum> seed = scan::inclusive_from<Sum>(init);
  seed.exclusive = true;
  return seed;
}

}  // namespace scan
PPRIM_END_DETAIL
