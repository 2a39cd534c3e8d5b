// The kernels of a pass that merges sorted parts in pairs: find where each tile's share of the two runs
// begins, and merge the tiles. Unlike the merge sort, they take rows of any size, and one word for each tile.
//
// With a comparator that is no strict weak order, the shares may not fit together. The pass has then left its
// input as it was, so that pass and all later ones are given up.
#pragma once

#include <thrustx/detail/sort/block/merge_path.cuh>
#include <thrustx/detail/sort/keys/compared.cuh>
#include <thrustx/detail/sort/parts/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// What the kernels share. Runs begin at home, and each pass moves them to the other side.
template <class Types>
struct merge_state {
  static constexpr int per_thread = tuning::merged_items(Types::key_bytes);
  static constexpr int largest_tile = tuning::merge_threads * per_thread;

  compared_sides<Types> sides;
  typename Types::codec less;
  std::size_t length;
  std::size_t first_run;  // a multiple of the tile
  int tile_items;
  u32* shares;  // for each tile: the items of A before it, in one word or two
  int words_per_share;
  u32* given_up;  // 0, or 1 more than the pass
  int pass = 0;

  /// The two runs that a tile is part of.
  struct runs {
    std::size_t begin;
    std::size_t a_count;
    std::size_t b_count;
  };

  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t tiles() const { return divide_up(length, tile_items); }
  [[nodiscard]] PPRIM_HOST_DEVICE int planned_passes() const { return bit_length((length - 1) / first_run); }

  /// As far as is known before this one.
  [[nodiscard]] PPRIM_DEVICE int passes() const {
    const auto flag = pass > 0 ? static_cast<int>(hw::peek(given_up)) : 0;
    return flag != 0 && flag <= pass ? flag - 1 : planned_passes();
  }

  [[nodiscard]] PPRIM_DEVICE runs runs_of(std::size_t tile) const {
    const std::size_t run = first_run << pass;
    const std::size_t begin = tile * tile_items / (2 * run) * (2 * run);
    const std::size_t a_count = min(run, length - begin);
    return {begin, a_count, min(run, length - begin - a_count)};
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t share_of(std::size_t tile) const {
    const u32* const words = shares + tile * words_per_share;
    return words[0] | (words_per_share > 1 ? u64{words[1]} << 32 : 0);
  }

  [[nodiscard]] PPRIM_DEVICE typename Types::key key_at(std::size_t position) const {
    return pass % 2 == 0 ? sides.home.key_at(position) : sides.spare.key_at(position);
  }
};

template <class Types>
struct merge_partition_kernel {
  static constexpr int threads = tuning::merge_threads / 4;  // each waits for its loads, so spread them out
  static constexpr int min_blocks = 1;

  merge_state<Types> state;

  PPRIM_DEVICE void operator()() const {
    if (state.pass >= state.passes()) return;
    for_each_in_grid<threads>(0, state.tiles(), [&](std::size_t tile) {
      if (state.pass == 0 && tile == 0) *state.given_up = 0;
      const auto runs = state.runs_of(tile);
      const std::size_t share = merge_path(tile * state.tile_items - runs.begin, runs.a_count, runs.b_count,
                                           [&](std::size_t b, std::size_t a) {
                                             return state.less(state.key_at(runs.begin + runs.a_count + b),
                                                               state.key_at(runs.begin + a));
                                           });
      for (int word = 0; word < state.words_per_share; ++word)
        state.shares[tile * state.words_per_share + word] = static_cast<u32>(share >> 32 * word);
    });
  }
};

template <class Types>
struct merge_kernel {
  static constexpr int threads = tuning::merge_threads;
  static constexpr int min_blocks = 4;
  using key = typename Types::key;
  static constexpr int tile_items = merge_state<Types>::largest_tile;
  static constexpr bool holds_keys = is_held_key_v<key>;

  // The keys follow this in shared memory.
  struct alignas(16) header {
    u16 sources[tile_items];
    int share_begins[threads + 1];
  };
  static constexpr std::size_t shared_bytes = sizeof(header) + (holds_keys ? tile_items * sizeof(key) : 0);

  merge_state<Types> state;
  bool copies_home;  // in place of a pass: brings home what the last one left on the spare side

  PPRIM_DEVICE void operator()() const {
    const int passes = state.passes();
    if (copies_home && passes % 2 != 0) {
      for_each_in_grid<threads>(0, state.length, [&](std::size_t at) {
        state.sides.home.put(at, state.sides.spare.key_at(at), state.sides.spare.value_at(at));
      });
    }
    if (copies_home || state.pass >= passes) return;
    for (std::size_t tile = hw::block_index(); tile < state.tiles(); tile += hw::grid_blocks()) merge(tile);
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  PPRIM_DEVICE void give_up() const {
    hw::mark<branch::broken_merge_pass>();
    hw::post(state.given_up, state.pass + 1U);
  }

  PPRIM_DEVICE void merge(std::size_t tile) const {
    hw::mark<branch::merge_pass>();
    const auto runs = state.runs_of(tile);
    const std::size_t first = tile * state.tile_items;
    const int count = count_from(first, state.length, state.tile_items);
    PPRIM_ASSERT(count <= tile_items && state.first_run % state.tile_items == 0);
    const std::size_t diagonal = first - runs.begin;
    const std::size_t a_first = state.share_of(tile);
    const std::size_t a_end =
        diagonal + count == runs.a_count + runs.b_count ? runs.a_count : state.share_of(tile + 1);
    if (a_end - a_first > static_cast<std::size_t>(count)) return give_up();

    // The tile's items are those of A, and then those of B.
    const auto a_count = static_cast<int>(a_end - a_first);
    const std::size_t b_first = runs.a_count + (diagonal - a_first) - a_count;
    const auto position_of = [&](int item) {
      return runs.begin + (item < a_count ? a_first : b_first) + item;
    };
    key* const keys = shared_at<key>(sizeof(header));
    if constexpr (holds_keys) {
      for_each_fetched<threads, Types::batch>(
          hw::thread_index(), count, [&](int item) { return state.key_at(position_of(item)); },
          [&](int item, const key& loaded) { detail::construct(keys + item, loaded); });
      hw::sync_block();
    }
    const auto key_of = [&](int item) -> std::conditional_t<holds_keys, const key&, key> {
      if constexpr (holds_keys) {
        return keys[item];
      } else {
        return state.key_at(position_of(item));
      }
    };

    const int place = hw::thread_index() * state.per_thread;
    merged_share share{a_count, a_count};
    if (place < count) {
      share = merge_share(
          {0, a_count, count}, place, min(place + state.per_thread, count), [](int item) { return item; },
          key_of, state.less, [&](int rank, int item) { head().sources[rank] = static_cast<u16>(item); });
    }
    head().share_begins[hw::thread_index()] = share.from;
    if (hw::thread_index() == 0) head().share_begins[threads] = a_count;
    hw::sync_block();
    if (share.to != head().share_begins[hw::thread_index() + 1]) give_up();

    const auto write = [&](const auto& from, const auto& to) {
      for_each_fetched<threads, Types::batch>(
          hw::thread_index(), count,
          [&](int rank) { return from.value_at(position_of(head().sources[rank])); },
          [&](int rank, const auto& value) { to.put(first + rank, key_of(head().sources[rank]), value); });
    };
    const auto& sides = state.sides;
    state.pass % 2 == 0 ? write(sides.home, sides.spare) : write(sides.spare, sides.home);
    hw::sync_block();
  }
};

}  // namespace sort
PPRIM_END_DETAIL
