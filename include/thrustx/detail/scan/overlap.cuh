// Whether an output lies over an input. Only then must a tile's loads be ordered before other tiles' stores.
#pragma once

#include <thrustx/detail/gpu/iterators.cuh>

#include <cstdint>

PPRIM_BEGIN_DETAIL
namespace scan {

/// Of two arrays with `n` items. Only pointers can tell: this is for calls that forbid an overlap.
template <class In, class Out>
bool known_to_overlap([[maybe_unused]] In in, [[maybe_unused]] Out out, [[maybe_unused]] std::size_t n) {
  if constexpr (std::is_pointer_v<In> && std::is_pointer_v<Out>) {
    const auto from = reinterpret_cast<std::uintptr_t>(in);
    const auto to = reinterpret_cast<std::uintptr_t>(out);
    return from <= to ? to - from < n * sizeof(*in) : from - to < n * sizeof(*out);
  } else {
    return false;
  }
}

/// For calls that allow it.
template <class In, class Out>
bool may_overlap(In in, Out out, std::size_t n) {
  return !std::is_pointer_v<In> || !std::is_pointer_v<Out> || scan::known_to_overlap(in, out, n);
}

}  // namespace scan
PPRIM_END_DETAIL
