// Finds out whether a segment begins before the one before it ends. Blocks that sorted such segments would
// spoil each other's counts, and write out of range, so such a list is not sorted at all.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/layout/segment_list.cuh>
#include <thrustx/detail/sort/segmented/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// For whole warps of a block: whether one of the segments after `first` and before `end` overlaps the one
/// before it. Only some lane gets the answer. A warp's first lane only hands its segment on to the next.
template <int Threads>
PPRIM_DEVICE bool finds_overlap(const layout::segment_list& list, std::size_t first, std::size_t end) {
  bool overlaps = false;
  PPRIM_UNROLL(1)
  for (first += warp_index() * (warp_size - 1); first + 1 < end;
       first += Threads / warp_size * (warp_size - 1)) {
    const layout::range own = list.at(min(first + lane_index(), end - 1));
    const std::size_t end_before = shuffle_up(own.end, 1);
    overlaps |= lane_index() > 0 && first + lane_index() < end && own.begin < end_before;
  }
  return overlaps;
}

/// What `overlap_kernel` has found. Each block reads a short list itself, which spares that launch.
struct overlap_flag {
  enum counter : u8 { found, leavers, counters_needed };

  u32* counters;  // null without that kernel

  template <int Threads>
  static bool takes_a_kernel(const layout::segment_list& list) {
    return list.is_on_device() && list.segments > std::size_t{tuning::overlaps_checked_per_thread} * Threads;
  }

  /// For all threads of the grid. It leaves the counters zero.
  template <int Threads>
  [[nodiscard]] PPRIM_DEVICE bool is_found(const layout::segment_list& list) const {
    if (!list.is_on_device()) return false;
    bool overlaps = false;
    if (counters == nullptr) {
      overlaps = finds_overlap<Threads>(list, 0, list.segments);
    } else if (hw::thread_index() == 0 && hw::peek(counters + found) != 0) {
      overlaps = true;
      hw::fence();
      if (hw::draw_ticket(counters + leavers) + 1 == static_cast<u32>(hw::grid_blocks())) {
        hw::fence();
        hw::post(counters + found, 0U);
        hw::post(counters + leavers, 0U);
      }
    }
    return hw::sync_block_any(overlaps);
  }
};

/// This is a template only so that other calls do not compile it.
template <class Types>
struct overlap_kernel {
  static constexpr int threads = 256;
  static constexpr int min_blocks = 1;

  layout::segment_list list;
  overlap_flag flag;

  PPRIM_DEVICE void operator()() const {
    constexpr int part = tuning::overlaps_checked_at_once;
    for (std::size_t first = std::size_t{part} * hw::block_index(); first < list.segments;
         first += std::size_t{part} * hw::grid_blocks()) {
      if (hw::thread_index() == 0) list.prefetch_bounds(first, part);
      if (finds_overlap<threads>(list, first, min(first + part + 1, list.segments)))
        hw::post(flag.counters + overlap_flag::found, 1U);
    }
  }
};

}  // namespace sort
PPRIM_END_DETAIL
