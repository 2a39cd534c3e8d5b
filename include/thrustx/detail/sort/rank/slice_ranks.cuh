// How one block finds the ranks that a slice of the keys has in the whole array.
//
// It sorts the slice into a search tree. Every other key then finds its place among the slice's, and counting
// those places gives the ranks. The time does not depend on the keys.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/device.hpp>
#include <thrustx/detail/sort/block/search_tree.cuh>
#include <thrustx/detail/sort/keys/key_codec.cuh>
#include <thrustx/detail/sort/rank/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Cuts an array into slices, of which each fills a binary tree.
struct slicing {
  int length;
  int levels;

  static int most_slices_on(const device_info& device) {
    return min(device.multiprocessors, tuning::most_slices);
  }

  static std::size_t longest_on(const device_info& device) {
    return static_cast<std::size_t>(most_slices_on(device)) * low_bits(tuning::most_slice_levels);
  }

  static slicing of(const device_info& device, int length) {
    const int levels = bit_length(static_cast<u32>(divide_up(length, most_slices_on(device))));
    return {length, max(levels, tuning::fewest_slice_levels)};
  }

  [[nodiscard]] PPRIM_HOST_DEVICE int slice_items() const { return (1 << levels) - 1; }
  [[nodiscard]] int slices() const { return divide_up(length, slice_items()); }
  [[nodiscard]] PPRIM_DEVICE int start_of(int slice) const { return slice * slice_items(); }
  [[nodiscard]] PPRIM_DEVICE int items_of(int slice) const {
    return min(length - start_of(slice), slice_items());
  }
};

/// It lives in shared memory. All threads take the steps in their order here. `Ordered` compares, inverts and
/// counts up like an unsigned word.
template <class Ordered, int Threads>
class slice_ranks {
 public:
  static constexpr int threads = Threads;
  static constexpr int most_places = 1 << tuning::most_slice_levels;

  /// `key_of(item)` counts from the slice's start. Several neighbouring lanes share an item, and compare it
  /// with all of the slice's. Padding comes last.
  template <class Key>
  PPRIM_DEVICE void plant(const slicing& cut, int slice, Key key_of) {
    const int count = cut.items_of(slice);
    const int sharing = threads >> cut.levels;
    PPRIM_ASSERT(count > 0 && sharing > 0 && sharing <= warp_size);
    const int item = hw::thread_index() / sharing;
    const Ordered own = item < count ? key_of(item) : ~Ordered{};
    u32 rank = 0;
    PPRIM_UNROLL(4)
    for (int other = hw::thread_index() & (sharing - 1); other < count; other += sharing)
      rank += sort::is_before<Ordered>(key_of(other), other, own, item) ? 1 : 0;
    for (int lanes = sharing / 2; lanes > 0; lanes /= 2) rank += hw::shuffle(rank, lane_index() ^ lanes);

    if ((hw::thread_index() & (sharing - 1)) == 0 && item < cut.slice_items()) {
      if (item >= count) rank = item;
      nodes_[tree{cut.levels}.node_of(rank)] = own;
      in_order_[rank] = static_cast<u16>(item);
      others_at_[item] = 0;
    }
    hw::sync_block();
  }

  /// `key_of(item)` counts from the array's start. A block barrier must follow.
  template <class Key>
  PPRIM_DEVICE void count_others(const slicing& cut, int slice, Key key_of) {
    constexpr int batch = clamp<int>(64 / sizeof(Ordered), 1, 4);
    const int start = cut.start_of(slice);
    const int skipped = cut.items_of(slice);
    const int others = cut.length - skipped;
    PPRIM_UNROLL(1)
    for (int first = hw::thread_index(); first < others; first += batch * threads) {
      // An equal key of the slice comes before a later item, as if that were greater by 1.
      Ordered bounds[batch];
      bool counts[batch];
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i) {
        const int other = min(first + i * threads, others - 1);
        const bool is_later = other >= start;
        bounds[i] = key_of(other + (is_later ? skipped : 0)) + (is_later ? 1U : 0U);
        counts[i] = first + i * threads < others && !(is_later && bounds[i] == Ordered{});
      }
      u32 places[batch];
      tree{cut.levels}.search(places, [&](u32 node, int i) { return nodes_[node] < bounds[i]; });
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i) {
        if (counts[i]) hw::atomic_add(others_at_ + places[i], 1U);
      }
    }
  }

  /// Calls `put(rank, item)` for each item of the slice.
  template <class Put>
  PPRIM_DEVICE void for_each_rank(const slicing& cut, int slice, Put put) const {
    const int place = hw::thread_index();
    const int count = cut.items_of(slice);
    if (place - lane_index() >= count) return;
    u32 in_rows_before = 0;
    for (int other = lane_index(); other < place - lane_index(); other += warp_size)
      in_rows_before += others_at_[other];
    const u32 rank = place + hw::warp_add(in_rows_before) + warp_sums(place < count ? others_at_[place] : 0);
    if (place >= count) return;
    PPRIM_ASSERT(rank < static_cast<u32>(cut.length));
    put(rank, cut.start_of(slice) + in_order_[place]);
  }

 private:
  using tree = search_tree<tuning::most_slice_levels, tuning::fewest_slice_levels>;

  Ordered nodes_[most_places];
  u32 others_at_[most_places];  // the other keys that come just before each of the slice's
  u16 in_order_[most_places];   // the slice's items
};

}  // namespace sort
PPRIM_END_DETAIL
