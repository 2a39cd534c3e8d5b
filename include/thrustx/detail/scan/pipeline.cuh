// The scan kernel.
//
// A block draws tiles by ticket into a ring in shared memory. It digests a tile as soon as that lands, and
// posts the carry. It stores the tile only after it has digested the next one, and by then the carries before
// it have long been posted. What digesting and storing mean is up to a job:
//
//   item, carry          what a tile holds, and what is carried from tile to tile
//   op                   adds two sums
//   most_per_thread      the most items that a thread can digest
//   notes                words of shared memory for each slice
//   open()               all threads: returns the walk
//   request(tile)        one thread: may start loading
//   digest(slice)        each warp that has items: returns the slice's carry in the last lane
//   store(slice, carry)  each such warp, with the carry of all items before
//   reports_total        whether one thread gets report(carry of all items), after all blocks have opened
//   can_be_short         whether `short_scan` takes few items; picked here, where the length is known
#pragma once

#include <thrustx/detail/gpu/device.hpp>
#include <thrustx/detail/scan/board.cuh>
#include <thrustx/detail/scan/short_scan.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

template <class Job>
struct pipeline {
  using item = typename Job::item;
  using carry = typename Job::carry;
  static constexpr int threads = tuning::threads<item>;
  static constexpr int min_blocks = sizeof(item) <= 16 ? tuning::blocks_per_multiprocessor : 1;
  static constexpr int warps = threads / warp_size;
  static constexpr int stages = tuning::stages;
  using reader = board_reader<carry, warps>;

  // The stages' items follow this in shared memory.
  struct alignas(128) ledger {
    carry slice_carries[stages][warps];
    carry groups[reader::groups_per_round];
    hw::copy_barrier landed[stages];
    u32 tickets[stages];
    u32 notes[stages][warps][Job::notes];
  };

  Job job;
  tiling<item, threads> shape;
  std::size_t most_short_items;
  struct {
    std::size_t length;
    tile_cut cut;
  } expected;  // spares the divisions where the host knows the length
  board<carry> posted;
  u32* next_ticket;  // null if the call has one block and at most one tile

  static tiling<item, threads> shape_on(const device_info& device) {
    constexpr std::size_t overhead = sizeof(ledger) + 1024 + stages * 256;  // CUDA keeps 1 KiB of each block
    const auto stage_within = [](std::size_t bytes) { return (max(bytes, overhead) - overhead) / stages; };
    const std::size_t shared_out =
        stage_within(device.shared_per_multiprocessor / tuning::blocks_per_multiprocessor);
    const std::size_t wanted = min<std::size_t>(shared_out, threads * tuning::most_bytes_per_thread);
    const std::size_t fewest =
        (divide_up(tuning::fewest_items_per_tile, threads) | 1) * threads * sizeof(item);
    return {min(max(wanted, fewest), stage_within(device.shared_per_block)), Job::most_per_thread,
            device.multiprocessors};
  }

  static constexpr int short_tile = threads * tuning::short_items_per_thread;

  static std::size_t most_short_items_on(const device_info& device) {
    return Job::can_be_short
               ? min(device.multiprocessors * tuning::short_tiles_per_multiprocessor(Job::carry::may_cut),
                     threads) *
                     short_tile
               : 0;
  }

  /// Where it is as fast, a lone tile of the ring has the advantage that it needs no scratch.
  PPRIM_HOST_DEVICE static bool is_short(std::size_t length, std::size_t most_short,
                                         const tiling<item, threads>& shape) {
    if constexpr (Job::can_be_short) {
      const std::size_t lone =
          Job::has_tails ? 0 : min(shape.largest_tile(), tuning::most_items_of_lone_tile);
      return length <= short_tile || (length <= most_short && length > lone);
    } else {
      return false;
    }
  }

  [[nodiscard]] std::size_t shared_bytes() const {
    return sizeof(ledger) +
           max<std::size_t>(stages * shape.stage_bytes(), Job::can_be_short ? short_tile * sizeof(item) : 0);
  }

