// The merge sort's kernel. It sorts each tile, and then makes its passes in two phases each: find the cuts,
// and merge the pieces between them. Tasks are drawn by ticket, so it needs only one resident block.
//
// With a comparator that is no strict weak order, the cuts may not fit together. The pass has then left its
// input as it was, so the segment gives up that pass and all later ones, and is brought home at the end.
#pragma once

#include <thrustx/detail/sort/block/block_merge_sort.cuh>
#include <thrustx/detail/sort/merge/partition.cuh>
#include <thrustx/detail/sort/merge/progress.cuh>
#include <thrustx/detail/sort/merge/tile_copy.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// `Blocks` is one of the kinds in tuning.cuh.
template <class Types, class Blocks>
struct merge_sort_kernel {
  static constexpr int threads = threads_for_callers_code(Blocks::threads);
  static constexpr int min_blocks = Blocks::per_multiprocessor;
  using sorter = block_merge_sort<Types, threads, typename Blocks::aim>;

  // The sorter follows this in shared memory.
  struct alignas(16) header {
    tile_pieces pieces;
    std::size_t target;  // where the tile goes
    u32 first_sample;    // that the tile holds
    int sampled_rank;    // where that lies in the tile
    u32 from_side;
    u32 to_side;
    u32 tickets[2];
    bool has_seen_giving_up;
  };

  merge_tiles tiles;
  compared_sides<Types> sides;
  typename Types::codec less;
  block_room room;
  // Scratch, which one tile does not need.
  merge_progress progress;
  typename Types::key*
      samples;    // copies of the keys that lie a stride apart, which keeps a search in the cache
  u64* cuts;      // for each tile and run: the run's items that go before the tile
  u32* given_up;  // for each segment: 0, or 1 more than the pass

  static std::size_t shared_bytes(const block_room& room) {
    return sizeof(header) + sorter::shared_bytes(room);
  }

  /// The items that so much shared memory holds.
  static int capacity_within(std::size_t bytes) {
    return sorter::room_within(bytes - sizeof(header), tuning::most_items_of_merged_tile).capacity;
  }

