// Onesweep: all passes over all big segments, in one launch. A ticket stands for one tile in one step. A tile
// learns where its digits go by decoupled look-back: it adds up the counts of the tiles before it, until one
// has posted its running total.
#pragma once

#include <thrustx/detail/gpu/device.hpp>
#include <thrustx/detail/sort/block/tile_pass.cuh>
#include <thrustx/detail/sort/radix/big_segments.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// One digit's word of one tile: a count, whether it includes all before, and the parity of the pass. A pass
/// overwrites every word of the pass before, so the words are cleared only once.
template <class Word>
struct tile_status {
  static constexpr Word odd_pass = Word{1} << (8 * sizeof(Word) - 1);
  static constexpr Word running = odd_pass >> 1;
  static constexpr int window = sizeof(Word) == sizeof(u32) ? tuning::look_back_tiles : 2;

  Word* own;
  Word tag;

  PPRIM_DEVICE tile_status(const tile_statuses& statuses, u32 tile, u32 pass)
      : own(static_cast<Word*>(statuses.words) + std::size_t{tile} * digit_values + hw::thread_index()),
        tag(pass % 2 == 0 ? odd_pass : 0) {}

  PPRIM_DEVICE void post_count(u32 count) const { hw::post(own, tag | count); }
  PPRIM_DEVICE void post_running(u64 total) const {
    if constexpr (sizeof(Word) > sizeof(u32)) hw::mark<branch::wide_tile_status>();
    PPRIM_ASSERT(sizeof(Word) > sizeof(u32) || total <= tile_statuses::most_narrow_items());
    hw::post(own, static_cast<Word>(tag | running | total));
  }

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
struct onesweep_kernel {
  static constexpr int threads = tuning::pass_threads;
  static constexpr int min_blocks = 1;

  static constexpr int rows = tuning::pass_rows(Types::key_bytes, Types::value_bytes);
  using tile = tile_pass<Types, threads, rows, tuning::early_rows(Types::key_bytes, rows)>;

  // A run is a block's consecutive tiles in one step of one segment. Its state lies here, to spare registers.
  struct alignas(16) header {
    pairs<Types> from;
    pairs<Types> to;
    std::size_t length;
    u32* passed_tiles;
    u32 first_ticket;
    u32 first_tile;
    u32 step;
    digit_picker<typename Types::codec> pick;
    u32 tickets[2];
    u64 warp_totals[threads / warp_size];
    u64 digit_starts[digit_values];  // for the segment's first tile
  };

  big_segments list;
  double_buffer<Types> sides;
  typename Types::codec codec;
  tile_statuses statuses;

  static int largest_tile(const device_info& device) {
    return tile::capacity_within(min(device.shared_per_block, tuning::pass_shared_bytes) - sizeof(header));
  }

  /// Tiles shrink by up to half, so that the last wave of them fills the card too.
  static int tile_items_for(const device_info& device, std::size_t array_size) {
    const int largest = largest_tile(device);
    const std::size_t tiles = round_up(divide_up(array_size, largest), device.multiprocessors);
    return round_up(max(static_cast<int>(divide_up(array_size, tiles)), largest / 2), warp_size);
  }

  /// The most whole tiles of any array up to this size.
  static std::size_t most_tiles(const device_info& device, std::size_t array_size) {
    const std::size_t of_largest = divide_up(array_size, largest_tile(device));
    return min(2 * of_largest, of_largest + device.multiprocessors);
  }

  [[nodiscard]] std::size_t shared_bytes() const {
    return sizeof(header) + tile::shared_bytes(list.tile_items);
  }

  PPRIM_DEVICE void operator()() const {
    if (list.head->steps_taken == 0) return;
    ticket_taker tickets(&list.head->next_ticket, head().tickets);
    tickets.draw();
    for (u32 ticket = tickets.take(); ticket < list.tiles() * bit_length(list.head->steps_taken);) {
      const action what = begin_run(ticket);
      if (what == action::pass) {
        ticket = pass_tiles(ticket, tickets);
      } else {
        for (; items_of(ticket) > 0; ticket = tickets.take()) {
          tickets.draw();
          if (what == action::copy) copy_tile(ticket);
        }
      }
      hw::sync_block();
    }
  }

 private:
  enum class action { pass, copy, skip };

  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  template <class Use>
  PPRIM_DEVICE auto with_status(u32 tile, Use use) const {
    const u32 listed = head().first_tile + tile;
    return statuses.is_wide ? use(tile_status<u64>(statuses, listed, head().step))
                            : use(tile_status<u32>(statuses, listed, head().step));
  }

  // These two are for the thread of a digit. Tiles count from the segment's first.

  PPRIM_DEVICE void post_count(u32 tile, u32 count) const {
    with_status(tile, [&](const auto& status) {
      tile == 0 ? status.post_running(head().digit_starts[hw::thread_index()] + count)
                : status.post_count(count);
    });
  }

