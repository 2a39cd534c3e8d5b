// The shapes of the search's tiles and windows. The choices of speed were made for an H100.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>

PPRIM_BEGIN_DETAIL
namespace search::tuning {

inline constexpr int threads = 256;

/// While two warps of a block find its span, the other blocks must keep the multiprocessor busy. Five leave
/// each thread 48 registers.
inline constexpr int blocks_per_multiprocessor = 5;

/// So that those blocks leave the L1 cache of sm_90 room for the haystack.
inline constexpr std::size_t window_bytes = 28'000;

/// The searches that a thread does in step. Each holds up to eight registers.
inline constexpr int needles_together = 4;

/// Of larger items a window would hold too few to save many steps.
inline constexpr std::size_t largest_staged_bytes = 32;

/// While a thread fills the window, its loads take up to 16 registers.
PPRIM_HOST_DEVICE constexpr int loads_in_flight(std::size_t item_bytes) {
  return clamp(static_cast<int>(64 / item_bytes), 1, 8);
}

/// More needles in a tile would save little of the search for its span, and lengthen each needle's own.
inline constexpr std::size_t most_tile_needles = 4096;

struct tile_shape {
  int needles;
  int capacity;  // of the window
};

/// `item_bytes` is 0 for items that take no window.
inline tile_shape shape_for(std::size_t items, std::size_t needles, std::size_t item_bytes,
                            int multiprocessors) {
  constexpr std::size_t round = threads * needles_together;
  const std::size_t fits = item_bytes == 0 ? 0 : window_bytes / item_bytes;
  // Evenly spread needles fill at most 7/8 of the window, which leaves room for chance. Few needles are
  // spread over all multiprocessors.
  const double per_needle = static_cast<double>(items + 1) / static_cast<double>(needles);
  const auto spanned = static_cast<std::size_t>(
      min(static_cast<double>(fits) * 7 / 8 / per_needle, double{most_tile_needles}));
  const std::size_t spread = divide_up(needles, multiprocessors * 2);
  std::size_t tile =
      min(spanned >= threads ? spanned / threads * threads : most_tile_needles, round_up(spread, threads));
  if (tile > round) tile = tile / round * round;
  // A thread fills the window in a few batches, or else that would take longer than the steps that it saves.
  return {static_cast<int>(tile), static_cast<int>(min(min(fits, items), tile * 16))};
}

}  // namespace search::tuning
PPRIM_END_DETAIL
