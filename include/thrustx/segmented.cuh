// What Thrust has no call for: many arrays at once, and lengths that are known only on the device.
//
// Each call takes any Thrust CUDA policy, uses its stream and its memory, and waits only if the policy says
// so. <thrustx/layouts.cuh> has the layouts. Operands keep their order, floating-point results repeat bit for
// bit, and sorts are stable.
//
// They throw `std::bad_alloc` before any data has changed, `thrust::system_error` if CUDA fails, and
// `std::invalid_argument` if `d_indices` or `d_count` has a type too narrow for the array.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/dispatch/nvtx_range.hpp>
#include <thrustx/detail/reduce/segmented.cuh>
#include <thrustx/detail/scan/segmented.cuh>
#include <thrustx/detail/select/select.cuh>
#include <thrustx/detail/sort/sort.cuh>
#include <thrustx/layouts.cuh>
#include <thrustx/policy.cuh>

PPRIM_BEGIN_PUBLIC

/// Scans each segment, adding in the input's type. `out` may be `in`.
template <class Policy, class Layout, class In, class Out, class Op = ::cuda::std::plus<>>
void segmented_inclusive_scan(const Policy& policy, const Layout& layout, In in, Out out, Op op = {}) {
  const detail::nvtx_range range("segmented_inclusive_scan");
  detail::scan::within(detail::context_of(policy), detail::scan::segments_of(layout, false), in, out, op,
                       detail::scan::without_init<detail::value_of<In>>());
}

/// Scans each segment from `init`, adding in its type. `out` may be `in`.
template <class Policy, class Layout, class In, class Out, class Init = detail::value_of<In>,
          class Op = ::cuda::std::plus<>>
void segmented_exclusive_scan(const Policy& policy, const Layout& layout, In in, Out out, Init init = Init{},
                              Op op = {}) {
  const detail::nvtx_range range("segmented_exclusive_scan");
  detail::scan::within(detail::context_of(policy), detail::scan::segments_of(layout, false), in, out, op,
                       detail::scan::exclusive_from(init));
}

/// Writes one result for each segment, and `init` for an empty one. It adds in the type of `op(init, item)`.
/// An `init` that is a reference is read for each segment, and must not refer to another segment's result.
template <class Policy, class Layout, class In, class Results, class Init = detail::value_of<In>,
          class Op = ::cuda::std::plus<>>
void segmented_reduce(const Policy& policy, const Layout& layout, In in, Results results, Init init = Init{},
                      Op op = {}) {
  static_assert(!detail::layout::is_backward_v<Layout>, "pprim::backward is for scans only");
  const detail::nvtx_range range("segmented_reduce");
  // Not `Op&`, which hides from libcu++ a `__device__` lambda whose result the host takes for an `int`.
  using sum = std::decay_t<::cuda::std::invoke_result_t<Op, Init&, detail::value_of<In>&>>;
  const detail::call_context call = detail::context_of(policy);
  detail::run_call(call, detail::reduce::of_segments(call.device, layout, detail::unwrap_input(in),
                                                     detail::unwrap(results),
                                                     detail::scan::inclusive_from<sum>(init), op));
}

// The sorts take any comparator, and no `head_flags` or `backward` layout.

/// Sorts each segment's keys, and moves the values with them.
template <class Policy, class Layout, class Keys, class Values, class Order = ::cuda::std::less<>>
void segmented_sort_by_key(const Policy& policy, const Layout& layout, Keys keys, Values values,
                           Order order = {}) {
  const detail::nvtx_range range("segmented_sort_by_key");
  detail::sort::within(detail::context_of(policy), layout, keys, values, order);
}

/// Sorts each segment.
template <class Policy, class Layout, class Keys, class Order = ::cuda::std::less<>>
void segmented_sort(const Policy& policy, const Layout& layout, Keys keys, Order order = {}) {
  const detail::nvtx_range range("segmented_sort");
  detail::sort::within(detail::context_of(policy), layout, keys, detail::sort::no_values{}, order);
}

/// Writes each segment's positions in the order of their keys, which stay as they are. `d_indices` is output
/// only, and counts from the start of the array.
template <class Policy, class Layout, class Keys, class Indices, class Order = ::cuda::std::less<>>
void segmented_argsort(const Policy& policy, const Layout& layout, Keys keys, Indices d_indices,
                       Order order = {}) {
  const detail::nvtx_range range("segmented_argsort");
  detail::sort::indices_within(detail::context_of(policy), layout, keys, d_indices, order);
}

/// The same for one array.
template <class Policy, class Keys, class Indices, class Order = ::cuda::std::less<>>
void argsort(const Policy& policy, Keys first, Keys last, Indices d_indices, Order order = {}) {
  const detail::nvtx_range range("argsort");
  const detail::layout::whole array{
      detail::layout::checked_size(static_cast<std::size_t>(last - first), "last - first")};
  detail::sort::indices_within(detail::context_of(policy), array, first, d_indices, order);
}

/// Keeps the items with a nonzero flag, in order, and always writes their number to `d_count[0]`.
/// `n_or_counted` is the number of items, or a `counted` layout, which may read the same `d_count`. `out` may
/// be `in`.
template <class Policy, class Extent, class In, class Flags, class Out, class Count>
void compact(const Policy& policy, const Extent& n_or_counted, In in, Flags d_flags, Out out, Count d_count) {
  const detail::nvtx_range range("compact");
  const auto extent = detail::layout::extent_of(n_or_counted);
  detail::layout::check_holds<Count>(extent.array_size(), "d_count");
  namespace select = detail::select;
  const detail::call_context call = detail::context_of(policy);
  const select::stencil_test<decltype(detail::unwrap_input(d_flags)), select::is_nonzero> test{
      detail::unwrap_input(d_flags), {}};
  detail::run_call(call, select::of_items(call.device, extent, detail::unwrap_input(in), test, {true, true},
                                          detail::unwrap(out), select::no_output{}, detail::unwrap(d_count)));
}

PPRIM_END_PUBLIC

#include <thrustx/detail/epilogue.hpp>
