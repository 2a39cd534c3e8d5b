// A reduction by head flags. Nothing tells a segment's number but the heads before it, so one plain scan
// counts those beside the sum.
#pragma once

#include <thrustx/detail/scan/running_sums.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

template <class Sum>
struct numbered {
  u64 heads;
  Sum sum{};  // since the last head
};

template <class Op>
struct numbered_op {
  Op op;

  template <class Sum>
  PPRIM_DEVICE numbered<Sum> operator()(const numbered<Sum>& left, const numbered<Sum>& right) {
    return {left.heads + right.heads, right.heads != 0 ? right.sum : scan::add<Sum>(op, left.sum, right.sum)};
  }
};

template <class Sum, class Flags, class In>
struct numbered_items {
  using value_type = numbered<Sum>;

  Flags flags;
  In in;

  PPRIM_DEVICE value_type operator[](std::ptrdiff_t position) {
    const auto is_flagged = static_cast<bool>(detail::read(flags, position));
    return {is_flagged || position == 0 ? 1U : 0U, static_cast<Sum>(detail::read(in, position))};
  }
};

template <class Sum, class Flags, class Out, class Init>
struct write_numbered_totals {
  Flags flags;
  Out out;
  start<Sum, Init> seed;

  template <class Segments>
  PPRIM_DEVICE static void open(Segments& /*segments*/) {}

  template <class Segments, class Results>
  PPRIM_DEVICE void store(const slice& mine, Segments& /*segments*/, const Results& results) {
    for (int item = lane_index(); item < mine.count; item += warp_size) {
      const std::size_t next = mine.first() + item + 1;
      if (next < mine.whole.items.length && !static_cast<bool>(detail::read(flags, next))) continue;
      const numbered<Sum> total = results.at(item);
      out[total.heads - 1] = scan::add<Sum>(results.op.op, seed.init(), total.sum);
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
