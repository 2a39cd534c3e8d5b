// How long the merge sort's tiles are, and how many runs it merges at once.
#pragma once

#include <thrustx/detail/sort/merge/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The first runs are tiles. A pass merges 2^`way_bits` runs at once, and takes 2^`sample_bits` evenly spaced
/// samples from each tile.
struct merge_shape {
  int tile_items;
  int way_bits;
  static constexpr int sample_bits = tuning::sample_bits;

  [[nodiscard]] PPRIM_HOST_DEVICE int ways() const { return 1 << way_bits; }
  [[nodiscard]] PPRIM_HOST_DEVICE int stride() const { return tile_items >> sample_bits; }

  /// A bound on the items between two cuts.
  [[nodiscard]] int most_items() const { return tile_items + (ways() - 1) * stride(); }

  [[nodiscard]] PPRIM_HOST_DEVICE int passes_for(u32 last_tile) const {
    return divide_up(bit_length(last_tile), way_bits);
  }
};

/// What the card allows.
class merge_limits {
 public:
  /// The capacities are those of the two kinds of block.
  merge_limits(int multiprocessors, int pair_bytes, int short_capacity, int long_capacity)
      : multiprocessors_(multiprocessors),
        long_wave_(multiprocessors * tuning::long_array_blocks::per_multiprocessor),
        longest_lone_(min(tuning::longest_lone_tile(pair_bytes), short_capacity)),
        longest_of_one_pass_(min(tuning::longest_tile_of_one_pass(pair_bytes) & -unit,
                                 tile_within(short_capacity, tuning::way_bits_of_one_pass))),
        longest_of_short_(tile_within(short_capacity, tuning::way_bits_of_short_array)),
        longest_of_long_(tile_within(long_capacity, tuning::way_bits_of_long_array)),
        shortest_(min(tuning::shortest_merged_tile(pair_bytes), longest_of_one_pass_ / 2)) {}

  /// Whether one block sorts the array, as one tile.
  [[nodiscard]] bool is_lone(std::size_t items) const {
    return items <= static_cast<std::size_t>(longest_lone_);
  }

  [[nodiscard]] bool is_short(std::size_t items) const {
    const int tiles = min(multiprocessors_ * tuning::short_array_blocks::per_multiprocessor,
                          1 << 2 * tuning::way_bits_of_short_array);
    return items <= static_cast<std::size_t>(longest_of_short_) * tiles;
  }

  /// The fewest passes, and then the shortest tiles that each get a multiprocessor.
  [[nodiscard]] merge_shape short_shape_of(int items) const {
    const bool is_one_pass = items <= longest_of_one_pass_ << tuning::way_bits_of_one_pass;
    const int fewest_levels =
        index_bits(divide_up(items, is_one_pass ? longest_of_one_pass_ : longest_of_short_));
    const int passes = is_one_pass ? 1 : max(divide_up(fewest_levels, tuning::way_bits_of_short_array), 2);
    const int most_levels =
        is_one_pass ? tuning::way_bits_of_one_pass : passes * tuning::way_bits_of_short_array;
    const int spread = bit_length(static_cast<u32>(min(multiprocessors_, items / shortest_))) - 1;
    const int levels = clamp(spread, max(fewest_levels, passes), most_levels);
    return {round_up(divide_up(items, 1 << levels), unit), divide_up(levels, passes)};
  }

  /// Tiles shrink, so that the last wave of them fills the card too.
  [[nodiscard]] merge_shape long_shape_of(std::size_t items) const {
    const std::size_t tiles = round_up(divide_up(items, longest_of_long_), long_wave_);
    const int levels = max(bit_length(tiles - 1), 1);
    return {static_cast<int>(round_up(divide_up(items, tiles), unit)),
            divide_up(levels, divide_up(levels, tuning::way_bits_of_long_array))};
  }

  // Bounds for any array up to this size, and so many more tiles.

  [[nodiscard]] std::size_t most_cuts(std::size_t items, std::size_t more_tiles) const {
    return (tiles_of_one_wave(items, more_tiles) << tuning::way_bits_of_one_pass) +
           (long_tiles(items) << tuning::way_bits_of_short_array);
  }

  [[nodiscard]] std::size_t most_samples(std::size_t items, std::size_t more_tiles) const {
    return (tiles_of_one_wave(items, more_tiles) + long_tiles(items)) << tuning::sample_bits;
  }

 private:
  static constexpr int unit = 1 << tuning::sample_bits;

  // The longest whose `most_items()` fit.
  static int tile_within(int capacity, int way_bits) {
    return capacity / (unit + (1 << way_bits) - 1) * unit;
  }

  // A tile shrinks by half at most.
  [[nodiscard]] std::size_t tiles_of_one_wave(std::size_t items, std::size_t more_tiles) const {
    return min<std::size_t>(2 * items / shortest_, long_wave_ + warp_size) + 2 + more_tiles;
  }
  [[nodiscard]] std::size_t long_tiles(std::size_t items) const {
    return 2 * items / min(longest_of_short_, longest_of_long_);
  }

  int multiprocessors_;
  int long_wave_;
  int longest_lone_;
  int longest_of_one_pass_;
  int longest_of_short_;
  int longest_of_long_;
  int shortest_;
};

}  // namespace sort
PPRIM_END_DETAIL
