// How each segment's sum starts.
#pragma once

#include <thrustx/detail/gpu/iterators.cuh>
#include <thrustx/detail/scan/carry.cuh>

#include <cstring>
#include <memory>
#include <type_traits>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The host holds the init as bytes, and constructs no `Sum`: nvcc would let it call a `__device__`
/// constructor, which then does nothing or ends the process.
template <class Sum, class Init = Sum>
struct initial_value {
  bool exclusive = false;
  bool has_init = false;
  alignas(Init) std::byte init_bytes[sizeof(Init)] = {};

  [[nodiscard]] PPRIM_DEVICE Sum init() const {
    return static_cast<Sum>(*reinterpret_cast<const Init*>(init_bytes));
  }
};

template <class Sum>
initial_value<Sum> without_init() {
  return {};
}

/// For a reduction, or an inclusive scan without segments.
template <class Sum, class Init>
auto inclusive_from(const Init& init) {
  if constexpr (std::is_arithmetic_v<Sum> && std::is_arithmetic_v<Init> && !std::is_same_v<Sum, Init>) {
    return scan::inclusive_from<Sum>(static_cast<Sum>(init));  // so that all numbers share one kernel
  } else {
    initial_value<Sum, Init> seed;
    seed.has_init = true;
    std::memcpy(seed.init_bytes, static_cast<const void*>(std::addressof(init)), sizeof(Init));
    return seed;
  }
}

template <class Sum>
initial_value<Sum> exclusive_from(const Sum& init) {
  initial_value<Sum> seed = scan::inclusive_from<Sum>(init);
  seed.exclusive = true;
  return seed;
}

/// The items of an inclusive scan, with the init added to the first. An init of another type may be a
/// reference into the output. This way only the first tile reads it, and does so before any tile stores.
template <class Sum, class Init, class In, class Op>
struct items_with_init {
  using value_type = Sum;

  In in;
  Op op;
  initial_value<Sum, Init> seed;

  PPRIM_DEVICE Sum operator[](std::ptrdiff_t position) {
    const auto item = static_cast<Sum>(detail::read(in, position));
    return position == 0 ? scan::add<Sum>(op, seed.init(), item) : item;
  }
};

template <class In>
inline constexpr bool reads_init_v = false;
template <class... Types>
inline constexpr bool reads_init_v<items_with_init<Types...>> = true;

}  // namespace scan
PPRIM_END_DETAIL
