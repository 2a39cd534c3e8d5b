// How a scan finds the ends of its segments, where that takes no search.
//
// A kind of segments tells a job the walk, the pieces of each slice, and the tails: the items that end a
// segment. Tails rather than heads, since a tile may look at the next tile's first key, which nobody has
// overwritten yet, but not at the last key of the tile before.
#pragma once

#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/scan/piece.cuh>
#include <thrustx/detail/scan/tile.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// What most kinds have in common: every position of the walk holds an item.
struct gapless {
  static constexpr bool has_tails = true;
  // Whether any one item can be tested, by `is_tail(evidence(position))`, and whether `evidence` only loads.
  static constexpr bool tests_items = false;
  static constexpr bool loads_plainly = true;
  static constexpr bool knows_length = false;  // whether the walk has `most_items()`
  static constexpr int notes = 0;

  PPRIM_DEVICE static bool is_dense() { return true; }
  PPRIM_DEVICE static bool covers(const slice& /*mine*/, int /*item*/) { return true; }

  PPRIM_DEVICE static layout::range worth_prefetching(const tile& next) {
    return next.items.positions(next.first, next.first + next.count - 1);
  }

  template <class Visit>
  PPRIM_DEVICE static void for_each_piece_to_load(const slice& mine, Visit visit) {
    const walk& items = mine.whole.items;
    visit(piece<steps>{0, mine.count, items.position(mine.first()), {items.step}});
  }

  template <class Visit>
  PPRIM_DEVICE static void for_each_piece_to_store(const slice& mine, Visit visit) {
    for_each_piece_to_load(mine, visit);
  }
};

/// Takes bits in which lane `l` holds those of the items from `32 * l` on. Returns those of its own items.
PPRIM_DEVICE u32 own_bits(u32 word, int per_thread) {
  const int first = lane_index() * per_thread;
  const u64 low = hw::shuffle(word, first / warp_size);
  const u64 high = hw::shuffle(word, (first / warp_size + 1) % warp_size);
  return static_cast<u32>((high << 32 | low) >> first % warp_size) & low_bits(per_thread);
}

/// The tails among the lane's own items, where testing one loads about `Bytes`. The walk's last
/// item is not tested, since it has no next one, and nothing is carried on from it.
template <int Bytes, class Segments>
PPRIM_DEVICE u32 tested_tails(const slice& mine, Segments& segments) {
  const std::ptrdiff_t first = mine.whole.items.position(mine.first());
  const int step = mine.whole.items.step;
  const auto is_tail = [&](int i) { return segments.is_tail(segments.evidence(first + step * i)); };
  const int tested = count_from(mine.first() + 1, mine.whole.items.length, mine.count);
  u32 column = 0;
  for_each_loaded<Bytes>(tested, is_tail, [&](int row, bool tail) { column |= u32{tail} << row; });
  return own_bits(transpose_bits(column), mine.per_thread);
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
  PPRIM_DEVICE walk open() { return walk::over(0, list.at(0).end, Reversible && backward); }
  PPRIM_DEVICE static u32 tails(const slice& /*mine*/) { return 0; }
  PPRIM_DEVICE static bool evidence(std::ptrdiff_t /*position*/) { return false; }

  /// Calls `visit(segment, item)` for each segment whose last item is in the slice.
  template <class Visit>
  PPRIM_DEVICE static void for_each_end(const slice& mine, Visit visit) {
    if (lane_index() == 0 && mine.first() + mine.count == mine.whole.items.length) visit(0, mine.count - 1);
  }
};

/// Runs of equal keys.
template <class Keys, class Equal>
struct key_runs : gapless {
  static constexpr bool tests_items = sizeof(value_of<Keys>) <= tuning::largest_short_item_bytes;
  static constexpr bool loads_plainly = is_plain_pointer_v<Keys>;
  static constexpr bool knows_length = true;

  std::size_t length;
  Keys keys;
  Equal equal;

  [[nodiscard]] std::size_t most_items() const { return length; }
  [[nodiscard]] PPRIM_DEVICE walk open() const { return walk::over(0, length, false); }

  struct neighbours {
    value_of<Keys> key;
    value_of<Keys> next;
  };

  PPRIM_DEVICE neighbours evidence(std::ptrdiff_t position) {
    return {detail::read(keys, position), detail::read(keys, position + 1)};
  }
  PPRIM_DEVICE bool is_tail(neighbours pair) { return !static_cast<bool>(equal(pair.key, pair.next)); }

  PPRIM_DEVICE u32 tails(const slice& mine) { return tested_tails<2 * sizeof(value_of<Keys>)>(mine, *this); }
};

/// A flag marks a segment's leftmost item, which a backward scan meets last.
template <class Flags, class Extent>
struct flagged_segments : gapless {
  static constexpr bool tests_items = true;
  static constexpr bool loads_plainly = is_plain_pointer_v<Flags>;
  static constexpr bool knows_length = std::is_same_v<Extent, layout::whole>;

  layout::head_flags<Flags, Extent> heads;
  bool backward;

  [[nodiscard]] std::size_t most_items() const { return heads.extent.array_size(); }
  PPRIM_DEVICE walk open() { return walk::over(0, heads.extent.at(0).end, backward); }

  PPRIM_DEVICE value_of<Flags> evidence(std::ptrdiff_t position) {
    return detail::read(heads.flags, position + (backward ? 0 : 1));
  }
  PPRIM_DEVICE static bool is_tail(value_of<Flags> flag) { return static_cast<bool>(flag); }

  PPRIM_DEVICE u32 tails(const slice& mine) { return tested_tails<sizeof(value_of<Flags>)>(mine, *this); }
};

}  // namespace scan
PPRIM_END_DETAIL
