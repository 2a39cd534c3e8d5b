// How a scan finds the ends of its segments, where that takes no search.
//
// A kind of segments tells a job the traversal, the chunks of each warp tile, and the tails: the items that
// end a segment. Tails rather than heads, since a tile may look at the next tile's first key, which nobody
// has overwritten yet, but not at the last key of the tile before.
#pragma once

#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/scan/chunk.cuh>
#include <thrustx/detail/scan/overlap.cuh>
#include <thrustx/detail/scan/striped_load.cuh>
#include <thrustx/detail/scan/tile.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// A coverage tells whether an item lies in a segment, and goes on to the item 32 later.
struct all_covered {
  PPRIM_DEVICE static bool next() { return true; }
};

/// What most kinds have in common: every position of the traversal holds an item.
struct gapless {
  static constexpr bool has_tails = true;
  // Whether a thread can find its own tails, by `is_tail(load_marks(thread_tile), item)`.
  static constexpr bool tests_items = false;
  static constexpr bool loads_plainly = true;  // whether `load_marks` runs none of the caller's code
  static constexpr bool knows_length = false;  // whether the traversal has `most_items()`
  static constexpr int warp_words = 0;

  /// Whether `out` may lie over what a tile reads of the next one.
  template <class Out>
  static bool may_be_overwritten_by(Out /*out*/) {
    return false;
  }

  PPRIM_DEVICE static bool is_dense() { return true; }
  PPRIM_DEVICE static all_covered coverage(const warp_tile& /*mine*/, int /*item*/) { return {}; }

  PPRIM_DEVICE static layout::range worth_prefetching(const tile& next) {
    return next.items.positions(next.first, next.first + next.count - 1);
  }

  template <bool IsLean, class Visit>
  PPRIM_DEVICE static void for_each_chunk(const warp_tile& mine, Visit visit) {
    const traversal& items = mine.whole.items;
    visit(chunk<no_gaps>{0, mine.count, items.position(mine.first()), items.step, {}});
  }
};

/// The items of a warp tile that have a next one. Nothing is carried on from the traversal's last item.
PPRIM_DEVICE int items_to_test(const warp_tile& mine) {
  return count_from(mine.first() + 1, mine.whole.items.length, mine.count);
}

/// All of `extent`. Only with `Reversible` does the kernel look at `backward`.
template <class Extent, bool Reversible>
struct one_segment : gapless {
  static constexpr bool has_tails = false;
  static constexpr bool tests_items = true;
  static constexpr bool knows_length = std::is_same_v<Extent, layout::whole>;

  Extent list;
  bool backward;

  [[nodiscard]] std::size_t most_items() const { return list.array_size(); }
  PPRIM_DEVICE traversal open() { return traversal::over(0, list.at(0).end, Reversible && backward); }
  PPRIM_DEVICE static u32 tails(const warp_tile& /*mine*/) { return 0; }
  PPRIM_DEVICE static bool load_marks(const thread_tile& /*mine*/) { return false; }
};

/// Runs of equal keys.
template <class Keys, class Equal>
struct key_runs : gapless {
  using key = value_of<Keys>;
  static constexpr bool tests_items = sizeof(key) <= tuning::largest_register_item_bytes;
  static constexpr bool loads_plainly = is_plain_load_v<Keys>;
  static constexpr bool knows_length = true;

  std::size_t length;
  Keys keys;
  Equal equal;

  [[nodiscard]] std::size_t most_items() const { return length; }
  [[nodiscard]] PPRIM_DEVICE traversal open() const { return traversal::over(0, length, false); }

  template <class Out>
  [[nodiscard]] bool may_be_overwritten_by(Out out) const {
    return scan::may_overlap(keys, out, length);
  }

