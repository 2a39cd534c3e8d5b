// Which sort a block runs: by bins and digits for plain words, by merging for a comparator.
#pragma once

#include <thrustx/detail/sort/block/block_merge_sort.cuh>
#include <thrustx/detail/sort/block/block_sort.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types, int Threads>
using block_sort_of =
    std::conditional_t<Types::is_compared, block_merge_sort<Types, Threads>, block_sort<Types, Threads>>;

template <class Types>
inline constexpr int block_sort_threads_v = Types::is_compared
                                                ? threads_for_callers_code(tuning::bucket_sort_threads)
                                                : tuning::bucket_sort_threads;

/// What a kernel has in place of a `bucket_sort` where there are no digits to split by.
struct no_bucket_sort {
  template <class... Unused>
  explicit no_bucket_sort(const Unused&... /*arguments*/) {}
};

}  // namespace sort
PPRIM_END_DETAIL
