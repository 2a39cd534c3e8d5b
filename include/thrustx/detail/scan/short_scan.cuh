// Scans of few items, in registers. Their time is that of the longest chain of instructions, so a block takes
// one small tile, with no ring and no staging.
//
// Where its loads are plain, it does not wait for a ticket either. It loads the tile with its own index, and
// claims that meanwhile. If the carries before it are long in coming, their blocks may not have started, and
// it claims and scans their tiles itself.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/scan/tile.cuh>
#include <thrustx/detail/scan/tile_status.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

template <class Job, int Threads>
struct short_scan {
  using carry = typename Job::carry;
  static constexpr int tile_items = Threads * thread_tile::size;
  static constexpr int warps = Threads / warp_size;

  Job& job;
  const traversal& items;
  const tile_status<carry>& status;
  u32* next_ticket;  // null for a lone block
  // In shared memory.
  u32* ticket;
  carry* warp_carries;
  carry* groups;        // one for each warp
  std::byte* exchange;  // a tile's items

  PPRIM_DEVICE void run() const {
    hw::mark<branch::short_scan>();
    PPRIM_ASSERT(items.length <= std::size_t{tile_items} * min(hw::grid_blocks(), Threads));
    const u32 own = Job::loads_plainly ? static_cast<u32>(hw::block_index()) : draw_ticket();
    if (own * tile_items >= items.length) return;
    bool is_helping = false;
    for (u32 tile = own;; hw::sync_block()) {
      const bool is_again = is_helping && tile == own;
      const bool gave_up =
          !scan_tile({tile, !is_again && length() > tile_items, is_helping || !Job::loads_plainly});
      if (!Job::loads_plainly || (tile == own && !gave_up)) return;
      hw::mark<branch::short_scan_takes_over>();
      tile = is_helping ? tile + 1 : 0;
      is_helping = true;
    }
  }

 private:
  struct attempt {
    u32 tile;
    bool posts;       // not for a lone tile, nor for one that this block has posted before
    bool is_patient;  // once running blocks hold all tiles before, their carries are sure to come
  };

  [[nodiscard]] PPRIM_DEVICE int length() const { return static_cast<int>(items.length); }

  // The caller's code may run only on a tile that is this block's, and only once.
  [[nodiscard]] PPRIM_DEVICE u32 draw_ticket() const {
    return next_ticket == nullptr ? 0 : draw_only_ticket(next_ticket, ticket);
  }

  // Returns false if it gave up waiting.
  [[nodiscard]] PPRIM_DEVICE bool scan_tile(attempt turn) const {
    const int tile_start = static_cast<int>(turn.tile) * tile_items;
    const int first = tile_start + hw::thread_index() * thread_tile::size;
    const int count = length() - first;  // not clamped
    const bool warp_has_items = count + lane_index() * thread_tile::size > 0;

    // Load. If another block has taken the tile, it may have overwritten it too, and the items are dropped
    // unseen. The next tile may be overwritten once this one has posted.
    const thread_tile mine{items, first, min(length(), tile_start + tile_items + (turn.posts ? 1 : 0)) - 2};
    auto own = job.load(mine);
    if (Job::loads_plainly && !claim(turn)) return true;

    // Scan the thread's items, then the warp's. Only threads that are whole have any after them.
    carry of_thread = job.scan(mine, own);
    if (count < thread_tile::size) of_thread.state = 0;
    const carry through = scan::join_lanes(job.op, of_thread);
    if (lane_index() == warp_size - 1) detail::construct(warp_carries + warp_index(), through);
    const carry of_lane_before = detail::shuffle_up(through, 1);
    hw::sync_block();

    // Post the tile's carry, and join those before it.
    const carry in_tile =
        scan::join_all<warps - 1>(job.op, carry(), warp_carries, warp_has_items ? warp_index() : 0);
    if (turn.posts && hw::thread_index() == Threads - 1 && count > thread_tile::size)
      status.post(turn.tile, scan::join(job.op, in_tile, through));
    carry before = scan::join(job.op, in_tile, lane_index() > 0 ? of_lane_before : carry());
    if (turn.tile > 0) {
      if (!join_groups(turn)) return false;
      const auto group_count = static_cast<int>(divide_up(turn.tile, warp_size));
      before = scan::join(job.op, scan::join_all<warps>(job.op, carry(), groups, group_count), before);
    }
    job.store(mine, own, before,
              exchange + warp_index() * (warp_size * thread_tile::size * Job::staged::bytes));
    return true;
  }

  // Whether the tile is this block's.
  [[nodiscard]] PPRIM_DEVICE bool claim(attempt turn) const {
    return !hw::sync_block_any(turn.posts && hw::thread_index() == 0 && !status.tiles().claim(turn.tile));
  }

  // There are no more tiles than threads.
  [[nodiscard]] PPRIM_DEVICE bool join_groups(attempt turn) const {
    const auto own = static_cast<u32>(hw::thread_index());
    bool is_missing = false;
    if (own - lane_index() < turn.tile) {
      carry of_tile;
      if (own < turn.tile) {
        auto seen = status.look(own);
        for (int looks = 1; !turn.is_patient && !status.is_posted(seen) && looks < tuning::short_patience;
             ++looks)
          seen = status.look(own);
        is_missing = !turn.is_patient && !status.is_posted(seen);
        if (!is_missing) of_tile = status.await(own, seen);
      }
      if (hw::ballot(is_missing) == 0) of_tile = scan::join_lanes(job.op, of_tile);
      if (lane_index() == warp_size - 1) detail::construct(groups + warp_index(), of_tile);
    }
    return !hw::sync_block_any(is_missing);
  }
};

}  // namespace scan
PPRIM_END_DETAIL
