// One thread's sort of its own few entries of a merge list. Whatever the comparator says, it loses none.
#pragma once

#include <thrustx/detail/sort/block/block_room.cuh>
#include <thrustx/detail/sort/block/merge_lists.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Sorts up to `Most` entries. In registers, an insertion's comparisons need not wait for each other.
template <int Most, class List, class Less>
PPRIM_DEVICE void insert_in_registers(const List& list, int first, int count, const Less& less) {
  hw::mark<branch::insertion_in_registers>();
  using entry = typename List::entry;
  using key = std::decay_t<decltype(list.key_of(list.unmoved(0)))>;
  words_of<entry> entries[Most];
  words_of<key> keys[Most];
  PPRIM_UNROLL()
  for (int item = 0; item < Most; ++item) {
    if (item == count) break;
    const entry loaded = list.unmoved(first + item);
    const key own = list.key_of(loaded);
    bool reaches = true;  // whether it goes to this place, or further
    PPRIM_UNROLL()
    for (int place = item; place >= 0; --place) {
      const int earlier = max(place - 1, 0);
      const bool passes = place > 0 && reaches && less(own, sort::from_bytes<key>(keys[earlier].word));
      const auto settle = [&](auto& column, const auto& inserted) {
        const std::decay_t<decltype(column[0])> words(inserted);
        column[place] = sort::either(passes, column[earlier], sort::either(reaches, words, column[place]));
      };
      settle(entries, loaded);
      settle(keys, own);
      reaches = passes;
    }
  }
  PPRIM_UNROLL()
  for (int item = 0; item < Most; ++item) {
    if (item == count) break;
    list.put(first + item, sort::from_bytes<entry>(entries[item].word));
  }
}

/// Sorts the entries from `first` to `last`, which have not moved yet, within their groups.
template <bool IsCheap, class List, class Groups, class Less>
PPRIM_DEVICE void sort_by_insertion(const List& list, int first, int last,
                                    [[maybe_unused]] const Groups& groups, const Less& less) {
  using key = std::decay_t<decltype(list.key_of(list.unmoved(0)))>;
  using held = std::conditional_t<fits_registers_v<key>, const key, const key&>;
  int item = first;
  if constexpr (Groups::is_one && fits_registers_v<key> && IsCheap) {
    constexpr int most = tuning::inserted_in_registers(List::held_bytes);
    item = min(first + most, last);
    sort::insert_in_registers<most>(list, first, item - first, less);
  }
  PPRIM_UNROLL(1)
  for (; item < last; ++item) {
    int begin = first;
    if constexpr (!Groups::is_one) begin = max(first, static_cast<int>(groups.group_of(item).start));
    const auto entry = list.unmoved(item);
    held own = list.key_of(entry);
    int place = item;
    PPRIM_UNROLL(1)
    for (; place > begin; --place) {
      const auto earlier = list.at(place - 1);
      held its = list.key_of(earlier);
      if (!less(own, its)) break;
      list.put(place, earlier);
    }
    list.put(place, entry);
  }
}

}  // namespace sort
PPRIM_END_DETAIL
