// What the methods work on when a comparator, and not digits, decides the order.
#pragma once

#include <thrustx/detail/sort/keys/table.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The caller's comparator, which may change itself, take references to what is not constant, and return
/// anything that converts to `bool`.
template <class Less>
struct comparator {
  mutable Less less;

  template <class Key>
  PPRIM_DEVICE bool operator()(const Key& left, const Key& right) const {
    return static_cast<bool>(less(const_cast<Key&>(left), const_cast<Key&>(right)));
  }
};

/// The order of a `field_codec` or a `key_codec`, as a comparator of its items.
template <class Codec>
struct less_by_codec {
  Codec codec;

  template <class Item>
  PPRIM_DEVICE bool operator()(const Item& left, const Item& right) {
    return codec(left) < codec(right);
  }
};

/// Compares positions by the keys that lie there.
template <class Keys, class Less>
struct less_at {
  Keys keys;
  comparator<Less> less;

  template <class Index>
  PPRIM_DEVICE bool operator()(Index left, Index right) {
    if constexpr (is_plain_pointer_v<Keys>) {
      return less(keys[left], keys[right]);
    } else {
      return less(detail::read(keys, left), detail::read(keys, right));
    }
  }
};

/// The caller's arrays with the interface of `pairs`.
template <class Types, class Table>
struct table_pairs {
  mutable Table rows;
  std::size_t first = 0;

  PPRIM_HOST_DEVICE table_pairs operator+(std::size_t items) const { return {rows, first + items}; }

  [[nodiscard]] PPRIM_DEVICE typename Types::key key_at(std::size_t position) const {
    return detail::read(rows.keys, first + position);
  }

  [[nodiscard]] PPRIM_DEVICE typename Types::value value_at([[maybe_unused]] std::size_t position) const {
    if constexpr (Types::has_values) {
      return detail::read(rows.values, first + position);
    } else {
      return {};
    }
  }

  [[nodiscard]] PPRIM_DEVICE typename pairs<Types>::pair get(std::size_t position) const {
    return {key_at(position), value_at(position)};
  }

  PPRIM_DEVICE void put(std::size_t position, const typename Types::key& key,
                        [[maybe_unused]] const typename Types::value& value) const {
    if constexpr (Types::has_values) {
      rows.write(first + position, {key, value});
    } else {
      rows.write(first + position, {key});
    }
  }

  /// For one thread.
  PPRIM_DEVICE void prefetch_items([[maybe_unused]] int count) const {
    if constexpr (is_plain_pointer_v<decltype(rows.keys)>) detail::prefetch(rows.keys + first, count);
    if constexpr (is_plain_pointer_v<decltype(rows.values)>) detail::prefetch(rows.values + first, count);
  }
};

template <class Types>
inline constexpr bool has_bitwise_pairs_v =
    is_bitwise_v<typename Types::key>&& is_bitwise_v<typename Types::value>;

/// The pairs move back and forth between the caller's arrays, side 0, and spare ones, side 1.
template <class Types>
struct compared_sides {
  typename Types::home home;
  pairs<Types> spare;

  /// Calls `use` with a side. Plain arrays of plain types share its code with the spare ones.
  template <class Use>
  PPRIM_DEVICE void with(u32 side, Use use) const {
    if constexpr (std::is_same_v<decltype(home.rows.keys), decltype(spare.keys)> &&
                  std::is_same_v<decltype(home.rows.values), decltype(spare.values)> &&
                  has_bitwise_pairs_v<Types>) {
      use(double_buffer<Types>{pairs<Types>{home.rows.keys, home.rows.values} + home.first, spare}[side]);
    } else {
      side == 0 ? use(home) : use(spare);
    }
  }
};

/// The types of one instantiation of the methods for a comparator.
template <class Table, class Less>
struct compared_types : key_and_value<typename Table::item, typename Table::value> {
  static constexpr bool is_compared = true;
  using codec = comparator<Less>;
  using ordered = typename Table::item;
  using home = table_pairs<compared_types, Table>;
};

/// The same for the plain words of `Types`.
template <class Types>
using compared_words =
    compared_types<table<typename Types::key*, typename Types::values>, less_by_codec<typename Types::codec>>;

/// Whether a block holds such things in shared memory, which is aligned to 16 bytes. With keys of 64 bytes
/// and values of 32, it still holds enough of them to take some time over.
template <class T, std::size_t MostBytes>
inline constexpr bool is_held_v = sizeof(T) <= MostBytes && alignof(T) <= 16;
template <class Key>
inline constexpr bool is_held_key_v = is_held_v<Key, 64>;
template <class Value>
inline constexpr bool is_held_value_v = is_held_v<Value, 32>;

}  // namespace sort
PPRIM_END_DETAIL
