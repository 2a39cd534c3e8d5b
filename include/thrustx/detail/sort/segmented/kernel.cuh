// The first step of a segmented sort. Segments that fit a block are sorted there, many at a time. A block
// lists a longer one for the whole grid, or sorts it alone where the radix sort would gain nothing.
//
// A block takes the segments that begin in one stretch of the list's merge path, and draws further stretches
// by ticket. So work is shared out evenly, however many segments are empty.
#pragma once

#include <thrustx/detail/sort/block/block_sorts.cuh>
#include <thrustx/detail/sort/block/bucket_sort.cuh>
#include <thrustx/detail/sort/merge/tiles.cuh>
#include <thrustx/detail/sort/segmented/list_path.cuh>
#include <thrustx/detail/sort/segmented/overlap.cuh>
#include <thrustx/detail/sort/segmented/packed_segments.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
struct segments_kernel {
  static constexpr int threads = block_sort_threads_v<Types>;
  static constexpr int min_blocks = tuning::bucket_sort_blocks;

  using sorter = block_sort_of<Types, threads>;

  // Shared memory begins with this. Then come the header and the sorter, or else the bucket sorter.
  struct alignas(16) progress {
    u32 tickets[2];
    std::size_t next_segment;
    std::size_t stretch_end;
    bool ends_stretch;  // whether the last packing has reached it
  };
  struct alignas(16) header {
    packed_segments<threads, tuning::bucket_sort_capacity> packed;
    u32 warp_totals[threads / warp_size];
    layout::range long_segment;  // in place of packed ones
  };
  static constexpr int most_segments = decltype(header::packed)::most_segments;
  static constexpr int progress_end = sizeof(progress);
  static constexpr int header_end = progress_end + sizeof(header);
  using bucket_sorter = std::conditional_t<
      Types::is_compared, no_bucket_sort,
      bucket_sort<Types, threads, tuning::long_segment_rows(Types::key_bytes, Types::value_bytes),
                  progress_end>>;

  list_path path;
  std::size_t stretch;
  u32 stretches;
  u32* next_ticket;
  overlap_flag overlap;
  big_segments big;
  bool lists_all_long;  // for the merge sort
  typename Types::home home;
  typename Types::codec codec;
  block_room room;
  bucket_sorter buckets;

  static block_room room_within(std::size_t bytes) {
    return sorter::room_within(bytes - header_end, tuning::bucket_sort_capacity);
  }

  static std::size_t shared_bytes(const block_room& room) { return header_end + sorter::shared_bytes(room); }

  PPRIM_DEVICE void operator()() const {
    const segment_list& list = path.list();
    if (overlap.is_found<threads>(list) || list.is_skipped()) return;
    ticket_taker tickets(next_ticket, place().tickets);
    for (std::size_t own = hw::block_index(); own < stretches; own = next_stretch(tickets)) {
      const std::size_t begin = own * stretch;
      if (warp_index() == 0) {
        const std::size_t first = path.first_segment_of(begin, stretch);
        if (lane_index() == 0) place().next_segment = first;
      }
      if (hw::thread_index() == warp_size) place().stretch_end = begin + stretch;
      // Short segments begin near their even share of the path, so their items can be on their way during the
      // search.
      if (hw::thread_index() == threads - 1 && path.counts_items() &&
          list.array_size < list.segments * (room.capacity / 8)) {
        const std::size_t first = path.position_near(begin);
        (home + first).prefetch_items(count_from(first, path.position_near(begin + stretch), room.capacity));
      }
      do {
        hw::sync_block();
        pack();
        sort_what_is_packed();
      } while (!place().ends_stretch);
    }
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(progress_end); }

  PPRIM_DEVICE static progress& place() { return *shared_at<progress>(0); }

  // Each stretch is followed by one draw, and the last draw clears the counter.
  PPRIM_DEVICE std::size_t next_stretch(ticket_taker& tickets) const {
    if (stretches <= static_cast<u32>(hw::grid_blocks())) return stretches;
    tickets.draw();
    const u32 ticket = tickets.take();
    if (ticket + 1 == stretches && hw::thread_index() == 0) hw::post(next_ticket, 0U);
    return std::size_t{ticket} + hw::grid_blocks();
  }

  PPRIM_DEVICE void sort_long(layout::range range) const {
    if (Types::is_compared || lists_all_long) {
      if (hw::thread_index() == 0) merge_tiles::append(big, range);
    } else if constexpr (!Types::is_compared) {
      static_assert(bucket_sorter::header_end <= header_end);
      buckets.sort_segment(range, [&](layout::range bucket, u32 side) {
        return big.takes_over(bucket, side, path.list().array_size);
      });
    }
  }

