// Maps the items of a block sort to bins, by where their keys lie between the least and the greatest.
#pragma once

#include <thrustx/detail/sort/block/block_room.cuh>
#include <thrustx/detail/sort/keys/value_scale.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// No ordered key of a block's `count` items is below `least`, or more than `range` above it.
template <class Ordered>
struct block_contents {
  int count;
  Ordered least;
  Ordered range;
};

/// A number with 32 bits after the point.
struct bin_place {
  u32 bin;
  u32 fraction;
};

/// Maps an item to a place that never descends with the key.
template <class Codec, class Groups>
class bin_map {
  using ordered = typename Codec::ordered;

 public:
  PPRIM_DEVICE bin_map(const block_contents<ordered>& held, const Groups& groups, int most_bins)
      : groups_(groups),
        by_value_(held.least, held.range),
        least_(held.least),
        spare_bits_(8 * sizeof(ordered) - bit_length(held.range)),
        halvings_(held.count > most_bins ? 1 : 0),
        index_mask_(low_bits(index_bits(held.count))) {
    const int range_bits = bit_length(held.range);
    const int bits = index_bits(held.count);
    const auto bins = static_cast<u32>(min(held.count, most_bins));
    scale_ = bins;
    if (by_value_.applies()) return;
    const int scale_bits = Groups::is_one ? bit_length(bins) - 1 : 0;
    is_exact_ = range_bits <= 32 && range_bits + bits <= 32 + scale_bits;
    if (range_bits + bits + max(bits - scale_bits, 0) <= 32) index_weight_ = 1U << (32 - range_bits - bits);
    // Stretch the range over all bins. Its top 16 bits, rounded up, are close enough.
    scale_ = (bins << 16) / (((top_bits(held.range) | index_mask_ * index_weight_) >> 16) + 1);
  }

  /// The bits of a fraction that may give way to the item's index.
  [[nodiscard]] PPRIM_DEVICE u32 index_mask() const { return index_mask_; }

  /// Whether the other bits tell all keys of a bin apart.
  [[nodiscard]] PPRIM_DEVICE bool is_exact() const { return is_exact_; }

  PPRIM_DEVICE bin_place operator()(ordered own, u32 item) const {
    const u32 top = by_value_.applies() ? by_value_(own) : top_bits(own - least_) + item * index_weight_;
    if constexpr (Groups::is_one) {
      return {hw::multiply_high(top, scale_), top * scale_};
    } else {
      const group in = groups_.group_of(item);
      const u32 first_bin = in.start >> halvings_;
      const u32 bins = (in.end >> halvings_) - first_bin;
      return {first_bin + hw::multiply_high(top, bins), top * bins};
    }
  }

 private:
  [[nodiscard]] PPRIM_DEVICE u32 top_bits(ordered above_least) const {
    return static_cast<u32>(above_least << spare_bits_ >> (8 * sizeof(ordered) - 32));
  }

  const Groups& groups_;
  value_scale<Codec> by_value_;
  ordered least_;
  int spare_bits_;  // at the top of a key less the least
  int halvings_;    // from the items of a group to its bins
  u32 index_mask_;
  u32 scale_ = 0;         // for one group
  u32 index_weight_ = 0;  // where the keys leave room, the index spreads equal ones over several bins
  bool is_exact_ = false;
};

}  // namespace sort
PPRIM_END_DETAIL
