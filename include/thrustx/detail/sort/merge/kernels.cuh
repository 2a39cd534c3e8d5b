// The kernels of a merge pass, over one array or all segments of a list: find where each tile's share of the
// two runs begins, and merge the tiles.
//
// With a comparator that is no strict weak order, the shares may not fit together. The pass has then left its
// input as it was, so the segment gives up that pass and all later ones.
#pragma once

#include <thrustx/detail/sort/block/block_merge_sort.cuh>
#include <thrustx/detail/sort/keys/compared.cuh>
#include <thrustx/detail/sort/merge/tuning.cuh>
#include <thrustx/detail/sort/radix/big_segments.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// What the kernels of a merge sort share. Runs begin at home, and each pass moves them to the other side.
template <class Types>
struct merge_state {
  static constexpr int per_thread = tuning::merged_items(Types::key_bytes, Types::value_bytes);
  static constexpr int largest_tile = tuning::merge_threads * per_thread;

  typename Types::home home;
  typename Types::codec less;
  pairs<Types> spare;
  big_segments list;  // without a head, there is one array instead
  std::size_t array_length;
  std::size_t first_run;  // a multiple of the tile
  int tile_items;
  u32* shares;  // for each tile: the items of A before it, in one word or two
  int words_per_share;
  u32* given_up;  // for each segment: 0, or 1 more than the pass
  int pass = 0;

  /// A tile within its segment.
  struct place {
    u32 entry;
    layout::range segment;
    std::size_t first;
  };

  /// The two runs that a tile is part of, counted from the segment's start.
  struct runs {
    std::size_t begin;
    std::size_t a_count;
    std::size_t b_count;
  };

  [[nodiscard]] PPRIM_DEVICE std::size_t tiles() const {
    return list.head != nullptr ? list.tiles() : divide_up(array_length, tile_items);
  }

  /// Whether no segment is long enough for this pass.
  [[nodiscard]] PPRIM_DEVICE bool is_idle() const {
    return list.head != nullptr && list.head->steps_taken >> pass == 0;
  }

  [[nodiscard]] PPRIM_DEVICE place place_of(std::size_t tile) const {
    if (list.head == nullptr) return {0, {0, array_length}, tile * tile_items};
    u32 entry = 0;
    for (u32 high = list.size(); high - entry > 1;) {
      const u32 middle = (entry + high) / 2;
      (list.entries[middle].first_tile <= tile ? entry : high) = middle;
    }
    return {entry, list.entries[entry].range, (tile - list.entries[entry].first_tile) * tile_items};
  }

  [[nodiscard]] PPRIM_DEVICE int count_of(const place& own) const {
    return count_from(own.first, own.segment.size(), tile_items);
  }

  [[nodiscard]] PPRIM_HOST_DEVICE int passes_for(std::size_t length) const {
    return bit_length((length - 1) / first_run);
  }

  /// The passes that the segment takes, as far as is known before this one.
  [[nodiscard]] PPRIM_DEVICE int passes_of(const place& own) const {
    const auto flag = pass > 0 ? static_cast<int>(hw::peek(given_up + own.entry)) : 0;
    return flag != 0 && flag <= pass ? flag - 1 : passes_for(own.segment.size());
  }

  [[nodiscard]] PPRIM_DEVICE runs runs_of(const place& own) const {
    const std::size_t run = first_run << pass;
    const std::size_t begin = own.first / (2 * run) * (2 * run);
    const std::size_t a_count = min(run, own.segment.size() - begin);
    return {begin, a_count, min(run, own.segment.size() - begin - a_count)};
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t share_of(std::size_t tile) const {
    const u32* const words = shares + tile * words_per_share;
    return words[0] | (words_per_share > 1 ? u64{words[1]} << 32 : 0);
  }

  /// Calls `use(from, to)` with the sides of this pass.
  template <class Use>
  PPRIM_DEVICE void with_sides(std::size_t first, Use use) const {
    pass % 2 == 0 ? use(home + first, spare + first) : use(spare + first, home + first);
  }
};

/// Sorts the first runs of the listed segments where they lie.
template <class Types>
struct first_runs_kernel {
  static constexpr int threads = threads_for_callers_code(tuning::bucket_sort_threads);
  static constexpr int min_blocks = tuning::bucket_sort_blocks;
  using sorter = block_merge_sort<Types, threads>;

  merge_state<Types> state;

  PPRIM_DEVICE void operator()() const {
    const sorter block(state.less, {static_cast<int>(state.first_run), 0}, 0);
    const std::size_t tiles_per_run = state.first_run / state.tile_items;
    for (std::size_t first = hw::block_index() * tiles_per_run; first < state.tiles();
         first += hw::grid_blocks() * tiles_per_run) {
      PPRIM_UNROLL(1)
      for (std::size_t tile = first; tile < min(first + tiles_per_run, state.tiles()); ++tile) {
        const auto own = state.place_of(tile);
        if (own.first % state.first_run != 0) continue;
        if (own.first == 0 && hw::thread_index() == 0)
          hw::atomic_or(&state.list.head->steps_taken, low_bits(state.passes_for(own.segment.size())));
        const auto run = state.home + (own.segment.begin + own.first);
        const int count = count_from(own.first, own.segment.size(), static_cast<int>(state.first_run));
        block.sort(block.fill(count, [&](int item) { return run.get(item); }), one_group{}, writer(run));
        hw::sync_block();
      }
    }
  }
};

template <class Types>
struct merge_partition_kernel {
  static constexpr int threads = tuning::merge_threads / 4;  // each waits for its loads, so spread them out
  static constexpr int min_blocks = 1;

