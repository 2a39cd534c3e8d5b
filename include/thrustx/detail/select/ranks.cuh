// How a warp writes some of its items side by side. They stay where they are in shared memory, and only their
// places are listed, so the work follows the number of outputs, and one list serves keys and values.
#pragma once

#include <thrustx/detail/scan/tile.cuh>

PPRIM_BEGIN_DETAIL
namespace select {

/// Stands for an output that a call does not have.
struct no_output {};

template <class Out>
inline constexpr bool is_output_v = !std::is_same_v<Out, no_output>;

/// Fills `mine.list` with the items whose bit is set, in order, and returns their number. Each lane brings
/// the bits of its own items.
PPRIM_DEVICE int list_items(const scan::warp_tile& mine, u32 bits) {
  PPRIM_ASSERT((bits & ~low_bits(mine.own_count())) == 0);
  const int through = warp_sums(count_bits(bits));
  for (u16* entry = mine.list + through; bits != 0;) {
    const int highest = bit_length(bits) - 1;
    *--entry = static_cast<u16>(mine.own_first() + highest);
    bits ^= 1U << highest;
  }
  hw::sync_warp();
  return detail::shuffle(through, warp_size - 1);
}

/// Writes `item(rank)` to `out[first + rank]`, for the ranks from `begin`, which is 0 or 1, to `end`.
template <class Out, class Item>
PPRIM_DEVICE void write_ranks(Out& out, u64 first, int begin, int end, Item item) {
  const auto write = [&](int rank) {
    if constexpr (std::is_pointer_v<Out>) {
      detail::assign((out + first)[rank], item(rank));
    } else {
      detail::assign(out[static_cast<std::ptrdiff_t>(first) + rank], item(rank));
    }
  };
  // The first store leaves out some lanes, so that all further ones start on a line of an aligned output.
  int rank = lane_index() - static_cast<int>(first % warp_size);
  if (rank >= begin && rank < end) write(rank);
  PPRIM_UNROLL(sizeof(item(0)) <= scan::tuning::largest_register_item_bytes ? 4 : 1)
  for (rank += warp_size; rank < end; rank += warp_size) write(rank);
}

}  // namespace select
PPRIM_END_DETAIL
