// Reductions, selections and searches, and the libraries that can run them.
#pragma once

#include "harness/policy_choice.hpp"

namespace bench {

enum class select_kind {
  // On 32-bit items.
  reduce,
  count_if,
  inner_product,
  min_element,
  minmax_element,
  copy_if,
  copy_if_stencil,
  compact,
  remove_if,
  partition_copy,
  stable_partition,
  unique,
  unique_copy,
  unique_by_key_copy,
  reduce_by_key,
  lower_bound,
  // On others.
  reduce_u64,
  bounding_box,
  copy_if_u64,
  copy_if_zip,
  reduce_points_by_key,
  // `segmented_reduce`. Thrust has none, and CUB takes offsets for head flags.
  sum_offsets,
  sum_ranges,
  sum_head_flags,
};

struct select_job {
  select_kind kind;
  std::size_t n;
  u32* in;      // items, keys or the haystack
  u32* second;  // values, the stencil, flags or needles
  u32* out;
  u32* second_out;
  u32 threshold;       // items below it are kept
  std::size_t others;  // needles or segments
  const u32* begins;
  const u32* ends;
};

// Each returns the call's result on the host, folded into one number, or 0 if it has none.

u64 pprim_select(const select_job& job, const policy_choice& choice);
u64 thrust_select(const select_job& job, const policy_choice& choice);

bool cub_has(select_kind kind);
/// With no storage it only sets `bytes`. It copies the result to pinned memory, where `cub_result` finds it
/// after a wait.
void cub_select(const select_job& job, void* storage, std::size_t& bytes);
u64 cub_result(select_kind kind);

}  // namespace bench
