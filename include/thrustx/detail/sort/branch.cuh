// The branches of the sort's kernels that tests assert to have run. See `hw::mark`.
#pragma once

#include <thrustx/detail/namespace.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

enum class branch {
  slices,
  slices_take_over,
  single_block,
  sample_sort,
  sample_sort_finds_sorted,
  sample_sort_overflow,
  rank_by_bins,
  rank_by_digits,
  close_keys,
  block_finds_sorted,
  mend,
  mend_gives_up,
  onesweep_pass,
  copy_home,
  histogram_finds_sorted,
  recount,
  hybrid_radix_sort,
  local_sort,
  gap_between_buckets,
  buckets_of_one_digit,
  bucket_overflow,
  part_overflow,
  bucket_split,
  big_overflow,
  block_passes,
  packed_segments,
};

}  // namespace sort
PPRIM_END_DETAIL
