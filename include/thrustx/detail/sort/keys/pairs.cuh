// The arrays that the sort's methods work on.
#pragma once

#include <thrustx/detail/call/scratch_plan.hpp>
#include <thrustx/detail/gpu/async_copy.cuh>
#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/bulk.cuh>
#include <thrustx/detail/gpu/iterators.cuh>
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

template <class Types>
struct pairs;

template <class Key, class Value>
struct key_and_value {
  using key = Key;
  using value = Value;
  static constexpr bool has_values = !std::is_same_v<Value, no_values>;
  using values = std::conditional_t<has_values, Value*, no_values>;
  static constexpr int key_bytes = sizeof(key);
  static constexpr int value_bytes = has_values ? sizeof(Value) : 0;
  // Pairs that a thread loads at once: as many as fit in half of its 64 registers.
  static constexpr int batch = key_bytes + value_bytes <= 12 ? 8 : key_bytes + value_bytes <= 32 ? 4 : 1;

  PPRIM_HOST_DEVICE static values values_at([[maybe_unused]] void* memory) {
    if constexpr (has_values) {
      return static_cast<Value*>(memory);
    } else {
      return {};
    }
  }
};

/// The types of one instantiation of the methods for plain words. `compared_types` is the other kind.
template <class Codec, class Value>
struct pair_types : key_and_value<typename Codec::word, Value> {
  static constexpr bool is_compared = false;
  using codec = Codec;
  using ordered = typename Codec::ordered;
  using home = pairs<pair_types>;
};

/// Arrays in scratch or shared memory, or the caller's if they hold plain words.
template <class Types>
struct pairs {
  typename Types::key* keys;
  typename Types::values values;

  PPRIM_DEVICE pairs operator+(std::size_t items) const { return {keys + items, values + items}; }

  /// For arrays in global memory that a loop indexes. See `hw::as_base`.
  [[nodiscard]] PPRIM_DEVICE pairs as_base() const {
    if constexpr (Types::has_values) {
      return {hw::as_base(keys), hw::as_base(values)};
    } else {
      return {hw::as_base(keys), {}};
    }
  }

  struct pair {
    typename Types::key key;
    typename Types::value value;
  };

  [[nodiscard]] PPRIM_DEVICE pair get(std::ptrdiff_t position) const {
    return {keys[position], values[position]};
  }

  [[nodiscard]] PPRIM_DEVICE const typename Types::key& key_at(std::ptrdiff_t position) const {
    return keys[position];
  }

  [[nodiscard]] PPRIM_DEVICE typename Types::value value_at(std::ptrdiff_t position) const {
    return values[position];
  }

  PPRIM_DEVICE void put(std::ptrdiff_t position, const typename Types::key& key,
                        [[maybe_unused]] const typename Types::value& value) const {
    detail::construct(keys + position, key);
    if constexpr (Types::has_values) detail::construct(values + position, value);
  }

  /// For one thread.
  PPRIM_DEVICE void prefetch_items(int count) const {
    detail::prefetch(keys, count);
    if constexpr (Types::has_values) detail::prefetch(values, count);
  }
};

using layout::segment_list;

/// What a method sorts.
template <class Types>
struct sort_input {
  segment_list list;
  typename Types::codec codec;
  typename Types::home home;
};

template <class Types>
pairs<Types> take_pairs(scratch_plan& scratch, std::size_t count) {
  auto* const keys = scratch.take<typename Types::key>(count);
  return {keys, Types::values_at(scratch.take<typename Types::value>(Types::has_values ? count : 0))};
}

/// A `put` for a block's sort that writes the pairs to `to`.
template <class Pairs>
PPRIM_DEVICE auto writer(const Pairs& to) {
  return [to](u32 rank, u32 /*item*/, const auto& own) { to.put(rank, own.key, own.value); };
}

template <class Types>
PPRIM_DEVICE auto writer(const pairs<Types>& to) {
  return
      [base = to.as_base()](u32 rank, u32 /*item*/, const auto& own) { base.put(rank, own.key, own.value); };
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

template <class Fetch, class Use, class Index, std::size_t... Steps>
PPRIM_DEVICE void fetch_then_use(Index first, Index stride, Index last, Fetch&& fetch, Use&& use,
                                 std::index_sequence<Steps...> /*all*/) {
  const std::decay_t<decltype(fetch(first))> fetched[] = {
      fetch(min<Index>(first + Index{Steps} * stride, last))...};
  ((first + Index{Steps} * stride <= last ? use(first + Index{Steps} * stride, fetched[Steps]) : void()),
   ...);
}

/// `for_each_in_batches` for the caller's own types, which need not be assignable or have a default. `thread`
/// is this one's index among the `Threads`.
template <int Threads, int Batch, class Fetch, class Use>
PPRIM_DEVICE void for_each_fetched(int thread, int count, Fetch fetch, Use use) {
  PPRIM_UNROLL(1)
  for (int first = thread; first < count; first += Batch * Threads)
    sort::fetch_then_use(first, Threads, count - 1, fetch, use, std::make_index_sequence<Batch>());
}

/// The whole block copies `count` pairs. A thread's are `Threads` apart.
template <int Threads, class Types>
PPRIM_DEVICE void copy_pairs(pairs<Types> from, pairs<Types> to, int count) {
  for_each_in_batches<Threads, Types::batch>(
      count, [&](int item) { return from.get(item); },
      [&](int item, const auto& own) { to.put(item, own.key, own.value); });
}

template <class Types>
inline constexpr bool has_async_pairs_v = has_async_words_v<typename Types::key> &&
                                          (!Types::has_values || has_async_words_v<typename Types::value>);

/// For one of `Threads` threads, and pairs that are copied as bytes.
template <int Threads, class Types>
PPRIM_DEVICE void async_load_pairs(int thread, const pairs<Types>& from, const pairs<Types>& to, int count) {
  detail::async_load_items<Threads>(to.keys, from.keys, count, thread);
  if constexpr (Types::has_values) detail::async_load_items<Threads>(to.values, from.values, count, thread);
}

/// `copy_pairs` from global to shared memory.
template <int Threads, class Types>
PPRIM_DEVICE void load_pairs(const pairs<Types>& from, const pairs<Types>& to, int count) {
  if constexpr (has_async_pairs_v<Types>) {
    if (hw::has_async_load()) {
      sort::async_load_pairs<Threads>(hw::thread_index(), from, to, count);
      return hw::wait_for_async_loads();
    }
  }
  sort::copy_pairs<Threads>(from, to, count);
}

}  // namespace sort
PPRIM_END_DETAIL
