// Sizes that reach each method of the algorithms, and lie around each change from one to the next.
#pragma once

#include <thrustx/detail/scan/branch.cuh>
#include <thrustx/detail/sort/branch.cuh>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

using scan_branch = pprim::detail::scan::branch;
using sort_branch = pprim::detail::sort::branch;

// Scans. `item_bytes` is the size of a sum.

/// More tiles than the card has multiprocessors, the last one ragged.
std::size_t several_scan_tiles(std::size_t item_bytes);
/// More tiles than the card has blocks, so that some block takes several.
std::size_t many_scan_tiles(std::size_t item_bytes);
/// The tiles whose sums a block joins in one step.
std::size_t a_group_of_scan_tiles(std::size_t item_bytes);
/// No items, a few, one tile, small tiles and full ones.
std::vector<std::size_t> scan_sizes(std::size_t item_bytes);
/// Both sides of every size at which the length or the number of the tiles may change, up to one for each
/// multiprocessor, and the first tiles after a whole group.
std::vector<std::size_t> scan_edges(std::size_t item_bytes);

// Sorts. `value_bytes` is 0 for keys alone.

enum class sort_method : std::uint8_t { rank_sort, single_block, sample_sort, radix_sort };
inline constexpr std::initializer_list<sort_method> sort_methods = {
    sort_method::rank_sort, sort_method::single_block, sort_method::sample_sort, sort_method::radix_sort};

/// A size, not round, for which a sort takes this method.
std::size_t sort_size(sort_method method, std::size_t key_bytes, std::size_t value_bytes);
/// Up to here, a call that waits takes the rank sort, and only one that does not takes the other methods.
std::size_t most_ranked_items();
/// Beyond this many pairs of 32-bit words, a sort takes the radix sort.
std::size_t most_sampled_items();
std::vector<std::size_t> sort_edges(std::size_t key_bytes, std::size_t value_bytes);

/// The positions that the next sort of `size` pairs of 32-bit words will sample, if it takes a sample.
std::vector<std::size_t> next_sample(std::size_t size);

/// Up to here, a sort by several fields ranks them, and does not pack them.
std::size_t most_ranked_rows(std::size_t key_bytes);

/// For 32-bit pairs and a comparator: both sides of the sizes at which the passes change.
std::vector<std::size_t> merge_sort_edges();
bool cuts_and_samples_fit(std::size_t n);

// Segments of 32-bit keys and values.

std::size_t most_counted_items_of_one_block(std::size_t array_size);
/// The longest segment that is sorted in shared memory.
std::size_t short_segment_capacity();
/// Lengths of which each takes another method, when they are the segments of one array.
std::vector<std::size_t> segment_sizes();
std::vector<std::size_t> segment_edges();
std::vector<std::size_t> segment_count_edges();
std::vector<std::size_t> merged_segment_edges();  // for a comparator
/// A gap after the segments that makes their array large enough for the radix sort.
std::size_t gap_for_radix_sort();

/// While it lives, the simulator takes larger counts than this for huge. A GPU cannot, and needs huge arrays.
class lowered_huge_count {
 public:
  explicit lowered_huge_count(std::size_t largest_narrow);
  ~lowered_huge_count();
  lowered_huge_count(const lowered_huge_count&) = delete;
  lowered_huge_count& operator=(const lowered_huge_count&) = delete;
};
