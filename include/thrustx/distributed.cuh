// Sorts, scans and a reduction across GPUs and machines. It needs NCCL 2.14 or later, so <thrustx/pprim.cuh>
// leaves it out. In CMake, link `pprim::distributed`.
//
// The array is the ranks' parts, joined in rank order, and the result is that of one call on the whole. Each
// rank keeps its number of items, which may be 0. Items and sums are trivially copyable, or tuples of such.
//
// All ranks of `comm` make the same call with the same types, order, operator and init, each from a thread or
// process of its own, with the communicator's device current. A call takes any Thrust CUDA policy, and uses
// its stream and its memory. It may wait under any policy, cannot be captured, and must not be made inside an
// open NCCL group. `comm` may be non-blocking.
//
// If a rank lacks memory, all ranks throw `std::bad_alloc` before any data has changed, and `comm` stays
// usable. An error of CUDA or NCCL, an asynchronous one too, throws `thrust::system_error`. The data is then
// unspecified, and other ranks may still wait: end that with `ncclCommAbort`. After an error of NCCL, memory
// from the policy's allocator is not given back, as NCCL may still use it. The 64 KiB of pinned host memory
// that a context's first call takes count as CUDA's: without them, only that rank throws.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/dispatch/nvtx_range.hpp>
#include <thrustx/detail/dispatch/range.cuh>
#include <thrustx/detail/distributed/sort.cuh>
#include <thrustx/detail/distributed/sums.cuh>
#include <thrustx/order.cuh>
#include <thrustx/policy.cuh>

PPRIM_BEGIN_PUBLIC
namespace distributed {

/// Sorts stably, and moves the values with their keys. It takes what `is_radix_sortable_v` accepts. A
/// projection of `pprim::by` runs only on an item's first rank, and so may read that rank's own arrays; its
/// result travels with the item.
template <class Policy, class Keys, class Values, class Order = ::cuda::std::less<>>
void sort_by_key(const Policy& policy, ncclComm_t comm, Keys first, Keys last, Values values,
                 Order order = {}) {
  const detail::nvtx_range range("distributed::sort_by_key");
  using rows = detail::sort::table<decltype(detail::unwrap(first)), decltype(detail::unwrap(values))>;
  detail::distributed::sort_rows(detail::context_of(policy), comm, detail::dispatch::length(first, last),
                                 rows{detail::unwrap(first), detail::unwrap(values)}, order);
}

/// The same without values.
template <class Policy, class Keys, class Order = ::cuda::std::less<>>
void sort(const Policy& policy, ncclComm_t comm, Keys first, Keys last, Order order = {}) {
  const detail::nvtx_range range("distributed::sort");
  using rows = detail::sort::table<decltype(detail::unwrap(first)), detail::sort::no_values>;
  detail::distributed::sort_rows(detail::context_of(policy), comm, detail::dispatch::length(first, last),
                                 rows{detail::unwrap(first), {}}, order);
}

// These take any associative operator, and keep its operands in order. Floating-point results repeat bit for
// bit while the parts' lengths and the cards stay the same. A sum has at most 896 bytes.

/// Adds in the input's type. `out` may be `first`. Returns the end of this rank's output.
template <class Policy, class In, class Out, class Op = ::cuda::std::plus<>>
Out inclusive_scan(const Policy& policy, ncclComm_t comm, In first, In last, Out out, Op op = {}) {
  const detail::nvtx_range range("distributed::inclusive_scan");
  const std::size_t length = detail::dispatch::length(first, last);
  detail::distributed::scan_parts(detail::context_of(policy), comm, length, detail::unwrap_input(first),
                                  detail::unwrap(out), op,
                                  detail::scan::without_init<detail::value_of<In>>());
  return detail::dispatch::advanced(out, length);
}

/// Adds in the type of `init`, which counts once. `out` may be `first`. Returns the end of this rank's
/// output.
template <class Policy, class In, class Out, class Init = detail::value_of<In>,
          class Op = ::cuda::std::plus<>>
Out exclusive_scan(const Policy& policy, ncclComm_t comm, In first, In last, Out out, Init init = Init{},
                   Op op = {}) {
  const detail::nvtx_range range("distributed::exclusive_scan");
  const std::size_t length = detail::dispatch::length(first, last);
  detail::distributed::scan_parts(detail::context_of(policy), comm, length, detail::unwrap_input(first),
                                  detail::unwrap(out), op, detail::scan::exclusive_from(init));
  return detail::dispatch::advanced(out, length);
}

/// Adds in the type of `op(init, item)`, and returns the same result on every rank. `init` counts once.
template <class Policy, class In, class Init = detail::value_of<In>, class Op = ::cuda::std::plus<>>
Init reduce(const Policy& policy, ncclComm_t comm, In first, In last, Init init = Init{}, Op op = {}) {
  const detail::nvtx_range range("distributed::reduce");
  using sum = std::decay_t<::cuda::std::invoke_result_t<Op, Init&, detail::value_of<In>&>>;
  return detail::distributed::reduce_parts<sum>(detail::context_of(policy), comm,
                                                detail::dispatch::length(first, last),
                                                detail::unwrap_input(first), init, op);
}

}  // namespace distributed
PPRIM_END_PUBLIC

#include <thrustx/detail/epilogue.hpp>
