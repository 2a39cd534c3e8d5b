// One thread's share of a stable merge of two runs, A and B: Green, McColl and Bader, "GPU Merge Path"
// (2012).
//
// Whatever the comparator returns, these end, stay within the runs, and show it real keys only.
#pragma once

#include <thrustx/detail/sort/keys/table.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The first index from `low` to `high` for which `holds` is false, or `high`. The number of candidates does
/// not depend on the answers, so only one addition lies between an answer and the next probe.
template <class Index, class Holds>
PPRIM_DEVICE Index partition_point(Index low, Index high, Holds holds) {
  Index candidates = high - low + 1;
  Index half = candidates >> 1;
  Index probe = low + half - 1;
  PPRIM_UNROLL(1)
  while (half > 0) {
    candidates -= half;
    const Index next_half = candidates >> 1;
    const Index up = probe + next_half;
    probe = holds(probe) ? up : up - half;
    half = next_half;
  }
  return probe + 1;
}

/// How many of the first `diagonal` merged items are from A. `is_before(b, a)` compares by index in each run.
template <class Index, class IsBefore>
PPRIM_DEVICE Index merge_path(Index diagonal, Index a_count, Index b_count, IsBefore is_before) {
  PPRIM_ASSERT(diagonal <= a_count + b_count);
  return sort::partition_point<Index>(diagonal > b_count ? diagonal - b_count : 0, min(diagonal, a_count),
                                      [&](Index a) { return !is_before(diagonal - 1 - a, a); });
}

/// Such a key is loaded whole, which spares the comparator its branches, and is kept until it is taken.
template <class Key>
inline constexpr bool fits_registers_v =
    sizeof(Key) <= 16 && is_bitwise_v<Key>&& std::is_copy_assignable_v<Key>;

/// Whether a comparator is likely to read other arrays: it can hold a pointer, or its keys are pointers.
template <class Less, class Key>
inline constexpr bool seems_to_read_arrays_v = sizeof(Less) >= sizeof(void*) || std::is_pointer_v<Key>;

/// For a type that is copied as bytes. `?:` would choose between two addresses, and so put both in local
/// memory.
template <class T>
PPRIM_DEVICE T either(bool is_first, const T& first, const T& second) {
  words_of<T> chosen(first);
  const words_of<T> other(second);
  PPRIM_UNROLL()
  for (int i = 0; i < words_of<T>::count; ++i) chosen.word[i] = is_first ? chosen.word[i] : other.word[i];
  return sort::from_bytes<T>(chosen.word);
}

/// Two runs that follow each other in a list of items.
struct run_pair {
  int begin;
  int middle;
  int end;
};

/// Where a thread's share begins and ends in A.
struct merged_share {
  int from;
  int to;
};

/// Calls `put(place, item)` for the places from `first` to `last` of the merged runs. `item_at(place)` reads
/// the list, and `key_of(item)` an item's key.
template <class ItemAt, class KeyOf, class Less, class Put>
PPRIM_DEVICE merged_share merge_share(const run_pair& runs, int first, int last, ItemAt item_at, KeyOf key_of,
                                      const Less& less, Put put) {
  PPRIM_ASSERT(runs.begin <= first && first <= last && last <= runs.end);
  using key = std::decay_t<decltype(key_of(item_at(0)))>;
  constexpr bool holds_keys = fits_registers_v<key>;
  const auto hold = [&](const auto& item) {
    if constexpr (holds_keys) {
      return key(key_of(item));
    } else {
      return item;
    }
  };
  const auto is_before = [&](const auto& b_key, const auto& a_key) {
    if constexpr (holds_keys) {
      return less(b_key, a_key);
    } else {
      return less(key_of(b_key), key_of(a_key));
    }
  };
  const int mirror = runs.middle + first - 1;  // the sum of two places that lie across the diagonal
  const int from =
      sort::partition_point(max(runs.begin, first - (runs.end - runs.middle)), min(first, runs.middle),
                            [&](int a) { return !is_before(hold(item_at(mirror - a)), hold(item_at(a))); });

  int a = from;
  int b = runs.middle + (first - from);
  auto a_item = item_at(min(a, runs.end - 1));
  auto b_item = item_at(min(b, runs.end - 1));
  auto a_key = hold(a_item);
  auto b_key = hold(b_item);
  PPRIM_UNROLL(1)
  for (int place = first; place < last; ++place) {
    const bool takes_b = a >= runs.middle || (b < runs.end && is_before(b_key, a_key));
    put(place, sort::either(takes_b, b_item, a_item));
    const auto next = item_at(min((takes_b ? b : a) + 1, runs.end - 1));
    const auto next_key = hold(next);
    if (takes_b) {
      ++b;
      b_item = next;
      b_key = next_key;
    } else {
      ++a;
      a_item = next;
      a_key = next_key;
    }
  }
  return {from, a};
}

}  // namespace sort
PPRIM_END_DETAIL
