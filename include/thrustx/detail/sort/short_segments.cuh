// The first step of a segmented sort. Segments that fit a block are sorted there, many at a time. A block
// passes over a longer one alone, and lists the longest for the whole grid.
//
// A ticket stands for the segments that begin in one stretch of the array, so work is shared out by items.
#pragma once

#include <thrustx/detail/sort/big_segments.cuh>
#include <thrustx/detail/sort/block_sort.cuh>
#include <thrustx/detail/sort/long_segment.cuh>
#include <thrustx/detail/sort/segment_list.cuh>
#include <thrustx/detail/sort/span_map.cuh>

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
    const std::size_t stride = std::size_t{threads} * hw::grid_blocks();
    for (std::size_t i = std::size_t{threads} * hw::block_index() + hw::thread_index() + 1; i < list.segments;
         i += stride) {
      if (list.at(i).begin < list.at(i - 1).end) hw::post(&head->overlap, 1U);
    }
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

  [[nodiscard]] PPRIM_DEVICE std::size_t position(u32 item) const { return moves[map.find(item)] + item; }
  [[nodiscard]] PPRIM_DEVICE int groups() const { return segment_count; }
  [[nodiscard]] PPRIM_DEVICE u32 number_of(u32 item) const { return map.find(item); }

  [[nodiscard]] PPRIM_DEVICE group group_of(u32 item) const {
    const u32 both = bounds[map.find(item)];
    return {both & 0xffff, both >> 16};
  }
};

template <class Types>
struct short_segments_kernel {
  static constexpr int threads = tuning::finish_threads;
  static constexpr int min_blocks = tuning::finish_blocks;

  using sorter = block_sort<Types, threads>;
  using long_sorter =
      long_segment_sort<Types, threads, tuning::long_segment_rows(Types::key_bytes, Types::value_bytes)>;

  // Shared memory begins with the tickets. Then come the header and the sorter, or else the long sorter.
  struct alignas(16) header {
    packed_segments<threads, tuning::finish_capacity> packed;
    u64 warp_totals[threads / warp_size];
    int item_count;
    int taken;  // segments, counting those too short to need sorting
  };
  static constexpr int tickets_end = 16;
  static constexpr int header_end = tickets_end + sizeof(header);

  segment_list list;
  segments_head* shared_state;
  std::size_t stretch;
  big_segments big;
  std::size_t longest_for_one_block;
  two_sides<Types> sides;
  typename Types::codec codec;
  block_room room;
  int long_tile = long_sorter::capacity_within(shared_bytes() - tickets_end);

  static block_room room_within(std::size_t bytes) {
    return sorter::room_within(bytes - header_end, tuning::finish_capacity);
  }

  [[nodiscard]] std::size_t shared_bytes() const { return header_end + sorter::shared_bytes(room); }

  PPRIM_DEVICE void operator()() const {
    if (shared_state->overlap != 0) return;
    ticket_taker tickets(&shared_state->next_ticket, shared_at<u32>(0));
    tickets.draw();
    for (std::size_t begin = 0; (begin = tickets.take() * stretch) < list.array_size; tickets.draw()) {
      for (std::size_t segment = first_past(0, begin); segment < list.segments; hw::sync_block()) {
        const layout::range range = list.at(segment);
        if (range.begin >= begin + stretch) break;
        if (range.size() == 0) {
          segment = first_past(segment + 1, range.begin);  // there may be millions
        } else if (range.size() <= static_cast<std::size_t>(room.capacity)) {
          segment += sort_some(segment, begin + stretch);
        } else {
          sort_long(range);
          ++segment;
        }
      }
    }
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(tickets_end); }

  // The first segment from `segment` on that begins at `position` or later, and is not empty there.
  [[nodiscard]] PPRIM_DEVICE std::size_t first_past(std::size_t segment, std::size_t position) const {
    if (!list.is_on_device()) return divide_up(position, list.pitch);
    return warp_search(segment, list.segments, [&](std::size_t other) {
      const layout::range range = list.at(other);
      return range.begin >= position && range.end > position;
    });
  }

  PPRIM_DEVICE void sort_long(layout::range range) const {
    if (range.size() > longest_for_one_block) {
      if (hw::thread_index() == 0) big.append(range, 0);
    } else {
      long_sorter(codec, long_tile, tickets_end).run(sides + range.begin, 0, static_cast<int>(range.size()));
    }
  }

  // Sorts as many segments from `first` on as fit and begin before `end`, and returns how many those were.
  [[nodiscard]] PPRIM_DEVICE int sort_some(std::size_t first, std::size_t end) const {
    hw::mark("sort.short_segments");
    auto& packed = head().packed;

    // Each thread looks at one segment. One that is not this block's counts as too long.
    const std::size_t segment = first + hw::thread_index();
    const layout::range range = segment < list.segments ? list.at(segment) : layout::range{end, end};
    const int too_long = room.capacity + 1;
    const int size = range.begin < end ? count_from(range.begin, range.end, too_long) : too_long;

    // One scan adds up the items, in the low half, and the segments that need sorting.
    const u64 own = size < 2 ? 0 : size | u64{1} << 32;
    packed.map.clear();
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

    if (const int count = head().item_count; count > 0) {
      const sorter block(codec, room, header_end);
      const auto held = block.fill(count, [&](int item) { return sides.home.get(packed.position(item)); });
      if (hw::thread_index() == threads - 1) {
        const std::size_t next = packed.position(count - 1) + 1;
        (sides.home + next).prefetch_items(count_from(next, lesser(end, list.array_size), count));
      }
      block.sort(held, packed, [&](u32 rank, u32 /*item*/, const auto& own) {
        sides.home.put(packed.position(rank), own.key, own.value);
      });
    }
    return head().taken;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
