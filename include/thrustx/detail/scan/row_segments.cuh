// How a scan walks equal rows. It counts their items only, so no thread loads or stores the padding.
#pragma once

#include <thrustx/detail/scan/segments.cuh>

#include <climits>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The gaps between items in rows. A row's number takes a multiplication instead of a division.
struct row_gaps {
  // A row that is longer than a warp tile ends at most once in it, just as a row of `longest` items would.
  static constexpr int longest = warp_size * warp_size;
  // Exact for the 2 * `longest` items from a row's start, and their product still fits 32 bits.
  static constexpr int fraction_bits = 21;

  int gap;
  u32 reciprocal;  // of the length
  u32 rows;        // up to the first item, with a fraction

  PPRIM_DEVICE int operator()(int item) const {
    return static_cast<int>(from(item).rows >> fraction_bits) * gap;
  }
  [[nodiscard]] PPRIM_DEVICE row_gaps from(int item) const {
    return {gap, reciprocal, rows + item * reciprocal};
  }
};

struct row_segments : gapless {
  layout::rows list;
  bool backward;
  std::size_t rows_per_chunk = max<std::size_t>(INT_MAX / max<std::size_t>(list.pitch, 1), 1);
  u32 reciprocal = divide_up(1U << row_gaps::fraction_bits, max(short_length(), 1));
  u64 long_reciprocal = ~u64{0} / max<std::size_t>(list.length, 1);

  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t most_items() const { return list.count * list.length; }
  [[nodiscard]] PPRIM_DEVICE bool is_dense() const { return list.pitch == list.length; }

  [[nodiscard]] PPRIM_DEVICE traversal open() const {
    traversal items = traversal::over(0, list.array_size(), backward);
    items.length = most_items();
    return items;
  }

  [[nodiscard]] PPRIM_DEVICE layout::range worth_prefetching(const tile& next) const {
    const std::size_t gap = list.pitch - list.length;
    if (gap > min<std::size_t>(list.length / tuning::items_per_prefetched_padding, next.count)) return {};
    const auto padded = [&](std::size_t index) { return index + place_of(index).row * gap; };
    return next.items.positions(padded(next.first), padded(next.first + next.count - 1));
  }

  /// `IsLean` tells that `visit` runs little code, which is then worth a copy for items without a gap.
  template <bool IsLean, class Visit>
  PPRIM_DEVICE void for_each_chunk(const warp_tile& mine, Visit visit) const {
    const int step = mine.whole.items.step;
    // A gap too wide for an `int` leaves one row to a chunk, and is never added.
    const int gap = step * count_from(list.length, list.pitch, INT_MAX);
    const place first = place_of(mine.first());
    std::size_t row = first.row;
    std::size_t column = first.column;
    if constexpr (IsLean) {
      if (gap == 0 || column + mine.count <= list.length)
        return visit(
            chunk<no_gaps>{0, mine.count, mine.whole.items.position(row * list.pitch + column), step, {}});
    }
    PPRIM_UNROLL(1)
    for (int begin = 0, count = 0; begin < mine.count; begin += count, row += rows_per_chunk, column = 0) {
      count = count_from(column, rows_per_chunk * list.length, mine.count - begin);
      const int short_column = short_length() - count_from(column, list.length, short_length());
      visit(chunk<row_gaps>{begin,
                            count,
                            mine.whole.items.position(row * list.pitch + column),
                            step,
                            {gap, reciprocal, short_column * reciprocal}});
    }
  }

  [[nodiscard]] PPRIM_DEVICE u32 tails(const warp_tile& mine) const {
    const std::size_t first = mine.first() + mine.own_first();
    const int stride = count_from(0, list.length, warp_size);
    u32 bits = 0;
    for (int i = count_from(place_of(first).column + 1, list.length, warp_size); i < mine.per_thread;
         i += stride) {
      bits |= 1U << i;
    }
    return bits;
  }

 private:
  struct place {
    std::size_t row;
    std::size_t column;
  };

  // A multiplication falls short of the quotient by 1 at most, and takes a fifth of a division's time.
  [[nodiscard]] PPRIM_DEVICE place place_of(std::size_t index) const {
    const std::size_t row = hw::multiply_high(u64{index}, long_reciprocal);
    const std::size_t column = index - row * list.length;
    return column < list.length ? place{row, column} : place{row + 1, column - list.length};
  }

  [[nodiscard]] PPRIM_HOST_DEVICE int short_length() const {
    return count_from(0, list.length, row_gaps::longest);
  }
};

}  // namespace scan
PPRIM_END_DETAIL
