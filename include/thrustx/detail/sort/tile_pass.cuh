// One tile's part of a stable pass over a digit: order it in shared memory, and write each digit's run to its
// place.
#pragma once

#include <thrustx/detail/sort/pairs.cuh>
#include <thrustx/detail/sort/stable_ranker.cuh>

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
    u32* const own = counts_[warp_index()];
    PPRIM_UNROLL()
    for (int digit = 0; digit < digit_values; digit += warp_size) own[digit + lane_index()] = 0;
    hw::sync_warp();
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) hw::atomic_add(own + codec.digit(keys[i], shift), 1U);
    hw::sync_block();

    // Find where each warp's items of each digit start within the tile.
    const int digit = hw::thread_index();
    u32 total = 0;
    u32 start = 0;
    if (digit < digit_values) {
      PPRIM_UNROLL()
      for (int warp = 0; warp < warps; ++warp) total += counts_[warp][digit];
      if (digit == digit_values - 1) total -= tile_items - count;
      places.counted(total);
      start = warp_sums(total) - total;
      if (lane_index() == warp_size - 1) warp_totals_[warp_index()] = start + total;
    }
    hw::sync_block();
    if (digit < digit_values) {
      start += sum_of_first(warp_totals_, warp_index());
      u32 next = start;
      PPRIM_UNROLL()
      for (int warp = 0; warp < warps; ++warp) {
        const u32 in_warp = counts_[warp][digit];
        counts_[warp][digit] = next;
        next += in_warp;
      }
    }
    hw::sync_block();

    // Rank and stage.
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) {
#ifdef LAB_ATOMIC
      const u32 rank = hw::atomic_add(own + codec.digit(keys[i], shift), 1U);
#else
      const u32 rank = rank_row<digit_bits>(own, codec.digit(keys[i], shift));
#endif
      keys_[rank] = keys[i];
      Types::values_at(values_)[rank] = values[i];
    }
    if (digit < digit_values) moves_[digit] = static_cast<std::ptrdiff_t>(places.start(total)) - start;
    hw::sync_block();
  }

  /// After `order`.
  PPRIM_DEVICE void write(pairs<Types> to, int count, typename Types::codec codec, int shift) {
    to = to + hw::thread_index();
    const auto write_row = [&](int first) {
      const key own = keys_[first + hw::thread_index()];
      to.put(moves_[codec.digit(own, shift)] + first, own,
             Types::values_at(values_)[first + hw::thread_index()]);
    };
    if (count == tile_items) {
      PPRIM_UNROLL()
      for (int i = 0; i < Items; ++i) write_row(i * Threads);
    } else {
      PPRIM_UNROLL(2)
      for (int first = 0; first + hw::thread_index() < count; first += Threads) write_row(first);
    }
  }

 private:
  key keys_[tile_items];
  value values_[Types::has_values ? tile_items : 1];
  std::ptrdiff_t moves_[digit_values];  // from an index in the tile to one in the output
  u32 counts_[warps][digit_values];
  u32 warp_totals_[digit_values / warp_size];
};

}  // namespace sort
PPRIM_END_DETAIL
