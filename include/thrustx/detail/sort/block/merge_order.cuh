// Orders a block's keys by merging.
//
// Runs are merged in pairs, and each thread takes as many places of the result. With a comparator that is no
// strict weak order, those shares may not fit together, and the list then holds some items twice.
#pragma once

#include <thrustx/detail/sort/block/insertion_sort.cuh>
#include <thrustx/detail/sort/block/merge_lists.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// All pointers are to shared memory. Block barriers must come before and after `sort` or `merge`.
/// `IsCheap` tells that a comparison is worth its code in many places.
template <int Threads, class List, class Less, bool IsCheap>
struct merge_order {
  using key = std::remove_pointer_t<decltype(List::items.keys)>;

  const Less& less;
  List order;
  List other;
  u16* share_ends;  // two for each thread, which the levels use in turn
  int turn = 0;
  bool has_moved = false;
  bool is_broken = false;  // as far as this thread has seen

  /// Each thread sorts a few items by insertion first.
  template <class Groups>
  PPRIM_DEVICE void sort(int count, const Groups& groups) {
    hw::mark<branch::rank_by_merging>();
    has_moved = true;
    if (Groups::is_one && count <= Threads) return sort_one_each(count);
    const int per_thread = share_of(count, Threads);
    const int own_first = min(hw::thread_index() * per_thread, count);
    const int own_last = min(own_first + per_thread, count);
    sort::sort_by_insertion<IsCheap>(order, own_first, own_last, groups, less);
    hw::sync_warp();

    PPRIM_UNROLL(1)
    for (int threads = 1; threads * per_thread < count; threads *= 2) {
      const int begin = (hw::thread_index() & -(2 * threads)) * per_thread;
      const int middle = min(begin + threads * per_thread, count);
      run_pair runs{begin, middle, min(middle + threads * per_thread, count)};
      int first = own_first;
      int last = own_last;
      if constexpr (!Groups::is_one) {
        // Only the group that lies across the middle has anything to merge.
        const group across = groups.group_of(middle - 1);
        runs = {max(begin, static_cast<int>(across.start)), middle,
                min(runs.end, static_cast<int>(across.end))};
        if (runs.middle == runs.end) runs.begin = runs.end;
        PPRIM_UNROLL(1)
        for (; first < last && first < runs.begin; ++first) other.put(first, order.at(first));
        PPRIM_UNROLL(1)
        for (; first < last && last > runs.end; --last) other.put(last - 1, order.at(last - 1));
      }
      merge_level(runs, first, last, first < last, 4 * threads <= warp_size,
                  [this](int place) { return order.at(place); });
    }
  }

  /// Merges two or more sorted pieces. `starts` has one more entry, for the end of the last.
  PPRIM_DEVICE void merge(int pieces, const int* starts) {
    PPRIM_ASSERT(pieces > 1 && pieces < Threads);
    has_moved = true;
    // A share that would reach over the end of a pair is split between two threads.
    const int per_thread = share_of(starts[pieces], Threads - (pieces - 1) / 2);
    const auto start_of = [&](int piece) { return starts[min(piece, pieces)]; };
    int pair = 0;
    PPRIM_UNROLL(1)
    for (int step = (1 << index_bits(pieces)) / 4; step > 0; step /= 2) {
      const int later = pair + step;
      if (start_of(2 * later) < (hw::thread_index() - later + 1) * per_thread) pair = later;
    }
    // A thread keeps its places. One without any, between two pairs, still hands on its neighbour's check.
    const int uncut = (hw::thread_index() - pair) * per_thread;
    const int first = max(uncut, start_of(2 * pair));
    const int last = min(uncut + per_thread, start_of(2 * pair + 2));
    const auto merge_pairs = [&](int width, auto item_at) {
      const int piece = 2 * pair & -(2 * width);
      const run_pair runs{start_of(piece), start_of(piece + width), start_of(piece + 2 * width)};
      merge_level(runs, first, last, first <= last && first < starts[pieces], false, item_at);
    };
    merge_pairs(1, [this](int place) { return order.unmoved(place); });
    PPRIM_UNROLL(1)
    for (int width = 2; width < pieces; width *= 2)
      merge_pairs(width, [this](int place) { return order.at(place); });
  }

  /// Where the pair of this rank lies in `order.items`.
  [[nodiscard]] PPRIM_DEVICE int item_at(int rank) const { return has_moved ? order.item_at(rank) : rank; }

 private:
  // An odd number, so that the threads' places meet in no bank.
  PPRIM_DEVICE static int share_of(int count, int threads) {
    return max(divide_up(count, threads), tuning::fewest_merged_items(sizeof(key))) | 1;
  }

  // With a thread for each item, a level takes only that item's search of the other run. The items stay where
  // they are until the end, and the shares' ends serve as lists of their indices.
  PPRIM_DEVICE void sort_one_each(int count) {
    hw::mark<branch::one_item_each>();
    const int item = hw::thread_index();
    const bool has_item = item < count;
    const auto own = order.unmoved(min(item, count - 1));
    int place = item;
    share_ends[item] = share_ends[Threads + item] = static_cast<u16>(item);
    hw::sync_warp();
    PPRIM_UNROLL(1)
    for (int run = 1; run < count; run *= 2) {
      const u16* const items = share_ends + turn;
      turn ^= Threads;
      if (has_item) {
        const int middle = (place & -(2 * run)) + run;
        const bool is_later = place >= middle;
        const int first = is_later ? middle - run : middle;
        place +=
            sort::partition_point(first, max(min(first + run, count), first),
                                  [&](int at) {
                                    const auto its = order.unmoved(items[at]);
                                    return less(order.key_of(sort::either(is_later, own, its)),
                                                order.key_of(sort::either(is_later, its, own))) != is_later;
                                  }) -
            middle;
        share_ends[turn + place] = static_cast<u16>(item);
      }
      4 * run <= warp_size ? hw::sync_warp() : hw::sync_block();
      is_broken |= has_item && share_ends[turn + place] != item;
    }
    if (has_item) other.put(place, own);
    ::cuda::std::swap(order, other);
  }

  // `stays_in_warp` tells that the next level, like this one, merges no runs of two warps.
  template <class ItemAt>
  PPRIM_DEVICE void merge_level(const run_pair& runs, int first, int last, bool takes_part,
                                bool stays_in_warp, ItemAt item_at) {
    u16* const own_end = share_ends + turn + hw::thread_index();
    merged_share own{};
    if (takes_part) {
      own = sort::merge_share(
          runs, first, last, item_at,
          [this](const auto& entry) -> decltype(auto) { return order.key_of(entry); }, less,
          [this](int place, const auto& entry) { other.put(place, entry); });
      *own_end = static_cast<u16>(own.to);
    }
    stays_in_warp ? hw::sync_warp() : hw::sync_block();
    if (takes_part && first > runs.begin) is_broken |= own_end[-1] != own.from;
    turn ^= Threads;
    ::cuda::std::swap(order, other);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
