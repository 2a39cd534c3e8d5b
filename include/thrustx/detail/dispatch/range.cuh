// What the overloads need to know of a range.
#pragma once

#include <thrustx/detail/dispatch/host_or_device.cuh>
#include <thrustx/detail/gpu/iterators.cuh>

PPRIM_BEGIN_DETAIL
namespace dispatch {

/// As in Thrust's scans, a range that ends before it begins is empty.
PPRIM_CALLS_HOST_CODE
template <class Iterator>
PPRIM_HOST_DEVICE std::size_t length(Iterator first, Iterator last) {
  const auto distance = last - first;
  return distance > 0 ? static_cast<std::size_t>(distance) : 0;
}

PPRIM_CALLS_HOST_CODE
template <class Iterator>
PPRIM_HOST_DEVICE Iterator advanced(Iterator iterator, std::size_t steps) {
  return iterator + static_cast<std::ptrdiff_t>(steps);
}

}  // namespace dispatch
PPRIM_END_DETAIL
