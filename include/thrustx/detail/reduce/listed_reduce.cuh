// How a warp sums the segments of a list that meet its span of the array. It searches the list once, and then
// takes 32 segments at a time, so it never reads a gap.
#pragma once

#include <thrustx/detail/reduce/branch.cuh>
#include <thrustx/detail/reduce/warp_reduce.cuh>

PPRIM_BEGIN_DETAIL
namespace reduce {

/// Returns the sum of each lane's own range. A range gets as many lanes as load it in one batch, so that
/// short ones are summed side by side.
template <class Reducer>
PPRIM_DEVICE typename Reducer::sum_type sum_own_ranges(Reducer& reducer, const layout::range& own) {
  using sum = typename Reducer::sum_type;
  const int clamped_size = count_from(own.begin, own.end, warp_reduce<Reducer>::batch);
  u32 wanted =
      clamped_size == 0 ? 0 : 1U << index_bits(divide_up(clamped_size, warp_reduce<Reducer>::lane_batch));
  sum result = sum();
  for (u32 all_wanted = hw::warp_or(wanted); all_wanted != 0; all_wanted = hw::warp_or(wanted)) {
    // The longest ranges come first. Each group of lanes takes one of its own, and else a shorter one.
    const int lanes = 1 << (bit_length(all_wanted) - 1);
    const int leader = lane_index() & -lanes;
    const u32 longest = hw::ballot(wanted == static_cast<u32>(lanes)) & low_bits(lanes) << leader;
    const u32 any = hw::ballot(wanted != 0) & low_bits(lanes) << leader;
    const u32 in_group = longest != 0 ? longest : any;
    const int owner = in_group != 0 ? lowest_bit(in_group) : lane_index();
    const layout::range range = detail::shuffle(own, owner);
    const sum total = detail::shuffle(
        warp_reduce<Reducer>(reducer).of_range(in_group != 0 ? range : layout::range{}, lanes).sum, leader);
    if (in_group != 0 && owner == lane_index()) {
      result = total;
      wanted = 0;
    }
    lanes == warp_size ? hw::mark<branch::warp_for_segment>() : hw::mark<branch::lanes_for_segment>();
  }
  return result;
}

/// All lanes call `take(has_items, segment, range, sum)` together. Each segment with items in `span` comes
/// once, with the sum of those. Their indices lie in `among`.
template <class List, class Reducer, class Take>
PPRIM_DEVICE void sum_segments_in(const layout::range& span, List& list, const layout::range& among,
                                  Reducer& reducer, Take take) {
  const std::size_t segments = among.end;
  const auto range_at = [&](std::size_t segment) {
    return segment < segments ? list.at(segment) : layout::range{};
  };
  // The lane's index with its bits reversed, so that a few segments in a row go to different groups of lanes.
  int place = 0;
  PPRIM_UNROLL()
  for (int bit = 1; bit < warp_size; bit *= 2) place = 2 * place + ((lane_index() & bit) != 0 ? 1 : 0);
  std::size_t first = among.begin;
  layout::range next{};
  bool searches = true;
  for (std::size_t reached = span.begin;; first += warp_size) {
    if (searches) {
      first = warp_search(first, segments, [&](std::size_t at) { return list.at(at).end > reached; });
      next = range_at(first + place);
    }
    const layout::range own = next;
    // The list ends, or descends, where a segment ends before the span.
    const bool is_done = hw::ballot(own.end <= span.begin || own.end >= span.end) != 0;
    if (!is_done) next = range_at(first + warp_size + place);

    const layout::range part{clamp(own.begin, span.begin, span.end), clamp(own.end, span.begin, span.end)};
    const auto sum = reduce::sum_own_ranges(reducer, part);
    take(part.size() > 0, first + place, own, sum);
    if (is_done) return;

    const std::size_t last_end = detail::shuffle(own.end, warp_size - 1);
    searches = last_end == reached;  // a run of empty segments, which may be very long
    reached = last_end;
  }
}

}  // namespace reduce
PPRIM_END_DETAIL
