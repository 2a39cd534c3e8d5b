// Where the items of a warp tile lie in the caller's arrays.
#pragma once

#include <thrustx/detail/gpu/iterators.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The offsets of items that lie side by side.
struct steps {
  int step;

  PPRIM_DEVICE int operator()(int item) const { return step * item; }
};

/// Items of a warp tile whose offsets from the first fit an `int`. An address then takes one instruction.
template <class Offsets>
struct chunk {
  int begin;  // within the warp_tile
  int count;
  std::ptrdiff_t first;  // position
  Offsets offset;

  template <class Iterator>
  PPRIM_DEVICE decltype(auto) at(Iterator& array, int item) const {
    if constexpr (std::is_pointer_v<Iterator>) {
      return (array + first)[offset(item)];
    } else {
      return array[first + offset(item)];
    }
  }

  template <class Iterator>
  PPRIM_DEVICE value_of<Iterator> read(Iterator& array, int item) const {
    return at(array, item);
  }
};

}  // namespace scan
PPRIM_END_DETAIL
