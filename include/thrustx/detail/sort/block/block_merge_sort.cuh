// Sorts up to a few thousand pairs in one block by a comparator, with the interface of `block_sort`. The
// pairs stay where they are in shared memory, and only their indices move.
//
// Each thread sorts a few items by insertion. Then runs are merged in pairs, and each thread takes as many
// places of the result. A comparator that is no strict weak order may make that lose items: then the pairs
// keep their order.
#pragma once

#include <thrustx/detail/sort/block/block_room.cuh>
#include <thrustx/detail/sort/block/merge_path.cuh>
#include <thrustx/detail/sort/block/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types, int Threads>
class block_merge_sort {
  using key = typename Types::key;
  static constexpr int warps = Threads / warp_size;
  static constexpr int bytes_per_item = Types::key_bytes + Types::value_bytes + 2 * sizeof(u16);

  // The digit counts of a kernel that partitions follow this in shared memory, then two lists of the items,
  // the keys and the values.
  struct alignas(16) header {
    u32 warp_totals[warps];
  };

 public:
  struct contents {
    int count;
  };

  static constexpr int fewest_digits = 0;

  static std::size_t shared_bytes(const block_room& room) {
    return sizeof(header) + std::size_t{warps} * room.digits * sizeof(u32) +
           std::size_t{bytes_per_item} * room.capacity;
  }

  static block_room room_within(std::size_t bytes, int most_items, int digits = 0) {
    const auto fitting = static_cast<int>((bytes - shared_bytes({0, digits})) / bytes_per_item);
    return {min(fitting, most_items) & -warp_size, digits};
  }

  PPRIM_DEVICE block_merge_sort(const typename Types::codec& less, const block_room& room, int offset)
      : less_(less), room_(room), offset_(offset) {
    PPRIM_ASSERT(offset % alignof(header) == 0 && room.capacity % warp_size == 0 && room.capacity <= 1 << 16);
  }

  [[nodiscard]] PPRIM_DEVICE pairs<Types> items() const {
    key* const keys = reinterpret_cast<key*>(half_words(2));
    return {keys, Types::values_at(keys + room_.capacity)};
  }

  template <class Fetch>
  PPRIM_DEVICE contents fill(int count, Fetch fetch) const {
    PPRIM_ASSERT(count >= 0 && count <= room_.capacity);
    for_each_pair<Threads, Types>(count, fetch, [&](int item, const auto& own) {
      items().put(item, own.key, own.value);
      half_words(0)[item] = static_cast<u16>(item);
    });
    hw::sync_block();
    return {count};
  }

  template <class Groups, class Put>
  PPRIM_DEVICE void sort(const contents& held, const Groups& groups, Put put) const {
    hw::mark<branch::block_merge_sort>();
    const int count = held.count;
    // An odd number, so that the threads' places meet in no bank.
    const int per_thread = max(divide_up(count, Threads), tuning::fewest_merged_items) | 1;
    const int first = min(hw::thread_index() * per_thread, count);
    const int last = min(first + per_thread, count);
    u16* order = half_words(0);
    u16* other = half_words(1);
    sort_by_insertion(first, last, groups, order);
    hw::sync_block();

    PPRIM_UNROLL(1)
    for (int threads = 1; threads * per_thread < count; threads *= 2) {
      const int begin = (hw::thread_index() & -(2 * threads)) * per_thread;
      const int middle = begin + threads * per_thread;
      if (first < last)
        merge({begin, min(middle, count), min(middle + threads * per_thread, count)}, first, last, groups,
              order, other);
      hw::sync_block();
      ::cuda::std::swap(order, other);
    }

    if (!is_permutation(count, order, other)) {
      hw::mark<branch::broken_comparator>();
      for (int rank = hw::thread_index(); rank < count; rank += Threads) order[rank] = static_cast<u16>(rank);
    }
    drain(count, order, put);
  }

  template <class Put>
  PPRIM_DEVICE void drain(int count, const u16* order, Put put) const {
    PPRIM_UNROLL(2)
    for (int rank = hw::thread_index(); rank < count; rank += Threads)
      put(rank, order[rank], items().get(order[rank]));
  }

  [[nodiscard]] PPRIM_DEVICE u32* bins() const { return shared_at<u32>(offset_ + sizeof(header)); }
  [[nodiscard]] PPRIM_DEVICE u32* warp_totals() const { return shared_at<header>(offset_)->warp_totals; }
  [[nodiscard]] PPRIM_DEVICE u16* half_words(int half) const {
    return reinterpret_cast<u16*>(bins() + warps * room_.digits) + half * room_.capacity;
  }

 private:
  // Binary insertion, which takes the fewest comparisons.
  template <class Groups>
  PPRIM_DEVICE void sort_by_insertion(int first, int last, [[maybe_unused]] const Groups& groups,
                                      u16* order) const {
    const key* const keys = items().keys;
    PPRIM_UNROLL(1)
    for (int item = first + 1; item < last; ++item) {
      int begin = first;
      if constexpr (!Groups::is_one) begin = max(first, static_cast<int>(groups.group_of(item).start));
      const int place =
          begin + merge_path(item - begin, item - begin, item - begin, [&](int /*unused*/, int earlier) {
            return less_(keys[item], keys[order[begin + earlier]]);
          });
      PPRIM_UNROLL(1)
      for (int later = item; later > place; --later) order[later] = order[later - 1];
      order[place] = static_cast<u16>(item);
    }
  }

  // Only the group that lies across the middle has anything to merge.
  template <class Groups>
  PPRIM_DEVICE void merge(run_pair runs, int first, int last, [[maybe_unused]] const Groups& groups,
                          const u16* from, u16* to) const {
    if constexpr (!Groups::is_one) {
      const group across = groups.group_of(runs.middle - 1);
      runs.begin = max(runs.begin, static_cast<int>(across.start));
      runs.end = min(runs.end, static_cast<int>(across.end));
    }
    if (runs.middle == runs.end) runs.begin = runs.end;
    PPRIM_UNROLL(1)
    for (; first < last && first < runs.begin; ++first) to[first] = from[first];
    PPRIM_UNROLL(1)
    for (; first < last && last > runs.end; --last) to[last - 1] = from[last - 1];
    if (first == last) return;
    const key* const keys = items().keys;
    merge_share(
        runs, first, last, [&](int place) -> int { return from[place]; },
        [&](int item) -> const key& { return keys[item]; }, less_,
        [&](int place, int item) { to[place] = static_cast<u16>(item); });
  }

  // Of two ranks with the same item, only one finds itself.
  PPRIM_DEVICE static bool is_permutation(int count, const u16* order, u16* rank_of) {
    for (int rank = hw::thread_index(); rank < count; rank += Threads)
      rank_of[order[rank]] = static_cast<u16>(rank);
    hw::sync_block();
    bool is_lost = false;
    for (int rank = hw::thread_index(); rank < count; rank += Threads)
      is_lost |= rank_of[order[rank]] != rank;
    return !hw::sync_block_any(is_lost);
  }

  const typename Types::codec& less_;
  block_room room_;
  int offset_;
};

}  // namespace sort
PPRIM_END_DETAIL
