// Brings numbers and their values, behind any iterators, to the plain words that the methods sort, and back.
//
// A `Columns` class says what is sorted, and what happens to each position before and after:
//
//   types                        the methods' instantiation
//   may_stage                    false if they always work on the caller's arrays, and there is nothing else
//   to do lay_out(scratch, size)       takes its scratch lay_out_late(scratch, size)  takes what it needs
//   only after the sort, and so shares with the sort words()                      the pairs to sort
//   takes(step), run(step, position)
#pragma once

#include <thrustx/detail/sort/keys/table.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The first comes before the sort. Values are written before keys, as in Thrust: keys may be seen through
/// them.
enum class staging_step { copy_in, set_values_aside, write_values, write_keys };

template <class Columns>
struct staging_kernel {
  static constexpr int threads = moving_threads;
  static constexpr int min_blocks = 1;

  segment_list list;
  Columns columns;
  staging_step step;

  PPRIM_DEVICE void operator()() {
    for_each_in_grid<threads>(list.at(0).begin, list.at(list.segments - 1).end, [&](std::size_t position) {
      if (!list.has_gaps || list.covers(position)) columns.run(step, position);
    });
  }
};

/// Three units, for values of 3, 6 and 12 bytes.
template <class Unit>
struct triple {
  Unit units[3];
};

template <std::size_t Bytes>
using value_word = std::conditional_t<Bytes % 3 == 0, triple<word_of_size<Bytes / 3>>, word_of_size<Bytes>>;

/// Whether values move with their keys. Beyond 16 bytes, a tile would hold so few that sorting their indices
/// and gathering is faster.
template <class Value>
inline constexpr bool is_carried_v = is_bitwise_v<Value> && sizeof(Value) <= sizeof(u128) &&
                                     sizeof(value_word<sizeof(Value)>) == sizeof(Value);

/// An array whose items are sorted as `Word`s: where they lie if the iterator allows, else in a copy.
template <class Iterator, class Word>
struct word_column {
  using item = value_of<Iterator>;
  static constexpr bool may_copy = !is_plain_pointer_v<Iterator> || alignof(item) < alignof(Word);

  Iterator items;
  Word* words = nullptr;
  bool is_copied = true;

  void lay_out(scratch_plan& scratch, std::size_t size, bool may_move = true) {
    if constexpr (is_plain_pointer_v<Iterator>) {
      // A struct of two words is seldom less aligned than a word of its size.
      is_copied = !may_move || detail::address_of(items) % alignof(Word) != 0;
      words = reinterpret_cast<Word*>(const_cast<item*>(items));
    }
    if (is_copied) words = scratch.take<Word>(size);
  }

  PPRIM_DEVICE void copy_in(std::size_t position) {
    if (!is_copied) return;
    const item own = detail::read(items, position);
    words[position] = sort::from_bytes<Word>(&own);
  }

  PPRIM_DEVICE void copy_out(std::size_t position) {
    const Word word = words[position];
    items[position] = sort::from_bytes<item>(&word);
  }
};

template <>
struct word_column<no_values, no_values> {
  static constexpr bool may_copy = false;
  static constexpr bool is_copied = false;

  no_values items;
  no_values words{};

  static void lay_out(scratch_plan& /*scratch*/, std::size_t /*size*/) {}
  PPRIM_DEVICE static void copy_in(std::size_t /*position*/) {}
  PPRIM_DEVICE static void copy_out(std::size_t /*position*/) {}
};

template <class Keys>
using key_column = word_column<Keys, typename codec_of<value_of<Keys>>::word>;

/// Keys alone, or with values that move with them.
template <class Keys, class Values, class ValueWord>
struct carried_values {
  using types = pair_types<codec_of<value_of<Keys>>, ValueWord>;
  static constexpr bool may_stage = key_column<Keys>::may_copy || word_column<Values, ValueWord>::may_copy;

  key_column<Keys> keys;
  word_column<Values, ValueWord> values;

  void lay_out(scratch_plan& scratch, std::size_t size) {
    keys.lay_out(scratch, size);
    values.lay_out(scratch, size);
  }
  static void lay_out_late(scratch_plan& /*scratch*/, std::size_t /*size*/) {}
  [[nodiscard]] pairs<types> words() const { return {keys.words, values.words}; }

