// The scan kernel: a single-pass chained scan, after Merrill and Garland, "Single-pass Parallel Prefix Scan
// with Decoupled Look-back" (2016). It departs from the paper in two ways. Tiles post their aggregates only,
// never a prefix (see look_back.cuh). And blocks are persistent, and put the look-back off by a turn.
//
// A block draws tiles by ticket into a ring in shared memory. It scans a tile as soon as that lands, and
// posts the carry. It stores the tile only after it has scanned the next one, and by then the carries before
// it have long been posted. What scanning and storing mean is up to a job (see job.cuh).
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/scan/job.cuh>
#include <thrustx/detail/scan/look_back.cuh>
#include <thrustx/detail/scan/short_scan.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

template <class Job>
struct chained_scan_kernel {
  using carry = typename Job::carry;
  using staged = typename Job::staged;
  static constexpr int threads = tuning::threads_for(staged::bytes, Job::is_wide);
  static constexpr int blocks_per_multiprocessor =
      tuning::blocks_for(carry::counts, Job::is_wide, staged::bytes);
  static constexpr int min_blocks =
      staged::widest <= tuning::largest_register_item_bytes ? blocks_per_multiprocessor : 1;
  static constexpr int warps = threads / warp_size;
  static constexpr int stages = tuning::stages;
  using tiling = scan::tiling<staged, threads>;
  using look_back = scan::look_back<carry, warps>;

  // The stages follow this in shared memory, and then the warps' lists.
  struct temp_storage {
    carry warp_carries[stages][warps];
    carry groups[look_back::groups_per_round];
    hw::copy_barrier landed[stages][staged::count];
    u32 tickets[stages];
    u32 warp_words[stages][warps][Job::warp_words];
  };
  static constexpr std::size_t stages_at = round_up(sizeof(temp_storage), tiling::stage_alignment);
  static constexpr std::size_t list_bytes_per_item = Job::has_list ? sizeof(u16) : 0;

  enum counter { next_ticket, stored_tiles, blocks_done };  // the last two for a second pass
  static constexpr int counters_needed = Job::has_second_pass ? 3 : 1;

  Job job;
  tiling shape;
  std::size_t most_short_items;
  struct {
    std::size_t length;
    tile_split split;
  } expected;  // spares the divisions where the host knows the length
  tile_status<carry> status;
  u32* counters;  // null if the call has one block and at most one tile

  static tiling shape_on(const device_info& device, std::size_t most_items) {
    constexpr std::size_t overhead =
        stages_at + tuning::reserved_shared_bytes +
        stages * (round_up(tiling::stage_padding, tiling::stage_alignment) + tiling::stage_alignment);
    const auto stage_within = [](std::size_t bytes) {
      return (max(bytes, overhead) - overhead) * staged::bytes /
             (stages * staged::bytes + list_bytes_per_item);
    };
    const std::size_t shared_out = stage_within(device.shared_per_multiprocessor / blocks_per_multiprocessor);
    const std::size_t wanted = carry::counts || Job::is_wide
                                   ? shared_out
                                   : min<std::size_t>(shared_out, threads * tuning::most_bytes_per_thread);
    const std::size_t fewest =
        (divide_up(tuning::fewest_items_per_tile, threads) | 1) * threads * staged::bytes;
    const std::size_t most =
        most_items <= small_call_items ? shared_beside_neighbour(device) : device.shared_per_block;
    return {min(max(wanted, fewest), stage_within(most)), Job::most_per_thread, device.multiprocessors};
  }

  static constexpr int short_tile = threads * thread_tile::size;

  static std::size_t most_short_items_on(const device_info& device) {
    const int tiles = device.multiprocessors * tuning::short_tiles_per_multiprocessor(carry::may_cut);
    return Job::can_be_short ? static_cast<std::size_t>(min(tiles, threads) * short_tile) : 0;
  }

