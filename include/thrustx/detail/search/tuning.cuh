// The shapes of the search's tiles and windows. The choices of speed were measured on an H200.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>
#include <thrustx/detail/gpu/device.hpp>

PPRIM_BEGIN_DETAIL
namespace search::tuning {

inline constexpr int threads = 256;

/// While a block fills its window, the others must keep the multiprocessor busy. Four hold full windows,
/// and six, with 40 registers for each thread, small ones.
inline constexpr int blocks_per_multiprocessor = 4;
inline constexpr int most_blocks_per_multiprocessor = 6;

/// The share of the most shared memory that those blocks get. The rest is L1 cache, without which needles in
/// no order took twice as long on an H200.
inline constexpr unsigned shared_percent = 70;

/// 37 KiB on sm_90, which holds the span of four needles for each thread if there is one for eight words.
inline std::size_t window_bytes(const device_info& device) {
  constexpr std::size_t overhead = 2048;  // the bounds, and the 1 KiB that CUDA keeps
  return device.shared_per_multiprocessor * shared_percent / 100 / blocks_per_multiprocessor - overhead;
}

/// The searches that a thread does in step. Each holds up to eight registers.
inline constexpr int needles_together = 4;

/// Of larger items a window would hold too few to save many steps.
inline constexpr std::size_t largest_staged_bytes = 32;

/// While a thread fills the window, its loads take up to 16 registers.
PPRIM_HOST_DEVICE constexpr int loads_in_flight(std::size_t item_bytes) {
  return clamp(static_cast<int>(64 / item_bytes), 2, 8);
}

/// More needles in a tile would save little of the search for its span, and lengthen each needle's own.
inline constexpr std::size_t most_tile_needles = 4096;

/// With one needle for each thread, finding a span takes about as many round trips as it saves in so short a
/// haystack.
inline constexpr std::size_t most_items_without_spans = std::size_t{1} << 17;

struct tile_shape {
  int needles;
  int capacity;              // of the window
  std::size_t longest_span;  // of a tile whose needles count as sorted; 0 if none do
  bool has_large_window;     // of which the most blocks would not fit into `shared_percent`
};

/// `item_bytes` is 0 for items that take no window.
inline tile_shape shape_for(std::size_t items, std::size_t needles, std::size_t item_bytes,
                            const device_info& device) {
  constexpr std::size_t round = threads * needles_together;
  const std::size_t fits = item_bytes == 0 ? 0 : window_bytes(device) / item_bytes;
  // Evenly spread needles fill at most 90% of the window, which leaves room for chance.
  const double per_needle = static_cast<double>(items + 1) / static_cast<double>(needles);
  const auto spanned =
      static_cast<std::size_t>(min(0.9 * static_cast<double>(fits) / per_needle, double{most_tile_needles}));
  // Few needles are spread over all blocks that the card holds. Sparse ones get a thread and a sample each,
  // and leave the shared memory to the L1 cache.
  const bool is_dense = spanned >= threads;
  const std::size_t spread =
      round_up(divide_up(needles, device.multiprocessors * blocks_per_multiprocessor), threads);
  std::size_t tile = is_dense ? min(spanned / threads * threads, spread) : threads;
  if (tile > round) tile = tile / round * round;
  const std::size_t capacity = min(is_dense ? fits : min(fits, round), items);
  // The ends of a tile in no order seldom lie as close as four times the mean span.
  const bool finds_spans = tile > threads || items > most_items_without_spans;
  const auto longest_span =
      static_cast<std::size_t>(finds_spans ? 4 * per_needle * static_cast<double>(tile) + 1 : 0);
  return {static_cast<int>(tile), static_cast<int>(capacity), longest_span, 2 * capacity > fits};
}

}  // namespace search::tuning
PPRIM_END_DETAIL
