// All passes over all big segments, in one launch. A ticket stands for one tile in one step. A tile learns
// where its digits go by looking back at the tiles before it, until one has posted its running total.
#pragma once

#include <thrustx/detail/sort/big_segments.cuh>
#include <thrustx/detail/sort/tile_pass.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// One digit's word of one tile: a count, whether it includes all before, and the parity of the pass. A pass
/// overwrites every word of the pass before, so the words are cleared only once.
template <class Word>
struct count_chain {
  static constexpr Word odd_pass = Word{1} << (8 * sizeof(Word) - 1);
  static constexpr Word running = odd_pass >> 1;
  static constexpr int window = sizeof(Word) == sizeof(u32) ? tuning::look_back_tiles : 2;

  Word* own;
  Word tag;

  PPRIM_DEVICE count_chain(const tile_counts& counts, u32 tile, u32 pass)
      : own(static_cast<Word*>(counts.words) + std::size_t{tile} * digit_values + hw::thread_index()),
        tag(pass % 2 == 0 ? odd_pass : 0) {}

  PPRIM_DEVICE void post_count(u32 count) const { hw::post(own, tag | count); }
  PPRIM_DEVICE void post_running(u64 total) const { hw::post(own, static_cast<Word>(tag | running | total)); }

  /// The total over the `tiles` before this one. The first of them only ever posts a running total.
  [[nodiscard]] PPRIM_DEVICE Word look_back(int tiles) const {
    Word total = 0;
    for (const Word* nearest = own - digit_values;; nearest -= window * digit_values, tiles -= window) {
      Word seen[window];
      PPRIM_UNROLL()
      for (int i = 0; i < window; ++i) seen[i] = i < tiles ? hw::peek(nearest - i * digit_values) : 0;
      PPRIM_UNROLL()
      for (int i = 0; i < window; ++i) {
        while ((seen[i] & odd_pass) != tag) {
          hw::spin();
          seen[i] = hw::peek(nearest - i * digit_values);
        }
        total += seen[i] & (running - 1);
        if ((seen[i] & running) != 0) return total;
      }
    }
  }
};

template <class Types>
struct passes_kernel {
  static constexpr int threads = tuning::pass_threads;
  static constexpr int min_blocks = tuning::pass_blocks;

  template <bool Roomy>
  using tile = tile_pass<Types, threads, tuning::pass_items(Types::key_bytes, Types::value_bytes, Roomy)>;

  // A run is a block's consecutive tiles in one step of one segment. What it needs lies here, not in
  // registers.
  struct alignas(16) header {
    pairs<Types> from;
    pairs<Types> to;
    std::size_t length;
    u32* passed_tiles;
    u32 first_ticket;
    u32 first_tile;
    u32 tiles;
    u32 step;
    digit_picker<typename Types::codec> pick;
    u32 tickets[2];
    u64 warp_totals[threads / warp_size];
    u64 digit_starts[digit_values];  // for the segment's first tile
  };

  big_segments list;
  two_sides<Types> sides;
  typename Types::codec codec;
  tile_counts counts;

  static int tile_items(bool roomy) { return roomy ? tile<true>::tile_items : tile<false>::tile_items; }
  static std::size_t shared_bytes(bool roomy) {
    return sizeof(header) + (roomy ? sizeof(tile<true>) : sizeof(tile<false>));
  }

  PPRIM_DEVICE void operator()() const {
    if (list.head->steps_taken == 0) return;
    ticket_taker tickets(&list.head->next_ticket, head().tickets);
    tickets.draw();
    for (u32 ticket = tickets.take(); ticket < list.tiles() * bit_length(list.head->steps_taken);) {
      const action what = begin_run(ticket);
      if (what == action::pass) {
        u32 done = 0;
        for (; ticket - head().first_ticket < head().tiles; ticket = tickets.take(), ++done) {
          if (hw::has_bulk_copy()) {
            pass_tile<tile<true>>(ticket - head().first_ticket, tickets);
          } else {
            pass_tile<tile<false>>(ticket - head().first_ticket, tickets);
          }
        }
        announce(head().passed_tiles, done);
      } else {
        for (; ticket - head().first_ticket < head().tiles; ticket = tickets.take()) {
          tickets.draw();
          if (what == action::copy) copy_tile(ticket - head().first_ticket);
        }
      }
      hw::sync_block();
    }
  }