  // The next filling may look at the segment again, which does no harm.
  PPRIM_DEVICE void sort_two(std::size_t position) const {
    const auto first = home.get(position);
    const auto second = home.get(position + 1);
    if constexpr (Types::is_compared) {
      if (!codec(second.key, first.key)) return;
    } else {
      if (codec(first.key) <= codec(second.key)) return;
    }
    home.put(position, second.key, second.value);
    home.put(position + 1, first.key, first.value);
  }

  // Enters as many of the stretch's next segments as fit. Each thread looks at one in a turn, and turns
  // follow while most segments need no sorting.
  PPRIM_DEVICE void pack() const {
    auto& packed = head().packed;
    const std::size_t end = place().stretch_end;
    const auto fits = [&](segment_demand all) {
      return all.items() <= room.capacity && all.segments() <= packed.most_segments;
    };
    packed.clear();
    segment_demand held;
    for (std::size_t segment = place().next_segment + hw::thread_index();; segment += threads) {
      // A segment of a later stretch counts as too long.
      const bool is_listed = segment < path.list().segments;
      const layout::range range = is_listed ? path.list().at(segment) : layout::range{};
      const bool is_in_stretch = is_listed && path.step_of(segment, range.begin) < end;
      const int too_long = room.capacity + 1;
      const int size = is_in_stretch ? count_from(range.begin, range.end, too_long) : too_long;
      if (hw::thread_index() == threads - 1 && is_in_stretch) {
        // Another turn is likely to follow, and to be like this one.
        path.list().prefetch_bounds(segment + 1, 2 * threads);
        if (size == 2)
          (home + range.end).prefetch_items(count_from(range.end, path.list().array_size, 2 * threads));
      }
      if (size == 2) sort_two(range.begin);
      const segment_demand own = segment_demand::of(size);
      if (path.is_sparse() && !hw::sync_block_any(own.word != 0)) {
        hw::mark<branch::turn_without_demand>();
        continue;
      }
      const block_sum<u32> sums = own.add_up<threads>(too_long, head().warp_totals);
      const segment_demand before = held + sums.before;
      const bool is_taken = fits(before + own.word);
      packed.enter(is_taken && own.word != 0 ? range : layout::range{}, before);

      held = held + sums.total;
      const bool is_last_turn = !fits(held) || held.segments() > packed.most_segments - threads / 2;
      if (is_last_turn && (is_taken ? hw::thread_index() == threads - 1 : fits(before))) {
        const bool is_long = is_in_stretch && !is_taken && before.items() == 0;
        packed.held = is_taken ? held : before;
        head().long_segment = is_long ? range : layout::range{};
        place().next_segment = segment + (is_taken || is_long ? 1 : 0);
        place().ends_stretch = !is_in_stretch;
      }
      hw::sync_block();
      if (is_last_turn) return;
      hw::mark<branch::sparse_segments>();
    }
  }

  PPRIM_DEVICE void sort_what_is_packed() const {
    const layout::range long_segment = head().long_segment;
    const int count = head().packed.held.items();
    if (count > 0) {
      sort_packed(count);
    } else if (long_segment.size() > 0) {
      hw::sync_block();  // the bucket sorter overwrites the header
      sort_long(long_segment);
    }
  }

  PPRIM_DEVICE void sort_packed(int count) const {
    hw::mark<branch::packed_segments>();
    const auto& packed = head().packed;
    sorter block(codec, room, header_end);
    const auto from_first = home + packed.first;
    // Mostly the segments follow each other, and no item has to be looked up.
    const u32 skipped = packed.skipped_before(count - 1);
    const auto held =
        skipped == 0
            ? block.fill_groups(count, from_first, packed)
            : block.fill(count, [&](int item) { return from_first.get(packed.skipped_before(item) + item); });
    if (hw::thread_index() == threads - 1 && !place().ends_stretch) {
      const std::size_t next = packed.first + skipped + count;
      const std::size_t end = path.position_at(place().stretch_end, place().next_segment);
      (home + next).prefetch_items(count_from(next, end, count));
    }
    block.sort(held, packed, [&, write = writer(from_first)](u32 rank, u32 item, const auto& own) {
      write(skipped == 0 ? rank : packed.skipped_before(item) + rank, item, own);
    });
  }
};

}  // namespace sort
PPRIM_END_DETAIL