  PPRIM_DEVICE void operator()() {
    const bool leads = hw::thread_index() == 0;
    const walk items = job.open();
    if constexpr (Job::reports_total) hw::sync_block();  // the report may overwrite the length

    if constexpr (Job::can_be_short) {
      if (is_short(items.length, most_short_items, shape))
        return short_scan<Job, threads>{job, items, posted, slice_carries(0), shared().groups, stage(0)}
            .run();
    }

    // Fill all stages but one.
    u32 newest = leads && next_ticket != nullptr ? hw::draw_ticket(next_ticket) : 0;
    const tile_cut cut = items.length == expected.length ? expected.cut : shape.cut_of(items.length);
    const int per_thread = cut.per_thread;
    const u32 tiles = cut.tiles;
    // With a block for each tile, a second ticket is past the end, and need not be drawn.
    const bool has_one_each = tiles <= static_cast<u32>(hw::grid_blocks());
    if (has_one_each && newest >= tiles) newest += tiles;
    const auto draw_next = [&] { return has_one_each ? newest + tiles : hw::draw_ticket(next_ticket); };
    if (leads) {
      for (int turn = 0; turn < stages && hw::has_bulk_copy(); ++turn)
        hw::init_copy_barrier(shared().landed + turn);
      for (int turn = 0; turn < stages - 1; ++turn) {
        if (turn > 0 && newest < tiles) newest = draw_next();
        shared().tickets[turn] = newest;
        if (newest < tiles) job.request(tile_at(items, per_thread, newest, turn));
      }
    }
    hw::sync_block();

    reader progress;
    u32 held = 0;
    for (u32 turn = 0;; ++turn) {
      const u32 ticket = shared().tickets[turn % stages];
      if (leads && newest < tiles) newest = draw_next();

      // Digest the tile that lands, and post its carry.
      if (ticket < tiles) {
        const slice landing = slice_at(items, per_thread, ticket, turn);
        if (landing.count > 0) {
          const carry total = job.digest(landing);
          if (lane_index() == warp_size - 1) slice_carries(turn)[warp_index()] = total;
        }
        hw::sync_block();
        // Nobody needs the last tile's carry, but for a report.
        if (landing.is_last() && (Job::reports_total || ticket + 1 < tiles))
          hand_on(ticket, join_slices(turn, warp_index() + 1));
      }

      // Store the tile before it.
      if (turn > 0) {
        const slice leaving = slice_at(items, per_thread, held, turn - 1);
        const carry in_tile = join_slices(turn - 1, leaving.count > 0 ? warp_index() : 0);
        const carry before = held == 0 ? carry{} : progress.before(held, posted, job.op, shared().groups);
        if (leaving.count > 0) job.store(leaving, scan::join(job.op, before, in_tile));
      }
      if (ticket >= tiles) return leave(ticket, tiles, progress);
      held = ticket;

      // Refill its stage.
      const u32 refill = turn + stages - 1;
      if (leads) shared().tickets[refill % stages] = newest;
      hw::sync_block();
      if (leads && newest < tiles) job.request(tile_at(items, per_thread, newest, refill));
    }
  }

 private:
  PPRIM_DEVICE static ledger& shared() { return *reinterpret_cast<ledger*>(hw::shared_memory()); }
  PPRIM_DEVICE static carry* slice_carries(u32 turn) { return shared().slice_carries[turn % stages]; }

  [[nodiscard]] PPRIM_DEVICE std::byte* stage(u32 turn) const {
    return hw::shared_memory() + sizeof(ledger) + turn % stages * shape.stage_bytes();
  }

  PPRIM_DEVICE carry join_slices(u32 turn, int count) {
    return join_all<warps>(job.op, carry{}, slice_carries(turn), count);
  }

  // For one warp. A lone tile has no board, and reports at once.
  PPRIM_DEVICE void hand_on(u32 ticket, const carry& total) {
    if (lane_index() != 0) return;
    if constexpr (Job::reports_total) {
      if (next_ticket == nullptr) return job.report(total);
    }
    posted.post(ticket, total);
  }

  [[nodiscard]] PPRIM_DEVICE tile tile_at(const walk& items, int per_thread, u32 ticket, u32 turn) const {
    const std::size_t first = std::size_t{ticket} * (per_thread * threads);
    return {items,
            first,
            count_from(first, items.length, per_thread * threads),
            stage(turn),
            shared().landed + turn % stages,
            turn / stages};
  }

  [[nodiscard]] PPRIM_DEVICE slice slice_at(const walk& items, int per_thread, u32 ticket, u32 turn) const {
    const tile whole = tile_at(items, per_thread, ticket, turn);
    const int offset = warp_index() * per_thread * warp_size;
    return {whole, offset, clamp(whole.count - offset, 0, per_thread * warp_size), per_thread,
            shared().notes[turn % stages][warp_index()]};
  }

  // Each block draws exactly one ticket past the tiles. The block with the last of them clears up.
  PPRIM_DEVICE void leave(u32 ticket, u32 tiles, [[maybe_unused]] reader& progress) {
    if (ticket != tiles + hw::grid_blocks() - 1) return;
    if (hw::thread_index() == 0 && next_ticket != nullptr) hw::post(next_ticket, 0U);
    if constexpr (Job::reports_total) {
      if (next_ticket == nullptr && tiles > 0) return;
      hw::sync_block();
      const carry total = tiles == 0 ? carry{} : progress.before(tiles, posted, job.op, shared().groups);
      if (hw::thread_index() == 0) job.report(total);
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