  /// Where it is as fast, a lone tile of the ring has the advantage that it needs no scratch.
  PPRIM_HOST_DEVICE static bool is_short(std::size_t length, std::size_t most_short, const tiling& shape) {
    const auto lone = static_cast<std::size_t>(
        carry::may_cut ? 0 : min(shape.largest_tile(), tuning::most_items_of_lone_tile));
    return Job::can_be_short && (length <= short_tile || (length <= most_short && length > lone));
  }

  [[nodiscard]] std::size_t shared_bytes() const {
    const std::size_t ring = static_cast<std::size_t>(stages * shape.stage_bytes()) +
                             static_cast<std::size_t>(shape.largest_tile()) * list_bytes_per_item;
    return stages_at + max<std::size_t>(ring, Job::can_be_short ? short_tile * staged::bytes : 0);
  }

  PPRIM_DEVICE void operator()() {
    const bool leads = hw::thread_index() == 0;
    const traversal items = job.open();
    if constexpr (reports_last) {
      hw::sync_block();
      if (leads) hw::fence();
    }

    if constexpr (Job::can_be_short) {
      if (is_short(items.length, most_short_items, shape)) {
        return short_scan<Job, threads>{
            job, items, status, counters, shared().tickets, warp_carries(0), shared().groups, stage(0)}
            .run();
      }
    }

    // Fill all stages but one.
    u32 newest = leads && counters != nullptr ? hw::draw_ticket(counters + next_ticket) : 0;
    const tile_split split = items.length == expected.length ? expected.split : shape.split(items.length);
    const int per_thread = split.per_thread;
    const u32 tiles = split.tiles;
    PPRIM_ASSERT(per_thread * threads <= shape.largest_tile() && (counters != nullptr || tiles <= 1));
    // With a block for each tile, a second ticket is past the end, and need not be drawn. But a second pass
    // waits for all tiles, and must know that running blocks hold them.
    const bool has_one_each = !Job::has_second_pass && tiles <= static_cast<u32>(hw::grid_blocks());
    if (has_one_each && newest >= tiles) newest += tiles;
    const auto draw_next = [&] {
      return has_one_each ? newest + tiles : hw::draw_ticket(counters + next_ticket);
    };
    if (leads) {
      for (int turn = 0; turn < stages && hw::has_bulk_copy(); ++turn) {
        for (hw::copy_barrier& barrier : shared().landed[turn]) hw::init_copy_barrier(&barrier);
      }
      for (int turn = 0; turn < stages - 1; ++turn) {
        if (turn > 0 && newest < tiles) newest = draw_next();
        shared().tickets[turn] = newest;
        if (newest < tiles) job.request(tile_at(items, per_thread, newest, turn));
      }
    }
    hw::sync_block();

    look_back progress;
    u32 held = 0;
    for (u32 turn = 0;; ++turn) {
      const u32 ticket = shared().tickets[turn % stages];
      if (leads && newest < tiles) newest = draw_next();

      // Scan the tile that lands, and post its carry.
      if (ticket < tiles) {
        const warp_tile landing = warp_tile_at(items, per_thread, ticket, turn);
        if (landing.count > 0) {
          const carry total = job.scan(landing);
          if (lane_index() == warp_size - 1) detail::construct(warp_carries(turn) + warp_index(), total);
        }
        hw::sync_block();
        // Only `leave` can need the last tile's carry.
        if (landing.ends_tile() && (ticket + 1 < tiles || leaves_with_total())) {
          const carry total = join_warps(turn, warp_index() + 1);
          if (lane_index() == 0) status.post(ticket, total);
        }
      }

      // Store the tile before it.
      if (turn > 0) {
        const warp_tile leaving = warp_tile_at(items, per_thread, held, turn - 1);
        const carry in_tile = join_warps(turn - 1, leaving.count > 0 ? warp_index() : 0);
        const auto first_round = progress.look(held, status);
        // A job that counts may store little, and must keep the memory busy meanwhile.
        if constexpr (carry::counts) {
          if (leads && newest < tiles) job.prefetch(tile_at(items, per_thread, newest, turn));
        }
        const carry before =
            held == 0 ? carry() : progress.before(held, status, job.op, shared().groups, first_round);
        if (leaving.count > 0) store(leaving, scan::join(job.op, before, in_tile), turn - 1);
      }
      if (ticket >= tiles) return leave(ticket, tiles, turn, progress);
      held = ticket;

      // Refill its stage.
      const u32 refill = turn + stages - 1;
      if (leads) shared().tickets[refill % stages] = newest;
      hw::sync_block();
      if (leads && newest < tiles) job.request(tile_at(items, per_thread, newest, refill));
    }
  }

