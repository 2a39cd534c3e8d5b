// The arrays that the sort's kernels work on: keys and values as plain words.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/bulk.cuh>
#include <thrustx/detail/sort/key_traits.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Stands for a value and for an array of them, so that the code for pairs serves keys alone at no cost.
struct no_values {
  PPRIM_HOST_DEVICE no_values operator[](std::ptrdiff_t /*position*/) const { return {}; }
  PPRIM_HOST_DEVICE no_values operator+(std::ptrdiff_t /*items*/) const { return {}; }
};

/// The types of one instantiation of the engine.
template <class Codec, class Value>
struct pair_types {
  using codec = Codec;
  using key = typename Codec::word;
  using ordered = typename Codec::ordered;
  using value = Value;
  static constexpr bool has_values = !std::is_same_v<Value, no_values>;
  using values = std::conditional_t<has_values, Value*, no_values>;
  static constexpr int key_bytes = sizeof(key);
  static constexpr int value_bytes = has_values ? sizeof(Value) : 0;
  static constexpr int batch = key_bytes + value_bytes <= 12 ? 8 : 4;  // pairs that a thread loads at once

  PPRIM_HOST_DEVICE static values values_at([[maybe_unused]] void* memory) {
    if constexpr (has_values) {
      return static_cast<Value*>(memory);
    } else {
      return {};
    }
  }
};

template <class Types>
struct pairs {
  typename Types::key* keys;
  typename Types::values values;

  PPRIM_DEVICE pairs operator+(std::size_t items) const { return {keys + items, values + items}; }

  PPRIM_DEVICE void put(std::ptrdiff_t position, typename Types::key key, typename Types::value value) const {
    keys[position] = key;
    values[position] = value;
  }

  /// For one thread.
  PPRIM_DEVICE void prefetch_items(int count) const {
    prefetch(keys, count);
    if constexpr (Types::has_values) prefetch(values, count);
  }
};

/// The pairs move back and forth between the caller's arrays, side 0, and spare ones, side 1.
template <class Types>
struct two_sides {
  pairs<Types> home;
  pairs<Types> spare;

  PPRIM_DEVICE pairs<Types> operator[](u32 side) const { return side % 2 == 0 ? home : spare; }
  PPRIM_DEVICE two_sides operator+(std::size_t items) const { return {home + items, spare + items}; }
};

/// Loads a thread's batch of items from `first` on, `Threads` apart and below `count`, each from
/// `position(item)`. Only then does it call `use(item, key, value)` for them.
template <int Threads, class Types, class Position, class Use>
PPRIM_DEVICE void load_batch(const pairs<Types>& from, int first, int count, Position position, Use use) {
  typename Types::key keys[Types::batch] = {};
  typename Types::value values[Types::batch] = {};
  const int left = count - first;
  PPRIM_UNROLL()
  for (int i = 0; i < Types::batch; ++i) {
    if (i * Threads >= left) break;
    const auto at = position(first + i * Threads);
    keys[i] = from.keys[at];
    values[i] = from.values[at];
  }
  PPRIM_UNROLL()
  for (int i = 0; i < Types::batch; ++i) {
    if (i * Threads >= left) break;
    use(first + i * Threads, keys[i], values[i]);
  }
}

/// The whole block copies `count` pairs. A thread's are `Threads` apart.
template <int Threads, class Types>
PPRIM_DEVICE void copy_pairs(pairs<Types> from, pairs<Types> to, std::size_t count) {
  PPRIM_UNROLL(1)
  for (std::size_t first = 0; first < count; first += Threads * Types::batch) {
    const pairs<Types> part = to + first;
    load_batch<Threads>(
        from + first, hw::thread_index(), count_from(first, count, Threads * Types::batch),
        [](int item) { return item; }, [&](int item, auto key, auto value) { part.put(item, key, value); });
  }
}

}  // namespace sort
PPRIM_END_DETAIL
