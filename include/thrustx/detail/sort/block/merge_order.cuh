// Orders a block's keys by a merge sort, in the same time whatever they are. Only their indices move.
//
// Each thread sorts a few items by insertion. Then runs are merged in pairs, and each thread takes as many
// places of the result.
#pragma once

#include <thrustx/detail/sort/block/block_room.cuh>
#include <thrustx/detail/sort/block/merge_path.cuh>
#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Binary insertion, which takes the fewest comparisons.
template <class Groups, class KeyOf, class Less>
PPRIM_DEVICE void sort_by_insertion(int first, int last, [[maybe_unused]] const Groups& groups, u16* order,
                                    KeyOf key_of, const Less& less) {
  PPRIM_UNROLL(1)
  for (int item = first + 1; item < last; ++item) {
    int begin = first;
    if constexpr (!Groups::is_one) begin = max(first, static_cast<int>(groups.group_of(item).start));
    const auto& own = key_of(item);
    const int place =
        begin + merge_path(item - begin, item - begin, item - begin, [&](int /*unused*/, int earlier) {
          return less(own, key_of(order[begin + earlier]));
        });
    PPRIM_UNROLL(1)
    for (int later = item; later > place; --later) order[later] = order[later - 1];
    order[place] = static_cast<u16>(item);
  }
}

/// `order` lists the items in their own order, and `other` has room for as many. Returns the one that then
/// lists them sorted. A block barrier must come before.
template <int Threads, class Groups, class KeyOf, class Less>
PPRIM_DEVICE u16* merge_order(int count, const Groups& groups, u16* order, u16* other, KeyOf key_of,
                              const Less& less) {
  hw::mark<branch::rank_by_merging>();
  // An odd number, so that the threads' places meet in no bank.
  const int per_thread = max(divide_up(count, Threads), tuning::fewest_merged_items) | 1;
  const int own_first = min(hw::thread_index() * per_thread, count);
  const int own_last = min(own_first + per_thread, count);
  sort::sort_by_insertion(own_first, own_last, groups, order, key_of, less);
  hw::sync_block();

  PPRIM_UNROLL(1)
  for (int threads = 1; threads * per_thread < count; threads *= 2) {
    const int begin = (hw::thread_index() & -(2 * threads)) * per_thread;
    const int middle = min(begin + threads * per_thread, count);
    run_pair runs{begin, middle, min(middle + threads * per_thread, count)};
    if constexpr (!Groups::is_one) {
      // Only the group that lies across the middle has anything to merge.
      const group across = groups.group_of(middle - 1);
      runs = {max(begin, static_cast<int>(across.start)), middle,
              min(runs.end, static_cast<int>(across.end))};
    }
    if (runs.middle == runs.end) runs.begin = runs.end;

    int first = own_first;
    int last = own_last;
    PPRIM_UNROLL(1)
    for (; first < last && first < runs.begin; ++first) other[first] = order[first];
    PPRIM_UNROLL(1)
    for (; first < last && last > runs.end; --last) other[last - 1] = order[last - 1];
    if (first < last) {
      sort::merge_share(
          runs, first, last, [&](int place) -> int { return order[place]; }, key_of, less,
          [&](int place, int item) { other[place] = static_cast<u16>(item); });
    }
    hw::sync_block();
    ::cuda::std::swap(order, other);
  }
  return order;
}

}  // namespace sort
PPRIM_END_DETAIL
