// How a block moves a tile between global and shared memory.
#pragma once

#include <thrustx/detail/sort/keys/compared.cuh>
#include <thrustx/detail/sort/merge/pieces.cuh>
#include <thrustx/detail/sort/merge/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Whether `Side` is plain arrays of what is copied as bytes.
template <class Types, class Side>
inline constexpr bool holds_bytes_v = std::is_same_v<Side, pairs<Types>>&& has_bitwise_pairs_v<Types>;

/// A block barrier must follow.
template <int Threads, class From, class Types>
PPRIM_DEVICE void load_tile(const tile_pieces& pieces, const From& from, const pairs<Types>& to) {
  constexpr bool is_async = holds_bytes_v<Types, From> && has_async_pairs_v<Types>;
  pieces.for_each_of_warp<Threads>([&](std::size_t position, int index, int size) {
    const From source = from + position;
    const pairs<Types> target = to + index;
    if constexpr (is_async) {
      if (hw::has_async_load()) return sort::async_load_pairs<warp_size>(lane_index(), source, target, size);
    }
    sort::for_each_fetched<warp_size, Types::batch>(
        lane_index(), size, [&](int item) { return source.get(item); },
        [&](int item, const auto& own) { target.put(item, own.key, own.value); });
  });
  if constexpr (is_async) hw::wait_for_async_loads();
}

/// A thread that stores a struct does so word by word, and a warp's stores then fill only part of each sector
/// of the cache. So the threads take the words side by side. They are as long as the alignment allows.
template <int Threads, class T, class ItemAt>
PPRIM_DEVICE void store_words(int count, const T* from, T* to, ItemAt item_at) {
  using word = word_of_size<alignof(T)>;
  constexpr u32 words = sizeof(T) / alignof(T);
  PPRIM_UNROLL(4)
  for (u32 at = hw::thread_index(); at < count * words; at += Threads)
    reinterpret_cast<word*>(to)[at] = reinterpret_cast<const word*>(from + item_at(at / words))[at % words];
}

/// The pair of each rank lies at `item_at(rank)`.
template <int Threads, class Types, class To, class ItemAt>
PPRIM_DEVICE void store_tile(int count, const pairs<Types>& from, const To& to, ItemAt item_at) {
  using key = typename Types::key;
  using value = typename Types::value;
  constexpr std::size_t most_words = max(sizeof(key) / alignof(key), sizeof(value) / alignof(value));
  if constexpr (holds_bytes_v<Types, To> && most_words > tuning::most_words_copied_whole) {
    sort::store_words<Threads>(count, from.keys, to.keys, item_at);
    if constexpr (Types::has_values) sort::store_words<Threads>(count, from.values, to.values, item_at);
  } else {
    PPRIM_UNROLL(4)
    for (int rank = hw::thread_index(); rank < count; rank += Threads) {
      const auto own = from.get(item_at(rank));
      to.put(rank, own.key, own.value);
    }
  }
}

}  // namespace sort
PPRIM_END_DETAIL
