// What a stretch of items hands on to the items after it.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The sum of a stretch's items after its last segment end. An operator need not have an identity, and must
/// never see padding, so a carry can also hold nothing. Without `MayCut`, that is so only without items.
template <class Sum, bool MayCut>
struct carry {
  using sum_type = Sum;
  static constexpr bool may_cut = MayCut;

  static constexpr u32 filled = 1;  // `sum` holds something
  static constexpr u32 cut = 2;     // a segment ends within the stretch
  static constexpr int state_bits = 2;

  Sum sum{};
  u32 state = 0;

  [[nodiscard]] PPRIM_DEVICE bool is_filled() const { return (state & filled) != 0; }
  [[nodiscard]] PPRIM_DEVICE bool is_cut() const { return MayCut && (state & cut) != 0; }
};

/// The caller's operator, with its result converted. Its operands are copies, as it may take references.
template <class Sum, class Op>
PPRIM_DEVICE Sum add(Op& op, Sum left, Sum right) {
  return static_cast<Sum>(op(left, right));
}

/// The carry of two stretches that follow each other. It tests single bits, as the compiler would turn
/// comparisons of whole states into branches.
template <class Carry, class Op>
PPRIM_DEVICE Carry join(Op& op, Carry left, const Carry& right) {
  if (right.is_cut()) left.state = 0;
  if (!left.is_filled()) left.sum = right.sum;
  if ((left.state & right.state & Carry::filled) != 0) left.sum = scan::add(op, left.sum, right.sum);
  left.state |= right.state;
  return left;
}

/// The inclusive scan of one carry in each lane. After one that is neither filled nor cut, all are so.
template <class Carry, class Op>
PPRIM_DEVICE Carry join_lanes(Op& op, const Carry& mine) {
  using sum_type = typename Carry::sum_type;
  // Two ballots tell each lane how far back its sum reaches, so that the scan itself moves only sums. Only a
  // cut or the end of the items leaves a lane empty, so the lanes that count have no hole between them.
  const u32 through_here = ~lanes_above();
  u32 counted = hw::ballot(mine.is_filled()) & through_here;
  u32 cuts = 0;
  int reach = mine.is_filled() ? lane_index() : 0;
  if constexpr (Carry::may_cut) {
    cuts = hw::ballot(mine.is_cut()) & through_here;
    counted &= ~low_bits(max(bit_length(cuts) - 1, 0));
    reach = mine.is_filled() ? count_bits(counted) - 1 : 0;
  }

  sum_type sum = mine.sum;
  PPRIM_UNROLL(sizeof(sum_type) <= 32 ? 5 : 1)
  for (int lanes = 1; lanes < warp_size; lanes *= 2) {
    const sum_type before = detail::shuffle_up(sum, lanes);
    if (lanes <= reach) sum = scan::add(op, before, sum);
  }
  // Lanes past the end repeat the last that counts.
  return {detail::shuffle(sum, counted != 0 ? bit_length(counted) - 1 : lane_index()),
          (cuts != 0 ? Carry::cut : 0) | (counted != 0 ? Carry::filled : 0)};
}

/// For whole warps: joins the first `count` of `Most` carries to `total`, in order. They are of stretches
/// that have items.
template <int Most, class Carry, class Op>
PPRIM_DEVICE Carry join_all(Op& op, Carry total, const Carry* carries, int count) {
  // Nothing before the last cut counts, and all carries after it are filled.
  if constexpr (Carry::may_cut) {
    const int through_cut = bit_length(hw::ballot(lane_index() < count && carries[lane_index()].is_cut()));
    if (through_cut > 0) total = carries[through_cut - 1];
    carries += through_cut;
    count -= through_cut;
  }
  if (count == 0) return total;
  total = scan::join(op, total, {carries[0].sum, Carry::filled});
  PPRIM_UNROLL(sizeof(Carry) <= 16 ? Most : 1)
  for (int i = 1; i < Most; ++i) {
    if (i < count) total.sum = scan::add(op, total.sum, carries[i].sum);
  }
  return total;
}

}  // namespace scan
PPRIM_END_DETAIL
