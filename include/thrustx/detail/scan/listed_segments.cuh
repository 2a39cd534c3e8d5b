// How a scan finds the ends of segments whose bounds are on the device: each warp searches the list for its
// own slice, so work is shared out by items, however they are spread over the segments.
#pragma once

#include <thrustx/detail/scan/segments.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// A slice's notes begin with one bit for each item that is a tail, then one for each that a segment covers.
template <class List>
struct listed_segments : gapless {
  static constexpr int notes = (List::has_gaps ? 2 : 1) * warp_size;

  List list;
  bool backward;

  [[nodiscard]] std::size_t most_items() const { return list.array_size(); }
  PPRIM_DEVICE static bool is_dense() { return !List::has_gaps; }

  PPRIM_DEVICE walk open() {
    const std::size_t begin = list.at(0).begin;
    return walk::over(begin, max(begin, list.at(list.segments() - 1).end), backward);
  }

  PPRIM_DEVICE static bool covers([[maybe_unused]] const slice& mine, [[maybe_unused]] u32 item) {
    if constexpr (List::has_gaps) {
      return (mine.notes[warp_size + item / warp_size] >> item % warp_size & 1) != 0;
    } else {
      return true;
    }
  }

  PPRIM_DEVICE static layout::range worth_prefetching(const tile& next) {
    return List::has_gaps ? layout::range{} : gapless::worth_prefetching(next);
  }

  PPRIM_DEVICE u32 tails(const slice& mine) {
    u32* const tail_bits = mine.notes;
    u32* const covered_bits = mine.notes + warp_size;
    for (int word = lane_index(); word < notes; word += warp_size) mine.notes[word] = 0;
    hw::sync_warp();
    const auto set = [](u32* bits, u32 item) {
      hw::atomic_or(bits + item / warp_size, 1U << item % warp_size);
    };
    for_each_part(mine, [&](std::size_t /*segment*/, [[maybe_unused]] int begin, int end, bool ends_here) {
      if (ends_here) set(tail_bits, end - 1);
      if constexpr (List::has_gaps) set(covered_bits, begin);
    });
    hw::sync_warp();
    // An item in a gap counts as a segment of its own, which keeps it out of every sum.
    const u32 uncovered = List::has_gaps ? ~cover_from_heads(covered_bits, tail_bits) : 0;
    return own_bits(tail_bits[lane_index()] | uncovered, mine.per_thread);
  }

  template <class Visit>
  PPRIM_DEVICE void for_each_end(const slice& mine, Visit visit) {
    for_each_part(mine, [&](std::size_t segment, int /*begin*/, int end, bool ends_here) {
      if (ends_here) visit(segment, end - 1);
    });
  }

 private:
  struct bounds {
    std::ptrdiff_t begin;
    std::ptrdiff_t end;
  };

  // Turns the bits of the heads into those of all covered items, and returns the lane's word. Subtracting a
  // head from the bit after its tail sets all bits between them.
  PPRIM_DEVICE static u32 cover_from_heads(u32* bits, const u32* tail_bits) {
    const u32 heads = bits[lane_index()];
    const u32 ends = tail_bits[lane_index()];
    const u32 begins_open = count_bits(hw::ballot(count_bits(heads ^ ends) % 2 != 0) & lanes_below()) % 2;
    const u32 covered = (ends << 1) - heads - begins_open;
    bits[lane_index()] = covered;
    hw::sync_warp();
    return covered;
  }

  // The segment that the walk meets as its `turn`th, in indices from the slice's first item.
  PPRIM_DEVICE bounds bounds_of(std::size_t turn, const slice& mine) {
    const layout::range range = list.at(backward ? list.segments() - 1 - turn : turn);
    const std::ptrdiff_t first = mine.whole.items.position(mine.first());
    const auto begin = static_cast<std::ptrdiff_t>(range.begin);
    const auto end = static_cast<std::ptrdiff_t>(range.end);
    return backward ? bounds{first + 1 - end, first + 1 - begin} : bounds{begin - first, end - first};
  }

  // Calls `visit(turn, begin, end, ends_here)` for each segment with items in the slice.
  template <class Visit>
  PPRIM_DEVICE void for_each_part(const slice& mine, Visit visit) {
    const std::size_t segments = list.segments();
    std::size_t turn = 0;
    std::ptrdiff_t reached = 0;
    for (bool search = true; reached < mine.count; turn += warp_size) {
      if (search)
        turn = warp_search(turn, segments, [&](std::size_t at) { return bounds_of(at, mine).end > reached; });
      const std::size_t own_turn = turn + lane_index();
      const bounds own = own_turn < segments ? bounds_of(own_turn, mine) : bounds{0, 0};
      const auto begin = static_cast<int>(clamp<std::ptrdiff_t>(own.begin, 0, mine.count));
      const auto end = static_cast<int>(clamp<std::ptrdiff_t>(own.end, 0, mine.count));
      if (begin < end) visit(own_turn, begin, end, own.end == end);

      // The list ends, or descends, where a segment ends before the slice.
      if (hw::ballot(own.end <= 0 || own.end >= mine.count) != 0) return;
      const std::ptrdiff_t last_end = hw::shuffle(static_cast<u32>(end), warp_size - 1);
      search = last_end == reached;  // a run of empty segments, which may be very long
      reached = last_end;
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
