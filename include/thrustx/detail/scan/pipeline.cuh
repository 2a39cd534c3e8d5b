// The scan kernel.
//
// A block draws tiles by ticket into a ring in shared memory. It digests a tile as soon as that lands, and
// posts the carry. It stores the tile only after it has digested the next one, and by then the carries before
// it have long been posted. What digesting and storing mean is up to a job:
//
//   item, sum            what a tile holds, and what is carried from tile to tile
//   op                   adds two sums
//   most_per_thread      the most items that a thread can digest
//   notes                words of shared memory for each slice
//   open()               all threads: returns the walk
//   request(tile)        one thread: may start loading
//   digest(slice)        each warp that has items: returns the slice's carry in the last lane
//   store(slice, carry)  each such warp, with the carry of all items before
//   reports_total        whether one thread gets report(carry of all items), after all blocks have opened
//   can_be_short         whether `short_scan` takes few items. The kernel picks it, as the length may be
//   known only here.
#pragma once

#include <thrustx/detail/gpu/device.hpp>
#include <thrustx/detail/scan/board.cuh>
#include <thrustx/detail/scan/short_scan.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

template <class Job>
struct pipeline {
  using item = typename Job::item;
  using sum = typename Job::sum;
  static constexpr int threads = tuning::threads<item>;
  static constexpr int min_blocks = sizeof(item) <= 16 ? tuning::blocks_per_multiprocessor : 1;
  static constexpr int warps = threads / warp_size;
  static constexpr int stages = tuning::stages;
  using reader = board_reader<sum, warps>;

  // The stages' items follow this in shared memory.
  struct alignas(128) ledger {
    carry<sum> slice_carries[stages][warps];
    carry<sum> groups[reader::groups_per_round];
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
  board<sum> posted;
  u32* next_ticket;  // null if the call has one block and at most one tile

  static tiling<item, threads> shape_on(const device_info& device) {
    constexpr std::size_t overhead = sizeof(ledger) + 1024 + stages * 256;  // CUDA keeps 1 KiB of each block
    const auto stage_within = [](std::size_t bytes) {
      return (greater(bytes, overhead) - overhead) / stages;
    };
    const std::size_t shared_out =
        stage_within(device.shared_per_multiprocessor / tuning::blocks_per_multiprocessor);
    const std::size_t wanted = lesser<std::size_t>(shared_out, threads * tuning::most_bytes_per_thread);
    const std::size_t fewest =
        (divide_up(tuning::fewest_items_per_tile, threads) | 1) * threads * sizeof(item);
    return {lesser(greater(wanted, fewest), stage_within(device.shared_per_block)), Job::most_per_thread,
            device.multiprocessors};
  }

  static constexpr int short_tile = threads * tuning::short_rows;

  static std::size_t most_short_items_on(const device_info& device) {
    return Job::can_be_short ? lesser(device.multiprocessors, threads) * short_tile : 0;
  }

  /// Without tails to find, one tile of the ring is about as fast as several short ones, and needs no
  /// scratch.
  PPRIM_HOST_DEVICE static bool is_short(std::size_t length, std::size_t most_short,
                                         const tiling<item, threads>& shape) {
    if constexpr (Job::can_be_short) {
      return length <= short_tile ||
             (length <= most_short &&
              (Job::has_tails || length > static_cast<std::size_t>(shape.largest_tile())));
    } else {
      return false;
    }
  }

  [[nodiscard]] std::size_t shared_bytes() const { return sizeof(ledger) + stages * shape.stage_bytes(); }

  PPRIM_DEVICE void operator()() {
    const bool leads = hw::thread_index() == 0;
    const walk items = job.open();
    if constexpr (Job::reports_total) hw::sync_block();  // the report may overwrite the length

    if constexpr (Job::can_be_short) {
      if (is_short(items.length, most_short_items, shape))
        return short_scan<Job, threads>::run(job, items, posted, slice_carries(0), shared().groups);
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
        const carry<sum> total = landing.count > 0 ? job.digest(landing) : carry<sum>{};
        if (lane_index() == warp_size - 1) slice_carries(turn)[warp_index()] = total;
        hw::sync_block();
        if (hw::thread_index() == threads - 1 && next_ticket != nullptr) {
          posted.post(ticket, join_all(job.op, carry<sum>{}, slice_carries(turn), warps));
        }
      }

      // Store the tile before it.
      if (turn > 0) {
        const carry<sum> in_tile = join_all(job.op, carry<sum>{}, slice_carries(turn - 1), warp_index());
        const carry<sum> before =
            held == 0 ? carry<sum>{} : progress.before(held, posted, job.op, shared().groups);
        const slice leaving = slice_at(items, per_thread, held, turn - 1);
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
  PPRIM_DEVICE static carry<sum>* slice_carries(u32 turn) { return shared().slice_carries[turn % stages]; }

  [[nodiscard]] PPRIM_DEVICE tile tile_at(const walk& items, int per_thread, u32 ticket, u32 turn) const {
    const std::size_t first = std::size_t{ticket} * (per_thread * threads);
    return {items,
            first,
            count_from(first, items.length, per_thread * threads),
            hw::shared_memory() + sizeof(ledger) + turn % stages * shape.stage_bytes(),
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
      hw::sync_block();
      const carry<sum> total = next_ticket != nullptr
                                   ? progress.before(tiles, posted, job.op, shared().groups)
                                   : join_all(job.op, carry<sum>{}, slice_carries(0), tiles == 0 ? 0 : warps);
      if (hw::thread_index() == 0) job.report(total);
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
