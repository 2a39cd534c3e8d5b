// The job of a compaction: a scan of how many items are kept.
#pragma once

#include <thrustx/detail/scan/carry.cuh>
#include <thrustx/detail/scan/segments.cuh>

#include <cuda/std/functional>

PPRIM_BEGIN_DETAIL
namespace scan {

/// A tile has read its items before it posts, and stores only after all tiles before it have posted. So `out`
/// may be `in`.
template <class Extent, class In, class Flags, class Out, class Count>
struct compaction {
  using item = value_of<In>;
  using carry = scan::carry<u64, false>;
  static constexpr int most_per_thread = 32;  // a thread's flags fit one word
  static constexpr int notes = 1;             // how many items the slice keeps
  static constexpr bool reports_total = true;
  static constexpr bool can_be_short = false;

  one_segment<Extent, false> segments;
  In in;
  Flags flags;
  Out out;
  Count count;
  ::cuda::std::plus<u64> op;

  PPRIM_DEVICE walk open() { return segments.open(); }

  PPRIM_DEVICE void request([[maybe_unused]] const tile& next) const {
    if constexpr (is_plain_pointer_v<Flags>) detail::prefetch(flags + next.first, next.count);
    if constexpr (is_plain_pointer_v<In>) detail::prefetch(in + next.first, next.count);
  }

  PPRIM_DEVICE carry digest(const slice& mine) {
    item* const staged = items(mine);
    u32 column = 0;
    for_each_loaded<sizeof(value_of<Flags>)>(
        mine.count, [&](int i) { return static_cast<bool>(detail::read(flags, mine.first() + i)); },
        [&](int row, bool keep) { column |= u32{keep} << row; });
    for_each_loaded<sizeof(item)>(
        mine.count, [&](int i) { return detail::read(in, mine.first() + i); },
        [&](int row, const item& loaded) { staged[row * warp_size + lane_index()] = loaded; });

    // Close the holes, row by row.
    int kept = 0;
    for (int row = 0; row * warp_size < mine.count; ++row) {
      const bool keep = (column >> row & 1) != 0;
      const u32 keepers = hw::ballot(keep);
      const item own = keep ? staged[row * warp_size + lane_index()] : item{};
      hw::sync_warp();
      if (keep) staged[kept + count_bits(keepers & lanes_below())] = own;
      kept += count_bits(keepers);
    }
    if (lane_index() == 0) mine.notes[0] = kept;
    return {static_cast<u64>(kept), carry::filled};
  }

  PPRIM_DEVICE void store(const slice& mine, const carry& before) {
    const item* const staged = items(mine);
    const auto kept = static_cast<int>(mine.notes[0]);
    PPRIM_UNROLL(sizeof(item) <= 16 ? 4 : 1)
    for (int i = lane_index(); i < kept; i += warp_size) out[before.sum + i] = staged[i];
  }

  PPRIM_DEVICE void report(const carry& total) { count[0] = total.sum; }

 private:
  PPRIM_DEVICE static item* items(const slice& mine) {
    return reinterpret_cast<item*>(mine.whole.memory) + mine.offset;
  }
};

}  // namespace scan
PPRIM_END_DETAIL
