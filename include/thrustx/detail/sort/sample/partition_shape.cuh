// How the sample sort cuts an array into tiles and buckets. The device works this out too, as the length may
// be known only there.
#pragma once

#include <thrustx/detail/sort/block/block_sort.cuh>
#include <thrustx/detail/sort/sample/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

PPRIM_HOST_DEVICE int floor_log2(int value) { return bit_length(static_cast<u32>(value)) - 1; }

/// How one length is partitioned.
struct partition_shape {
  int tiles;
  int tile_items;
  int bucket_bits;
  int sample_bits;
  bool checks_order;
};

/// What the card allows.
struct partition_limits {
  block_room room;
  int multiprocessors;
  u32 one_block;  // the longest array that one block sorts alone
  u32 longest;

  partition_limits() = default;

  static int multiprocessors_of(const device_info& device) {
    return min(device.multiprocessors, tuning::most_partitioning_blocks);
  }

  static int most_buckets(const device_info& device) {
    const bool is_roomy = device.shared_per_block >= tuning::shared_bytes_for_most_buckets;
    return min(1 << floor_log2(multiprocessors_of(device) * tuning::buckets_per_multiprocessor),
               is_roomy ? 1 << tuning::bucket_bits : digit_values);
  }

  partition_limits(const device_info& device, const block_room& block, int key_bytes, int value_bytes)
      : room(block),
        multiprocessors(multiprocessors_of(device)),
        one_block(min(room.capacity, tuning::one_block_limit(key_bytes))) {
    // A block must hold the sample. Twice as many buckets need no more samples, as long as they are roomy.
    const int most = min(most_buckets(device), room.digits);
    const int full = 1 << floor_log2(clamp(room.capacity / tuning::samples_per_full_bucket, 1, most));
    const std::size_t by_room = 2 * full <= most ? 2 * full * roomy_items() : full * bucket_items();
    const std::size_t by_memory = tuning::sample_sort_scratch_bytes / (2 * (key_bytes + value_bytes));
    const std::size_t by_speed = multiprocessors * tuning::most_items_per_multiprocessor(key_bytes);
    longest = max(one_block, static_cast<u32>(min<std::size_t>(by_room, min(by_memory, by_speed))));
  }

  [[nodiscard]] PPRIM_HOST_DEVICE partition_shape shape_of(u32 length) const {
    const auto worth_a_block = static_cast<int>(divide_up(length, tuning::fewest_items_per_bucket));
    const int blocks = min(worth_a_block, multiprocessors);
    const auto tiles = static_cast<int>(round_up(divide_up(length, room.capacity), blocks));
    const int bucket_bits =
        max(max(floor_log2(blocks), 1), index_bits(static_cast<int>(divide_up(length, bucket_items()))));
    // Buckets with much room to spare need fewer samples.
    const bool is_roomy = length >> bucket_bits <= roomy_items();
    const int sample_bits = bucket_bits + floor_log2(tuning::samples_per_full_bucket) - (is_roomy ? 1 : 0);
    const auto tile_items = static_cast<int>(divide_up(length, tiles));
    const bool checks_order =
        blocks == multiprocessors && tile_items >= room.capacity * tuning::order_check_fill_percent / 100;
    return {tiles, tile_items, bucket_bits, sample_bits, checks_order};
  }

  /// The entries of the table of bucket starts, for any length up to `length`.
  [[nodiscard]] std::size_t table_entries(u32 length) const {
    const partition_shape most = shape_of(length);
    return static_cast<std::size_t>(most.tiles) * ((1 << most.bucket_bits) + 1);
  }

 private:
  [[nodiscard]] PPRIM_HOST_DEVICE u32 roomy_items() const {
    return room.capacity * tuning::roomy_fill_percent / 100;
  }
  [[nodiscard]] PPRIM_HOST_DEVICE u32 bucket_items() const {
    return room.capacity * tuning::bucket_fill_percent / 100;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