  merge_state<Types> state;

  PPRIM_DEVICE void operator()() const {
    if (state.is_idle()) return;
    for_each_in_grid<threads>(0, state.tiles(), [&](std::size_t tile) {
      const auto own = state.place_of(tile);
      if (state.pass == 0 && own.first == 0) state.given_up[own.entry] = 0;
      if (state.pass >= state.passes_of(own)) return;
      const auto runs = state.runs_of(own);
      const std::size_t first = own.segment.begin + runs.begin;
      const auto key_at = [&](std::size_t index) -> typename Types::key {
        return state.pass % 2 == 0 ? state.home.key_at(first + index) : state.spare.key_at(first + index);
      };
      const std::size_t share = merge_path(
          own.first - runs.begin, runs.a_count, runs.b_count,
          [&](std::size_t b, std::size_t a) { return state.less(key_at(runs.a_count + b), key_at(a)); });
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
  using state_type = merge_state<Types>;
  static constexpr int tile_items = state_type::largest_tile;
  static constexpr bool holds_keys = is_held_key_v<key>;

  // The keys follow this in shared memory.
  struct alignas(16) header {
    u16 sources[tile_items];
    int share_begins[threads + 1];
  };
  static constexpr std::size_t shared_bytes = sizeof(header) + (holds_keys ? tile_items * sizeof(key) : 0);

  state_type state;
  bool copies_home;  // in place of a pass: brings home what the last one left on the spare side

  PPRIM_DEVICE void operator()() const {
    if (!copies_home && state.is_idle()) return;
    for (std::size_t tile = hw::block_index(); tile < state.tiles(); tile += hw::grid_blocks()) {
      const auto own = state.place_of(tile);
      const int passes = state.passes_of(own);
      if (copies_home && passes % 2 != 0) copy_home(own);
      if (!copies_home && state.pass < passes) merge(tile, own);
    }
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  PPRIM_DEVICE void give_up(u32 entry) const {
    hw::mark<branch::broken_merge_pass>();
    hw::post(state.given_up + entry, state.pass + 1U);
  }

  PPRIM_DEVICE void copy_home(const typename state_type::place& own) const {
    const std::size_t first = own.segment.begin + own.first;
    for_each_fetched<threads, Types::batch>(
        state.count_of(own), [&](int item) { return state.spare.get(first + item); },
        [&](int item, const auto& pair) { state.home.put(first + item, pair.key, pair.value); });
  }

  PPRIM_DEVICE void merge(std::size_t tile, const typename state_type::place& own) const {
    hw::mark<branch::merge_pass>();
    const auto runs = state.runs_of(own);
    const int count = state.count_of(own);
    PPRIM_ASSERT(count <= tile_items && state.first_run % state.tile_items == 0);
    const std::size_t diagonal = own.first - runs.begin;
    const std::size_t a_first = state.share_of(tile);
    const std::size_t a_end =
        diagonal + count == runs.a_count + runs.b_count ? runs.a_count : state.share_of(tile + 1);
    if (a_end - a_first > static_cast<std::size_t>(count)) return give_up(own.entry);

    // The tile's items are those of A, and then those of B.
    const auto a_count = static_cast<int>(a_end - a_first);
    const std::size_t b_first = runs.a_count + (diagonal - a_first) - a_count;
    const auto index_of = [&](int item) { return (item < a_count ? a_first : b_first) + item; };
    const std::size_t first = own.segment.begin + runs.begin;
    key* const keys = shared_at<key>(sizeof(header));
    if constexpr (holds_keys) {
      state.with_sides(first, [&](const auto& from, const auto& /*to*/) {
        for_each_fetched<threads, Types::batch>(
            count, [&](int item) { return from.key_at(index_of(item)); },
            [&](int item, const key& loaded) { detail::construct(keys + item, loaded); });
      });
      hw::sync_block();
    }
    const auto key_of = [&](int item) -> std::conditional_t<holds_keys, const key&, key> {
      if constexpr (holds_keys) {
        return keys[item];
      } else {
        return state.pass % 2 == 0 ? state.home.key_at(first + index_of(item))
                                   : state.spare.key_at(first + index_of(item));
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
    if (share.to != head().share_begins[hw::thread_index() + 1]) give_up(own.entry);

    state.with_sides(first, [&](const auto& from, const auto& to) {
      for_each_fetched<threads, Types::batch>(
          count, [&](int rank) { return from.value_at(index_of(head().sources[rank])); },
          [&](int rank, const auto& value) { to.put(diagonal + rank, key_of(head().sources[rank]), value); });
    });
    hw::sync_block();
  }
};

}  // namespace sort
PPRIM_END_DETAIL
