// How a scan finds the ends of segments whose bounds are on the device: each warp searches the list for its
// own warp tile, so work is shared out by items, however they are spread over the segments.
#pragma once

#include <thrustx/detail/scan/segments.cuh>

#include <cuda/std/utility>

PPRIM_BEGIN_DETAIL
namespace scan {

/// A warp tile's words begin with one bit for each item that is a tail, then one for each that is a head. The
/// latter give way to a bit for each item that a segment covers, in columns: a word has the bits of items
/// that lie 32 apart, as a lane moves them.
template <class List>
struct listed_segments : gapless {
  static constexpr int warp_words = (List::has_gaps ? 2 : 1) * warp_size;

  List list;
  bool backward;
  bool had_few_gaps = false;  // in the warp's last items, which stand for the next tile

  [[nodiscard]] std::size_t most_items() const { return list.array_size(); }
  PPRIM_DEVICE static bool is_dense() { return !List::has_gaps; }

  PPRIM_DEVICE traversal open() {
    const std::size_t begin = list.at(0).begin;
    return traversal::over(begin, max(begin, list.at(list.segments() - 1).end), backward);
  }

  struct column_bits {
    u32 rows;

    PPRIM_DEVICE bool next() { return (::cuda::std::exchange(rows, rows >> 1) & 1) != 0; }
  };

  PPRIM_DEVICE static auto coverage([[maybe_unused]] const warp_tile& mine, [[maybe_unused]] u32 item) {
    if constexpr (List::has_gaps) {
      return column_bits{mine.words[warp_size + item % warp_size] >> item / warp_size % warp_size};
    } else {
      return all_covered{};
    }
  }

  [[nodiscard]] PPRIM_DEVICE layout::range worth_prefetching(const tile& next) const {
    return List::has_gaps && !had_few_gaps ? layout::range{} : gapless::worth_prefetching(next);
  }

  PPRIM_DEVICE u32 tails(const warp_tile& mine) {
    for (int word = lane_index(); word < warp_words; word += warp_size) mine.words[word] = 0;
    hw::sync_warp();
    mark_segments(mine);
    hw::sync_warp();
    u32 tail_bits = mine.words[lane_index()];
    if constexpr (List::has_gaps) {
      u32& own_word = mine.words[warp_size + lane_index()];
      const u32 covered_bits =
          cover(own_word, tail_bits) & low_bits(clamp(mine.count - lane_index() * warp_size, 0, warp_size));
      own_word = transpose_bits(covered_bits);
      hw::sync_warp();
      const u32 covered = hw::warp_add(count_bits(covered_bits));
      had_few_gaps = mine.count - covered <= covered / tuning::items_per_prefetched_padding;
      // An item in a gap counts as a segment of its own, which keeps it out of every sum.
      tail_bits |= ~covered_bits;
    }
    return own_bits(tail_bits, mine.per_thread);
  }

 private:
  struct bounds {
    std::ptrdiff_t begin;
    std::ptrdiff_t end;
  };

  // The carry into each bit of a sum, and out of the last. All bits that generate one also propagate.
  PPRIM_DEVICE static u64 carries(u64 generate, u64 propagate, u32 carry_in) {
    return (generate + propagate + carry_in) ^ generate ^ propagate;
  }

  // The bits from each head through the next tail, as a carry runs from the one to the other. Lane `l` holds
  // those of the items from `32 * l` on. Even if segments overlap, no bit lies outside all of them.
  PPRIM_DEVICE static u32 cover(u32 heads, u32 tails) {
    const bool ends_open = carries(heads & ~tails, ~tails, 0) >> warp_size != 0;
    const u64 into_lanes = carries(hw::ballot(ends_open), hw::ballot(ends_open || tails == 0), 0);
    return heads | static_cast<u32>(carries(heads & ~tails, ~tails, into_lanes >> lane_index() & 1));
  }

  // The segment that the traversal meets as its `turn`th, in indices from the warp tile's first item.
  PPRIM_DEVICE bounds bounds_of(std::size_t turn, const warp_tile& mine) {
    const layout::range range = list.at(backward ? list.segments() - 1 - turn : turn);
    const std::ptrdiff_t first = mine.whole.items.position(mine.first());
    const auto begin = static_cast<std::ptrdiff_t>(range.begin);
    const auto end = static_cast<std::ptrdiff_t>(range.end);
    return backward ? bounds{first + 1 - end, first + 1 - begin} : bounds{begin - first, end - first};
  }

  // Marks `Rows` times 32 segments from `turn` on, and moves past them. Returns where the last ends, or the
  // warp tile's count if no later one can meet it.
  template <int Rows>
  PPRIM_DEVICE int mark_rows(const warp_tile& mine, std::size_t& turn) {
    const auto mark = [](u32* bits, u32 item) {
      hw::atomic_or(bits + item / warp_size, 1U << item % warp_size);
    };
    // A lane's segments follow each other, so that the lanes' bits meet in fewer words. Past the list, the
    // last segment is marked again, since a branch would make each load wait.
    bounds own[Rows];
    PPRIM_UNROLL()
    for (int row = 0; row < Rows; ++row)
      own[row] = bounds_of(min(turn + lane_index() * Rows + row, list.segments() - 1), mine);
    turn += Rows * warp_size;
    bool is_last = turn >= list.segments();
    int end = 0;
    PPRIM_UNROLL()
    for (const bounds& each : own) {
      const auto begin = static_cast<int>(clamp<std::ptrdiff_t>(each.begin, 0, mine.count));
      end = static_cast<int>(clamp<std::ptrdiff_t>(each.end, 0, mine.count));
      if (begin < end && each.end == end) mark(mine.words, end - 1);
      if (List::has_gaps && begin < end) mark(mine.words + warp_size, begin);
      // The list descends where a segment ends before the warp tile.
      is_last |= end == 0 || end == mine.count;
    }
    return hw::ballot(is_last) != 0 ? mine.count : static_cast<int>(hw::shuffle(end, warp_size - 1));
  }

  // Sets the bits of the heads and tails. A segment that began before the warp tile has its head at the
  // start.
  PPRIM_DEVICE void mark_segments(const warp_tile& mine) {
    constexpr int many_rows = tuning::listed_rows_in_flight;
    const std::size_t segments = list.segments();
    int reached = 0;
    const auto is_past = [&](std::size_t at) { return bounds_of(at, mine).end > reached; };
    // Where the warp tile would begin if all segments were equally long.
    const float share = static_cast<float>(mine.first()) / static_cast<float>(mine.whole.items.length);
    std::size_t turn =
        warp_search_near(static_cast<std::size_t>(share * static_cast<float>(segments)), segments, is_past);
    for (bool are_short = segments / (2 * warp_size) * mine.count > mine.whole.items.length;
         turn < segments;) {
      const int end = are_short ? mark_rows<many_rows>(mine, turn) : mark_rows<1>(mine, turn);
      if (end == mine.count) return;
      // A run of empty segments may be very long.
      if (end == reached) turn = warp_search(turn, segments, is_past);
      are_short = (end - reached) * (are_short ? 1 : many_rows) < 2 * (mine.count - end);
      reached = end;
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
