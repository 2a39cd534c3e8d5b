// How a warp sums the segments of a list that meet its span of the array. It searches the list once, and then
// takes 32 segments at a time, so it never reads a gap.
#pragma once

#include <thrustx/detail/reduce/branch.cuh>
#include <thrustx/detail/reduce/warp_reduce.cuh>

PPRIM_BEGIN_DETAIL
namespace reduce {

/// Returns the sum of each lane's own range. A range gets as many lanes as load it in one or two batches, so
/// that short ones are summed side by side.
template <class Reducer>
PPRIM_DEVICE typename Reducer::sum_type sum_own_ranges(Reducer& reducer, const layout::range& own) {
  using sum = typename Reducer::sum_type;
  constexpr std::size_t lane_batch = warp_reduce<Reducer>::lane_batch;
  const int own_lanes = own.size() == 0                     ? 0
                        : own.size() <= lane_batch          ? 1
                        : own.size() <= 2 * 4 * lane_batch  ? 4
                        : own.size() <= 2 * 16 * lane_batch ? 16
                                                            : warp_size;
  sum result = sum();
  for (u32 waiting = hw::ballot(own_lanes != 0); waiting != 0;) {
    // Each group of lanes takes the first of its own ranges that want such a group.
    const int lanes = detail::shuffle(own_lanes, lowest_bit(waiting));
    const int leader = lane_index() & -lanes;
    const u32 in_group = hw::ballot(own_lanes == lanes) & waiting & low_bits(lanes) << leader;
    const int owner = in_group != 0 ? lowest_bit(in_group) : lane_index();
    const layout::range range = detail::shuffle(own, owner);
    const sum total = detail::shuffle(
        warp_reduce<Reducer>(reducer).of_range(in_group != 0 ? range : layout::range{}, lanes).sum, leader);
    const bool is_served = in_group != 0 && owner == lane_index();
    if (is_served) result = total;
    waiting &= ~hw::ballot(is_served);
    lanes == warp_size ? hw::mark<branch::warp_for_segment>() : hw::mark<branch::lanes_for_segment>();
  }
  return result;
}

/// Calls `take(segment, range, sum)` in some lane for each segment with items in `span`, with the sum of
/// those.
template <class List, class Reducer, class Take>
PPRIM_DEVICE void sum_segments_in(const layout::range& span, List& list, Reducer& reducer, Take take) {
  const std::size_t segments = list.segments();
  const auto range_at = [&](std::size_t segment) {
    return segment < segments ? list.at(segment) : layout::range{};
  };
  std::size_t first = 0;
  layout::range next{};
  bool searches = true;
  for (std::size_t reached = span.begin;; first += warp_size) {
    if (searches) {
      first = warp_search(first, segments, [&](std::size_t at) { return list.at(at).end > reached; });
      next = range_at(first + lane_index());
    }
    const layout::range own = next;
    // The list ends, or descends, where a segment ends before the span.
    const bool is_done = hw::ballot(own.end <= span.begin || own.end >= span.end) != 0;
    if (!is_done) next = range_at(first + warp_size + lane_index());

    const layout::range part{clamp(own.begin, span.begin, span.end), clamp(own.end, span.begin, span.end)};
    const auto sum = reduce::sum_own_ranges(reducer, part);
    if (part.size() > 0) take(first + lane_index(), own, sum);
    if (is_done) return;

    const std::size_t last_end = detail::shuffle(own.end, warp_size - 1);
    searches = last_end == reached;  // a run of empty segments, which may be very long
    reached = last_end;
  }
}

}  // namespace reduce
PPRIM_END_DETAIL
