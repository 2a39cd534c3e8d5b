// The size of Onesweep's tiles. The device works this out too, as the length may be known only there.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

struct tile_sizing {
  int largest;
  int multiprocessors;

  /// Tiles shrink by up to half, so that the last wave of them fills the card too.
  [[nodiscard]] PPRIM_HOST_DEVICE int items_for(std::size_t length) const {
    const std::size_t tiles = round_up(divide_up(length, largest), multiprocessors);
    return round_up(max(static_cast<int>(divide_up(length, tiles)), largest / 2), warp_size);
  }

  /// The most whole tiles of any length up to this one.
  [[nodiscard]] std::size_t most_tiles(std::size_t length) const {
    const std::size_t of_largest = divide_up(length, largest);
    return min(2 * of_largest, of_largest + multiprocessors);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
