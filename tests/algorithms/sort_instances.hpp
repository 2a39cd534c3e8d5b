// The sort's kernels are slow to compile, so those that several files use are compiled once, in
// sort_instances.cu. Any other sort compiles its own kernels, as in a user's program.
#pragma once

#include <thrustx/pprim.cuh>

#ifndef SHARED_INSTANCE
#define SHARED_INSTANCE extern template
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define SHARED_KERNEL(...) SHARED_INSTANCE const void* hw::kernel_address<__VA_ARGS__>()

#define SHARED_KERNELS_FOR_KEYS(Key)                     \
  SHARED_KERNEL(sort::plan_kernel<sort::codec_of<Key>>); \
  SHARED_KERNEL(sort::histogram_kernel<sort::codec_of<Key>>)

#define SHARED_KERNEL_FOR_PAIRS(kernel, Key, Value) \
  SHARED_KERNEL(sort::kernel<sort::pair_types<sort::codec_of<Key>, Value>>)

#define SHARED_KERNELS_FOR_PAIRS(Key, Value)               \
  SHARED_KERNEL_FOR_PAIRS(rank_sort_kernel, Key, Value);   \
  SHARED_KERNEL_FOR_PAIRS(sample_sort_kernel, Key, Value); \
  SHARED_KERNEL_FOR_PAIRS(onesweep_kernel, Key, Value);    \
  SHARED_KERNEL_FOR_PAIRS(local_sort_kernel, Key, Value)
// NOLINTEND(bugprone-macro-parentheses)

PPRIM_BEGIN_DETAIL

SHARED_KERNELS_FOR_KEYS(u8);
SHARED_KERNELS_FOR_KEYS(u32);
SHARED_KERNELS_FOR_KEYS(u64);
SHARED_KERNELS_FOR_KEYS(sort::u128);
SHARED_KERNELS_FOR_KEYS(float);
SHARED_KERNELS_FOR_PAIRS(u8, sort::no_values);
SHARED_KERNELS_FOR_PAIRS(u8, u32);
SHARED_KERNELS_FOR_PAIRS(u32, sort::no_values);
SHARED_KERNELS_FOR_PAIRS(u32, u32);
SHARED_KERNELS_FOR_PAIRS(u32, u64);
SHARED_KERNELS_FOR_PAIRS(u64, u32);
SHARED_KERNELS_FOR_PAIRS(sort::u128, u32);
SHARED_KERNELS_FOR_PAIRS(float, u32);
SHARED_KERNEL_FOR_PAIRS(segments_kernel, u32, u32);

PPRIM_END_DETAIL