  PPRIM_DEVICE void operator()() const {
    const u32 all_tiles = tiles.count();
    if (all_tiles == 0) return;
    const bool is_alone = progress.counters == nullptr;
    ticket_taker tickets(progress.next_task(), head().tickets);
    const auto draw = [&] {
      if (!is_alone) tickets.draw();
    };
    draw();
    const u32 searches = min<u32>(all_tiles, hw::grid_blocks());
    const int passes = tiles.most_passes();
    if (hw::thread_index() == 0) head().has_seen_giving_up = false;

    u32 ticket = tickets.take();
    u32 first = 0;  // the phase's first ticket
    u32 finished = 0;
    for (int phase = 0; phase <= 2 * passes; ++phase) {
      const u32 end = first + (phase % 2 == 0 ? all_tiles : searches);
      bool is_troubled = false;
      if (ticket < end && phase > 0) {
        if (finished > 0) progress.announce(finished);
        finished = 0;
        is_troubled = progress.await(first);
      }
      for (; ticket < end; ticket = tickets.take(), ++finished) {
        if (phase % 2 != 0) {
          draw();
          search(ticket - first, searches, phase / 2, is_troubled);
          continue;
        }
        if (warp_index() == 0)
          phase == 0 ? list_first_run(ticket) : list_pieces(ticket - first, phase / 2 - 1, is_troubled);
        hw::sync_block();
        order_tile(phase == 0, draw);
        if (is_alone) return;
      }
      first = end;
    }

    if (head().has_seen_giving_up) {
      progress.announce(finished);
      finished = 0;
      if (progress.await(first)) bring_home(all_tiles);
    }
    progress.leave(finished);
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  // Whether the segment takes this pass.
  [[nodiscard]] PPRIM_DEVICE bool takes(const tile_place& place, int pass, bool is_troubled) const {
    const auto flag = is_troubled ? static_cast<int>(hw::peek(given_up + place.entry)) : 0;
    return pass < place.passes && (flag == 0 || flag > pass);
  }

  [[nodiscard]] PPRIM_DEVICE layout::range range_of(const tile_place& place) const {
    const std::size_t begin = place.segment.begin + std::size_t{place.index} * tiles.shape.tile_items;
    return {begin, min(begin + tiles.shape.tile_items, place.segment.end)};
  }

  // The warps share out the samples of one of `searches` equal parts of the tiles.
  PPRIM_DEVICE void search(u32 part, u32 searches, int pass, bool is_troubled) const {
    const merge_shape& shape = tiles.shape;
    const int samples_per_turn = warp_size >> shape.way_bits;
    const int turn_bits = shape.sample_bits + shape.way_bits - 5;
    const u32 per_part = divide_up(tiles.count(), searches);
    const u32 first = min(part * per_part, tiles.count());
    const u32 turns = min(per_part, tiles.count() - first) << turn_bits;
    PPRIM_UNROLL(1)
    for (u32 turn = warp_index(); turn < turns; turn += threads / warp_size) {
      const u32 tile = first + (turn >> turn_bits);
      const tile_place place = tiles.place_of(tile);
      if (!takes(place, pass, is_troubled)) continue;
      const run_group runs(shape, place, pass);
      const std::size_t first_tile = tile - runs.tile;
      sort::find_cuts(shape, runs, static_cast<int>(turn & low_bits(turn_bits)) * samples_per_turn,
                      samples + (first_tile << shape.sample_bits), sides, place.side_after(pass), less,
                      cuts + (first_tile << shape.way_bits));
    }
  }

  // These two are for one warp, and say what `order_tile` does.

  PPRIM_DEVICE void list_first_run(u32 tile) const {
    const tile_place place = tiles.place_of(tile);
    const layout::range range = range_of(place);
    if (lane_index() != 0) return;
    head().pieces.enter_one(range.begin, static_cast<int>(range.size()));
    head().first_sample = tile << tiles.shape.sample_bits;
    head().sampled_rank = 0;
    if (place.index == 0 && given_up != nullptr) given_up[place.entry] = 0;
    head().target = range.begin;
    head().from_side = 0;
    head().to_side = place.side_after(0);
  }

  PPRIM_DEVICE void list_pieces(u32 tile, int pass, bool is_troubled) const {
    const tile_place place = tiles.place_of(tile);
    if (lane_index() == 0 && is_troubled) head().has_seen_giving_up = true;
    if (!takes(place, pass, is_troubled)) return head().pieces.enter(0, 0);
    hw::mark<branch::multiway_merge>();

    const run_group runs(tiles.shape, place, pass);
    const int way = lane_index();
    const std::size_t length = runs.length_of(way);
    const u64* const own = cuts + (std::size_t{tile} << tiles.shape.way_bits) + way;
    const bool is_last = std::size_t{runs.tile + 1} * tiles.shape.tile_items >= runs.items;
    const std::size_t from = length == 0 || runs.tile == 0 ? 0 : own[0];
    const std::size_t to = length == 0 || is_last ? length : own[tiles.shape.ways()];

    const auto too_many = static_cast<u32>(room.capacity + 1);
    const u32 size =
        from <= to && to <= length ? static_cast<u32>(min<std::size_t>(to - from, too_many)) : too_many;
    const bool fits = hw::warp_add(size) < too_many;
    head().pieces.enter(runs.begin_of(way) + from, fits ? static_cast<int>(size) : 0);
    const std::size_t before = warp_sums(from);
    if (lane_index() != warp_size - 1) return;
    head().target = runs.begin + before;
    if (pass + 1 < place.passes) {
      const std::size_t sample = divide_up(before, tiles.shape.stride());
      head().first_sample = ((tile - runs.tile) << tiles.shape.sample_bits) + static_cast<u32>(sample);
      head().sampled_rank = static_cast<int>(sample * tiles.shape.stride() - before);
    } else {
      head().sampled_rank = room.capacity;
    }
    head().from_side = place.side_after(pass);
    head().to_side = place.side_after(pass + 1);
    if (fits) return;
    hw::mark<branch::broken_merge_pass>();
    hw::post(given_up + place.entry, pass + 1U);
    progress.announce_giving_up();
    head().has_seen_giving_up = true;
  }

  template <class Draw>
  PPRIM_DEVICE void order_tile(bool is_first_run, Draw draw) const {
    const tile_pieces& pieces = head().pieces;
    if (pieces.count == 0) return draw();
    const sorter block(less, room, sizeof(header));
    auto lists = block.start();
    // Where the merges have lost items, the tile is loaded again, and keeps its order.
    for (bool orders = is_first_run || pieces.count > 1;; orders = false) {
      sides.with(head().from_side,
                 [&](const auto& from) { sort::load_tile<threads>(pieces, from, lists.order.items); });
      hw::sync_block();
      if (!orders) break;
      is_first_run ? lists.sort(pieces.items(), one_group{}) : lists.merge(pieces.count, pieces.starts);
      if (block.is_whole(lists)) break;
      lists.order = block.start().order;
      lists.has_moved = false;
    }
    draw();
    sides.with(head().to_side, [&](const auto& to) {
      sort::store_tile<threads>(pieces.items(), lists.order.items, to + head().target,
                                [&](int rank) { return lists.item_at(rank); });
    });
    PPRIM_ASSERT(samples == nullptr || threads * tiles.shape.stride() >= room.capacity);
    const int rank = head().sampled_rank + hw::thread_index() * tiles.shape.stride();
    if (samples != nullptr && rank < pieces.items()) {
      detail::construct(samples + head().first_sample + hw::thread_index(),
                        lists.order.items.key_at(lists.item_at(rank)));
    }
  }

  // Of the segments that gave up on the spare side. Any number of blocks may take part.
  PPRIM_DEVICE void bring_home(u32 all_tiles) const {
    ticket_taker tickets(progress.next_repair(), head().tickets);
    for (u32 tile = 0; tickets.draw(), (tile = tickets.take()) < all_tiles;) {
      const tile_place place = tiles.place_of(tile);
      const auto flag = static_cast<int>(hw::peek(given_up + place.entry));
      if (flag == 0 || place.side_after(flag - 1) == 0) continue;
      const layout::range range = range_of(place);
      PPRIM_UNROLL(1)
      for (std::size_t at = range.begin + hw::thread_index(); at < range.end; at += threads)
        sides.home.put(at, sides.spare.key_at(at), sides.spare.value_at(at));
    }
  }
};

}  // namespace sort
PPRIM_END_DETAIL
