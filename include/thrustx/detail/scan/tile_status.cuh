// The tile status, where blocks post the carries of their tiles.
#pragma once

#include <thrustx/detail/call/scratch_plan.hpp>
#include <thrustx/detail/gpu/claims.cuh>
#include <thrustx/detail/gpu/iterators.cuh>
#include <thrustx/detail/scan/carry.cuh>
#include <thrustx/detail/scan/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// A word holds the call's epoch, the carry's state and 32 bits of its sum or count, so it needs no clearing,
/// and no fence of its own. A wide sum lies in scratch, behind one such word.
template <class Carry>
class tile_status {
  using sum_type = typename Carry::sum_type;
  static constexpr bool has_sum = !std::is_same_v<sum_type, no_sum>;
  static constexpr bool is_wide = sizeof(sum_type) > tuning::largest_register_item_bytes;
  static constexpr int sum_words = has_sum && !is_wide ? words_of<sum_type>::count : 0;
  static constexpr int words_per_tile = max(sum_words + (Carry::counts ? 1 : 0), 1);

  // nvcc would turn a `memcpy` from or to scratch into an access for each byte.
  struct alignas(sizeof(sum_type) % 16 == 0 ? 16 : sizeof(u32)) wide_sum {
    words_of<sum_type> words;
  };

 public:
  /// The words of one tile, as they were last seen.
  struct entry {
    u64 word[words_per_tile];
  };

  tile_status() = default;

  /// With `orders_loads`, what a block loaded before a post comes before the stores of whoever awaited it.
  tile_status(scratch_plan& scratch, std::size_t tiles, std::size_t claimed_tiles, bool orders_loads)
      : claims_(scratch.take_tagged_words(round_up(claimed_tiles, tuning::tiles_per_group))),
        words_(scratch.take_tagged_words(round_up(tiles, tuning::tiles_per_group) * words_per_tile)),
        wide_sums_(scratch.take<wide_sum>(is_wide ? tiles : 0)),
        epoch_(scratch.epoch()),
        orders_loads_(orders_loads) {}

  /// For one thread, after a block barrier.
  PPRIM_DEVICE void post(u32 tile, const Carry& total) const {
    PPRIM_ASSERT(words_ != nullptr);
    u32 payload[words_per_tile] = {};
    if constexpr (is_wide) {
      wide_sums_[tile] = {words_of<sum_type>(total.sum)};
    } else if constexpr (has_sum) {
      memcpy(payload, static_cast<const void*>(&total.sum), sizeof(sum_type));
    }
    if constexpr (Carry::counts) payload[sum_words] = static_cast<u32>(total.count);
    if (is_wide || orders_loads_) hw::fence();
    const u64 tag = u64{epoch_ << Carry::state_bits | total.state} << 32;
    PPRIM_UNROLL()
    for (int i = 0; i < words_per_tile; ++i) hw::post(word_at(tile, i), tag | payload[i]);
  }

  [[nodiscard]] PPRIM_DEVICE claims tiles() const {
    return {claims_, u64{epoch_} << (32 + Carry::state_bits)};
  }

  [[nodiscard]] PPRIM_DEVICE entry look(u32 tile) const {
    entry seen;
    PPRIM_UNROLL()
    for (int i = 0; i < words_per_tile; ++i) seen.word[i] = hw::peek(word_at(tile, i));
    return seen;
  }

  [[nodiscard]] PPRIM_DEVICE bool is_posted(const entry& seen) const {
    bool posted = true;
    PPRIM_UNROLL()
    for (const u64 word : seen.word) posted &= word >> (32 + Carry::state_bits) == epoch_;
    return posted;
  }

  /// The tile's carry. If it was not yet in `seen`, this waits for it.
  [[nodiscard]] PPRIM_DEVICE Carry await(u32 tile, entry seen) const {
    while (!is_posted(seen)) {
      hw::spin();
      seen = look(tile);
    }
    if (is_wide || orders_loads_) hw::acquire_fence();
    u32 payload[words_per_tile];
    PPRIM_UNROLL()
    for (int i = 0; i < words_per_tile; ++i) payload[i] = static_cast<u32>(seen.word[i]);
    Carry total;
    total.state =
        Carry::may_cut ? static_cast<u32>(seen.word[0] >> 32) & low_bits(Carry::state_bits) : Carry::filled;
    if constexpr (is_wide) {
      const wide_sum posted = wide_sums_[tile];
      posted.words.copy_to(total.sum);
    } else if constexpr (has_sum) {
      memcpy(static_cast<void*>(&total.sum), payload, sizeof(sum_type));
    }
    if constexpr (Carry::counts) total.count = payload[sum_words];
    return total;
  }

 private:
  // A group's first words lie together, then its second ones, so that a warp reads whole lines.
  [[nodiscard]] PPRIM_DEVICE u64* word_at(u32 tile, int word) const {
    constexpr u32 group = tuning::tiles_per_group;
    return words_ + (std::size_t{tile / group} * words_per_tile + word) * group + tile % group;
  }

  u64* claims_ = nullptr;
  u64* words_ = nullptr;
  wide_sum* wide_sums_ = nullptr;
  u32 epoch_ = 0;
  bool orders_loads_ = false;
};

}  // namespace scan
PPRIM_END_DETAIL
