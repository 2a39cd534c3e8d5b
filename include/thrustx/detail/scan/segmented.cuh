// The scan engine's entry for layouts: scans, reductions and compactions.
#pragma once

#include <thrustx/detail/scan/compaction.cuh>
#include <thrustx/detail/scan/flagged_totals.cuh>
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

template <class Sum, class Init, class Layout, class In, class Out, class Op>
void reduce(const call_context& call, const Layout& layout, In in, Out results, const start<Sum, Init>& seed,
            Op op) {
  const auto segments = scan::segments_of(layout, false);
  using job =
      running_sums<Sum, std::remove_const_t<decltype(segments)>, In, write_totals<Out, Sum, Init>, Op>;
  scan::run(call, job{segments, {in}, {results, seed}, op, {}},
            max(segments.most_items(), layout.segments()));
}

template <class Sum, class Init, class Flags, class Extent, class In, class Out, class Op>
void reduce(const call_context& call, const layout::head_flags<Flags, Extent>& heads, In in, Out results,
            const start<Sum, Init>& seed, Op op) {
  using job = running_sums<numbered<Sum>, one_segment<Extent, false>, numbered_items<Sum, Flags, In>,
                           write_numbered_totals<Sum, Flags, Out, Init>, numbered_op<Op>>;
  scan::run(call, job{{{}, heads.extent, false}, {{heads.flags, in}}, {heads.flags, results, seed}, {op}, {}},
            heads.extent.array_size());
}

template <class Extent, class In, class Flags, class Out, class Count>
void compact(const call_context& call, const Extent& extent, In in, Flags flags, Out out, Count count) {
  // Even without items there is a count to write.
  scan::run(call, compaction<Extent, In, Flags, Out, Count>{{{}, extent, false}, in, flags, out, count, {}},
            max<std::size_t>(extent.array_size(), 1));
}

/// No job on these types has smaller tiles, and so none needs more scratch.
template <class Item, class Sum>
struct neediest_job {
  using item = Item;
  using carry = scan::carry<Sum, true>;
  static constexpr bool has_tails = true;
  static constexpr bool can_be_short = sizeof(Sum) <= tuning::largest_short_item_bytes;
  static constexpr int most_per_thread = warp_size;
  static constexpr int notes = listed_segments<layout::ranges<const int*, const int*, true>>::notes + 1;
};

}  // namespace scan
PPRIM_END_DETAIL
