// After passes over the highest digits, sorts the buckets in shared memory, and brings the pairs home.
//
// A block walks along its share of a segment and takes as many whole buckets at a time as fit. It finds their
// ends in the keys themselves. Its neighbours may be sorting there, but that moves no bucket's end.
#pragma once

#include <thrustx/detail/sort/big_segments.cuh>
#include <thrustx/detail/sort/buckets.cuh>
#include <thrustx/detail/sort/long_segment.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
struct finish_kernel {
  static constexpr int threads = tuning::finish_threads;
  static constexpr int min_blocks = tuning::finish_blocks;

  using key = typename Types::key;

  using sorter = block_sort<Types, threads>;
  using overflow_sorter = long_segment_sort<Types, threads, tuning::overflow_rows>;

  // Pairs up to `end` that lie on `side`, ordered by their bits from `shift` up.
  struct buckets {
    std::size_t end;
    u32 side;
    int shift;
  };
  struct alignas(16) header {
    buckets share;
    buckets split;  // of the bucket that last overflowed
    std::size_t begin;
  };

  big_segments list;
  big_segments overflow;
  std::size_t longest_for_one_block;
  two_sides<Types> sides;
  typename Types::codec codec;
  block_room room;
  int overflow_tile = overflow_sorter::capacity_within(sorter::shared_bytes(room));

  static block_room room_within(std::size_t bytes) {
    return sorter::room_within(bytes - sizeof(header), tuning::finish_capacity);
  }

  [[nodiscard]] std::size_t shared_bytes() const { return sizeof(header) + sorter::shared_bytes(room); }

  PPRIM_DEVICE void operator()() const {
    list.for_each_part([&](u32 entry, std::size_t from, std::size_t to) {
      const big_segment& segment = list.entries[entry];
      if (!segment.plan.finishes) return;
      const std::size_t begin = segment.begin;
      const buckets all{begin + segment.length, (segment.side + segment.plan.passes) % 2,
                        segment.plan.bucket_shift()};

      // The block takes the buckets that begin in its part.
      if (warp_index() < 2) {
        const bool is_end = warp_index() == 1;
        const std::size_t edge = is_end ? to : from;
        const std::size_t found = edge == 0 ? begin : bucket_end(all, begin + edge - 1);
        if (lane_index() == 0 && is_end) head().share = {found, all.side, all.shift};
        if (lane_index() == 0 && !is_end) head().split.end = head().begin = found;
      }
      hw::sync_block();
      for (std::size_t next = head().begin; next < head().share.end; hw::sync_block()) next = sort_some(next);
      hw::sync_block();
    });
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  // For whole warps: the end of the bucket that holds `position`. The first look is at distances that double.
  [[nodiscard]] PPRIM_DEVICE std::size_t bucket_end(const buckets& split, std::size_t position) const {
    const std::size_t limit = split.end;
    const key* const keys = sides[split.side].keys;
    const auto own = codec(keys[position]);
    const auto is_past = [&](std::size_t other) { return (codec(keys[other]) ^ own) >> split.shift != 0; };
    const std::size_t probe = position + (std::size_t{warp_size} << min(lane_index(), 12));
    const u32 past = hw::ballot(probe >= limit || is_past(probe));
    const std::size_t high = past == 0 ? limit : min(shuffle(probe, lowest_bit(past)), limit);
    return warp_search(position + 1, high, is_past);
  }

  PPRIM_DEVICE static const buckets& buckets_at(std::size_t position) {
    return position < head().split.end ? head().split : head().share;
  }

  // Sorts one or more buckets from `first` on, or splits one. Returns where the unsorted pairs begin.
  [[nodiscard]] PPRIM_DEVICE std::size_t sort_some(std::size_t first) const {
    const buckets& own = buckets_at(first);
    const int sorted = sort_leading_buckets(sorter(codec, room, sizeof(header)), sides[own.side] + first,
                                            sides.home + first, own.end - first, codec, own.shift);
    return sorted > 0 ? first + sorted : sort_overflow(first);
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t sort_overflow(std::size_t first) const {
    const layout::range bucket{first, bucket_end(buckets_at(first), first + room.capacity)};
    const u32 side = buckets_at(first).side;
    if (bucket.size() > longest_for_one_block) {
      hw::mark<branch::big_overflow>();
      if (hw::thread_index() == 0) overflow.append(bucket, side);
      return bucket.end;
    }

    // A bucket is split only once. Keys that still crowd together are passed over digit by digit.
    const bool is_part = first < head().split.end;
    is_part ? hw::mark<branch::part_overflow>() : hw::mark<branch::bucket_overflow>();
    const auto length = static_cast<int>(bucket.size());
    const u32 largest_part = is_part ? 0 : length;
    hw::sync_block();
    const int shift =
        overflow_sorter(codec, overflow_tile, sizeof(header)).run(sides + first, side, length, largest_part);
    if (shift == 0) return bucket.end;
    hw::mark<branch::bucket_split>();
    if (hw::thread_index() == 0) head().split = {bucket.end, (side + 1) % 2, shift};
    return first;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
