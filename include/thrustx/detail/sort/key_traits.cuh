// Which sorts are radix sorts, and how a key becomes an unsigned word that ascends.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>
#include <thrustx/detail/sort/branch.cuh>

#include <thrust/functional.h>

#include <cuda/std/functional>

#include <functional>
#include <type_traits>

// Declared only: their headers are slow to compile, and whoever sorts them has included them.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

PPRIM_BEGIN_DETAIL
namespace sort {

__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

template <class T, class... Choices>
inline constexpr bool is_one_of_v = (std::is_same_v<T, Choices> || ...);

template <class Key>
inline constexpr bool is_floating_key_v = is_one_of_v<Key, float, double, __half, __nv_bfloat16>;

template <class Key>
inline constexpr bool is_radix_key_v =
    std::is_integral_v<Key> || is_one_of_v<Key, i128, u128> || is_floating_key_v<Key>;

// From version 3 on, Thrust's names are aliases of libcu++'s, and later deprecated.
#if THRUST_VERSION < 300000
namespace thrust_order = THRUST_NS_QUALIFIER;
#else
namespace thrust_order = ::cuda::std;
#endif

// An order on another type than the key's converts the keys first, and so may order them differently.
template <class Order, class Key>
inline constexpr bool is_less_on_v =
    is_one_of_v<Order, thrust_order::less<Key>, ::cuda::std::less<Key>, std::less<Key>>;

template <class Order, class Key>
inline constexpr bool is_greater_on_v =
    is_one_of_v<Order, thrust_order::greater<Key>, ::cuda::std::greater<Key>, std::greater<Key>>;

template <class Order>
inline constexpr bool is_descending_v = false;
template <template <class> class Order, class Key>
inline constexpr bool is_descending_v<Order<Key>> = is_greater_on_v<Order<Key>, Key>;

template <std::size_t Bytes>
using word_of_size = std::conditional_t<
    Bytes <= 1, u8,
    std::conditional_t<Bytes <= 2, u16,
                       std::conditional_t<Bytes <= 4, u32, std::conditional_t<Bytes <= 8, u64, u128>>>>;

inline constexpr int digit_bits = 8;
inline constexpr int digit_values = 1 << digit_bits;

/// Keys move as they are; only their order goes through this. Signedness and direction are run-time values,
/// so that all integers of one width share their kernels.
template <class Word, bool Floating>
struct key_codec {
  using word = Word;
  using ordered = std::conditional_t<(sizeof(Word) < sizeof(u32)), u32, Word>;
  static constexpr bool is_floating = Floating;
  static constexpr Word sign = Word{1} << (8 * sizeof(Word) - 1);

  Word flip;

  PPRIM_DEVICE ordered operator()(Word key) const {
    const auto flipped = static_cast<Word>(key ^ flip);
    if constexpr (Floating) {
      // From sign and magnitude to an offset from the middle, where the two zeros meet.
      return static_cast<Word>((flipped & sign) != 0 ? Word{0} - flipped : flipped | sign);
    } else {
      return flipped;
    }
  }

  /// The key with the highest value in every digit.
  [[nodiscard]] PPRIM_DEVICE Word last_key() const {
    return static_cast<Word>((Floating ? sign - 1 : ~Word{0}) ^ flip);
  }
};

/// One digit of a key's ordered form.
template <class Codec>
struct digit_picker {
  Codec codec;
  int shift;
  u32 flip;  // an integer's digit can be picked first, and flipped then

  PPRIM_DEVICE static digit_picker at(Codec codec, int shift) {
    return {codec, shift, static_cast<u32>(codec.flip >> shift) % digit_values};
  }

  PPRIM_DEVICE u32 operator()(typename Codec::word key) const {
    return Codec::is_floating ? static_cast<u32>(codec(key) >> shift) % digit_values
                              : static_cast<u32>(key >> shift) % digit_values ^ flip;
  }
};

template <class Key>
using codec_of = key_codec<word_of_size<sizeof(Key)>, is_floating_key_v<Key>>;

template <class Key>
codec_of<Key> make_codec(bool descending) {
  using word = typename codec_of<Key>::word;
  if constexpr (is_floating_key_v<Key>) {
    return {descending ? codec_of<Key>::sign : word{0}};
  } else {
    const word ascending = std::is_signed_v<Key> || std::is_same_v<Key, i128> ? codec_of<Key>::sign : word{0};
    return {descending ? static_cast<word>(~ascending) : ascending};
  }
}

}  // namespace sort
PPRIM_END_DETAIL

PPRIM_BEGIN_PUBLIC

/// Whether pprim's own kernels sort `Key` by `Order`: `less` or `greater` (Thrust's, libcu++'s or the
/// standard library's) on integers up to 128 bits, `bool`, `float`, `double`, `__half` and `__nv_bfloat16`.
template <class Key, class Order = ::cuda::std::less<>>
inline constexpr bool is_radix_sortable_v = detail::sort::is_radix_key_v<Key> &&
                                            (detail::sort::is_less_on_v<Order, Key> ||
                                             detail::sort::is_less_on_v<Order, void> ||
                                             detail::sort::is_greater_on_v<Order, Key> ||
                                             detail::sort::is_greater_on_v<Order, void>);

PPRIM_END_PUBLIC
