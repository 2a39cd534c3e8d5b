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
  static constexpr int one_bucket =
      -1;  // as the shift of pairs that are in no order, and too many for a block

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
    for (hw::sync_block(); head().next < head().all.end; hw::sync_block()) {
      const std::size_t first = head().next;
      const bucket_run& run = run_at(first);
      const int sorted = run.shift == bucket_run::one_bucket
                             ? 0
                             : sort_leading_buckets(sorter(codec, room, header_end), sides[run.side] + first,
                                                    sides.home + first, run.end - first, codec, run.shift);
      if (sorted == 0) {
        sort_overflow(takes_over);
      } else if (hw::thread_index() == 0) {
        head().next += sorted;
      }
    }
    hw::sync_block();
  }

  /// For a bucket that overflows too seldom to be worth the code for its parts. Block barriers must come
  /// before and after.
  PPRIM_DEVICE void sort_unsplit(layout::range bucket, u32 side) const { pass_over(bucket, side, false); }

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

  PPRIM_DEVICE int pass_over(layout::range bucket, u32 side, bool may_split) const {
    PPRIM_ASSERT(bucket.size() < std::size_t{1} << 31);
    return passes(codec, pass_tile, header_end)
        .run(sides + bucket.begin, side, static_cast<int>(bucket.size()), may_split);
  }

  template <class TakesOver>
  PPRIM_DEVICE void sort_overflow(TakesOver& takes_over) const {
    const std::size_t first = head().next;
    const bucket_run run = run_at(first);
    const layout::range bucket{
        first, run.shift == bucket_run::one_bucket ? run.end : bucket_end(run, first + room.capacity)};
    const bool may_split = !is_part(first);
    hw::sync_block();
    if (hw::thread_index() == 0) head().splitting = {bucket.end, (run.side + 1) % 2, 0};
    int shift = 0;
    if (!takes_over(bucket, run.side)) {
      may_split ? hw::mark<branch::bucket_overflow>() : hw::mark<branch::part_overflow>();
      shift = pass_over(bucket, run.side, may_split);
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
