// What the blocks of a merge sort tell each other: the tasks that are finished, whether a segment has given
// up, and how many blocks have left. One word holds all three, so each message is one atomic.
#pragma once

#include <thrustx/detail/sort/radix/big_segments.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The counters are zero at first, and the last block to leave makes them so again.
struct merge_progress {
  static constexpr std::size_t counters_needed = 128;  // a line for each part

  u32* counters;

  [[nodiscard]] PPRIM_DEVICE u32* next_task() const { return counters; }
  [[nodiscard]] PPRIM_DEVICE u32* next_repair() const { return counters + 32; }

  [[nodiscard]] PPRIM_HOST_DEVICE list_head* head_of_list() const {
    return reinterpret_cast<list_head*>(address_of(counters) + 96 * sizeof(u32));
  }

  /// After the block's writes and a block barrier.
  PPRIM_DEVICE void announce(u32 tasks) const {
    if (hw::thread_index() == 0) add(tasks);
  }

  /// For one thread.
  PPRIM_DEVICE void announce_giving_up() const { hw::atomic_or(word(), given_up); }

  /// Waits for so many tasks, and makes their writes visible. Returns whether a segment has given up.
  [[nodiscard]] PPRIM_DEVICE bool await(u32 tasks) const {
    u64 seen = 0;
    if (hw::thread_index() == 0) {
      while (static_cast<u32>(seen = hw::peek(word())) < tasks) hw::spin();
      hw::acquire_fence();
    }
    return hw::sync_block_any(seen >= given_up);
  }

  /// Announces the block's last tasks too.
  PPRIM_DEVICE void leave(u32 tasks) const {
    if (hw::thread_index() != 0) return;
    if ((add(one_leaver + tasks) & ~given_up) / one_leaver + 1 < static_cast<u64>(hw::grid_blocks())) return;
    hw::acquire_fence();
    hw::post(next_task(), 0U);
    hw::post(next_repair(), 0U);
    hw::post(word(), u64{0});
    *head_of_list() = {};
  }

 private:
  static constexpr u64 one_leaver = u64{1} << 32;
  static constexpr u64 given_up = u64{1} << 63;

  [[nodiscard]] PPRIM_DEVICE u64* word() const { return reinterpret_cast<u64*>(counters + 64); }

  PPRIM_DEVICE u64 add(u64 amount) const {  // NOLINT(modernize-use-nodiscard): as an atomic
    hw::fence();
    return hw::atomic_add(word(), amount);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
