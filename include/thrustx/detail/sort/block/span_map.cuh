// Tells in constant time which of several spans, laid end to end in a block, holds an item.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// It lives in shared memory. Block barriers must lie between `clear`, `enter` and `find`.
template <int Capacity>
struct span_map {
  struct alignas(8) row {
    u32 first_span;  // that of the row's first item
    u32 heads;       // the row's other items that begin a span
  };
  row rows[Capacity / warp_size];

  /// For all threads, of which there is one for each row or more.
  PPRIM_DEVICE void clear() {
    if (hw::thread_index() < Capacity / warp_size) rows[hw::thread_index()].heads = 0;
  }

  /// For one thread. Spans are not empty, and are numbered in order from 0.
  PPRIM_DEVICE void enter(u32 span, u32 start, u32 size) {
    PPRIM_ASSERT(size > 0 && start + size <= u32{Capacity});
    if (start % warp_size != 0) hw::atomic_or(&rows[start / warp_size].heads, 1U << start % warp_size);
    for (u32 at = divide_up(start, warp_size); at * warp_size < start + size; ++at)
      rows[at].first_span = span;
  }

  [[nodiscard]] PPRIM_DEVICE u32 find(u32 item) const {
    const row own = rows[item / warp_size];
    return own.first_span + count_bits(own.heads << (warp_size - 1 - item % warp_size));
  }
};

}  // namespace sort
PPRIM_END_DETAIL
