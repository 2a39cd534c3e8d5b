// One block's LSD radix sort, through global memory, of more pairs than its shared memory holds.
#pragma once

#include <thrustx/detail/sort/block/tile_pass.cuh>
#include <thrustx/detail/sort/keys/key_reader.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types, int Threads, int Rows>
class block_passes {
  using ordered = typename Types::ordered;
  using tile = tile_pass<Types, Threads, Rows>;
  static constexpr int batch_items = min(Rows, 32 / static_cast<int>(sizeof(ordered)));

  // The tile follows this in shared memory.
  struct alignas(16) header {
    deciding_bits<ordered> bits[Threads / warp_size];
    u32 histogram[digit_values];
    u32 warp_totals[Threads / warp_size];
  };

 public:
  /// The tile for so much shared memory.
  static int capacity_within(std::size_t bytes) { return tile::capacity_within(bytes - sizeof(header)); }

  /// `offset` is where its shared memory begins.
  PPRIM_DEVICE block_passes(typename Types::codec codec, int capacity, int offset)
      : codec_(codec), capacity_(capacity), offset_(offset) {}

  /// The pairs start on `side`, and end sorted at home: then it returns 0. But if the highest digit alone
  /// leaves no part above `largest_part`, and more than one digit below, it stops after that one pass and
  /// returns its shift. Block barriers must come before and after.
  PPRIM_DEVICE int run(const double_buffer<Types>& sides, u32 side, int length, u32 largest_part) const {
    hw::mark<branch::block_passes>();
    const tile pass(capacity_, offset_ + sizeof(header));
    const int tile_items = round_up(divide_up(length, divide_up(length, capacity_)), warp_size);
    ordered deciding = bits_to_sort(sides[side].keys, length);
    for (bool splits = largest_part > 0 && digits_in(deciding) > 2; deciding != 0; splits = false) {
      const int shift =
          splits ? bit_length(deciding) - digit_bits : take_lowest_digit<Types::key_bytes>(deciding);
      const u32 of_digit = count_digit(sides[side].keys, length, shift);
      if (splits && hw::sync_block_any(of_digit > largest_part)) continue;
      // The tiles come in order, so thread `d` just keeps where digit `d` goes next.
      u32 next = block_sums<Threads>(of_digit, head().warp_totals).before;
      int staged_items = 0;
      for (int first = 0; first < length; first += tile_items) {
        const int items = min(length - first, tile_items);
        typename tile::held_keys keys;
        tile::load(keys, sides[side].keys + first, items, codec_);
        auto ranks =
            pass.count(keys, items, tile::picker::at(codec_, digit_place::at(shift)), [](u32 /*count*/) {});
        pass.rank(keys, ranks, items, sides[side + 1], staged_items);
        hw::sync_block();
        pass.stage(keys, ranks, sides[side].values + first, items);
        staged_items = items;
        pass.place([&](u32 count) {
          next += count;
          return next - count;
        });
      }
      hw::sync_block();
      pass.write(sides[side + 1], staged_items);
      hw::sync_block();
      if (splits) return shift;
      ++side;
    }
    if (side % 2 != 0) copy_pairs<Threads>(sides.spare, sides.home, length);
    return 0;
  }

 private:
  // None, if the keys are sorted already.
  PPRIM_DEVICE ordered bits_to_sort(const typename Types::key* keys, std::size_t length) const {
    key_findings<Types> found{codec_(keys[0]), false};
    read_keys<Threads, batch_items, Types>(
        keys, 0, length, codec_, [&](const auto& batch, int valid, std::size_t first) {
          found.template take<Threads>(batch, valid, first, keys, length, codec_);
        });
    return hw::sync_block_any(found.unsorted) ? block_union<Threads>(found.bits, head().bits).mask() : 0;
  }

  // Thread `d` gets the count of digit `d`.
  PPRIM_DEVICE u32 count_digit(const typename Types::key* keys, std::size_t length, int shift) const {
    const bool has_digit = hw::thread_index() < digit_values;
    if (has_digit) head().histogram[hw::thread_index()] = 0;
    hw::sync_block();
    read_keys<Threads, batch_items, Types>(
        keys, 0, length, codec_, [&](const auto& batch, int valid, std::size_t /*first*/) {
          PPRIM_UNROLL()
          for (int i = 0; i < batch_items; ++i) {
            if (i < valid)
              hw::atomic_add(head().histogram + static_cast<u32>(batch[i] >> shift) % digit_values, 1U);
          }
        });
    hw::sync_block();
    return has_digit ? head().histogram[hw::thread_index()] : 0;
  }

  [[nodiscard]] PPRIM_DEVICE header& head() const { return *shared_at<header>(offset_); }

  typename Types::codec codec_;
  int capacity_;
  int offset_;
};

}  // namespace sort
PPRIM_END_DETAIL