 private:
  // A count may overwrite a length on the device, so it waits until all blocks have read that.
  static constexpr bool reports_last = carry::counts && !Job::knows_length;

  [[nodiscard]] PPRIM_DEVICE bool leaves_with_total() const {
    return Job::has_second_pass || (reports_last && counters != nullptr);
  }

  PPRIM_DEVICE static temp_storage& shared() { return *reinterpret_cast<temp_storage*>(hw::shared_memory()); }
  PPRIM_DEVICE static carry* warp_carries(u32 turn) { return shared().warp_carries[turn % stages]; }

  [[nodiscard]] PPRIM_DEVICE std::byte* stage(u32 turn) const {
    return hw::shared_memory() + stages_at + turn % stages * shape.stage_bytes();
  }

  PPRIM_DEVICE carry join_warps(u32 turn, int count) {
    return scan::join_all<warps>(job.op, carry(), warp_carries(turn), count);
  }

  [[nodiscard]] PPRIM_DEVICE tile tile_at(const traversal& items, int per_thread, u32 ticket,
                                          u32 turn) const {
    const std::size_t first = std::size_t{ticket} * (per_thread * threads);
    return {items,
            first,
            count_from(first, items.length, per_thread * threads),
            stage(turn),
            shared().landed[turn % stages],
            turn / stages};
  }

  [[nodiscard]] PPRIM_DEVICE warp_tile warp_tile_at(const traversal& items, int per_thread, u32 ticket,
                                                    u32 turn) const {
    const tile whole = tile_at(items, per_thread, ticket, turn);
    const int offset = warp_index() * per_thread * warp_size;
    return {
        whole,
        offset,
        clamp(whole.count - offset, 0, per_thread * warp_size),
        per_thread,
        shared().warp_words[turn % stages][warp_index()],
        Job::has_list ? reinterpret_cast<u16*>(stage(0) + stages * shape.stage_bytes()) + offset : nullptr};
  }

  PPRIM_DEVICE void store(const warp_tile& leaving, const carry& before, [[maybe_unused]] u32 turn) {
    if constexpr (carry::counts) {
      if (leaving.ends_all() && lane_index() == 0 && !leaves_with_total())
        job.report(before.count + warp_carries(turn)[warp_index()].count);
    }
    job.store(leaving, before);
  }

  // Each block draws exactly one ticket past the tiles. The block with the last of them clears up.
  PPRIM_DEVICE void leave(u32 ticket, u32 tiles, [[maybe_unused]] u32 stored,
                          [[maybe_unused]] look_back& progress) {
    const bool leads = hw::thread_index() == 0;
    const bool is_last = ticket == tiles + hw::grid_blocks() - 1;
    if (is_last && leads && counters != nullptr) hw::post(counters + next_ticket, 0U);
    if constexpr (carry::counts) {
      if (!Job::has_second_pass && !(is_last && (tiles == 0 || leaves_with_total()))) return;
      hw::sync_block();
      if constexpr (Job::has_second_pass) announce(counters + stored_tiles, stored);
      u64 count = 0;
      if constexpr (Job::has_second_pass || reports_last) {
        if (tiles > 0) count = progress.before(tiles, status, job.op, shared().groups).count;
      }
      if (is_last && leads) {
        hw::acquire_fence();
        job.report(count);
      }
      if constexpr (Job::has_second_pass) {
        await_count(counters + stored_tiles, tiles);
        job.template finish<threads>(count);
        if (leads && hw::draw_ticket(counters + blocks_done) + 1 == static_cast<u32>(hw::grid_blocks())) {
          hw::fence();
          hw::post(counters + stored_tiles, 0U);
          hw::post(counters + blocks_done, 0U);
        }
      }
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
