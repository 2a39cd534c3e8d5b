// Finds out whether a segment begins before the one before it ends. Blocks that sorted such segments would
// spoil each other's counts, and write out of range, so such a list is not sorted at all.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/layout/segment_list.cuh>
#include <thrustx/detail/sort/segmented/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

PPRIM_DEVICE bool overlaps_the_one_before(const layout::segment_list& list, std::size_t segment) {
  return list.at(segment).begin < list.at(segment - 1).end;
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
      for (std::size_t segment = 1 + hw::thread_index(); segment < list.segments; segment += Threads)
        overlaps |= overlaps_the_one_before(list, segment);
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
    for_each_in_grid<threads>(1, list.segments, [&](std::size_t segment) {
      if (overlaps_the_one_before(list, segment)) hw::post(flag.counters + overlap_flag::found, 1U);
    });
  }
};

}  // namespace sort
PPRIM_END_DETAIL
