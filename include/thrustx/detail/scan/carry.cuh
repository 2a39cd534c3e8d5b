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
  if (right.is_cut()) return right;
  if (right.is_filled()) left.sum = left.is_filled() ? add<Sum>(op, left.sum, right.sum) : right.sum;
  left.state |= right.state;
  return left;
}

/// The inclusive scan of one carry in each lane.
template <class Sum, class Op>
PPRIM_DEVICE carry<Sum> join_lanes(Op& op, const carry<Sum>& mine) {
  return warp_scan(mine,
                   [&op](const carry<Sum>& left, const carry<Sum>& right) { return join(op, left, right); });
}

/// Joins `count` carries to `total`, in order.
template <class Sum, class Op>
PPRIM_DEVICE carry<Sum> join_all(Op& op, carry<Sum> total, const carry<Sum>* carries, int count) {
  PPRIM_UNROLL(sizeof(Sum) <= 8 ? 4 : 1)
  for (int i = 0; i < count; ++i) total = join(op, total, carries[i]);
  return total;
}

}  // namespace scan
PPRIM_END_DETAIL
