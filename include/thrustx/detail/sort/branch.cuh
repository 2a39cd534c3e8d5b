// The branches of the sort's kernels that tests assert to have run. See `hw::mark`.
#pragma once

#include <thrustx/detail/namespace.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

enum class branch {
  rank_sort,
  rank_sort_takes_over,
  single_block,
  sample_sort,
  sample_sort_finds_sorted,
  sample_sort_overflow,
  rank_by_bins,
  rank_by_digits,
  rank_by_comparing,
  close_keys,
  block_finds_sorted,
  transposition,
  transposition_gives_up,
  rows_swizzled,
  text_like_digits,
  split_digit,
  onesweep_pass,
  copy_home,
  histogram_finds_sorted,
  recount,
  hybrid_radix_sort,
  local_sort,
  filled_by_threads,
  gap_between_buckets,
  buckets_of_one_digit,
  bucket_overflow,
  part_overflow,
  bucket_split,
  big_overflow,
  block_passes,
  block_for_segment,
  packed_segments,
  sparse_segments,
  turn_without_demand,
  wide_tile_status,
  wide_indices,
  narrow_packed_key,
  wide_packed_key,
  round_after_narrow,
  later_round,
  rows_gathered,
  rows_ranked,
  runs_ranked,
  merge_pass,
  multiway_merge,
  rank_by_merging,
  insertion_in_registers,
  one_item_each,
  broken_comparator,
  broken_merge_pass,
  rows_by_index,
};

}  // namespace sort
PPRIM_END_DETAIL
