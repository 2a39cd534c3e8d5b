// Turns a layout into a `segment_list`. Bounds behind any other iterator than a pointer to integers of 4 or 8
// bytes are first written out to scratch.
#pragma once

#include <thrustx/detail/call/scratch_plan.hpp>
#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/layout/segment_list.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

using layout::integer_array;
using layout::segment_list;

template <class Layout>
struct bounds_kernel {
  static constexpr int threads = 256;
  static constexpr int min_blocks = 1;

  Layout layout;
  u64* begins;
  u64* ends;

  PPRIM_DEVICE void operator()() {
    for_each_in_grid<threads>(0, layout.segments(), [&](std::size_t i) {
      const layout::range range = layout.at(i);
      begins[i] = range.begin;
      ends[i] = range.end;
    });
  }
};

/// Bounds that the kernels can read where they are.
struct bounds_in_place {
  segment_list list;

  static void load(const device_info& /*device*/) {}
  static void lay_out(scratch_plan& /*scratch*/) {}
  static void enqueue(const call_context& /*call*/) {}
};

template <class Layout>
struct bounds_in_scratch {
  segment_list list;
  bounds_kernel<Layout> kernel;
  launcher<bounds_kernel<Layout>> writer{};

  bounds_in_scratch(const Layout& layout, bool has_gaps)
      : list(segment_list::of(layout.segments(), layout.array_size(), {}, {}, has_gaps)),
        kernel{layout, nullptr, nullptr} {}

  void load(const device_info& device) { writer = launcher<bounds_kernel<Layout>>(device); }

  void lay_out(scratch_plan& scratch) {
    list.begins = integer_array::of(kernel.begins = scratch.take<u64>(list.segments));
    list.ends = integer_array::of(kernel.ends = scratch.take<u64>(list.segments));
  }

  void enqueue(const call_context& call) const {
    writer.launch(kernel, writer.blocks_for(list.segments), 0, call.stream);
  }
};

inline bounds_in_place bounds_of(const layout::rows& rows) { return {segment_list::of(rows)}; }
inline bounds_in_place bounds_of(const layout::whole& array) {
  return bounds_of(layout::rows{1, array.length, array.length});
}

template <class Count>
auto bounds_of(const layout::counted<Count>& array) {
  if constexpr (integer_array::takes<Count>) {
    return bounds_in_place{
        segment_list::of(1, array.array_size(), {}, integer_array::of(array.count), false)};
  } else {
    return bounds_in_scratch(array, false);
  }
}

template <class Begins, class Ends, bool Gaps>
auto bounds_of(const layout::ranges<Begins, Ends, Gaps>& ranges) {
  if constexpr (integer_array::takes<Begins> && integer_array::takes<Ends>) {
    return bounds_in_place{segment_list::of(ranges.segments(), ranges.array_size(),
                                            integer_array::of(ranges.begins), integer_array::of(ranges.ends),
                                            Gaps)};
  } else {
    return bounds_in_scratch(ranges, Gaps);
  }
}

}  // namespace sort
PPRIM_END_DETAIL