 private:
  enum class action { pass, copy, skip };

  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  struct chained_places {
    tile_counts counts;
    u32 tile;  // within the segment

    template <class Use>
    PPRIM_DEVICE auto with_chain(Use use) const {
      const u32 listed = head().first_tile + tile;
      return counts.is_wide ? use(count_chain<u64>(counts, listed, head().step))
                            : use(count_chain<u32>(counts, listed, head().step));
    }

    PPRIM_DEVICE void counted(u32 count) const {
      with_chain([&](const auto& chain) {
        tile == 0 ? chain.post_running(head().digit_starts[hw::thread_index()] + count)
                  : chain.post_count(count);
      });
    }

    [[nodiscard]] PPRIM_DEVICE u64 start(u32 count) const {
      if (tile == 0) return head().digit_starts[hw::thread_index()];
      return with_chain([&](const auto& chain) {
        const u64 before = chain.look_back(static_cast<int>(tile));
        chain.post_running(before + count);
        return before;
      });
    }
  };

  // Waits until the segment is ready for the ticket's step.
  [[nodiscard]] PPRIM_DEVICE action begin_run(u32 ticket) const {
    const u32 step = ticket / list.tiles();
    const u32 entry = list.entry_of(ticket % list.tiles());
    big_segment& segment = list.entries[entry];
    const u32 first_ticket = step * list.tiles() + segment.first_tile;
    const action what = step < segment.plan.passes                      ? action::pass
                        : step < static_cast<u32>(segment.plan.steps()) ? action::copy
                                                                        : action::skip;
    const int digit = greater(segment.plan.passes - 1 - static_cast<int>(step), 0);
    if (what == action::pass && ticket == first_ticket) {
      const bool has_digit = hw::thread_index() < digit_values;
      const u64 count = has_digit ? list.histogram(entry, digit)[hw::thread_index()] : 0;
      const u64 start = block_sums<threads>(count, head().warp_totals).before;
      if (has_digit) head().digit_starts[hw::thread_index()] = start;
    }
    if (hw::thread_index() == 0) {
      head().from = sides[segment.side + step] + segment.begin;
      head().to = sides[segment.side + step + 1] + segment.begin;
      head().length = segment.length;
      head().passed_tiles = &segment.passed_tiles;
      head().first_ticket = first_ticket;
      head().first_tile = segment.first_tile;
      head().tiles = segment.tiles;
      head().step = step;
      head().pick = digit_picker<typename Types::codec>::at(codec, segment.plan.shifts[digit]);
    }
    await_count(&segment.passed_tiles, what == action::skip ? 0 : step * segment.tiles);
    return what;
  }

  template <class Tile>
  PPRIM_DEVICE void pass_tile(u32 tile, ticket_taker& tickets) const {
    hw::mark("sort.pass");
    const std::size_t first = std::size_t{tile} * Tile::tile_items;
    const int count = count_from(first, head().length, Tile::tile_items);
    if (hw::thread_index() == threads - 1) {
#if LAB_AHEAD
      const std::size_t ahead =
          first + (hw::grid_blocks() / tuning::prefetch_grid_divisor + 1) * Tile::tile_items;
      prefetch(head().from.keys + ahead, count_from(ahead, head().length, Tile::tile_items));
#endif
      if constexpr (Types::has_values) prefetch(head().from.values + first, count);
    }
    Tile& shared = *shared_at<Tile>(sizeof(header));
    chained_places places{counts, tile};
    shared.order(in_global(head().from) + first, count, typename Tile::picker(head().pick), places);
    tickets.draw();
    shared.write(in_global(head().to), count, typename Tile::picker(head().pick), !counts.is_wide);
  }

  // A pointer that has been through shared memory might point anywhere, which would slow every access.
  PPRIM_DEVICE static pairs<Types> in_global(pairs<Types> arrays) {
    hw::assume_global(arrays.keys);
    if constexpr (Types::has_values) hw::assume_global(arrays.values);
    return arrays;
  }

  PPRIM_DEVICE void copy_tile(u32 tile) const {
    hw::mark("sort.copy_home");
    const std::size_t first = std::size_t{tile} * list.tile_items;
    copy_pairs<threads>(in_global(head().from) + first, in_global(head().to) + first,
                        count_from(first, head().length, list.tile_items));
  }
};

}  // namespace sort
PPRIM_END_DETAIL
