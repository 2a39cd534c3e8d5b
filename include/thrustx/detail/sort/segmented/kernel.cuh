// The first step of a segmented sort. Segments that fit a block are sorted there, many at a time. A block
// sorts a longer one alone if it holds plain words, and lists the others for the whole grid.
//
// A ticket stands for the segments that begin in one stretch of the array, so work is shared out by items.
#pragma once

#include <thrustx/detail/sort/block/block_sorts.cuh>
#include <thrustx/detail/sort/block/bucket_sort.cuh>
#include <thrustx/detail/sort/block/span_map.cuh>
#include <thrustx/detail/sort/radix/big_segments.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Zero before a call's first use.
struct segments_head {
  u32 next_ticket;
  u32 overlap;  // whether a segment begins before the one before it ends
};

/// Blocks that sorted overlapping segments would spoil each other's counts, and write out of range. So such a
/// list is not sorted at all. This is a template only so that other calls do not compile it.
template <class Types>
struct overlap_kernel {
  static constexpr int threads = 256;
  static constexpr int min_blocks = 1;

  segment_list list;
  segments_head* head;

  PPRIM_DEVICE void operator()() const {
    for_each_in_grid<threads>(1, list.segments, [&](std::size_t i) {
      if (list.at(i).begin < list.at(i - 1).end) hw::post(&head->overlap, 1U);
    });
  }
};

/// The segments that a block holds, as the groups of a `block_sort`. It lives in shared memory.
template <int Threads, int Capacity>
struct packed_segments {
  static constexpr bool is_one = false;

  span_map<Capacity> map;
  u32 bounds[Threads];         // a segment's start and end in the block
  std::size_t moves[Threads];  // from an index in the block to a position
  int segment_count;

  PPRIM_DEVICE void enter(u32 segment, layout::range range, u32 start) {
    const auto size = static_cast<u32>(range.size());
    map.enter(segment, start, size);
    bounds[segment] = start | (start + size) << 16;
    moves[segment] = range.begin - start;
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t move_of(u32 item) const { return moves[map.find(item)]; }
  [[nodiscard]] PPRIM_DEVICE std::size_t position(u32 item) const { return move_of(item) + item; }
  [[nodiscard]] PPRIM_DEVICE int groups() const { return segment_count; }
  [[nodiscard]] PPRIM_DEVICE u32 number_of(u32 item) const { return map.find(item); }

  [[nodiscard]] PPRIM_DEVICE group group_of(u32 item) const {
    const u32 both = bounds[map.find(item)];
    return {both & 0xffff, both >> 16};
  }
};

template <class Types>
struct segments_kernel {
  static constexpr int threads = Types::is_compared ? threads_for_callers_code(tuning::bucket_sort_threads)
                                                    : tuning::bucket_sort_threads;
  static constexpr int min_blocks = tuning::bucket_sort_blocks;

  using sorter = block_sort_of<Types, threads>;

  // Shared memory begins with this. Then come the header and the sorter, or else the bucket sorter.
  struct alignas(16) progress {
    u32 tickets[2];
    std::size_t next_segment;
    std::size_t stretch_end;
  };
  struct alignas(16) header {
    packed_segments<threads, tuning::bucket_sort_capacity> packed;
    u64 warp_totals[threads / warp_size];
    layout::range first;
    int item_count;
    int taken;  // segments, counting those too short to need sorting
  };
  static constexpr int progress_end = sizeof(progress);
  static constexpr int header_end = progress_end + sizeof(header);
  using bucket_sorter = std::conditional_t<
      Types::is_compared, no_bucket_sort,
      bucket_sort<Types, threads, tuning::long_segment_rows(Types::key_bytes, Types::value_bytes),
                  progress_end>>;

  segment_list list;
  segments_head* shared_state;
  std::size_t stretch;
  big_segments big;
  typename Types::home home;
  typename Types::codec codec;
  block_room room;
  bucket_sorter buckets;

  static block_room room_within(std::size_t bytes) {
    return sorter::room_within(bytes - header_end, tuning::bucket_sort_capacity);
  }

  static std::size_t shared_bytes(const block_room& room) { return header_end + sorter::shared_bytes(room); }

  PPRIM_DEVICE void operator()() const {
    if (shared_state->overlap != 0 || list.is_skipped()) return;
    ticket_taker tickets(&shared_state->next_ticket, place().tickets);
    tickets.draw();
    for (std::size_t begin = 0; (begin = tickets.take() * stretch) < list.array_size; tickets.draw()) {
      if (warp_index() == 0) move_to(first_past(0, begin));
      if (hw::thread_index() == warp_size) place().stretch_end = begin + stretch;
      // Short segments begin near the stretch's start, so their items can be on their way during the search.
      if (hw::thread_index() == threads - 1 && list.array_size < list.segments * (room.capacity / 8)) {
        (home + begin)
            .prefetch_items(count_from(begin, min(begin + stretch, list.array_size), room.capacity));
      }
      do {
        hw::sync_block();
      } while (advance());
    }
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(progress_end); }

