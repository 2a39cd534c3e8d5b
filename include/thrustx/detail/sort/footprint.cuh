// Which methods a sort may need, and where their scratch lies. Calls and size queries share this.
#pragma once

#include <thrustx/detail/memory/scratch_lease.hpp>
#include <thrustx/detail/sort/one_launch.cuh>
#include <thrustx/detail/sort/passes.cuh>
#include <thrustx/detail/sort/short_segments.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Hands out aligned parts of scratch memory. Started at null, it only measures.
class carver {
 public:
  explicit carver(void* memory = nullptr) : start_(address_of(memory)) {}

  template <class T>
  T* take(std::size_t count) {
    const std::size_t address = start_ + used_;
    used_ = aligned_size(used_ + aligned_size(min(count, impossible_bytes / sizeof(T)) * sizeof(T)));
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): no arithmetic on null
  }

  template <class Types>
  pairs<Types> take_pairs(std::size_t count) {
    auto* const keys = take<typename Types::key>(count);
    return {keys, Types::values_at(take<typename Types::value>(Types::has_values ? count : 0))};
  }

  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  std::size_t start_;
  std::size_t used_ = 0;
};

/// The parts that a sort does not need are empty.
template <class Types>
struct footprint {
  deal_limits limits;
  std::size_t longest_for_one_block;  // of a segment or a bucket that overflows
  bool deals;                         // whether the one launch may take several blocks
  std::size_t most_big;               // segments that the whole grid may have to sort
  std::size_t most_overflows;         // and buckets

  // The one launch. A call runs either this or the passes, so they share their memory.
  pairs<Types> dealt{};
  pairs<Types> spare_of_dealt{};
  u16* bucket_starts = nullptr;

  struct heads {
    list_head big;
    list_head overflow;
    segments_head segments;
  };
  heads* head = nullptr;
  pairs<Types> spare{};
  big_segment* big_entries = nullptr;
  big_segment* overflow_entries = nullptr;
  // The two lists are sorted one after the other, so they share these.
  u64* histograms = nullptr;
  int tile_items = 0;
  tile_counts counts{};

  std::size_t bytes = 0;  // up to the end of all parts

  footprint(const device_info& device, const segment_list& list, bool is_segmented, carver memory)
      : limits(one_launch<Types>::limits_on(device)),
        longest_for_one_block(
            max(list.array_size / tuning::most_big_segments, tuning::fewest_items_of_big_segment)),
        deals(!is_segmented && list.longest > limits.one_block &&
              (list.is_on_device() || list.longest <= limits.one_launch)) {
    const bool passes = list.longest > (is_segmented ? longest_for_one_block : limits.one_launch);
    // One more than the division gives, so that a longer array never needs less.
    const std::size_t most_listed =
        min(list.array_size / tuning::fewest_items_of_big_segment + 1, tuning::most_big_segments);
    most_overflows = passes ? most_listed : 0;
    most_big = min(most_overflows, list.segments);

    carver for_one_launch = memory;
    if (deals) {
      const auto length = static_cast<u32>(min<std::size_t>(list.longest, limits.one_launch));
      dealt = for_one_launch.take_pairs<Types>(length);
      spare_of_dealt = for_one_launch.take_pairs<Types>(length);
      bucket_starts = for_one_launch.take<u16>(limits.table_entries(length));
    }
    if (passes || is_segmented) {
      head = memory.take<heads>(1);
      const bool all_fit =
          list.longest <=
          static_cast<std::size_t>(
              short_segments_kernel<Types>::room_within(finish_shared_bytes(device)).capacity);
      spare = memory.take_pairs<Types>(all_fit ? 0 : list.array_size);
    }
    if (passes) {
      big_entries = memory.take<big_segment>(most_big);
      overflow_entries = memory.take<big_segment>(most_overflows);
      tile_items = passes_kernel<Types>::tile_items_for(device, list.array_size);
      histograms = memory.take<u64>(most_overflows * Types::key_bytes * digit_values);
      counts.is_wide = list.longest > tile_counts::most_narrow_items;
      const std::size_t tiles = passes_kernel<Types>::most_tiles(device, list.array_size) + most_overflows;
      counts.words = memory.take<std::byte>(tiles * counts.bytes_per_tile());
    }
    bytes = max(memory.used(), for_one_launch.used());
  }

  /// What a block of the finish, or of the short segments, may take.
  static std::size_t finish_shared_bytes(const device_info& device) {
    const std::size_t shared_out = device.shared_per_multiprocessor / tuning::finish_blocks - 1024;
    return shared_out >= tuning::fewest_finish_shared_bytes ? shared_out : device.shared_per_block;
  }

  [[nodiscard]] big_segments big_list() const {
    return {&head->big, big_entries, histograms, tile_items, Types::key_bytes};
  }
  [[nodiscard]] big_segments overflow_list() const {
    return {&head->overflow, overflow_entries, histograms, tile_items, Types::key_bytes};
  }

  [[nodiscard]] scratch_need need() const {
    return {deals ? one_launch<Types>::counters_needed : 0, 0, bytes};
  }
};

}  // namespace sort
PPRIM_END_DETAIL
