// After passes over the highest digits, sorts the buckets in shared memory, and brings the pairs home.
//
// A block takes the buckets that begin in its share of a segment. It finds their ends in the keys themselves.
// Its neighbours may be sorting there, but that moves no bucket's end.
#pragma once

#include <thrustx/detail/sort/block/bucket_sort.cuh>
#include <thrustx/detail/sort/radix/big_segments.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
struct local_sort_kernel {
  static constexpr int threads = tuning::bucket_sort_threads;
  static constexpr int min_blocks = tuning::bucket_sort_blocks;

  using bucket_sorter = bucket_sort<Types, threads, tuning::overflow_rows, 0>;
  using sorter = typename bucket_sorter::sorter;

  big_segments list;
  big_segments overflow;
  bucket_sorter buckets;

  static block_room room_on(const device_info& device) {
    return sorter::room_within(tuning::bucket_sort_shared_bytes(device) - bucket_sorter::header_end,
                               tuning::bucket_sort_capacity);
  }

  static std::size_t shared_bytes(const block_room& room) {
    return bucket_sorter::header_end + sorter::shared_bytes(room);
  }

  PPRIM_DEVICE void operator()() const {
    list.for_each_part(hw::block_index(), [&](u32 entry, std::size_t from, std::size_t to) {
      const big_segment& segment = list.entries[entry];
      if (!segment.plan.sorts_locally) return;
      const std::size_t begin = segment.range.begin;
      const bucket_run all{segment.range.end, (segment.side + segment.plan.passes) % 2,
                           segment.plan.bucket_shift()};

      // Two warps find the share's two ends.
      if (warp_index() < 2) {
        const bool is_end = warp_index() == 1;
        const std::size_t edge = is_end ? to : from;
        const std::size_t found = edge == 0 ? begin : buckets.bucket_end(all, begin + edge - 1);
        if (lane_index() == 0 && is_end) buckets.set_run({found, all.side, all.shift});
        if (lane_index() == 0 && !is_end) buckets.set_begin(found);
      }
      buckets.sort(
          [&](layout::range bucket, u32 side) { return overflow.takes_over(bucket, side, list.slots()); });
    });
  }
};

}  // namespace sort
PPRIM_END_DETAIL
