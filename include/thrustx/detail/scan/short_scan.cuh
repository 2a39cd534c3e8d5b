// Scans of few items, in registers. Their time is that of the longest chain of instructions, so a block takes
// one small tile, with no ring and no staging.
//
// Nor does it wait for a ticket. It loads the tile with its own index, and claims that meanwhile. If the
// carries before it are long in coming, their blocks may not have started, and it claims and scans their
// tiles itself.
#pragma once

#include <thrustx/detail/gpu/iterators.cuh>
#include <thrustx/detail/scan/board.cuh>
#include <thrustx/detail/scan/tile.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// For a `running_sums` job that writes every item, and whose segments can test any item for being a tail.
template <class Job, int Threads>
struct short_scan {
  using sum = typename Job::item;
  using carry = typename Job::carry;
  static constexpr int per_thread = tuning::short_items_per_thread;
  static constexpr int tile_items = Threads * per_thread;
  static constexpr int warps = Threads / warp_size;

  Job& job;
  const walk& items;
  const board<carry>& posted;
  // In shared memory.
  carry* slices;       // one for each warp
  carry* groups;       // the same
  std::byte* results;  // a tile's

  PPRIM_DEVICE void run() const {
    hw::mark<branch::short_scan>();
    const auto own = static_cast<u32>(hw::block_index());
    if (own * tile_items >= items.length) return;
    bool is_helping = false;
    for (u32 tile = own;; hw::sync_block()) {
      const bool is_again = is_helping && tile == own;
      const bool gave_up = !scan_tile({tile, !is_again && length() > tile_items, is_helping});
      if (tile == own && !gave_up) return;
      hw::mark<branch::short_scan_takes_over>();
      tile = is_helping ? tile + 1 : 0;
      is_helping = true;
    }
  }

 private:
  struct attempt {
    u32 tile;
    bool claims;      // and posts: not for a lone tile, nor for one that this block has posted before
    bool is_patient;  // once all tiles before are claimed, their carries are sure to come
  };

  /// A thread's consecutive items, aligned for the widest access that their size allows.
  static constexpr int run_bytes = sizeof(sum) * per_thread;
  struct alignas(min(run_bytes & -run_bytes, 16)) run_of_items {
    sum item[per_thread];
  };

  [[nodiscard]] PPRIM_DEVICE int length() const { return static_cast<int>(items.length); }

  // Returns false if it gave up waiting.
  [[nodiscard]] PPRIM_DEVICE bool scan_tile(attempt turn) const {
    const int tile_start = static_cast<int>(turn.tile) * tile_items;
    const int first = tile_start + hw::thread_index() * per_thread;
    const int count = length() - first;  // not clamped
    const bool warp_has_items = count + lane_index() * per_thread > 0;

    // Load. If another block has taken the tile, it may have overwritten it too: only plain loads may go
    // ahead of the claim, and none of the caller's code. So too for the next tile, once this one has posted.
    if (!Job::loads_plainly && !claim(turn)) return true;
    const int last_tested = min(length(), tile_start + tile_items + (turn.claims ? 1 : 0)) - 2;
    const bool tests = Job::has_tails && last_tested >= tile_start;
    run_of_items own;
    decltype(job.segments.evidence(0)) evidence[per_thread] = {};
    PPRIM_UNROLL()
    for (int i = 0; i < per_thread; ++i) {
      own.item[i] =
          static_cast<sum>(detail::read(job.input.in, items.position(min(first + i, length() - 1))));
      if (tests) evidence[i] = job.segments.evidence(items.position(min(first + i, last_tested)));
    }
    if (Job::loads_plainly && !claim(turn)) return true;

    // Scan the thread's items, then the warp's. Only threads that are whole have any after them.
    bool tails[per_thread] = {};
    carry mine{own.item[0], 0};
    PPRIM_UNROLL()
    for (int i = 0; i < per_thread; ++i) {
      if constexpr (Job::has_tails) tails[i] = tests && job.segments.is_tail(evidence[i]);
      if (i > 0 && i < count && !tails[i - 1]) own.item[i] = scan::add(job.op, own.item[i - 1], own.item[i]);
      mine = {own.item[i], tails[i] ? carry::cut : mine.state | carry::filled};
    }
    if (count < per_thread) mine.state = 0;
    const carry through = join_lanes(job.op, mine);
    if (lane_index() == warp_size - 1) slices[warp_index()] = through;
    const carry of_lane_before = detail::shuffle_up(through, 1);
    hw::sync_block();

    // Post the tile's carry, and join those before it.
    const carry in_tile = join_all<warps - 1>(job.op, carry{}, slices, warp_has_items ? warp_index() : 0);
    if (turn.claims && hw::thread_index() == Threads - 1 && count > per_thread)
      posted.post(turn.tile, scan::join(job.op, in_tile, through));
    carry before = scan::join(job.op, in_tile, lane_index() > 0 ? of_lane_before : carry{});
    if (turn.tile > 0) {
      if (!join_groups(turn)) return false;
      const auto group_count = static_cast<int>(divide_up(turn.tile, warp_size));
      before = scan::join(job.op, join_all<warps>(job.op, carry{}, groups, group_count), before);
    }
    store(first, own, tails, job.with_init(before));
    return true;
  }

  // Whether the tile is this block's.
  [[nodiscard]] PPRIM_DEVICE bool claim(attempt turn) const {
    return !hw::sync_block_any(turn.claims && hw::thread_index() == 0 && !posted.tiles().claim(turn.tile));
  }

  // There are no more tiles than threads.
  [[nodiscard]] PPRIM_DEVICE bool join_groups(attempt turn) const {
    const auto own = static_cast<u32>(hw::thread_index());
    bool is_missing = false;
    if (own - lane_index() < turn.tile) {
      carry of_tile;
      if (own < turn.tile) {
        auto seen = posted.look(own);
        for (int looks = 1; !posted.is_posted(seen) && looks < tuning::short_patience; ++looks)
          seen = posted.look(own);
        is_missing = !turn.is_patient && !posted.is_posted(seen);
        if (!is_missing) of_tile = posted.await(own, seen);
      }
      if (hw::ballot(is_missing) == 0) of_tile = join_lanes(job.op, of_tile);
      if (lane_index() == warp_size - 1) groups[warp_index()] = of_tile;
    }
    return !hw::sync_block_any(is_missing);
  }

  // `own` holds sums that reach back to the thread's first item, or to a tail.
  PPRIM_DEVICE void store(int first, run_of_items own, const bool (&tails)[per_thread], carry before) const {
    sum previous = before.sum;
    PPRIM_UNROLL()
    for (int i = 0; i < per_thread; ++i) {
      const bool adds = before.is_filled() && first + i < length();
      const sum through = adds ? scan::add(job.op, before.sum, own.item[i]) : own.item[i];
      own.item[i] = job.seed.exclusive ? previous : through;
      if (tails[i]) before = job.with_init({});
      previous = tails[i] ? before.sum : through;
    }

    // Through shared memory, so that the lanes write side by side.
    auto* const of_warp = reinterpret_cast<run_of_items*>(results) + warp_index() * warp_size;
    of_warp[lane_index()] = own;
    hw::sync_warp();
    PPRIM_UNROLL()
    for (int row = 0; row < per_thread; ++row) {
      const int item = row * warp_size + lane_index();
      const int index = first - lane_index() * per_thread + item;
      if (index < length()) job.writer.out[items.position(index)] = reinterpret_cast<sum*>(of_warp)[item];
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
