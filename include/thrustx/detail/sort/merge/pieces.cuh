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

  /// Tells one thread the positions of its items, which it asks for in ascending order.
  class cursor {
   public:
    PPRIM_DEVICE explicit cursor(const tile_pieces& pieces) : pieces_(pieces) {}

    PPRIM_DEVICE std::size_t operator()(int item) {
      PPRIM_UNROLL(1)
      for (; item >= end_; ++next_) {
        move_ = pieces_.moves[next_];
        end_ = pieces_.starts[next_ + 1];
      }
      return move_ + item;
    }

   private:
    const tile_pieces& pieces_;
    std::size_t move_ = 0;
    int end_ = 0;
    int next_ = 0;
  };
};

}  // namespace sort
PPRIM_END_DETAIL