  [[nodiscard]] PPRIM_DEVICE u64 start_of(u32 tile, u32 count) const {
    if (tile == 0) return head().digit_starts[hw::thread_index()];
    return with_status(tile, [&](const auto& status) {
      const u64 before = status.look_back(static_cast<int>(tile));
      status.post_running(before + count);
      return before;
    });
  }

  // Waits until the segment is ready for the ticket's step.
  [[nodiscard]] PPRIM_DEVICE action begin_run(u32 ticket) const {
    const u32 step = ticket / list.tiles();
    const u32 entry = list.entry_of(ticket % list.tiles());
    big_segment& segment = list.entries[entry];
    const u32 first_ticket = step * list.tiles() + segment.first_tile;
    const action what = step < segment.plan.passes                      ? action::pass
                        : step < static_cast<u32>(segment.plan.steps()) ? action::copy
                                                                        : action::skip;
    const int digit = max(segment.plan.passes - 1 - static_cast<int>(step), 0);
    if (what == action::pass && ticket == first_ticket) {
      const bool has_digit = hw::thread_index() < digit_values;
      const u64 count = has_digit ? list.histogram(entry, digit)[hw::thread_index()] : 0;
      const u64 start = block_sums<threads>(count, head().warp_totals).before;
      if (has_digit) head().digit_starts[hw::thread_index()] = start;
    }
    if (hw::thread_index() == 0) {
      head().from = sides[segment.side + step] + segment.range.begin;
      head().to = sides[segment.side + step + 1] + segment.range.begin;
      head().length = segment.range.size();
      head().passed_tiles = &segment.passed_tiles;
      head().first_ticket = first_ticket;
      head().first_tile = segment.first_tile;

      head().step = step;
      head().pick =
          digit_picker<typename Types::codec>::at(codec, segment.plan.place_of<typename Types::codec>(digit));
    }
    await_count(&segment.passed_tiles, what == action::skip ? 0 : step * segment.tiles);
    return what;
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t first_item(u32 ticket) const {
    return std::size_t{ticket - head().first_ticket} * list.tile_items;
  }

  // None for a ticket past the run.
  [[nodiscard]] PPRIM_DEVICE int items_of(u32 ticket) const {
    return count_from(first_item(ticket), head().length, list.tile_items);
  }

  // Returns the first ticket past the run.
  PPRIM_DEVICE u32 pass_tiles(u32 ticket, ticket_taker& tickets) const {
    hw::mark<branch::onesweep_pass>();
    const tile pass(list.tile_items, sizeof(header));
    typename tile::held_keys keys;
    const auto load = [&] {
      tile::load(keys, in_global(head().from).keys + first_item(ticket), items_of(ticket), codec);
    };
    u32 done = 0;
    int staged_items = 0;
    for (load(); items_of(ticket) > 0; ++done) {
      const u32 own = ticket;
      const int items = items_of(own);
      auto ranks = pass.count(keys, items, typename tile::picker(head().pick),
                              [&](u32 count) { post_count(own - head().first_ticket, count); });
      tickets.draw();

      // The values come into the L2 cache during the ranking.
      if constexpr (Types::has_values) {
        if (hw::thread_index() == threads - 1) prefetch(head().from.values + first_item(own), items);
      }
      if (statuses.is_wide) pass.write(in_global(head().to), staged_items);
      pass.rank(keys, ranks, items, in_global(head().to), statuses.is_wide ? 0 : staged_items);
      ticket = tickets.take();
      // Beside values, the next keys would only hold those up.
      if (!Types::has_values && hw::thread_index() == 0)
        prefetch(head().from.keys + first_item(ticket), items_of(ticket));
      pass.stage(keys, ranks, in_global(head().from).values + first_item(own), items);
      staged_items = items;

      // By now the tiles before have long been counted, and the next keys hide the round trips.
      load();
      pass.place([&](u32 count) { return start_of(own - head().first_ticket, count); });
    }
    hw::sync_block();
    pass.write(in_global(head().to), staged_items);
    hw::sync_block();
    announce(head().passed_tiles, done);
    return ticket;
  }

  // A pointer that has been through shared memory might point anywhere, which would slow every access.
  PPRIM_DEVICE static pairs<Types> in_global(pairs<Types> arrays) {
    arrays.keys = hw::as_global(arrays.keys);
    if constexpr (Types::has_values) arrays.values = hw::as_global(arrays.values);
    return arrays;
  }

  PPRIM_DEVICE void copy_tile(u32 ticket) const {
    hw::mark<branch::copy_home>();
    copy_pairs<threads>(in_global(head().from) + first_item(ticket),
                        in_global(head().to) + first_item(ticket), items_of(ticket));
  }
};

}  // namespace sort
PPRIM_END_DETAIL
