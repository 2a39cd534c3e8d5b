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

/// For a `running_sums` job that writes every item, and whose segments can tell of any item whether it is a
/// tail.
template <class Job, int Threads>
class short_scan {
  using sum = typename Job::sum;
  static constexpr int rows = tuning::short_rows;
  static constexpr int warps = Threads / warp_size;

 public:
  static constexpr int tile_items = Threads * rows;

  /// `slices` and `groups` are shared memory for a carry for each warp.
  PPRIM_DEVICE static void run(Job& job, const walk& items, const board<sum>& posted, carry<sum>* slices,
                               carry<sum>* groups) {
    hw::mark("scan.short");
    const auto own = static_cast<u32>(hw::block_index());
    if (own * tile_items >= items.length) return;
    bool is_helping = false;
    for (u32 tile = own;; hw::sync_block()) {
      const bool is_again = is_helping && tile == own;
      const bool gave_up = !scan_tile(job, items, {tile, !is_again && items.length > tile_items, is_helping},
                                      posted, slices, groups);
      if (tile == own && !gave_up) return;
      hw::mark("scan.short.helps");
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

  // Returns false if it gave up waiting.
  PPRIM_DEVICE static bool scan_tile(Job& job, const walk& items, attempt turn, const board<sum>& posted,
                                     carry<sum>* slices, carry<sum>* groups) {
    const u32 tile = turn.tile;
    const bool is_taken = turn.claims && hw::thread_index() == 0 && !posted.claim(tile);
    const int length = static_cast<int>(items.length);
    const int first = static_cast<int>(tile) * tile_items + warp_index() * rows * warp_size + lane_index();
    const auto index_in = [&](int row) { return first + row * warp_size; };

    // Load. If another block has taken the tile, it may have overwritten it too: only plain loads may go
    // ahead of the claim, and none of the caller's code. The same holds for the next tile, once this one has
    // posted.
    if (!Job::loads_plainly && hw::sync_block_any(is_taken)) return true;
    const int tile_end = static_cast<int>(tile + 1) * tile_items;
    const int last_tested = lesser(length, tile_end + (turn.claims ? 1 : 0)) - 2;
    const bool tests = last_tested >= tile_end - tile_items;
    sum through[rows];
    decltype(job.segments.evidence(0)) evidence[rows] = {};
    PPRIM_UNROLL()
    for (int row = 0; row < rows; ++row) {
      through[row] =
          static_cast<sum>(detail::read(job.input.in, items.position(lesser(index_in(row), length - 1))));
      if (tests) evidence[row] = job.segments.evidence(items.position(lesser(index_in(row), last_tested)));
    }
    if (Job::loads_plainly && hw::sync_block_any(is_taken)) return true;

    // Scan each row by itself. A lane's sum reaches back to the nearest tail.
    u32 tails[rows] = {};
    carry<sum> before_row[rows + 1];
    PPRIM_UNROLL()
    for (int row = 0; row < rows; ++row) {
      if constexpr (Job::has_tails) tails[row] = hw::ballot(tests && job.segments.is_tail(evidence[row]));
      const int reach = index_in(row) < length ? lane_index() - bit_length(tails[row] & lanes_below()) : 0;
      through[row] = sum_back(job.op, through[row], reach);
      // Only rows that are whole have any after them.
      const u32 state =
          (tails[row] != 0 ? carry<sum>::cut : 0) | (tails[row] >> 31 == 0 ? carry<sum>::filled : 0);
      const bool is_whole = index_in(row + 1) - lane_index() < length;
      before_row[row + 1] = scan::join(job.op, before_row[row],
                                       {detail::shuffle(through[row], warp_size - 1), is_whole ? state : 0});
    }
    if (lane_index() == 0) slices[warp_index()] = before_row[rows];
    hw::sync_block();

    // Post the tile's carry, and join those before it.
    const carry<sum> in_tile = join_all(job.op, carry<sum>{}, slices, warp_index());
    if (turn.claims && hw::thread_index() == Threads - 1 && index_in(rows) - lane_index() < length)
      posted.post(tile, scan::join(job.op, in_tile, before_row[rows]));
    if (tile > 0 && !join_groups(job, turn, posted, groups)) return false;
    const carry<sum> before = scan::join(
        job.op, join_all(job.op, carry<sum>{}, groups, static_cast<int>(divide_up(tile, warp_size))),
        in_tile);

    // Store.
    PPRIM_UNROLL()
    for (int row = 0; row < rows; ++row) {
      const sum previous = detail::shuffle_up(through[row], 1);
      if (index_in(row) >= length) continue;
      const u32 tails_before = tails[row] & lanes_below();
      const bool leads = bit_length(tails_before) == lane_index();  // its row or its segment
      const carry<sum> own{job.seed.exclusive ? previous : through[row],
                           job.seed.exclusive && leads ? 0 : carry<sum>::filled};
      const carry<sum> earlier =
          tails_before != 0 ? carry<sum>{} : scan::join(job.op, before, before_row[row]);
      job.writer.out[items.position(index_in(row))] = scan::join(job.op, job.with_init(earlier), own).sum;
    }
    return true;
  }

  // There are no more tiles than threads.
  PPRIM_DEVICE static bool join_groups(Job& job, attempt turn, const board<sum>& posted, carry<sum>* groups) {
    const auto own = static_cast<u32>(hw::thread_index());
    bool is_missing = false;
    if (own - lane_index() < turn.tile) {
      carry<sum> of_tile;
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
};

}  // namespace scan
PPRIM_END_DETAIL
