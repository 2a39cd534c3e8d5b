// A key as a flat list of numbers, its fields, which compare in lexicographic order. A number is a key of
// one.
#pragma once

#include <thrustx/detail/sort/keys/key_codec.cuh>
#include <thrustx/detail/sort/keys/orders.cuh>

#include <cuda/std/tuple>
#include <cuda/std/utility>

#include <algorithm>
#include <cstring>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class T>
using plain_t = std::remove_cv_t<std::remove_reference_t<T>>;

/// Thrust's tuples and pairs are libcu++'s. A class derived from one may have its own order, and is not
/// matched.
template <class Key>
struct fields_of {
  static constexpr bool are_numbers = is_number_v<Key>;
  static constexpr bool has_floats = is_floating_key_v<Key>;
  static constexpr int count = 1;
  static constexpr int bytes = sizeof(Key);
  static constexpr int float_bytes = has_floats ? bytes : 0;
  static constexpr int widest = bytes;
  using first = Key;
};

template <class... Keys>
struct fields_of<::cuda::std::tuple<Keys...>> {
  static constexpr bool are_numbers = sizeof...(Keys) > 0 && (fields_of<plain_t<Keys>>::are_numbers && ...);
  static constexpr bool has_floats = (fields_of<plain_t<Keys>>::has_floats || ...);
  static constexpr int count = (0 + ... + fields_of<plain_t<Keys>>::count);
  static constexpr int bytes = (0 + ... + fields_of<plain_t<Keys>>::bytes);
  static constexpr int float_bytes = (0 + ... + fields_of<plain_t<Keys>>::float_bytes);
  static constexpr int widest = std::max({1, fields_of<plain_t<Keys>>::widest...});
  using first =
      typename fields_of<plain_t<::cuda::std::tuple_element_t<0, ::cuda::std::tuple<Keys..., char>>>>::first;
};

template <class First, class Second>
struct fields_of<::cuda::std::pair<First, Second>> : fields_of<::cuda::std::tuple<First, Second>> {};

template <class Key>
struct fields_of<reversed<Key>> : fields_of<Key> {};

template <class Key>
inline constexpr bool is_reversed_v = false;
template <class Key>
inline constexpr bool is_reversed_v<reversed<Key>> = true;

/// Calls `visit(number, descends)` for each field, in order.
template <class Key, class Visit>
PPRIM_DEVICE void for_each_field(Key& key, bool descends, Visit& visit);

template <class Key, class Visit, std::size_t... Elements>
PPRIM_DEVICE void for_each_element(Key& key, bool descends, Visit& visit,
                                   std::index_sequence<Elements...> /*all*/) {
  (sort::for_each_field(::cuda::std::get<Elements>(key), descends, visit), ...);
}

template <class Key, class Visit>
PPRIM_DEVICE void for_each_field(Key& key, bool descends, Visit& visit) {
  using plain = plain_t<Key>;
  if constexpr (is_reversed_v<plain>) {
    sort::for_each_field(key.key, !descends, visit);
  } else if constexpr (std::is_class_v<plain> && !is_floating_key_v<plain>) {
    sort::for_each_element(key, descends, visit,
                           std::make_index_sequence<::cuda::std::tuple_size<plain>::value>());
  } else {
    visit(key, descends);
  }
}

/// The fields as unsigned words that ascend. It compares, inverts and counts up like one long number.
template <class Word, int Count>
struct alignas(min<std::size_t>((Count & -Count) * sizeof(Word), 16)) ordered_fields {
  Word field[Count];

  PPRIM_DEVICE bool operator<(const ordered_fields& other) const {
    bool is_less = false;
    PPRIM_UNROLL()
    for (int i = Count - 1; i >= 0; --i)
      is_less = (field[i] < other.field[i]) | ((field[i] == other.field[i]) & is_less);
    return is_less;
  }

  PPRIM_DEVICE bool operator==(const ordered_fields& other) const {
    Word differing = 0;
    PPRIM_UNROLL()
    for (int i = 0; i < Count; ++i) differing |= field[i] ^ other.field[i];
    return differing == 0;
  }

  PPRIM_DEVICE ordered_fields operator~() const {
    ordered_fields inverted;
    PPRIM_UNROLL()
    for (int i = 0; i < Count; ++i) inverted.field[i] = ~field[i];
    return inverted;
  }

  /// `carry` is 0 or 1.
  PPRIM_DEVICE ordered_fields operator+(u32 carry) const {
    ordered_fields sum;
    PPRIM_UNROLL()
    for (int i = Count - 1; i >= 0; --i) {
      sum.field[i] = field[i] + carry;
      if (sum.field[i] != 0) carry = 0;
    }
    return sum;
  }
};

/// The projection of a sort by `less` or `greater`.
struct itself {
  template <class Item>
  PPRIM_HOST_DEVICE const Item& operator()(const Item& item) const {
    return item;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the caller's expression
  }
};

template <class Item, class Projection>
using projected_t = plain_t<::cuda::std::invoke_result_t<Projection&, Item&>>;

/// From an item to its `ordered_fields`. The direction is a run-time value, so that both share their kernels.
template <class Item, class Projection>
struct field_codec {
  using item = Item;
  using fields = fields_of<projected_t<Item, Projection>>;
  using word = word_of_size<max<std::size_t>(fields::widest, sizeof(u32))>;
  using ordered = ordered_fields<word, fields::count>;
  /// Whether there is a way back.
  static constexpr bool is_invertible = std::is_same_v<Projection, itself>;

  Projection projection;
  bool descends;

  /// Sets `loses_bits` if the key has a negative zero, whose ordered form is that of the positive one.
  PPRIM_DEVICE ordered encode(Item own, bool& loses_bits) {
    const auto& key = projection(own);
    ordered result;
    int next = 0;
    auto visit = [&](const auto& number, bool is_descending) {
      using codec = codec_of<plain_t<decltype(number)>>;
      typename codec::word bits;
      memcpy(&bits, static_cast<const void*>(&number), sizeof(bits));
      loses_bits |= codec::is_floating && bits == codec::sign;
      result.field[next++] = make_codec<plain_t<decltype(number)>>(is_descending)(bits);
    };
    sort::for_each_field(key, descends, visit);
    return result;
  }

  PPRIM_DEVICE ordered operator()(const Item& own) {
    bool unused = false;
    return encode(own, unused);
  }

  [[nodiscard]] PPRIM_DEVICE Item decode(const ordered& from) const {
    Item key{};
    int next = 0;
    auto visit = [&](auto& number, bool is_descending) {
      const auto codec = make_codec<plain_t<decltype(number)>>(is_descending);
      const auto bits = codec.key_of(static_cast<typename decltype(codec)::ordered>(from.field[next++]));
      memcpy(static_cast<void*>(&number), &bits, sizeof(bits));
    };
    sort::for_each_field(key, descends, visit);
    return key;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
