// Sorts up to a few thousand pairs in one block by a comparator, with the interface of `block_sort`. A
// comparator that is no strict weak order may make the merges lose items: then the pairs keep their order.
#pragma once

#include <thrustx/detail/sort/block/merge_order.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types, int Threads>
class block_merge_sort {
  using key = typename Types::key;
  static constexpr int bytes_per_item = Types::key_bytes + Types::value_bytes + 2 * sizeof(u16);

  // Shared memory holds two lists of the items, then the keys and the values.

 public:
  struct contents {
    int count;
  };

  static std::size_t shared_bytes(const block_room& room) {
    return std::size_t{bytes_per_item} * room.capacity;
  }

  static block_room room_within(std::size_t bytes, int most_items) {
    return {min(static_cast<int>(bytes / bytes_per_item), most_items) & -warp_size, 0};
  }

  PPRIM_DEVICE block_merge_sort(const typename Types::codec& less, const block_room& room, int offset)
      : less_(less), room_(room), offset_(offset) {
    PPRIM_ASSERT(offset % 16 == 0 && room.capacity % warp_size == 0 && room.capacity <= 1 << 16);
  }

  [[nodiscard]] PPRIM_DEVICE pairs<Types> items() const {
    key* const keys = reinterpret_cast<key*>(half_words(2));
    return {keys, Types::values_at(keys + room_.capacity)};
  }

  template <class Fetch>
  PPRIM_DEVICE contents fill(int count, Fetch fetch) const {
    PPRIM_ASSERT(count >= 0 && count <= room_.capacity);
    for_each_fetched<Threads, min(Types::batch, 4)>(count, fetch, [&](int item, const auto& own) {
      items().put(item, own.key, own.value);
      half_words(0)[item] = static_cast<u16>(item);
    });
    hw::sync_block();
    return {count};
  }

  template <class Groups, class Put>
  PPRIM_DEVICE void sort(const contents& held, const Groups& groups, Put put) const {
    const int count = held.count;
    const key* const keys = items().keys;
    const auto key_of = [keys](int item) -> const key& { return keys[item]; };
    u16* const order = merge_order<Threads>(count, groups, half_words(0), half_words(1), key_of, less_);
    u16* const other = half_words(order == half_words(0) ? 1 : 0);
    if (!is_permutation(count, order, other)) {
      hw::mark<branch::broken_comparator>();
      for (int rank = hw::thread_index(); rank < count; rank += Threads) order[rank] = static_cast<u16>(rank);
    }
    PPRIM_UNROLL(2)
    for (int rank = hw::thread_index(); rank < count; rank += Threads)
      put(rank, order[rank], items().get(order[rank]));
  }

 private:
  [[nodiscard]] PPRIM_DEVICE u16* half_words(int half) const {
    return shared_at<u16>(offset_) + half * room_.capacity;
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