  PPRIM_DEVICE static progress& place() { return *shared_at<progress>(0); }

  PPRIM_DEVICE static void move_to(std::size_t segment) {
    if (hw::thread_index() == 0) place().next_segment = segment;
  }

  // The first segment from `segment` on that begins at `position` or later, and is not empty there.
  [[nodiscard]] PPRIM_DEVICE std::size_t first_past(std::size_t segment, std::size_t position) const {
    if (!list.is_on_device()) return divide_up(position, list.pitch);
    return warp_search(segment, list.segments, [&](std::size_t other) {
      const layout::range range = list.at(other);
      return range.begin >= position && range.end > position;
    });
  }

  PPRIM_DEVICE void sort_long(layout::range range) const {
    if constexpr (Types::is_compared) {
      if (hw::thread_index() == 0) big.append(range, 0);
    } else {
      static_assert(bucket_sorter::header_end <= header_end);
      buckets.sort_segment(range, [&](layout::range bucket, u32 side) {
        return big.takes_over(bucket, side, list.array_size);
      });
    }
  }

  // Sorts the next segments, unless the stretch has none left.
  [[nodiscard]] PPRIM_DEVICE bool advance() const {
    const std::size_t first = place().next_segment;
    pack(first, place().stretch_end);
    const layout::range range = head().first;
    if (range.begin >= place().stretch_end) return false;
    const int taken = head().taken;
    if (warp_index() == 0) {
      // Millions of empty segments may lie at one position.
      move_to(range.size() == 0 ? first_past(first + taken, range.begin) : first + max(taken, 1));
    }
    if (taken == 0) {
      hw::sync_block();
      sort_long(range);
    } else if (head().item_count > 0) {
      sort_packed(head().item_count);
    }
    return true;
  }

  // Enters as many segments from `first` on as fit and begin before `end`.
  PPRIM_DEVICE void pack(std::size_t first, std::size_t end) const {
    auto& packed = head().packed;

    // Each thread looks at one segment. One that is not this block's counts as too long.
    const std::size_t segment = first + hw::thread_index();
    const layout::range range = segment < list.segments ? list.at(segment) : layout::range{end, end};
    const int too_long = room.capacity + 1;
    const int size = range.begin < end ? count_from(range.begin, range.end, too_long) : too_long;

    // One scan adds up the items, in the low half, and the segments that need sorting.
    const u64 own = size < 2 ? 0 : size | u64{1} << 32;
    packed.map.clear();
    if (hw::thread_index() == 0) head().first = range;
    const u64 before = block_sums<threads>(own, head().warp_totals).before;
    const auto fits = [&](u64 sum) { return static_cast<u32>(sum) < static_cast<u32>(too_long); };
    const bool is_taken = fits(before + own);
    if (is_taken && own != 0) packed.enter(static_cast<u32>(before >> 32), range, static_cast<u32>(before));
    if (is_taken ? hw::thread_index() == threads - 1 : fits(before)) {
      const u64 all = is_taken ? before + own : before;
      packed.segment_count = static_cast<int>(all >> 32);
      head().item_count = static_cast<int>(static_cast<u32>(all));
      head().taken = hw::thread_index() + (is_taken ? 1 : 0);
    }
    hw::sync_block();
  }

  PPRIM_DEVICE void sort_packed(int count) const {
    hw::mark<branch::packed_segments>();
    const auto& packed = head().packed;
    const sorter block(codec, room, header_end);
    // Mostly the segments follow each other, and no item has to be looked up.
    const std::size_t first = packed.position(0);
    const std::size_t next = packed.position(count - 1) + 1;
    const auto held = next - first == static_cast<std::size_t>(count)
                          ? block.fill(count, [from = home + first](int item) { return from.get(item); })
                          : block.fill(count, [&](int item) { return home.get(packed.position(item)); });
    if (hw::thread_index() == threads - 1) {
      (home + next).prefetch_items(count_from(next, min(place().stretch_end, list.array_size), count));
    }
    block.sort(held, packed, [&](u32 rank, u32 item, const auto& own) {
      // The sort has just looked `item` up.
      home.put(packed.move_of(item) + rank, own.key, own.value);
    });
  }
};

}  // namespace sort
PPRIM_END_DETAIL
