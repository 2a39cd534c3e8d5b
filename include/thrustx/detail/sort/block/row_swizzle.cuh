// Shuffles a block's items within each row of 32, so that they lie in other banks of shared memory.
//
// In sorted order, the items of keys with a period of 32 are a row apart, and a warp would find all in one
// bank.
#pragma once

#include <thrustx/detail/sort/keys/pairs.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

struct row_swizzle {
  u32 end = 0;  // the items from here on stay where they are

  /// From an item to where it lies, and back. Each row has its own hash, so that no other period is unlucky.
  PPRIM_DEVICE u32 operator()(u32 item) const {
    constexpr u32 golden_ratio = 0x9e3779b9;
    return item < end ? item ^ (item / warp_size * golden_ratio) >> 27 : item;
  }

  /// For all threads. Block barriers must lie between it and other uses of the items.
  template <int Threads, class Types>
  PPRIM_DEVICE static row_swizzle apply(const pairs<Types>& items, int count) {
    hw::mark<branch::rows_swizzled>();
    const row_swizzle place_of{static_cast<u32>(count & -warp_size)};
    PPRIM_UNROLL(1)
    for (u32 item = hw::thread_index(); item < place_of.end; item += Threads) {
      const auto own = items.get(item);
      hw::sync_warp();
      items.put(place_of(item), own.key, own.value);
    }
    return place_of;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