  [[nodiscard]] bool takes(staging_step step) const {
    if (step == staging_step::copy_in) return keys.is_copied || values.is_copied;
    return step == staging_step::write_keys ? keys.is_copied
                                            : step == staging_step::write_values && values.is_copied;
  }

  PPRIM_DEVICE void run(staging_step step, std::size_t position) {
    if (step == staging_step::write_values) return values.copy_out(position);
    if (step == staging_step::write_keys) return keys.copy_out(position);
    keys.copy_in(position);
    values.copy_in(position);
  }
};

/// Whether an argsort's output can hold its indices all along.
template <class Values, class Index>
inline constexpr bool writes_words_v = false;
template <class Integer, class Index>
inline constexpr bool writes_words_v<written_indices<Integer*>, Index> =
    std::is_integral_v<Integer> && !std::is_volatile_v<Integer> && sizeof(Integer) == sizeof(Index);

/// Sorts the keys with their positions. An argsort writes those out; otherwise values of any type follow
/// them.
template <class Keys, class Values, class Index>
struct sorted_indices {
  using types = pair_types<codec_of<value_of<Keys>>, Index>;
  using value = typename table<Keys, Values>::value;
  static constexpr bool may_stage = true;
  static constexpr bool gathers = !is_argsort_v<Values>;
  // Other values may be seen through the keys, and so are read before those move.
  static constexpr bool sets_aside_late = gathers && is_plain_pointer_v<Values>;
  static constexpr bool is_in_place = writes_words_v<Values, Index>;

  key_column<Keys> keys;
  Values values;
  Index* indices = nullptr;
  value* unsorted = nullptr;

  void lay_out(scratch_plan& scratch, std::size_t size) {
    keys.lay_out(scratch, size, gathers);
    if constexpr (is_in_place) {
      indices = reinterpret_cast<Index*>(values.indices);
    } else {
      indices = scratch.take<Index>(size);
    }
    if (gathers && !sets_aside_late) unsorted = scratch.take<value>(size);
  }
  void lay_out_late(scratch_plan& scratch, std::size_t size) {
    if (sets_aside_late) unsorted = scratch.take<value>(size);
  }
  [[nodiscard]] pairs<types> words() const { return {keys.words, indices}; }

  [[nodiscard]] bool takes(staging_step step) const {
    if (step == staging_step::set_values_aside) return sets_aside_late;
    if (step == staging_step::write_values) return !is_in_place;
    return step != staging_step::write_keys || (gathers && keys.is_copied);
  }

  PPRIM_DEVICE void run(staging_step step, std::size_t position) {
    if (step == staging_step::copy_in) {
      if constexpr (sizeof(Index) > sizeof(u32)) hw::mark<branch::wide_indices>();
      PPRIM_ASSERT(sizeof(Index) > sizeof(u32) || position <= hw::largest_narrow_count());
      keys.copy_in(position);
      indices[position] = static_cast<Index>(position);
    }
    if constexpr (gathers) {
      if (step == (sets_aside_late ? staging_step::set_values_aside : staging_step::copy_in))
        detail::construct(unsorted + position, detail::read(values, position));
      if (step == staging_step::write_values) values[position] = unsorted[indices[position]];
      if (step == staging_step::write_keys) keys.copy_out(position);
    } else if (step == staging_step::write_values) {
      values.indices[position] = std::size_t{indices[position]};
    }
  }
};

/// Whether a sort of numbers moves indices, and not the values themselves.
template <class Keys, class Values>
inline constexpr bool moves_indices_v =
    !std::is_same_v<Values, no_values> &&
    (is_argsort_v<Values> || !is_carried_v<typename table<Keys, Values>::value>);

template <class Index, class Keys, class Values>
auto columns_of(const table<Keys, Values>& rows) {
  if constexpr (moves_indices_v<Keys, Values>) {
    return sorted_indices<Keys, Values, Index>{{rows.keys}, rows.values};
  } else if constexpr (std::is_same_v<Values, no_values>) {
    return carried_values<Keys, no_values, no_values>{{rows.keys}, {}};
  } else {
    return carried_values<Keys, Values, value_word<sizeof(value_of<Values>)>>{{rows.keys}, {rows.values}};
  }
}

}  // namespace sort
PPRIM_END_DETAIL
