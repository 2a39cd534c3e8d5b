// The kind of segments that a scan uses for each layout.
#pragma once

#include <thrustx/detail/scan/listed_segments.cuh>
#include <thrustx/detail/scan/row_segments.cuh>
#include <thrustx/detail/scan/scan.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

inline row_segments segments_of(const layout::rows& rows, bool backward) { return {{}, rows, backward}; }

template <class Count>
one_segment<layout::counted<Count>, true> segments_of(const layout::counted<Count>& array, bool backward) {
  return {{}, array, backward};
}

template <class Begins, class Ends, bool Gaps>
listed_segments<layout::ranges<Begins, Ends, Gaps>> segments_of(
    const layout::ranges<Begins, Ends, Gaps>& ranges, bool backward) {
  return {{}, ranges, backward};
}

template <class Flags, class Extent>
flagged_segments<Flags, Extent> segments_of(const layout::head_flags<Flags, Extent>& heads, bool backward) {
  return {{}, heads, backward};
}

template <class Layout>
auto segments_of(const layout::backward<Layout>& reversed, bool backward) {
  return scan::segments_of(reversed.forward, !backward);
}

/// No scan of these sums has smaller tiles, and so none needs more scratch.
template <class Sum>
struct neediest_scan : prefix_sums_traits<Sum, true> {
  static constexpr int warp_words =
      listed_segments<layout::ranges<const int*, const int*, true>>::warp_words + 1;
};

}  // namespace scan
PPRIM_END_DETAIL
