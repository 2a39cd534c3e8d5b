// One block's sort of a run of buckets, and the one way to sort a bucket that overflows its shared memory.
//
// A bucket that overflows is split by its next digit, and its parts are sorted as buckets. A part that
// overflows again is passed over digit by digit. A segment too long for a block is such a bucket too.
#pragma once

#include <thrustx/detail/sort/block/block_passes.cuh>
#include <thrustx/detail/sort/block/buckets.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Pairs up to `end` that lie on `side`, ordered by their bits from `shift` up.
struct bucket_run {
  std::size_t end;
  u32 side;
  int shift;
};

/// A member of a kernel. It uses the block's shared memory from `Offset` on; a thread holds `Rows` in a pass.
template <class Types, int Threads, int Rows, int Offset>
struct bucket_sort {
  using sorter = block_sort<Types, Threads>;
  using passes = block_passes<Types, Threads, Rows>;

  // The state lies here, to spare registers.
  struct alignas(16) header {
    bucket_run all;
    bucket_run parts;  // of the bucket that was last split
    bucket_run splitting;
    std::size_t next;  // the first pair that is not sorted
  };
  static constexpr int header_end = Offset + sizeof(header);

  double_buffer<Types> sides;
  typename Types::codec codec;
  block_room room;
  int pass_tile;

  /// `shared_bytes` is all that the kernel has.
  bucket_sort(const double_buffer<Types>& arrays, typename Types::codec order, const block_room& block,
              std::size_t shared_bytes)
      : sides(arrays),
        codec(order),
        room(block),
        pass_tile(passes::capacity_within(shared_bytes - header_end)) {}

  // One thread each says where the buckets begin and what they are, before `sort`.

  PPRIM_DEVICE static void set_begin(std::size_t begin) { head().parts.end = head().next = begin; }
  PPRIM_DEVICE static void set_run(const bucket_run& all) { head().all = all; }

  /// Sorts the buckets into the home side. It offers one that overflows to `takes_over(range, side)` first,
  /// which returns whether others will sort it.
  template <class TakesOver>
  PPRIM_DEVICE void sort(TakesOver takes_over) const {
    sort_buckets([&](std::size_t first) {
      const bucket_run run = run_at(first);
      const layout::range bucket{first, bucket_end(run, first + room.capacity)};
      sort_overflow(bucket, run.side, is_part(first) ? 0 : ~0U, takes_over);
    });
  }

  /// The same for one bucket at home that is known to overflow. It is split only if all its parts fit, so
  /// that the kernel holds the passes once.
  template <class TakesOver>
  PPRIM_DEVICE void sort_segment(layout::range segment, TakesOver takes_over) const {
    if (hw::thread_index() == 0) {
      set_begin(segment.begin);
      set_run({segment.end, 0, 0});
    }
    sort_overflow(segment, 0, room.capacity, takes_over);
    sort_buckets([](std::size_t /*first*/) { PPRIM_ASSERT(false); });
  }

  /// For a bucket that overflows too seldom to be worth the code for its parts. Block barriers must come
  /// before and after.
  PPRIM_DEVICE void sort_unsplit(layout::range bucket, u32 side) const { pass_over(bucket, side, 0); }

  /// For whole warps: the end of the bucket that holds `position`. The first look is at distances that
  /// double.
  [[nodiscard]] PPRIM_DEVICE std::size_t bucket_end(const bucket_run& run, std::size_t position) const {
    PPRIM_ASSERT(position < run.end);
    const std::size_t limit = run.end;
    const typename Types::key* const keys = sides[run.side].keys;
    const auto own = codec(keys[position]);
    const auto is_past = [&](std::size_t other) { return (codec(keys[other]) ^ own) >> run.shift != 0; };
    const std::size_t probe = position + (std::size_t{warp_size} << min(lane_index(), 12));
    const u32 past = hw::ballot(probe >= limit || is_past(probe));
    const std::size_t high = past == 0 ? limit : min(shuffle(probe, lowest_bit(past)), limit);
    return warp_search(position + 1, high, is_past);
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(Offset); }

  PPRIM_DEVICE static bool is_part(std::size_t position) { return position < head().parts.end; }
  PPRIM_DEVICE static const bucket_run& run_at(std::size_t position) {
    return is_part(position) ? head().parts : head().all;
  }

  PPRIM_DEVICE int pass_over(layout::range bucket, u32 side, u32 largest_part) const {
    PPRIM_ASSERT(bucket.size() < std::size_t{1} << 31);
    return passes(codec, pass_tile, header_end)
        .run(sides + bucket.begin, side, static_cast<int>(bucket.size()), largest_part);
  }

  template <class OnOverflow>
  PPRIM_DEVICE void sort_buckets(OnOverflow on_overflow) const {
    for (hw::sync_block(); head().next < head().all.end; hw::sync_block()) {
      const std::size_t first = head().next;
      const bucket_run& run = run_at(first);
      const int sorted =
          sort_leading_buckets(sorter(codec, room, header_end), sides[run.side] + first, sides.home + first,
                               run.end - first, codec, run.shift, !is_part(first));
      if (sorted == 0) {
        on_overflow(first);
      } else if (hw::thread_index() == 0) {
        head().next += sorted;
      }
    }
    hw::sync_block();
  }

  // The bucket begins at the next pair.
  template <class TakesOver>
  PPRIM_DEVICE void sort_overflow(layout::range bucket, u32 side, u32 largest_part,
                                  TakesOver& takes_over) const {
    hw::sync_block();
    if (hw::thread_index() == 0) head().splitting = {bucket.end, (side + 1) % 2, 0};
    int shift = 0;
    if (!takes_over(bucket, side)) {
      largest_part > 0 ? hw::mark<branch::bucket_overflow>() : hw::mark<branch::part_overflow>();
      shift = pass_over(bucket, side, largest_part);
    }
    if (hw::thread_index() != 0) return;
    if (shift == 0) {
      head().next = head().splitting.end;
    } else {
      hw::mark<branch::bucket_split>();
      head().parts = {head().splitting.end, head().splitting.side, shift};
    }
  }
};

}  // namespace sort
PPRIM_END_DETAIL
