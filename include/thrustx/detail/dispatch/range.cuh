// What the overloads need to know of their arguments.
#pragma once

#include <thrustx/detail/dispatch/host_or_device.cuh>
#include <thrustx/detail/gpu/functors.cuh>
#include <thrustx/detail/gpu/iterators.cuh>

#include <cuda/std/functional>
#include <cuda/std/type_traits>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Function, class... Arguments>
using result_t = ::cuda::std::decay_t<::cuda::std::invoke_result_t<Function, Arguments...>>;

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

template <class Iterator>
using difference_of = typename ::cuda::std::iterator_traits<Iterator>::difference_type;

/// Thrust's `item == value`, for calls that take a value in place of a predicate.
template <class Value>
struct equals {
  Value value;

  // The item stays mutable, for a member `==` that is not const.
  PPRIM_CALLS_HOST_CODE
  template <class Item>
  PPRIM_HOST_DEVICE bool operator()(Item&& item) const {
    return ::cuda::std::equal_to<>()(item, value);
  }
};

}  // namespace dispatch
PPRIM_END_DETAIL
