// The types behind `pprim::by` and `pprim::descending`. To anyone but pprim's sorts they are plain
// comparators.
#pragma once

#include <thrustx/detail/gpu/qualifiers.hpp>
#include <thrustx/detail/namespace.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Projection>
struct by_projection {
  mutable Projection projection;  // algorithms hold their comparators as constants

  PPRIM_CALLS_HOST_CODE
  template <class Left, class Right>
  PPRIM_HOST_DEVICE bool operator()(Left&& left, Right&& right) const {
    return projection(left) < projection(right);
  }
};

template <class Key>
struct reversed {
  Key key;

  friend PPRIM_HOST_DEVICE constexpr bool operator<(const reversed& a, const reversed& b) {
    return b.key < a.key;
  }
  friend PPRIM_HOST_DEVICE constexpr bool operator>(const reversed& a, const reversed& b) { return b < a; }
  friend PPRIM_HOST_DEVICE constexpr bool operator<=(const reversed& a, const reversed& b) {
    return !(b < a);
  }
  friend PPRIM_HOST_DEVICE constexpr bool operator>=(const reversed& a, const reversed& b) {
    return !(a < b);
  }
  friend PPRIM_HOST_DEVICE constexpr bool operator==(const reversed& a, const reversed& b) {
    return a.key == b.key;
  }
  friend PPRIM_HOST_DEVICE constexpr bool operator!=(const reversed& a, const reversed& b) {
    return !(a == b);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
