// How the lanes of a warp sum a range of items, with the operands in their order.
//
// The range is read in rows, in which each lane has a few consecutive items. A lane adds its own, a tree of
// shuffles adds the lanes, and the first lane adds the rows. Which lane takes which item follows from the
// positions alone, so floating-point sums do not depend on the alignment.
#pragma once

#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/reduce/reducers.cuh>
#include <thrustx/detail/reduce/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace reduce {

template <class Reducer>
class warp_reduce {
  using input = decltype(Reducer::in);
  using item = value_of<input>;
  using sum = typename Reducer::sum_type;

  // Behind another iterator lie words, most likely, however narrow its items are.
  static constexpr std::size_t item_bytes =
      std::is_pointer_v<input> ? sizeof(item) : max<std::size_t>(sizeof(item), 4);
  static constexpr int per_lane = tuning::items_per_lane(item_bytes);
  static constexpr int rows =
      clamp<int>(tuning::bytes_per_lane / max(per_lane * item_bytes, Reducer::commutes ? 1 : sizeof(sum)), 1,
                 min(tuning::most_rows, 4 * tuning::most_rows / per_lane));

 public:
  using carry = scan::carry<sum, false>;

  /// The items that a lane, and a whole warp, loads at once.
  static constexpr int lane_batch = rows * per_lane;
  static constexpr int batch = warp_size * lane_batch;

  PPRIM_DEVICE explicit warp_reduce(Reducer& reducer) : reducer_(reducer) {}

  /// Each group of `lanes` lanes, a power of two, sums its own range. Its first lane gets the result.
  PPRIM_DEVICE carry of_range(layout::range range, int lanes) {
    carry total;
    while (hw::ballot(range.begin < range.end) != 0) {
      if (lanes == warp_size && range.size() >= batch && range.begin % per_lane == 0) {
        const std::size_t whole = range.size() / batch * batch;
        total = add_batches(total, range.begin, range.begin + whole);
        range.begin += whole;
      } else {
        int count = count_from(range.begin, range.end, lanes * lane_batch);
        // Whole batches may follow, and begin where an aligned array allows the widest loads.
        if (lanes == warp_size && range.size() > batch) count -= static_cast<int>(range.begin % per_lane);
        total = add_part_of_batch(total, range.begin, count, lanes);
        range.begin += count;
      }
    }
    return total;
  }

 private:
  static constexpr std::size_t lane_bytes = per_lane * sizeof(item);
  static constexpr std::size_t vector_bytes =
      max(min<std::size_t>(lane_bytes & (0 - lane_bytes), 16), alignof(item));

  struct alignas(vector_bytes) lane_items {
    item at[per_lane];
  };

  // Adds the sums of a group's first `count` lanes.
  PPRIM_DEVICE sum add_lanes(sum mine, int lanes, int count) {
    const int lane = lane_index() & (lanes - 1);
    PPRIM_UNROLL(sizeof(sum) <= 32 ? 5 : 1)
    for (int distance = 1; distance < warp_size; distance *= 2) {
      if (distance >= lanes) break;
      const sum later = detail::shuffle_down(mine, distance);
      if (lane + distance < count) mine = scan::add(reducer_.op, mine, later);
    }
    return mine;
  }

  PPRIM_DEVICE carry add_to(const carry& total, const sum& later, bool counts) {
    // The other lanes' totals are of no use, and the operator must not see them out of order.
    return counts ? scan::join(reducer_.op, total, carry{later, carry::filled}) : total;
  }

  PPRIM_DEVICE void load_batch(lane_items (&loaded)[rows], std::size_t first,
                               [[maybe_unused]] bool is_aligned) {
    if constexpr (loads_vectors_v<input>) {
      if (is_aligned) {
        PPRIM_UNROLL()
        for (int row = 0; row < rows; ++row)
          loaded[row] = reinterpret_cast<const lane_items*>(reducer_.in + first)[row * warp_size];
        return;
      }
    }
    PPRIM_UNROLL()
    for (int i = 0; i < lane_batch; ++i) {
      loaded[i / per_lane].at[i % per_lane] = read(first, i / per_lane * warp_size * per_lane + i % per_lane);
    }
  }

  PPRIM_DEVICE item read(std::size_t first, int offset) {
    if constexpr (std::is_pointer_v<input>) {
      return (reducer_.in + first)[offset];
    } else {
      return detail::read(reducer_.in, static_cast<std::ptrdiff_t>(first) + offset);
    }
  }

  PPRIM_DEVICE carry add_batches(carry total, std::size_t begin, std::size_t end) {
    bool is_aligned = false;
    if constexpr (loads_vectors_v<input>)
      is_aligned = detail::address_of(reducer_.in + begin) % vector_bytes == 0;
    sum own = sum();
    PPRIM_UNROLL(1)
    for (std::size_t at = begin; at < end; at += batch) {
      const std::size_t first = at + lane_index() * per_lane;
      lane_items loaded[rows];
      load_batch(loaded, first, is_aligned);
      PPRIM_UNROLL()
      for (int row = 0; row < rows; ++row) {
        const std::size_t position = first + row * warp_size * per_lane;
        // An operator that commutes lets each lane keep to itself until the end.
        const bool goes_on = Reducer::commutes && (row > 0 || at > begin);
        own = goes_on ? reducer_.extend(own, loaded[row].at[0], position)
                      : reducer_.start(loaded[row].at[0], position);
        PPRIM_UNROLL()
        for (int i = 1; i < per_lane; ++i) own = reducer_.extend(own, loaded[row].at[i], position + i);
        if constexpr (!Reducer::commutes)
          total = add_to(total, add_lanes(own, warp_size, warp_size), lane_index() == 0);
      }
    }
    if constexpr (Reducer::commutes)
      total = add_to(total, add_lanes(own, warp_size, warp_size), lane_index() == 0);
    return total;
  }

  PPRIM_DEVICE carry add_part_of_batch(carry total, std::size_t begin, int count, int lanes) {
    const int lane = lane_index() & (lanes - 1);
    const int row_items = lanes * per_lane;
    const std::size_t first = begin + lane * per_lane;
    const int left = count - lane * per_lane;
    lane_items loaded[rows];
    PPRIM_UNROLL()
    for (int i = 0; i < lane_batch; ++i) {
      const int offset = i / per_lane * row_items + i % per_lane;
      item& target = loaded[i / per_lane].at[i % per_lane];
      target = item();
      if (offset < left) target = read(first, offset);
    }
    PPRIM_UNROLL()
    for (int row = 0; row < rows; ++row) {
      const int in_row = count - row * row_items;
      if (row > 0 && hw::ballot(in_row > 0) == 0) break;
      const std::size_t position = first + row * row_items;
      const int own_count = left - row * row_items;
      sum own = sum();
      if (own_count > 0) own = reducer_.start(loaded[row].at[0], position);
      PPRIM_UNROLL()
      for (int i = 1; i < per_lane; ++i) {
        if (i < own_count) own = reducer_.extend(own, loaded[row].at[i], position + i);
      }
      own = add_lanes(own, lanes, min(divide_up(in_row, per_lane), lanes));
      total = add_to(total, own, lane == 0 && in_row > 0);
    }
    return total;
  }

  Reducer& reducer_;
};

}  // namespace reduce
PPRIM_END_DETAIL
