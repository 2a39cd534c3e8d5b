// The arrays that the sort's kernels work on: keys and values as plain words.
#pragma once

#include <thrustx/detail/call/scratch_plan.hpp>
#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/bulk.cuh>
#include <thrustx/detail/layout/segment_list.cuh>
#include <thrustx/detail/sort/branch.cuh>
#include <thrustx/detail/sort/keys/key_codec.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Stands for a value and for an array of them, so that the code for pairs serves keys alone at no cost.
struct no_values {
  PPRIM_HOST_DEVICE no_values operator[](std::ptrdiff_t /*position*/) const { return {}; }
  PPRIM_HOST_DEVICE no_values operator+(std::ptrdiff_t /*items*/) const { return {}; }
};

/// The types of one instantiation of the methods.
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
  // Pairs that a thread loads at once: as many as fit in half of its 64 registers.
  static constexpr int batch = key_bytes + value_bytes <= 12 ? 8 : 4;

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

  struct pair {
    typename Types::key key;
    typename Types::value value;
  };

  [[nodiscard]] PPRIM_DEVICE pair get(std::ptrdiff_t position) const {
    return {keys[position], values[position]};
  }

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

using layout::segment_list;

/// What a method sorts.
template <class Types>
struct sort_input {
  segment_list list;
  typename Types::codec codec;
  pairs<Types> home;
};

template <class Types>
pairs<Types> take_pairs(scratch_plan& scratch, std::size_t count) {
  auto* const keys = scratch.take<typename Types::key>(count);
  return {keys, Types::values_at(scratch.take<typename Types::value>(Types::has_values ? count : 0))};
}

/// A `put` for `block_sort` that writes the pairs to `to`.
template <class Types>
PPRIM_DEVICE auto writer(const pairs<Types>& to) {
  return [to](u32 rank, u32 /*item*/, const auto& own) { to.put(rank, own.key, own.value); };
}

/// The pairs move back and forth between the caller's arrays, side 0, and spare ones, side 1.
template <class Types>
struct double_buffer {
  pairs<Types> home;
  pairs<Types> spare;

  PPRIM_DEVICE pairs<Types> operator[](u32 side) const {
    return {side % 2 == 0 ? home.keys : spare.keys, side % 2 == 0 ? home.values : spare.values};
  }
  PPRIM_DEVICE double_buffer operator+(std::size_t items) const { return {home + items, spare + items}; }
};

/// The whole block copies `count` pairs. A thread's are `Threads` apart.
template <int Threads, class Types>
PPRIM_DEVICE void copy_pairs(pairs<Types> from, pairs<Types> to, int count) {
  for_each_in_batches<Threads, Types::batch>(
      count, [&](int item) { return from.get(item); },
      [&](int item, const auto& own) { to.put(item, own.key, own.value); });
}

}  // namespace sort
PPRIM_END_DETAIL
