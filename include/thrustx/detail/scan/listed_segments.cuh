// How a scan finds the ends of segments whose bounds are on the device: each warp searches the list for its
// own warp tile, so work is shared out by items, however they are spread over the segments.
#pragma once

#include <thrustx/detail/scan/segments.cuh>

#include <cuda/std/utility>

PPRIM_BEGIN_DETAIL
namespace scan {

/// A warp tile's words begin with one bit for each item that is a tail, then one for each that a segment
/// covers. Those end up in columns: a word has the bits of items that lie 32 apart, as a lane moves them.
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
    u32* const tail_bits = mine.words;
    u32* const covered_bits = mine.words + warp_size;
    for (int word = lane_index(); word < warp_words; word += warp_size) mine.words[word] = 0;
    hw::sync_warp();
    u32 covered_words = 0;
    for_each_part(mine, [&]([[maybe_unused]] int begin, int end, bool ends_here) {
      const int last = end - 1;
      if (ends_here) hw::atomic_or(tail_bits + last / warp_size, 1U << last % warp_size);
      if constexpr (List::has_gaps) covered_words |= cover(covered_bits, begin, last);
    });
    hw::sync_warp();
    // An item in a gap counts as a segment of its own, which keeps it out of every sum.
    u32 uncovered = 0;
    if constexpr (List::has_gaps) {
      uncovered = (hw::warp_or(covered_words) >> lane_index() & 1) != 0 ? 0 : ~covered_bits[lane_index()];
      covered_bits[lane_index()] = transpose_bits(~uncovered);
      hw::sync_warp();
      const u32 covered = hw::warp_add(count_bits(~uncovered));
      had_few_gaps = mine.count - covered <= covered / tuning::items_per_prefetched_padding;
    }
    return own_bits(tail_bits[lane_index()] | uncovered, mine.per_thread);
  }

 private:
  struct bounds {
    std::ptrdiff_t begin;
    std::ptrdiff_t end;
  };

  // Sets the bits from `first` through `last` in the words at both ends, and returns a bit for each word
  // between them. Segments cannot cancel each other this way, even if they overlap.
  PPRIM_DEVICE static u32 cover(u32* bits, u32 first, u32 last) {
    const u32 first_word = first / warp_size;
    const u32 last_word = last / warp_size;
    const u32 from_first = ~0U << first % warp_size;
    const u32 through_last = ~(~1U << last % warp_size);
    hw::atomic_or(bits + first_word, first_word == last_word ? from_first & through_last : from_first);
    if (first_word != last_word) hw::atomic_or(bits + last_word, through_last);
    return ~1U << first_word & ((1U << last_word) - 1);
  }

  // The segment that the traversal meets as its `turn`th, in indices from the warp tile's first item.
  PPRIM_DEVICE bounds bounds_of(std::size_t turn, const warp_tile& mine) {
    const layout::range range = list.at(backward ? list.segments() - 1 - turn : turn);
    const std::ptrdiff_t first = mine.whole.items.position(mine.first());
    const auto begin = static_cast<std::ptrdiff_t>(range.begin);
    const auto end = static_cast<std::ptrdiff_t>(range.end);
    return backward ? bounds{first + 1 - end, first + 1 - begin} : bounds{begin - first, end - first};
  }

  // Calls `visit(begin, end, ends_here)` for each segment with items in the warp tile.
  template <class Visit>
  PPRIM_DEVICE void for_each_part(const warp_tile& mine, Visit visit) {
    const std::size_t segments = list.segments();
    std::ptrdiff_t reached = 0;
    const auto is_past = [&](std::size_t at) { return bounds_of(at, mine).end > reached; };
    // Where the warp tile would begin if all segments were equally long.
    const float share = static_cast<float>(mine.first()) / static_cast<float>(mine.whole.items.length);
    std::size_t turn =
        warp_search_near(static_cast<std::size_t>(share * static_cast<float>(segments)), segments, is_past);
    for (bool search = false; reached < mine.count; turn += warp_size) {
      if (search) turn = warp_search(turn, segments, is_past);
      const std::size_t own_turn = turn + lane_index();
      const bounds own = own_turn < segments ? bounds_of(own_turn, mine) : bounds{0, 0};
      const auto begin = static_cast<int>(clamp<std::ptrdiff_t>(own.begin, 0, mine.count));
      const auto end = static_cast<int>(clamp<std::ptrdiff_t>(own.end, 0, mine.count));
      if (begin < end) visit(begin, end, own.end == end);

      // The list ends, or descends, where a segment ends before the warp tile.
      if (hw::ballot(own.end <= 0 || own.end >= mine.count) != 0) return;
      const std::ptrdiff_t last_end = hw::shuffle(static_cast<u32>(end), warp_size - 1);
      search = last_end == reached;  // a run of empty segments, which may be very long
      reached = last_end;
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