  PPRIM_DEVICE u32 tails(const warp_tile& mine) {
    const auto first = static_cast<std::ptrdiff_t>(mine.first());
    const auto key_at = [&](int i) { return detail::read(keys, first + i); };
    if constexpr (loads_plainly) {
      return own_flags<2 * sizeof(key), true>(items_to_test(mine), mine.per_thread,
                                              [&](int i) { return differ(key_at(i), key_at(i + 1)); });
    } else {
      // The caller's code makes each key once, and the lanes pass it on.
      key from_last_lane = key();
      if (lane_index() == 0) from_last_lane = key_at(0);
      u32 column = 0;
      for_each_loaded<sizeof(key), false>(
          items_to_test(mine), [&](int i) { return key_at(i + 1); },
          [&](int row, const key& next, bool is_item) {
            const key passed = detail::shuffle(next, (lane_index() + warp_size - 1) % warp_size);
            if (is_item) column |= u32{differ(lane_index() == 0 ? from_last_lane : passed, next)} << row;
            from_last_lane = passed;
          });
      return own_bits(transpose_bits(column), mine.per_thread);
    }
  }

  struct marks {
    key keys[thread_tile::size + 1];
  };

  PPRIM_DEVICE marks load_marks(const thread_tile& mine) {
    const auto key_at = [&](int index) { return detail::read(keys, index); };
    marks loaded;
    PPRIM_UNROLL()
    for (int i = 0; i < thread_tile::size; ++i)
      load_up_to<loads_plainly>(loaded.keys[i], mine.first + i, mine.last_tested + 1, key_at);
    key& next = loaded.keys[thread_tile::size];
    if constexpr (!loads_plainly) next = detail::shuffle(loaded.keys[0], (lane_index() + 1) % warp_size);
    if (loads_plainly || lane_index() == warp_size - 1)
      load_up_to<loads_plainly>(next, mine.first + thread_tile::size, mine.last_tested + 1, key_at);
    return loaded;
  }
  PPRIM_DEVICE bool is_tail(const marks& loaded, int item) {
    return differ(loaded.keys[item], loaded.keys[item + 1]);
  }

 private:
  PPRIM_DEVICE bool differ(key earlier, key later) { return !static_cast<bool>(equal(earlier, later)); }
};

/// A flag marks a segment's leftmost item, which a backward scan meets last.
template <class Flags, class Extent>
struct flagged_segments : gapless {
  using flag = value_of<Flags>;
  static constexpr bool tests_items = true;
  static constexpr bool loads_plainly = is_plain_load_v<Flags>;
  static constexpr bool knows_length = std::is_same_v<Extent, layout::whole>;

  layout::head_flags<Flags, Extent> heads;
  bool backward;

  [[nodiscard]] std::size_t most_items() const { return heads.extent.array_size(); }
  PPRIM_DEVICE traversal open() { return traversal::over(0, heads.extent.at(0).end, backward); }

  template <class Out>
  [[nodiscard]] bool may_be_overwritten_by(Out out) const {
    return scan::known_to_overlap(heads.flags, out, most_items());
  }

  PPRIM_DEVICE u32 tails(const warp_tile& mine) {
    const std::ptrdiff_t first = mine.whole.items.position(mine.first());
    const int step = mine.whole.items.step;
    return own_flags<sizeof(flag), loads_plainly>(items_to_test(mine), mine.per_thread, [&](int i) {
      return static_cast<bool>(flag_after(first + step * i));
    });
  }

  struct marks {
    flag flags[thread_tile::size];
  };

  PPRIM_DEVICE marks load_marks(const thread_tile& mine) {
    marks loaded;
    PPRIM_UNROLL()
    for (int i = 0; i < thread_tile::size; ++i) {
      load_up_to<loads_plainly>(loaded.flags[i], mine.first + i, mine.last_tested,
                                [&](int index) { return flag_after(mine.items.position(index)); });
    }
    return loaded;
  }
  PPRIM_DEVICE static bool is_tail(const marks& loaded, int item) {
    return static_cast<bool>(loaded.flags[item]);
  }

 private:
  PPRIM_DEVICE flag flag_after(std::ptrdiff_t position) {
    return detail::read(heads.flags, position + (backward ? 0 : 1));
  }
};

}  // namespace scan
PPRIM_END_DETAIL
