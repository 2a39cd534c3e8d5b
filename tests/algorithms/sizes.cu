#include "sizes.hpp"

#include <support/card_test.hpp>
#include <support/device_array.hpp>

#include <thrustx/detail/gpu/device.hpp>
#include <thrustx/detail/scan/tuning.cuh>
#include <thrustx/detail/sort/choose_method.cuh>

#include <thrust/execution_policy.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace {

namespace scan_tuning = pprim::detail::scan::tuning;
namespace sort = pprim::detail::sort;
using pprim::detail::current_device;
using support::multiprocessors;
using support::sized;

constexpr std::size_t scan_threads = scan_tuning::threads_for(sizeof(int));

/// No tile is longer, and for 4-byte items one is just as long.
std::size_t longest_scan_tile(std::size_t item_bytes) {
  const std::size_t stage = current_device().shared_per_multiprocessor /
                            scan_tuning::blocks_per_multiprocessor / scan_tuning::stages;
  const std::size_t per_thread =
      std::min<std::size_t>(stage / scan_threads, scan_tuning::most_bytes_per_thread);
  const std::size_t odd_words = ((per_thread / 4) - 1) | 1U;
  return std::max<std::size_t>(scan_threads * odd_words * 4 / item_bytes, scan_tuning::fewest_items_per_tile);
}

template <class Key, class Value>
using types_of = sort::pair_types<sort::codec_of<Key>, Value>;
using word_pairs = types_of<std::uint32_t, std::uint32_t>;

/// With a `length` of 0, the limits of the longest arrays.
template <class Types>
sort::partition_limits limits_of(std::size_t length) {
  return sort::sample_sort<Types>(current_device(), length > 0 ? length : SIZE_MAX).limits();
}

template <class Key>
sort::partition_limits limits_for_keys(std::size_t value_bytes, std::size_t length) {
  if (value_bytes == 0) return limits_of<types_of<Key, sort::no_values>>(length);
  if (value_bytes == 1) return limits_of<types_of<Key, std::uint8_t>>(length);
  if (value_bytes == 8) return limits_of<types_of<Key, std::uint64_t>>(length);
  if (value_bytes == 12 || value_bytes == 16) return limits_of<types_of<Key, sort::u128>>(length);
  return limits_of<types_of<Key, std::uint32_t>>(length);  // indices, for larger values
}

sort::partition_limits limits_for(std::size_t key_bytes, std::size_t value_bytes, std::size_t length = 0) {
  if (key_bytes == 1) return limits_for_keys<std::uint8_t>(value_bytes, length);
  if (key_bytes == 2) return limits_for_keys<std::uint16_t>(value_bytes, length);
  if (key_bytes == 4) return limits_for_keys<std::uint32_t>(value_bytes, length);
  if (key_bytes == 8) return limits_for_keys<std::uint64_t>(value_bytes, length);
  return limits_for_keys<sort::u128>(value_bytes, length);
}

using compared_pairs = sort::compared_types<sort::table<std::uint32_t*, std::uint32_t*>, std::less<>>;

struct sample_at {
  PPRIM_DEVICE std::size_t operator()(std::ptrdiff_t sample) const {
    const auto number = static_cast<std::uint32_t>(sample);
    return is_stratified ? sort::position_in_stratum(number, bits, length, seed)
                         : sort::position_anywhere(number, length, seed);
  }

  bool is_stratified;
  int bits;
  std::size_t length;
  std::uint32_t seed;
};

std::vector<std::size_t> next_sample_of(bool is_stratified, int bits, std::size_t size) {
  const support::device_array<std::size_t> sample(std::size_t{1} << bits);
  thrust::tabulate(thrust::device, sample.begin(), sample.end(),
                   sample_at{is_stratified, bits, size, sort::next_sample_seed() + 1});
  return sample.read();
}

}  // namespace

std::size_t several_scan_tiles(std::size_t item_bytes) {
  return ((multiprocessors() + 1) * longest_scan_tile(item_bytes)) + 37;
}

std::size_t many_scan_tiles(std::size_t item_bytes) {
  const std::size_t blocks = multiprocessors() * scan_tuning::blocks_per_multiprocessor;
  return (blocks * 3 / 2 * longest_scan_tile(item_bytes)) + 101;
}

std::size_t a_group_of_scan_tiles(std::size_t item_bytes) {
  return scan_tuning::tiles_per_group * longest_scan_tile(item_bytes);
}

