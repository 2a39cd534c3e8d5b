// Orders a block's keys by merging.
//
// Runs are merged in pairs, and each thread takes as many places of the result. With a comparator that is no
// strict weak order, those shares may not fit together, and the list then holds some items twice.
#pragma once

#include <thrustx/detail/sort/block/block_room.cuh>
#include <thrustx/detail/sort/block/merge_lists.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// All pointers are to shared memory. Block barriers must come before and after `sort` or `merge`.
template <int Threads, class List, class Less>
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
    const int per_thread = share_of(count, Threads);
    const int own_first = min(hw::thread_index() * per_thread, count);
    const int own_last = min(own_first + per_thread, count);
    sort_by_insertion(own_first, own_last, groups);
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
      merge_level(runs, first, last, 4 * threads <= warp_size, [this](int place) { return order.at(place); });
    }
  }

  /// Merges two or more sorted pieces. `starts` has one more entry, for the end of the last.
  PPRIM_DEVICE void merge(int pieces, const int* starts) {
    PPRIM_ASSERT(pieces > 1 && pieces < Threads);
    has_moved = true;
    // A share that would reach over the end of a pair is split between two threads.
    const int per_thread = share_of(starts[pieces], Threads - (pieces - 1) / 2);
    const auto merge_pairs = [&](int width, auto item_at) {
      const auto start_of = [&](int run) { return starts[min(run * width, pieces)]; };
      int pair = 0;
      PPRIM_UNROLL(1)
      for (int step = (1 << index_bits(pieces)) / (4 * width); step > 0; step /= 2) {
        const int later = pair + step;
        if (start_of(2 * later) < (hw::thread_index() - later + 1) * per_thread) pair = later;
      }
      const run_pair runs{start_of(2 * pair), start_of(2 * pair + 1), start_of(2 * pair + 2)};
      const int first = (hw::thread_index() - pair) * per_thread;
      merge_level(runs, max(first, runs.begin), min(first + per_thread, runs.end), false, item_at);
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

  template <class Groups>
  PPRIM_DEVICE void sort_by_insertion(int first, int last, [[maybe_unused]] const Groups& groups) const {
    using held = std::conditional_t<fits_registers_v<key>, const key, const key&>;
    PPRIM_UNROLL(1)
    for (int item = first; item < last; ++item) {
      int begin = first;
      if constexpr (!Groups::is_one) begin = max(first, static_cast<int>(groups.group_of(item).start));
      const auto entry = order.unmoved(item);
      held own = order.key_of(entry);
      int place = item;
      PPRIM_UNROLL(1)
      for (; place > begin; --place) {
        const auto earlier = order.at(place - 1);
        held its = order.key_of(earlier);
        if (!less(own, its)) break;
        order.put(place, earlier);
      }
      order.put(place, entry);
    }
  }

  // `stays_in_warp` tells that the next level, like this one, merges no runs of two warps.
  template <class ItemAt>
  PPRIM_DEVICE void merge_level(const run_pair& runs, int first, int last, bool stays_in_warp,
                                ItemAt item_at) {
    u16* const own_end = share_ends + turn + hw::thread_index();
    merged_share own{};
    if (first < last) {
      own = sort::merge_share(
          runs, first, last, item_at,
          [this](const auto& entry) -> decltype(auto) { return order.key_of(entry); }, less,
          [this](int place, const auto& entry) { other.put(place, entry); });
      *own_end = static_cast<u16>(own.to);
    }
    stays_in_warp ? hw::sync_warp() : hw::sync_block();
    if (first < last && first > runs.begin) is_broken |= own_end[-1] != own.from;
    turn ^= Threads;
    ::cuda::std::swap(order, other);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
