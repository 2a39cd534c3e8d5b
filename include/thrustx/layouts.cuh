// Layouts say where the segments of a call in <thrustx/segmented.cuh> lie.
//
// A layout's positions index every array of the call directly, outputs too. Items outside all segments are
// not touched. Segments may be empty.
//
// Each `d_` argument is a device iterator over integers of any type, read in stream order by each call that
// uses the layout. A length or offset is clamped to the range from 0 to `array_size`, and a segment's end to
// its begin. If a segment then begins before the one before it ends, a sort leaves the array as it is and
// other results are unspecified, but no item outside the segments is touched and no call hangs.
//
// These functions throw `std::invalid_argument`, naming the argument, for a size that is negative or
// overflows. They make no CUDA call. Hold a layout in an `auto` variable: its type is not public.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/layout/arguments.cuh>

PPRIM_BEGIN_PUBLIC

/// `count` rows of `length` items, which begin `pitch` items apart. Throws if `pitch` is below `length`.
inline auto rows(std::size_t count, std::size_t length, std::size_t pitch) {
  namespace layout = detail::layout;
  layout::checked_size(count, "count");
  layout::checked_size(length, "length");
  layout::checked_size(pitch, "pitch");
  if (pitch < length) {
    layout::refuse("pitch",
                   "is " + std::to_string(pitch) + ", below the length of " + std::to_string(length));
  }
  if (pitch != 0 && count > layout::largest_size / pitch) layout::refuse("count", "times `pitch` overflows");
  return layout::rows{count, length, pitch};
}

/// Segment `s` reaches from `d_offsets[s]` to `d_offsets[s + 1]`. The offsets ascend from any start.
template <class Offsets>
auto offsets(Offsets d_offsets, std::size_t segments, std::size_t array_size) {
  namespace layout = detail::layout;
  const auto begins = detail::unwrap_input(d_offsets);
  using bounds = std::remove_const_t<decltype(begins)>;
  return layout::ranges<bounds, bounds, false>{begins, begins + (segments > 0 ? 1 : 0),
                                               layout::checked_size(segments, "segments"),
                                               layout::checked_size(array_size, "array_size")};
}

/// Segment `s` reaches from `d_begins[s]` to `d_ends[s]`. Each begins at or after the end of the one before.
template <class Begins, class Ends>
auto ranges(Begins d_begins, Ends d_ends, std::size_t segments, std::size_t array_size) {
  namespace layout = detail::layout;
  return layout::ranges<decltype(detail::unwrap_input(d_begins)), decltype(detail::unwrap_input(d_ends)),
                        true>{detail::unwrap_input(d_begins), detail::unwrap_input(d_ends),
                              layout::checked_size(segments, "segments"),
                              layout::checked_size(array_size, "array_size")};
}

/// One segment: the first `d_count[0]` items.
template <class Count>
auto counted(Count d_count, std::size_t array_size) {
  namespace layout = detail::layout;
  return layout::counted<decltype(detail::unwrap_input(d_count))>{
      detail::unwrap_input(d_count), layout::checked_size(array_size, "array_size")};
}

/// Item 0 and each item with a nonzero flag start a segment. `n_or_counted` is the number of items, or a
/// `counted` layout. Not for sorts.
template <class Flags, class Extent>
auto head_flags(Flags d_flags, const Extent& n_or_counted) {
  namespace layout = detail::layout;
  return layout::head_flags<decltype(detail::unwrap_input(d_flags)),
                            decltype(layout::extent_of(n_or_counted))>{detail::unwrap_input(d_flags),
                                                                       layout::extent_of(n_or_counted)};
}

/// For scans only: the same segments, each from its last item to its first, as through reverse iterators.
template <class Layout>
auto backward(const Layout& layout) {
  return detail::layout::backward<Layout>{layout};
}

PPRIM_END_PUBLIC

#include <thrustx/detail/epilogue.hpp>
