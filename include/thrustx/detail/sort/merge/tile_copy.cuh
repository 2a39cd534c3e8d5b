// How a block moves a tile between global and shared memory.
//
// A thread that stores a struct does so word by word, and a warp's stores then fill only part of each sector
// of the cache. So between plain arrays, the threads take the words of large pairs side by side.
#pragma once

#include <thrustx/detail/sort/keys/table.cuh>
#include <thrustx/detail/sort/merge/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The words are the widest that the type's alignment allows.
template <class T>
inline constexpr int words_in_v = sizeof(T) / alignof(T);

template <int Threads, class T, class From, class To>
PPRIM_DEVICE void copy_words(int count, From from, To to) {
  using word = word_of_size<alignof(T)>;
  constexpr u32 words = words_in_v<T>;
  for_each_fetched<Threads, sizeof(word) <= 8 ? 8 : 4>(
      count * words, [&](u32 at) { return reinterpret_cast<const word*>(from(at / words))[at % words]; },
      [&](u32 at, word own) { reinterpret_cast<word*>(to(at / words))[at % words] = own; });
}

/// Copies `count` pairs to the start of `to`. `sources()` returns a function from an index there to one in
/// `from`, which a thread calls with ascending indices.
template <int Threads, class Types, class From, class To, class Sources>
PPRIM_DEVICE void copy_tile(int count, const From& from, const To& to, Sources sources) {
  using key = typename Types::key;
  using value = typename Types::value;
  constexpr int most_words = max(words_in_v<key>, words_in_v<value>);
  auto source_of = sources();
  if constexpr (std::is_same_v<From, To> && is_bitwise_v<key> && is_bitwise_v<value> &&
                most_words > tuning::most_words_copied_whole) {
    sort::copy_words<Threads, key>(
        count, [&](int item) { return from.keys + source_of(item); },
        [&](int item) { return to.keys + item; });
    if constexpr (Types::has_values) {
      auto value_source_of = sources();
      sort::copy_words<Threads, value>(
          count, [&](int item) { return from.values + value_source_of(item); },
          [&](int item) { return to.values + item; });
    }
  } else {
    for_each_fetched<Threads, Types::batch>(
        count, [&](int item) { return from.get(source_of(item)); },
        [&](int item, const auto& own) { to.put(item, own.key, own.value); });
  }
}

}  // namespace sort
PPRIM_END_DETAIL
