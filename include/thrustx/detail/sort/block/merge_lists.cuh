// What a block's merges move back and forth in shared memory: small pairs themselves, or else indices.
//
// A list has an entry for each place. `unmoved(place)` is the entry before the first merge, and
// `item_at(place)` tells where in `items` its pair lies.
#pragma once

#include <thrustx/detail/sort/block/merge_path.cuh>
#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// A comparison then takes one access for each key, where an index takes two in a row.
template <class Types>
struct pair_list {
  using entry = typename pairs<Types>::pair;
  static constexpr int bytes_per_item = 2 * (Types::key_bytes + Types::value_bytes);
  static constexpr int held_bytes = Types::key_bytes + Types::value_bytes;  // an entry and its key

  pairs<Types> items;

  /// One of the two lists in `memory`. The first holds the items.
  PPRIM_DEVICE static pair_list in(std::byte* memory, int capacity, int which) {
    auto* const keys =
        reinterpret_cast<typename Types::key*>(memory + which * capacity * (bytes_per_item / 2));
    return {{keys, Types::values_at(keys + capacity)}};
  }

  [[nodiscard]] PPRIM_DEVICE entry at(int place) const { return items.get(place); }
  [[nodiscard]] PPRIM_DEVICE entry unmoved(int place) const { return at(place); }
  PPRIM_DEVICE void put(int place, const entry& own) const { items.put(place, own.key, own.value); }
  PPRIM_DEVICE static typename Types::key key_of(const entry& own) { return own.key; }
  PPRIM_DEVICE static int item_at(int place) { return place; }
};

/// The comparator gets copies of keys of up to `MostCopiedBytes`, and loads of the others only what it needs.
template <class Types, int MostCopiedBytes>
struct index_list {
  using entry = int;
  static constexpr int bytes_per_item = Types::key_bytes + Types::value_bytes + 2 * sizeof(u16);
  static constexpr int held_bytes = Types::key_bytes + sizeof(entry);

  pairs<Types> items;
  u16* indices;

  PPRIM_DEVICE static index_list in(std::byte* memory, int capacity, int which) {
    auto* const lists = reinterpret_cast<u16*>(memory);
    auto* const keys = reinterpret_cast<typename Types::key*>(lists + 2 * capacity);
    return {{keys, Types::values_at(keys + capacity)}, lists + which * capacity};
  }

  [[nodiscard]] PPRIM_DEVICE entry at(int place) const { return indices[place]; }
  PPRIM_DEVICE static entry unmoved(int place) { return place; }
  PPRIM_DEVICE void put(int place, entry item) const { indices[place] = static_cast<u16>(item); }
  [[nodiscard]] PPRIM_DEVICE decltype(auto) key_of(entry item) const {
    using key = typename Types::key;
    if constexpr (is_bitwise_v<key> && sizeof(key) <= MostCopiedBytes) {
      // The keys begin at a multiple of 16 bytes, so their size tells how wide a load may be.
      constexpr int word_bytes = min(Types::key_bytes & -Types::key_bytes, 16);
      using word = word_of_size<word_bytes>;
      word words[Types::key_bytes / word_bytes];
      PPRIM_UNROLL()
      for (int i = 0; i < Types::key_bytes / word_bytes; ++i)
        words[i] = reinterpret_cast<const word*>(items.keys + item)[i];
      return sort::from_bytes<key>(words);
    } else {
      return items.key_at(item);
    }
  }
  [[nodiscard]] PPRIM_DEVICE int item_at(int place) const { return at(place); }
};

template <class Types, int MostMovedBytes, int MostCopiedBytes>
using merge_list =
    std::conditional_t<Types::key_bytes + Types::value_bytes <= MostMovedBytes &&
                           fits_registers_v<typename Types::key> && fits_registers_v<typename Types::value>,
                       pair_list<Types>, index_list<Types, MostCopiedBytes>>;

}  // namespace sort
PPRIM_END_DETAIL
