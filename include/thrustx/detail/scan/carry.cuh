// What a stretch of items hands on to the items after it.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The sum of a stretch's items after its last segment end. An operator need not have an identity, and must
/// never see padding, so a carry can also hold nothing.
template <class Sum>
struct carry {
  static constexpr u32 filled = 1;  // `sum` holds something
  static constexpr u32 cut = 2;     // a segment ends within the stretch
  static constexpr int state_bits = 2;

  Sum sum{};
  u32 state = 0;

  [[nodiscard]] PPRIM_DEVICE bool is_filled() const { return (state & filled) != 0; }
  [[nodiscard]] PPRIM_DEVICE bool is_cut() const { return (state & cut) != 0; }
};

/// The caller's operator, with its result converted. Its operands are copies, as it may take references.
template <class Sum, class Op>
PPRIM_DEVICE Sum add(Op& op, Sum left, Sum right) {
  return static_cast<Sum>(op(left, right));
}

/// The carry of two stretches that follow each other.
template <class Sum, class Op>
PPRIM_DEVICE carry<Sum> join(Op& op, carry<Sum> left, const carry<Sum>& right) {
  const bool adds = left.is_filled() && right.state == carry<Sum>::filled;
  if (adds) left.sum = scan::add<Sum>(op, left.sum, right.sum);
  if (!adds && right.state != 0) left.sum = right.sum;
  left.state = right.is_cut() ? right.state : left.state | right.state;
  return left;
}

/// For whole warps: the lane's sum, after those of the `reach` lanes before it, which reach back to the same
/// lane.
template <class Sum, class Op>
PPRIM_DEVICE Sum sum_back(Op& op, Sum sum, int reach) {
  PPRIM_UNROLL(sizeof(Sum) <= 32 ? 5 : 1)
  for (int lanes = 1; lanes < warp_size; lanes *= 2) {
    const Sum before = detail::shuffle_up(sum, lanes);
    if (lanes <= reach) sum = scan::add<Sum>(op, before, sum);
  }
  return sum;
}

/// The inclusive scan of one carry in each lane. After one that is neither filled nor cut, all are so.
template <class Sum, class Op>
PPRIM_DEVICE carry<Sum> join_lanes(Op& op, const carry<Sum>& mine) {
  // Two ballots tell each lane how far back its sum reaches, so that the scan itself moves only sums.
  const u32 through_here = ~lanes_above();
  const u32 cuts = hw::ballot(mine.is_cut()) & through_here;
  const u32 filled = hw::ballot(mine.is_filled());
  const u32 counted = filled & through_here & ~low_bits(greater(bit_length(cuts) - 1, 0));
  // Only a cut or the end of the items leaves a lane empty, so the lanes that count have no hole between
  // them.
  const int reach = counted != 0 && mine.is_filled() ? lane_index() - lowest_bit(counted) : 0;
  const Sum sum = sum_back(op, mine.sum, reach);
  // Lanes past the end repeat the last that counts.
  return {detail::shuffle(sum, counted != 0 ? bit_length(counted) - 1 : lane_index()),
          (cuts != 0 ? carry<Sum>::cut : 0) | (counted != 0 ? carry<Sum>::filled : 0)};
}

/// Joins `count` carries to `total`, in order.
template <class Sum, class Op>
PPRIM_DEVICE carry<Sum> join_all(Op& op, carry<Sum> total, const carry<Sum>* carries, int count) {
  PPRIM_UNROLL(sizeof(Sum) <= 8 ? 4 : 1)
  for (int i = 0; i < count; ++i) total = scan::join(op, total, carries[i]);
  return total;
}

}  // namespace scan
PPRIM_END_DETAIL
