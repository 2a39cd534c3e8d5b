// Where the items of a warp tile lie in the caller's arrays.
#pragma once

#include <thrustx/detail/gpu/iterators.cuh>
#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The gaps between a chunk's first item and another. `from(item)` counts from that item instead.
struct no_gaps {
  PPRIM_DEVICE int operator()(int /*item*/) const { return 0; }
  [[nodiscard]] PPRIM_DEVICE static no_gaps from(int /*item*/) { return {}; }
};

/// A position in an array whose iterator is no pointer.
template <class Iterator>
struct array_position {
  Iterator& array;
  std::ptrdiff_t position;

  PPRIM_DEVICE decltype(auto) operator[](int offset) const { return array[position + offset]; }
  PPRIM_DEVICE void operator+=(int offset) { position += offset; }
};

/// Items of a warp tile whose offsets from the first fit an `int`. An address then takes one instruction.
template <class Gaps>
struct chunk {
  int begin;  // within the warp_tile
  int count;
  std::ptrdiff_t first;  // position
  int step;
  Gaps gaps;

  [[nodiscard]] PPRIM_DEVICE int offset(int item) const { return step * item + gaps(item); }

  /// The array from the first item on.
  template <class Iterator>
  PPRIM_DEVICE auto in(Iterator& array) const {
    if constexpr (std::is_pointer_v<Iterator>) {
      return hw::as_base(array + first);
    } else {
      return array_position<Iterator>{array, first};
    }
  }

  template <class Iterator>
  PPRIM_DEVICE value_of<Iterator> read(Iterator& array, int item) const {
    return in(array)[offset(item)];
  }

  /// Calls `visit(base, offset)` for the items from `item` on that lie 32 apart. Each is at `base[offset]`.
  /// Unrolled code for a pointer has a copy for each direction, in which the offsets are constants.
  template <int Unrolled, class Iterator, class Visit>
  PPRIM_DEVICE void for_column(Iterator& array, int item, Visit visit) const {
    auto base = in(array);
    base += step * item;
    Gaps ahead = gaps.from(item);
    int left = count - item;
    const auto take = [&](auto batch, int known_step) {
      constexpr int rows = decltype(batch)::value;
      PPRIM_UNROLL(1)
      for (; left > (rows - 1) * warp_size; left -= rows * warp_size) {
        PPRIM_UNROLL()
        for (int row = 0; row < rows; ++row) {
          auto past_gaps = base;
          past_gaps += ahead(row * warp_size);
          visit(past_gaps, known_step * row * warp_size);
        }
        base += known_step * rows * warp_size;
        ahead = ahead.from(rows * warp_size);
      }
    };
    using unrolled = std::integral_constant<int, Unrolled>;
    if constexpr (Unrolled > 1 && std::is_pointer_v<Iterator>) {
      step > 0 ? take(unrolled(), 1) : take(unrolled(), -1);
    } else if constexpr (Unrolled > 1) {
      take(unrolled(), step);
    }
    take(std::integral_constant<int, 1>(), step);
  }
};

}  // namespace scan
PPRIM_END_DETAIL
