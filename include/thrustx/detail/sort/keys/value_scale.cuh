// Maps the ordered form of a float to 32 bits that grow evenly with its value.
#pragma once

#include <thrustx/detail/sort/keys/key_codec.cuh>

#include <cuda/std/limits>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Floats that span several powers of two are mostly spread evenly by their values, and not by their bits.
template <class Codec>
class value_scale {
  using ordered = typename Codec::ordered;
  using real = std::conditional_t<sizeof(ordered) == sizeof(float), float, double>;
  using limits = ::cuda::std::numeric_limits<real>;

 public:
  value_scale() = default;

  /// No ordered key is below `least`, or more than `range` above it.
  PPRIM_DEVICE value_scale([[maybe_unused]] ordered least, [[maybe_unused]] ordered range) {
    if constexpr (Codec::is_floating && sizeof(typename Codec::word) >= sizeof(float)) {
      low_ = value_of_key(max(least, ordered{1}));  // a bound of 0 lies below every key, NaNs too
      stretch_ = static_cast<real>(top) / (value_of_key(least + range) - low_);
      // Infinities, NaNs and overflows all fail one of these comparisons.
      applies_ = range >> (limits::digits + 1) != 0 && stretch_ > 0 && stretch_ <= limits::max();
    }
  }

  static constexpr u32 top = 0xfff00000;  // with room for rounding

  [[nodiscard]] PPRIM_DEVICE bool applies() const { return applies_; }
  PPRIM_DEVICE u32 operator()(ordered key) const {
    return static_cast<u32>((value_of_key(key) - low_) * stretch_);
  }

 private:
  PPRIM_DEVICE static real value_of_key(ordered key) {
    using bits = word_of_size<sizeof(real)>;
    return ::cuda::std::bit_cast<real>(
        static_cast<bits>((key & Codec::sign) != 0 ? key ^ Codec::sign : ordered{0} - key));
  }

  real low_ = 0;
  real stretch_ = 0;
  bool applies_ = false;
};

}  // namespace sort
PPRIM_END_DETAIL
