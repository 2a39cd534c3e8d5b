// One block sorts a segment that is too long for its shared memory, by passes through global memory.
#pragma once

#include <thrustx/detail/sort/digit_plan.cuh>
#include <thrustx/detail/sort/key_reader.cuh>
#include <thrustx/detail/sort/tile_pass.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// It is the shared memory that it works in.
template <class Types, int Threads, int Items>
class long_segment_sort {
  using ordered = typename Types::ordered;
  using tile = tile_pass<Types, Threads, Items>;
  static constexpr int batch_items = lesser(Items, 32 / static_cast<int>(sizeof(ordered)));

 public:
  /// The pairs start on `side`, and end at home. `length` is below 2^31. Block barriers must come before and
  /// after.
  PPRIM_DEVICE void run(const two_sides<Types>& sides, u32 side, std::size_t length,
                        typename Types::codec codec) {
    hw::mark("sort.long_segment");
    for (ordered differing = bits_to_sort(sides[side].keys, length, codec); differing != 0; ++side) {
      const int shift = take_lowest_digit<Types::key_bytes>(differing);
      running_places places{first_place(sides[side].keys, length, codec, shift)};
      for (std::size_t first = 0; first < length; first += tile::tile_items) {
        const int count = count_from(first, length, tile::tile_items);
        tile_.order(sides[side] + first, count, tile::picker::at(codec, shift), places);
        tile_.write(sides[side + 1], count, tile::picker::at(codec, shift), true);
      }
      hw::sync_block();
    }
    if (side % 2 != 0) copy_pairs<Threads>(sides.spare, sides.home, static_cast<int>(length));
  }

 private:
  // The tiles come in order, so thread `d` just keeps where digit `d` goes next.
  struct running_places {
    u64 next;

    PPRIM_DEVICE static void counted(u32 /*count*/) {}
    PPRIM_DEVICE u64 start(u32 count) {
      next += count;
      return next - count;
    }
  };

  // None, if the keys are sorted already.
  PPRIM_DEVICE ordered bits_to_sort(const typename Types::key* keys, std::size_t length,
                                    typename Types::codec codec) {
    key_findings<Types> found{codec(keys[0]), false};
    read_keys<Threads, batch_items, Types>(
        keys, 0, length, codec, [&](const auto& batch, int valid, std::size_t first) {
          found.template take<Threads>(batch, valid, first, keys, length, codec);
        });
    return hw::sync_block_any(found.unsorted) ? block_union<Threads>(found.differing, differing_) : 0;
  }

  PPRIM_DEVICE u64 first_place(const typename Types::key* keys, std::size_t length,
                               typename Types::codec codec, int shift) {
    const bool has_digit = hw::thread_index() < digit_values;
    if (has_digit) histogram_[hw::thread_index()] = 0;
    hw::sync_block();
    read_keys<Threads, batch_items, Types>(
        keys, 0, length, codec, [&](const auto& batch, int valid, std::size_t /*first*/) {
          PPRIM_UNROLL()
          for (int i = 0; i < batch_items; ++i) {
            if (i < valid)
              hw::atomic_add(histogram_ + static_cast<u32>(batch[i] >> shift) % digit_values, 1U);
          }
        });
    hw::sync_block();
    return block_sums<Threads>(has_digit ? histogram_[hw::thread_index()] : 0U, warp_totals_).before;
  }

  tile tile_;
  ordered differing_[Threads / warp_size];
  u32 histogram_[digit_values];
  u32 warp_totals_[Threads / warp_size];
};

}  // namespace sort
PPRIM_END_DETAIL
