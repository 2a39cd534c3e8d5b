// One tile's part of a stable pass over a digit: order it in shared memory, and write each digit's run to its
// place.
#pragma once

#include <thrustx/detail/sort/digit_counts.cuh>
#include <thrustx/detail/sort/pairs.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// It is the shared memory that it works in. One tile may follow another without a barrier.
template <class Types, int Threads, int Items>
class alignas(16) tile_pass {
  using key = typename Types::key;
  using value = typename Types::value;
  static constexpr int warps = Threads / warp_size;

 public:
  using picker = digit_picker<typename Types::codec>;
  static constexpr int tile_items = Threads * Items;

  /// Thread `d` calls `places.counted(count)` as soon as it knows how often digit `d` occurs, and much later
  /// `places.start(count)`, which returns the index in `to` of the first of them.
  template <class Places>
  PPRIM_DEVICE void order(pairs<Types> from, int count, const picker& pick, Places& places) {
    // Load. Padding has the last digit and comes last, so it stays out of the way.
    const int first = warp_index() * Items * warp_size + lane_index();
    from = from + first;
    key keys[Items];
    load_column(keys, from.keys, count - first, count, pick.codec.last_key());

    // Count first, so that the counts are out long before the next tiles need them.
    const digit_counts counts(counts_, digit_values);
    counts.clear();
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) counts.count(pick(keys[i]));
    if (hw::thread_index() == 0) pick_ = pick;
    const int digit = hw::thread_index();
    u32 total = 0;
    const u32 start = counts.accumulate(warps, warp_totals_, [&](u32 with_padding) {
      total = with_padding - (digit == digit_values - 1 ? tile_items - count : 0);
      places.counted(total);
    });

    // Rank and stage. Reading the picker anew stops the compiler from holding every digit in a register.
    const picker pick_again = pick_;
    u32 ranks[Items];
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) {
      ranks[i] = counts.rank<digit_bits>(pick_again(keys[i]));
      keys_[ranks[i]] = keys[i];
    }

    // The values take the keys' registers, and arrive while the block waits for its places.
    value values[Items];
    load_column(values, from.values, count - first, count, value{});
    if (digit < digit_values) moves_[digit] = static_cast<std::ptrdiff_t>(places.start(total)) - start;
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) Types::values_at(values_)[ranks[i]] = values[i];
    hw::sync_block();
  }

  /// After `order`. With `is_short`, `to` has fewer than 2^32 items, which makes for cheaper addresses.
  PPRIM_DEVICE void write(pairs<Types> to, int count, const picker& pick, bool is_short) {
    const auto write_item = [&](auto item) {
      const key own = keys_[item];
      to.put(static_cast<decltype(item)>(moves_[pick(own)]) + item, own, Types::values_at(values_)[item]);
    };
    if (count == tile_items && is_short) {
      PPRIM_UNROLL()
      for (int i = 0; i < Items; ++i) write_item(static_cast<u32>(i * Threads + hw::thread_index()));
    } else {
      PPRIM_UNROLL(2)
      for (int item = hw::thread_index(); item < count; item += Threads) write_item(std::ptrdiff_t{item});
    }
  }

 private:
  // A lane's items, of which `left` counts those from its first to the tile's end.
  template <class T, class From>
  PPRIM_DEVICE static void load_column(T (&items)[Items], From from, int left, int count, T padding) {
    if (count == tile_items) {
      PPRIM_UNROLL()
      for (int i = 0; i < Items; ++i) items[i] = from[i * warp_size];
    } else {
      PPRIM_UNROLL()
      for (int i = 0; i < Items; ++i) items[i] = i * warp_size < left ? from[i * warp_size] : padding;
    }
  }

  key keys_[tile_items];
  value values_[Types::has_values ? tile_items : 1];
  std::ptrdiff_t moves_[digit_values];  // from an index in the tile to one in the output
  u32 counts_[warps * digit_values];
  u32 warp_totals_[digit_values / warp_size];
  picker pick_;
};

}  // namespace sort
PPRIM_END_DETAIL
