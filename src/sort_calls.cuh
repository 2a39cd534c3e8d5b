// The definitions for sort_calls.hpp.
#pragma once

#include "policy.cuh"
#include "sort_calls.hpp"

#include <thrust/iterator/transform_iterator.h>
#include <thrust/sort.h>

namespace pprim::cudpp {

template <class Key>
std::size_t sort_calls<Key>::scratch_bytes(bool keys_only, std::size_t n) {
  return keys_only ? sort_workspace_bytes<Key>(n) : sort_workspace_bytes<Key, unsigned>(n);
}

template <class Key>
void sort_calls<Key>::sort(plan& on, Key* keys, unsigned* values, std::size_t n, bool descending) {
  const auto sort_by = [&](auto* first, auto order) {
    if (values != nullptr) return thrust::stable_sort_by_key(policy_of(on), first, first + n, values, order);
    thrust::stable_sort(policy_of(on), first, first + n, order);
  };
  const auto sort_as = [&](auto* first) {
    descending ? sort_by(first, ::cuda::std::greater<>{}) : sort_by(first, ::cuda::std::less<>{});
  };
  if constexpr (std::is_integral_v<Key>) {
    if (on.item.is_signed) return sort_as(reinterpret_cast<std::make_signed_t<Key>*>(keys));
  }
  sort_as(keys);
}

template <class Word>
struct apply_mask {
  Word mask;

  __host__ __device__ Word operator()(Word key) const { return key & mask; }
};

template <class Word>
void order_by_masked(cudaStream_t stream, workspace scratch, const Word* keys, Word mask, unsigned* order,
                     std::size_t n) {
  const auto masked = thrust::make_transform_iterator(keys, apply_mask<Word>{mask});
  argsort(par_nosync(scratch).on(stream), masked, masked + static_cast<std::ptrdiff_t>(n), order);
}

}  // namespace pprim::cudpp
