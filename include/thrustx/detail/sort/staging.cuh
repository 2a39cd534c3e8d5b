// Brings any iterators to the plain words that the engine sorts, and back.
//
// An `Arrays` class says what the engine sorts, and what happens to each item before and after:
//
//   types               the engine's instantiation
//   is_staged           false if the engine works on the caller's arrays, and there is nothing else to do
//   take(carver, size)  takes its scratch
//   words()             the pairs for the engine
//   before(position), after(position)
//   next_round()        whether to do it all once more
//
// Indices move as 32-bit words. An array beyond 2^32 items is sorted once for each half of them.
#pragma once

#include <thrustx/detail/sort/footprint.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Calls `before` or `after` for each position that a segment covers.
template <class Arrays>
struct staging_kernel {
  static constexpr int threads = 256;
  static constexpr int min_blocks = 1;

  segment_list list;
  Arrays arrays;
  bool is_after;

  PPRIM_DEVICE void operator()() {
    for_each_in_grid<threads>(list.at(0).begin, list.at(list.segments - 1).end, [&](std::size_t position) {
      if (list.has_gaps && !list.covers(position)) return;
      is_after ? arrays.after(position) : arrays.before(position);
    });
  }
};

/// An array whose items are sorted as `Word`s: where they lie if the iterator allows, else in a copy.
template <class Iterator, class Word>
struct word_array {
  using item = value_of<Iterator>;
  static constexpr bool is_copied =
      !is_plain_pointer_v<Iterator> || sizeof(item) != sizeof(Word) || alignof(item) < alignof(Word);

  Iterator items;
  Word* words = nullptr;

  void take(carver& memory, std::size_t size, bool copies = is_copied) {
    if constexpr (!is_copied) words = reinterpret_cast<Word*>(const_cast<item*>(items));
    if (copies) words = memory.take<Word>(size);
  }

  PPRIM_DEVICE void copy_in(std::size_t position) {
    const item own = detail::read(items, position);
    Word word = 0;
    memcpy(&word, static_cast<const void*>(&own), sizeof(item));
    words[position] = word;
  }

  PPRIM_DEVICE void copy_out(std::size_t position) {
    const Word word = words[position];
    alignas(item) std::byte bytes[sizeof(item)];  // the type need not have a default constructor
    memcpy(bytes, &word, sizeof(item));
    items[position] = *reinterpret_cast<const item*>(bytes);
  }

  PPRIM_DEVICE void before([[maybe_unused]] std::size_t position) {
    if constexpr (is_copied) copy_in(position);
  }
  PPRIM_DEVICE void after([[maybe_unused]] std::size_t position) {
    if constexpr (is_copied) copy_out(position);
  }
};

template <>
struct word_array<no_values, no_values> {
  static constexpr bool is_copied = false;

  no_values items;
  no_values words{};

  static void take(carver& /*memory*/, std::size_t /*size*/) {}
  PPRIM_DEVICE static void before(std::size_t /*position*/) {}
  PPRIM_DEVICE static void after(std::size_t /*position*/) {}
};

template <class Keys>
using key_array = word_array<Keys, typename codec_of<value_of<Keys>>::word>;

/// Keys alone, or with values that fit a word.
template <class Keys, class Values, class ValueWord>
struct carried_values {
  using types = pair_types<codec_of<value_of<Keys>>, ValueWord>;
  static constexpr bool is_staged = key_array<Keys>::is_copied || word_array<Values, ValueWord>::is_copied;

  key_array<Keys> keys;
  word_array<Values, ValueWord> values;

  void take(carver& memory, std::size_t size) {
    keys.take(memory, size);
    values.take(memory, size);
  }
  static bool next_round() { return false; }
  [[nodiscard]] pairs<types> words() const { return {keys.words, values.words}; }

  PPRIM_DEVICE void before(std::size_t position) {
    keys.before(position);
    values.before(position);
  }
  PPRIM_DEVICE void after(std::size_t position) {
    keys.after(position);
    values.after(position);
  }
};

/// Sorts the keys with their indices, and hands those to `target`.
template <class Keys, class Target>
struct sorted_indices {
  using types = pair_types<codec_of<value_of<Keys>>, u32>;
  static constexpr bool is_staged = true;

  key_array<Keys> keys;
  Target target;
  u32* indices = nullptr;
  u32* high_halves = nullptr;  // of the indices, beyond 2^32 items; a first round sorts these
  bool is_last_round = true;
  bool copies_keys = false;

  void take(carver& memory, std::size_t size) {
    is_last_round = size <= std::size_t{1} << 32;
    copies_keys = key_array<Keys>::is_copied || !Target::moves_keys || !is_last_round;
    keys.take(memory, size, copies_keys);
    indices = memory.take<u32>(size);
    if (!is_last_round) high_halves = memory.take<u32>(size);
    target.take(memory, size);
  }
  bool next_round() { return !std::exchange(is_last_round, true); }
  [[nodiscard]] pairs<types> words() const { return {keys.words, is_last_round ? indices : high_halves}; }

  PPRIM_DEVICE void before(std::size_t position) {
    if (copies_keys) keys.copy_in(position);
    if (is_last_round) {
      indices[position] = static_cast<u32>(position);
      target.before(position);
    } else {
      high_halves[position] = static_cast<u32>(position >> 32);
    }
  }

  PPRIM_DEVICE void after(std::size_t position) {
    if (!is_last_round) return;
    if constexpr (Target::moves_keys) {
      if (copies_keys) keys.copy_out(position);
    }
    target.after(position,
                 indices[position] | (high_halves != nullptr ? u64{high_halves[position]} << 32 : 0));
  }
};

/// Values of any type follow their indices.
template <class Values>
struct gathered_values {
  using value = value_of<Values>;
  static constexpr bool moves_keys = true;

  Values values;
  value* unsorted = nullptr;

  void take(carver& memory, std::size_t size) { unsorted = memory.take<value>(size); }
  PPRIM_DEVICE void before(std::size_t position) {
    ::new (static_cast<void*>(unsorted + position)) value(detail::read(values, position));
  }
  PPRIM_DEVICE void after(std::size_t position, std::size_t source) { values[position] = unsorted[source]; }
};

/// The indices themselves are the result.
template <class Indices>
struct written_indices {
  static constexpr bool moves_keys = false;

  Indices indices;

  static void take(carver& /*memory*/, std::size_t /*size*/) {}
  PPRIM_DEVICE static void before(std::size_t /*position*/) {}
  PPRIM_DEVICE void after(std::size_t position, std::size_t source) { indices[position] = source; }
};

template <class Value>
inline constexpr bool fits_a_word_v = std::is_trivially_copyable_v<Value> && sizeof(Value) <= sizeof(u64);

/// The arrays for keys and values, or `no_values`, that have been unwrapped.
template <class Keys, class Values>
auto arrays_of(Keys keys, Values values) {
  if constexpr (std::is_same_v<Values, no_values>) {
    return carried_values<Keys, no_values, no_values>{{keys}, {}};
  } else if constexpr (fits_a_word_v<value_of<Values>>) {
    return carried_values<Keys, Values, word_of_size<sizeof(value_of<Values>)>>{{keys}, {values}};
  } else {
    return sorted_indices<Keys, gathered_values<Values>>{{keys}, {values}};
  }
}

}  // namespace sort
PPRIM_END_DETAIL
