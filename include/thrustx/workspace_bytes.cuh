// How large a `pprim::workspace` must be.
//
// A size holds on the current device, for any iterators and alignment, for up to `max_items` items in up to
// `max_segments` segments. For a layout, the items are its `array_size`; for rows, the count times the pitch.
// Each function throws `std::invalid_argument` for a size that overflows, and `thrust::system_error` if it
// needs a device and there is none.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/layout/arguments.cuh>
#include <thrustx/detail/reduce/reduce.cuh>
#include <thrustx/detail/scan/segmented.cuh>
#include <thrustx/detail/select/select.cuh>
#include <thrustx/detail/sort/workspace_bytes.cuh>

PPRIM_BEGIN_PUBLIC

/// For every scan and reduction that adds in `Sum`, and for a compaction of items of that type.
template <class Sum>
std::size_t scan_workspace_bytes(std::size_t max_items, std::size_t max_segments = 1) {
  namespace scan = detail::scan;
  static_assert(scan::fits_v<Sum>, "Thrust's kernels scan sums above 896 bytes, and have no size query");
  const std::size_t work = std::max(detail::layout::checked_size(max_items, "max_items"),
                                    detail::layout::checked_size(max_segments, "max_segments"));
  const detail::device_info device = detail::current_device();
  return detail::layout::checked_bytes(std::max(
      {scan::workspace_bytes_for<scan::neediest_scan<Sum>, detail::select::selection_traits<Sum, false>,
                                 detail::select::runs_traits<Sum, scan::columns<Sum>>>(device, work),
       detail::workspace_bytes_of(detail::reduce::block_plan<scan::carry<Sum, true>>(device, work))}));
}

/// For every selection and partition of `Item`s, and every call on runs whose keys and values are no larger.
template <class Item>
std::size_t select_workspace_bytes(std::size_t max_items) {
  static_assert(detail::scan::fits_v<Item>,
                "Thrust's kernels select items above 896 bytes, and have no size query");
  detail::layout::checked_size(max_items, "max_items");
  return detail::layout::checked_bytes(detail::select::most_workspace_bytes<Item>(max_items));
}

/// For every sort of `Key`s with `Value`s, or alone for `void`, and for every argsort of them. `Order`
/// is the type of the comparator.
template <class Key, class Value = void, class Order = ::cuda::std::less<>>
std::size_t sort_workspace_bytes(std::size_t max_items, std::size_t max_segments = 1) {
  detail::layout::checked_size(max_items, "max_items");
  detail::layout::checked_size(max_segments, "max_segments");
  return detail::layout::checked_bytes(
      detail::sort::most_workspace_bytes<Key, Value, std::remove_cv_t<Order>>(detail::current_device(),
                                                                              max_items, max_segments));
}

PPRIM_END_PUBLIC

#include <thrustx/detail/epilogue.hpp>
