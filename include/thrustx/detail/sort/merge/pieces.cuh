// The pieces of sorted runs that make up one tile of a merge.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>
#include <thrustx/detail/layout/layouts.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// It lives in shared memory, and lists no empty piece.
struct tile_pieces {
  std::size_t moves[warp_size];  // from an index in the tile to a position
  int starts[warp_size + 1];
  int count;

  [[nodiscard]] PPRIM_DEVICE int items() const { return starts[count]; }

  /// For one whole warp, with a piece in each lane.
  PPRIM_DEVICE void enter(std::size_t position, int size) {
    const u32 filled = hw::ballot(size > 0);
    const int piece = count_bits(filled & lanes_below());
    const int end = warp_sums(size);
    if (size > 0) {
      moves[piece] = position - (end - size);
      starts[piece + 1] = end;
    }
    if (lane_index() == 0) {
      starts[0] = 0;
      count = count_bits(filled);
    }
  }

  /// For one thread.
  PPRIM_DEVICE void enter_one(std::size_t position, int size) {
    moves[0] = position;
    starts[0] = 0;
    starts[1] = size;
    count = 1;
  }

  /// Shares the tile out evenly. Each warp calls `visit(position, index, size)` for the pieces of its share.
  template <int Threads, class Visit>
  PPRIM_DEVICE void for_each_of_warp(Visit visit) const {
    const auto share = static_cast<int>(divide_up(static_cast<u32>(items()), Threads)) * warp_size;
    const auto edge = [&](int piece) {
      return clamp(starts[min(piece, count)], warp_index() * share, (warp_index() + 1) * share);
    };
    const int first = edge(lane_index());
    const int size = edge(lane_index() + 1) - first;
    PPRIM_UNROLL(1)
    for (u32 left = hw::ballot(size > 0); left != 0; left &= left - 1) {
      const int piece = lowest_bit(left);
      const int index = shuffle(first, piece);
      visit(moves[piece] + index, index, shuffle(size, piece));
    }
  }
};

}  // namespace sort
PPRIM_END_DETAIL