std::vector<std::size_t> scan_sizes(std::size_t item_bytes) {
  const std::size_t tile = longest_scan_tile(item_bytes);
  return {0, 1, 2, 33, (tile / 4) + 1, tile + 1, several_scan_tiles(item_bytes)};
}

std::vector<std::size_t> scan_edges(std::size_t item_bytes) {
  std::vector<std::size_t> sizes = {0, 1, 2, 3, 31, 32, 33};
  const std::size_t longest = longest_scan_tile(item_bytes);
  // A thread takes an odd number of items.
  for (std::size_t tile = scan_threads; tile <= longest; tile += 2 * scan_threads) {
    sizes.insert(sizes.end(),
                 {tile - 1, tile, tile + 1, multiprocessors() * tile, (multiprocessors() * tile) + 1});
  }
  const std::size_t group = a_group_of_scan_tiles(item_bytes);
  const std::size_t groups = ((multiprocessors() * longest / group) + 1) * group;
  sizes.insert(sizes.end(), {groups + 1, groups + longest + 1});
  return sizes;
}

std::size_t most_ranked_items() { return sort::rank_sort<word_pairs>::longest_on(current_device()); }

std::size_t most_sampled_items() { return sort::sample_sort<word_pairs>::longest_on(current_device()); }

std::size_t sort_size(sort_method method, std::size_t key_bytes, std::size_t value_bytes) {
  if (method == sort_method::rank_sort) return (most_ranked_items() * 2 / 3) - 11;
  const sort::partition_limits limits = limits_for(key_bytes, value_bytes);
  if (method == sort_method::single_block) return (limits.one_block / 3) + 7;
  if (method == sort_method::sample_sort) return limits.one_block + sized(1237, 200'003);
  return std::max<std::size_t>(limits.longest, sort::tuning::fewest_items_of_big_segment) + 5003;
}

std::vector<std::size_t> sort_edges(std::size_t key_bytes, std::size_t value_bytes) {
  const sort::partition_limits limits = limits_for(key_bytes, value_bytes);
  std::vector<std::size_t> sizes = {0, 1, 2, 3, 31, 32, 33, 127, 128, 129};
  const auto add_edge = [&](std::size_t last) { sizes.insert(sizes.end(), {last, last + 1}); };
  for (std::size_t n = 512; n < limits.one_block; n *= 2) add_edge(n);
  add_edge(limits.one_block);

  // Wherever slices grow or end.
  const std::size_t slices = std::min<std::size_t>(multiprocessors(), sort::tuning::most_slices);
  for (int levels = sort::tuning::fewest_slice_levels; levels <= sort::tuning::most_slice_levels; ++levels)
    add_edge(slices * ((1U << levels) - 1));

  // Wherever a block's room or the number of buckets or of samples changes, or each block takes one more
  // tile.
  const auto shape_of = [&](std::uint32_t n) {
    const sort::partition_limits own = limits_for(key_bytes, value_bytes, n);
    const sort::partition_shape shape = own.shape_of(n);
    return std::array{own.room.capacity, shape.bucket_bits, shape.sample_bits,
                      (shape.tiles - 1) / own.multiprocessors};
  };
  for (std::uint32_t n = limits.one_block + 1; n < limits.longest; n += 64) {
    if (shape_of(n) == shape_of(std::min(n + 64, limits.longest))) continue;
    for (std::uint32_t last = n; last < std::min(n + 64, limits.longest); ++last) {
      if (shape_of(last) != shape_of(last + 1)) add_edge(last);
    }
  }
  add_edge(limits.longest);

  // Tiles that are all full, and one item more.
  add_edge(((limits.longest / (multiprocessors() * 1024)) + 1) * multiprocessors() * 1024);
  return sizes;
}

std::vector<std::size_t> next_sample(std::size_t size) {
  using plan = sort::plan_kernel<word_pairs::codec>;
  const sort::partition_limits limits = limits_of<word_pairs>(size);
  const int bits = size <= limits.longest
                       ? limits.shape_of(static_cast<std::uint32_t>(size)).sample_bits
                       : pprim::detail::index_bits(std::clamp(
                             static_cast<int>(size / sort::tuning::items_per_sample),
                             sort::tuning::fewest_samples, plan::most_samples_on(current_device())));
  return next_sample_of(size <= limits.longest, bits, size);
}

std::size_t most_ranked_rows(std::size_t key_bytes) {
  return sort::slicing::most_slices_on(current_device()) *
         sort::tuning::most_ranked_rows_per_multiprocessor(static_cast<int>(key_bytes));
}

namespace {

sort::merge_limits merge_limits() { return sort::merge_sort<compared_pairs>::limits_on(current_device()); }

sort::merge_shape shape_of(const sort::merge_limits& limits, std::size_t n) {
  return limits.is_short(n) ? limits.short_shape_of(static_cast<int>(n)) : limits.long_shape_of(n);
}

}  // namespace

std::vector<std::size_t> merge_sort_edges() {
  const sort::merge_limits limits = merge_limits();
  const auto method_of = [&](std::size_t n) {
    const sort::merge_shape shape = shape_of(limits, n);
    const int levels = pprim::detail::bit_length((n - 1) / shape.tile_items);
    return limits.is_lone(n) ? std::tuple(true, 0, 0)
                             : std::tuple(limits.is_short(n), shape.way_bits, levels);
  };
  std::vector<std::size_t> lengths = {0, 1, 2, 3};
  for (std::size_t n = lengths.back(); n < sized(70'000, 4'000'000); ++n) {
    if (method_of(n) != method_of(n + 1)) lengths.insert(lengths.end(), {n, n + 1});
  }
  return lengths;
}

bool cuts_and_samples_fit(std::size_t n) {
  const sort::merge_limits limits = merge_limits();
  const auto fits = [&](const sort::merge_shape& shape) {
    const std::size_t tiles = pprim::detail::divide_up(n, shape.tile_items);
    return tiles << shape.way_bits <= limits.most_cuts(n, 0) &&
           tiles << sort::merge_shape::sample_bits <= limits.most_samples(n, 0);
  };
  return fits(shape_of(limits, n)) &&
         (n > gap_for_radix_sort() || fits(limits.short_shape_of(static_cast<int>(n))));
}

std::vector<std::size_t> merged_segment_edges() {
  const std::size_t last = sort::short_segments_sort<compared_pairs>(current_device(), {}).longest_in_place();
  return {2, 3, 4, 6, 7, last, last + 1, 8192, 8193, 32'768, 32'769};
}

std::size_t most_counted_items_of_one_block(std::size_t array_size) {
  return limits_of<word_pairs>(array_size).one_block / sort::tuning::one_block_divisor_of_counted;
}

std::size_t short_segment_capacity() {
  return sort::short_segments_sort<word_pairs>(current_device(), {}).longest_in_place();
}

std::vector<std::size_t> segment_sizes() {
  return {40, 3, 700, short_segment_capacity() + 101, 17, sort::tuning::fewest_items_of_big_segment + 1009};
}

std::vector<std::size_t> segment_edges() {
  std::vector<std::size_t> lengths;
  const auto add_edge = [&](std::size_t last) { lengths.insert(lengths.end(), {last - 1, last, last + 1}); };
  for (std::size_t length = 1; length < short_segment_capacity(); length *= 2) add_edge(length);
  add_edge(short_segment_capacity());
  add_edge(sort::tuning::fewest_items_of_big_segment);
  // More segments than a block packs, and segments that fill a block exactly.
  lengths.insert(lengths.end(),
                 sort::tuning::packed_segments_per_thread * sort::tuning::bucket_sort_threads + 1, 3);
  lengths.insert(lengths.end(), 5, short_segment_capacity() / 4);
  return lengths;
}

std::vector<std::size_t> segment_count_edges() {
  constexpr std::size_t threads = sort::tuning::bucket_sort_threads;
  std::vector<std::size_t> counts;
  for (const std::size_t last : {sort::tuning::most_few_segments(current_device(), threads),
                                 threads * sort::tuning::overlaps_checked_per_thread})
    counts.insert(counts.end(), {last, last + 1});
  return counts;
}

std::size_t gap_for_radix_sort() { return sort::tuning::most_items_with_merged_segments(current_device()); }

#ifdef PPRIM_SIMULATOR
lowered_huge_count::lowered_huge_count(std::size_t largest_narrow) {
  simulator::device::largest_narrow_count = largest_narrow;
}
lowered_huge_count::~lowered_huge_count() { simulator::device::largest_narrow_count = UINT32_MAX; }
#else
lowered_huge_count::lowered_huge_count(std::size_t /*largest_narrow*/) {}
lowered_huge_count::~lowered_huge_count() = default;
#endif
