// A list so short that each segment gets a block of its own, which spares the search and the packing.
#pragma once

#include <thrustx/detail/sort/block/block_sorts.cuh>
#include <thrustx/detail/sort/merge/tiles.cuh>
#include <thrustx/detail/sort/segmented/overlap.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
struct few_segments_kernel {
  static constexpr int threads = block_sort_threads_v<Types>;
  static constexpr int min_blocks = tuning::bucket_sort_blocks;

  using sorter = block_sort_of<Types, threads>;

  segment_list list;
  big_segments big;  // for the merge sort
  typename Types::home home;
  typename Types::codec codec;
  block_room room;

  PPRIM_DEVICE void operator()() const {
    const layout::range range = list.at(hw::block_index());
    if (overlap_flag{}.is_found<threads>(list) || list.is_skipped() || range.size() < 2) return;
    if (range.size() > static_cast<std::size_t>(room.capacity)) {
      if (hw::thread_index() == 0) merge_tiles::append(big, range);
      return;
    }
    hw::mark<branch::block_for_segment>();
    const sorter block(codec, room, 0);
    const auto own = home + range.begin;
    const auto held = block.fill(static_cast<int>(range.size()), [&](int item) { return own.get(item); });
    block.sort(held, one_group{}, writer(own), true);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
