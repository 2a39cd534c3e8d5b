// Checks on what the host can see of a segmented call's arguments.
#pragma once

#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/memory/alignment.hpp>

#include <limits>
#include <stdexcept>
#include <string>

PPRIM_BEGIN_DETAIL
namespace layout {

inline constexpr auto largest_size = static_cast<std::size_t>(std::numeric_limits<std::ptrdiff_t>::max());

[[noreturn]] inline void refuse(const char* argument, const std::string& why) {
  throw std::invalid_argument(std::string("pprim: `") + argument + "` " + why);
}

/// A negative number arrives here as one that is too large.
inline std::size_t checked_size(std::size_t size, const char* argument) {
  if (size > largest_size) refuse(argument, "is negative or too large: " + std::to_string(size));
  return size;
}

inline std::size_t checked_bytes(std::size_t bytes) {
  if (bytes >= impossible_bytes)
    refuse("max_items", "or `max_segments` needs more bytes than a size can hold");
  return bytes;
}

/// What `Iterator` writes. One that is output only has no value type, and takes the whole number.
template <class Iterator, class = void>
struct written {
  using type = std::size_t;
};
template <class Iterator>
struct written<Iterator, std::void_t<value_of<Iterator>>> {
  using type = value_of<Iterator>;
};

/// The integers that `Iterator` writes must reach `largest`.
template <class Iterator>
void check_holds([[maybe_unused]] std::size_t largest, [[maybe_unused]] const char* argument) {
  using integer = typename written<Iterator>::type;
  if constexpr (std::is_integral_v<integer> && sizeof(integer) < sizeof(std::size_t)) {
    if (largest > static_cast<std::size_t>(std::numeric_limits<integer>::max())) {
      refuse(argument, "has a type too narrow for " + std::to_string(largest));
    }
  }
}

inline whole extent_of(std::size_t n) { return {checked_size(n, "n")}; }

template <class Count>
counted<Count> extent_of(const counted<Count>& extent) {
  return extent;
}

}  // namespace layout
PPRIM_END_DETAIL
