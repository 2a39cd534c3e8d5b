// Sorts up to a few thousand pairs in one block by a comparator, with the interface of `block_sort`. A
// comparator that is no strict weak order may make the merges lose items: then nothing is put.
#pragma once

#include <thrustx/detail/sort/block/merge_order.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// `Aim` is one of the two in tuning.cuh.
template <class Types, int Threads, class Aim = tuning::for_throughput>
class block_merge_sort {
  using list = merge_list<Types, Aim::most_moved_bytes, Aim::most_copied_bytes>;
  using merger = merge_order<Threads, list, typename Types::codec,
                             !seems_to_read_arrays_v<typename Types::codec, typename Types::key>>;
  static constexpr int bytes_per_item = list::bytes_per_item;
  static constexpr int header_bytes = 2 * Threads * sizeof(u16);

  // Shared memory holds the ends of the threads' shares, and then the two lists.

 public:
  struct contents {
    int count;
  };

  static std::size_t shared_bytes(const block_room& room) {
    return header_bytes + std::size_t{bytes_per_item} * room.capacity;
  }

  static block_room room_within(std::size_t bytes, int most_items) {
    return {min(static_cast<int>((bytes - header_bytes) / bytes_per_item), most_items) & -warp_size, 0};
  }

  PPRIM_DEVICE block_merge_sort(const typename Types::codec& less, const block_room& room, int offset)
      : less_(less), room_(room), offset_(offset) {
    PPRIM_ASSERT(offset % 16 == 0 && room.capacity % warp_size == 0 && room.capacity < 1 << 16);
  }

  template <class Fetch>
  PPRIM_DEVICE contents fill(int count, Fetch fetch) const {
    PPRIM_ASSERT(count >= 0 && count <= room_.capacity);
    const pairs<Types> items = list_at(0).items;
    for_each_fetched<Threads, Types::batch>(hw::thread_index(), count, fetch, [&](int item, const auto& own) {
      items.put(item, own.key, own.value);
    });
    hw::sync_block();
    return {count};
  }

  template <class From, class Groups>
  PPRIM_DEVICE contents fill_groups(int count, const From& from, const Groups& /*groups*/) const {
    return fill(count, [&](int item) { return from.get(item); });
  }

  /// For `put`, a rank stands for its item, as both are of one group.
  template <class Groups, class Put>
  PPRIM_DEVICE void sort(const contents& held, const Groups& groups, Put put,
                         bool /*is_alone*/ = false) const {
    merger lists = start();
    lists.sort(held.count, groups);
    if (!is_whole(lists)) return;
    PPRIM_UNROLL(2)
    for (int rank = hw::thread_index(); rank < held.count; rank += Threads)
      put(rank, rank, lists.order.items.get(lists.item_at(rank)));
  }

  // The steps, for a kernel that also merges.

  [[nodiscard]] PPRIM_DEVICE merger start() const {
    return {less_, list_at(0), list_at(1), shared_at<u16>(offset_)};
  }

  PPRIM_DEVICE static bool is_whole(const merger& lists) {
    if (!hw::sync_block_any(lists.is_broken)) return true;
    hw::mark<branch::broken_comparator>();
    return false;
  }

 private:
  [[nodiscard]] PPRIM_DEVICE list list_at(int which) const {
    return list::in(shared_at<std::byte>(offset_ + header_bytes), room_.capacity, which);
  }

  const typename Types::codec& less_;
  block_room room_;
  int offset_;
};

}  // namespace sort
PPRIM_END_DETAIL
