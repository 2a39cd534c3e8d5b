// What a stretch of items hands on to the items after it.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

#include <type_traits>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The sum of a stretch's items after its last segment end. An operator need not have an identity, and must
/// never see padding, so a carry can also hold nothing. Without `MayCut`, that is so only without items.
template <class Sum, bool MayCut>
struct carry {
  using sum_type = Sum;
  static constexpr bool may_cut = MayCut;
  static constexpr bool counts = false;

  static constexpr u32 filled = 1;  // `sum` holds something
  static constexpr u32 cut = 2;     // a segment ends within the stretch
  static constexpr int state_bits = 2;

  Sum sum = Sum();  // braces would not do for a member with an explicit constructor
  u32 state = 0;

  [[nodiscard]] PPRIM_DEVICE bool is_filled() const { return (state & filled) != 0; }
  [[nodiscard]] PPRIM_DEVICE bool is_cut() const { return MayCut && (state & cut) != 0; }
};

/// The sum of a job that only counts, and its own operator.
struct no_sum {
  PPRIM_DEVICE no_sum operator()(no_sum /*left*/, no_sum /*right*/) const { return {}; }
};

/// The caller's operator, with its result converted. Its operands are copies, as it may take references.
template <class Sum, class Op>
PPRIM_DEVICE Sum add(Op& op, Sum left, Sum right) {
  return static_cast<Sum>(op(left, right));
}

/// The carry of two stretches that follow each other. It tests single bits, as the compiler would turn
/// comparisons of whole states into branches.
template <class Sum, bool MayCut, class Op>
PPRIM_DEVICE carry<Sum, MayCut> join(Op& op, carry<Sum, MayCut> left, const carry<Sum, MayCut>& right) {
  if (right.is_cut()) left.state = 0;
  if (!left.is_filled()) left.sum = right.sum;
  if ((left.state & right.state & carry<Sum, MayCut>::filled) != 0)
    left.sum = scan::add(op, left.sum, right.sum);
  left.state |= right.state;
  return left;
}

/// The inclusive scan of one carry in each lane. After one that is neither filled nor cut, all are so.
template <class Sum, bool MayCut, class Op>
PPRIM_DEVICE carry<Sum, MayCut> join_lanes(Op& op, const carry<Sum, MayCut>& mine) {
  using result = carry<Sum, MayCut>;
  // Two ballots tell each lane how far back its sum reaches, so that the scan itself moves only sums. Only a
  // cut or the end of the items leaves a lane empty, so the lanes that count have no hole between them.
  const u32 through_here = ~lanes_above();
  u32 counted = hw::ballot(mine.is_filled()) & through_here;
  u32 cuts = 0;
  int reach = mine.is_filled() ? lane_index() : 0;
  if constexpr (MayCut) {
    cuts = hw::ballot(mine.is_cut()) & through_here;
    counted &= ~low_bits(max(bit_length(cuts) - 1, 0));
    reach = mine.is_filled() ? count_bits(counted) - 1 : 0;
  }
  const u32 state = (cuts != 0 ? result::cut : 0) | (counted != 0 ? result::filled : 0);
  if constexpr (std::is_same_v<Sum, no_sum>) {
    return {no_sum(), state};
  } else {
    Sum sum = mine.sum;
    PPRIM_UNROLL(sizeof(Sum) <= 32 ? 5 : 1)
    for (int lanes = 1; lanes < warp_size; lanes *= 2) {
      const Sum before = detail::shuffle_up(sum, lanes);
      if (lanes <= reach) sum = scan::add(op, before, sum);
    }
    // Lanes past the end repeat the last that counts.
    return {detail::shuffle(sum, counted != 0 ? bit_length(counted) - 1 : lane_index()), state};
  }
}

/// For whole warps: joins the first `count` of `Most` carries to `total`, in order. Each is filled or cut.
template <int Most, class Sum, bool MayCut, class Op, class Carry>
PPRIM_DEVICE carry<Sum, MayCut> join_all(Op& op, carry<Sum, MayCut> total, const Carry* carries, int count) {
  PPRIM_ASSERT(count >= 0 && count <= Most);
  // Nothing before the last cut counts, and all carries after it are filled.
  if constexpr (MayCut) {
    const int through_cut = bit_length(hw::ballot(lane_index() < count && carries[lane_index()].is_cut()));
    if (through_cut > 0) total = static_cast<const carry<Sum, MayCut>&>(carries[through_cut - 1]);
    carries += through_cut;
    count -= through_cut;
  }
  if (count == 0) return total;
  total = scan::join(op, total, {carries[0].sum, Carry::filled});
  PPRIM_UNROLL(sizeof(total) <= 16 ? Most : 1)
  for (int i = 1; i < Most; ++i) {
    if (i < count) total.sum = scan::add(op, total.sum, carries[i].sum);
  }
  return total;
}

/// A carry that also counts the stretch's outputs, and so tells a job where its own begin. The count of a
/// group of tiles fits 32 bits.
template <class Carry>
struct counting : Carry {
  static constexpr bool counts = true;

  u64 count = 0;

  [[nodiscard]] PPRIM_DEVICE const Carry& sums() const { return *this; }
};

template <class Carry, class Op>
PPRIM_DEVICE counting<Carry> join(Op& op, const counting<Carry>& left, const counting<Carry>& right) {
  return {scan::join(op, left.sums(), right.sums()), left.count + right.count};
}

/// Every lane gets the count of all.
template <class Carry, class Op>
PPRIM_DEVICE counting<Carry> join_lanes(Op& op, const counting<Carry>& mine) {
  return {scan::join_lanes(op, mine.sums()), hw::warp_add(static_cast<u32>(mine.count))};
}

template <int Most, class Carry, class Op>
PPRIM_DEVICE counting<Carry> join_all(Op& op, const counting<Carry>& total, const counting<Carry>* carries,
                                      int count) {
  const u32 own = lane_index() < count ? static_cast<u32>(carries[lane_index()].count) : 0;
  return {scan::join_all<Most>(op, total.sums(), carries, count), total.count + hw::warp_add(own)};
}

}  // namespace scan
PPRIM_END_DETAIL
