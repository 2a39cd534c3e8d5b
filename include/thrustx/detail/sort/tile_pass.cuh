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
  static constexpr int tile_items = Threads * Items;

  /// Thread `d` calls `places.counted(count)` as soon as it knows how often digit `d` occurs, and much later
  /// `places.start(count)`, which returns the index in `to` of the first of them.
  template <class Places>
  PPRIM_DEVICE void order(pairs<Types> from, int count, typename Types::codec codec, int shift,
                          Places& places) {
    // Load. Padding has the last digit and comes last, so it stays out of the way.
    const int first = warp_index() * Items * warp_size + lane_index();
    from = from + first;
    key keys[Items];
    value values[Items];
    if (count == tile_items) {
      PPRIM_UNROLL()
      for (int i = 0; i < Items; ++i) keys[i] = from.keys[i * warp_size];
      PPRIM_UNROLL()
      for (int i = 0; i < Items; ++i) values[i] = from.values[i * warp_size];
    } else {
      PPRIM_UNROLL()
      for (int i = 0; i < Items; ++i) {
        const bool is_item = first + i * warp_size < count;
        keys[i] = is_item ? from.keys[i * warp_size] : codec.last_key();
        values[i] = is_item ? from.values[i * warp_size] : value{};
      }
    }

    // Count first, so that the counts are out long before the next tiles need them.
    const digit_counts counts(counts_, digit_values);
    counts.clear();
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) counts.count(codec.digit(keys[i], shift));
    if (hw::thread_index() == 0) shift_ = shift;
    const int digit = hw::thread_index();
    u32 total = 0;
    const u32 start = counts.accumulate(warps, warp_totals_, [&](u32 with_padding) {
      total = with_padding - (digit == digit_values - 1 ? tile_items - count : 0);
      places.counted(total);
    });

    // Rank and stage. Reading the shift anew stops the compiler from holding every digit in a register.
    shift = shift_;
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) {
#ifdef LAB_ATOMIC
      const u32 rank = hw::atomic_add(counts_ + warp_index() * 256 + codec.digit(keys[i], shift), 1U);
#else
      const u32 rank = counts.rank<digit_bits>(codec.digit(keys[i], shift));
#endif
      keys_[rank] = keys[i];
      Types::values_at(values_)[rank] = values[i];
    }
    if (digit < digit_values) moves_[digit] = static_cast<std::ptrdiff_t>(places.start(total)) - start;
    hw::sync_block();
  }

  /// After `order`. With `is_short`, `to` has fewer than 2^32 items, which makes for cheaper addresses.
  PPRIM_DEVICE void write(pairs<Types> to, int count, typename Types::codec codec, int shift, bool is_short) {
    const auto write_item = [&](auto item) {
      const key own = keys_[item];
      to.put(static_cast<decltype(item)>(moves_[codec.digit(own, shift)]) + item, own,
             Types::values_at(values_)[item]);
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
  key keys_[tile_items];
  value values_[Types::has_values ? tile_items : 1];
  std::ptrdiff_t moves_[digit_values];  // from an index in the tile to one in the output
  u32 counts_[warps * digit_values];
  u32 warp_totals_[digit_values / warp_size];
  int shift_;
};

}  // namespace sort
PPRIM_END_DETAIL
