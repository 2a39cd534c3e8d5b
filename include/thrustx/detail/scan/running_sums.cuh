// The job of scans and reductions: running sums within segments.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/scan/carry.cuh>
#include <thrustx/detail/scan/segments.cuh>
#include <thrustx/detail/scan/staged_input.cuh>
#include <thrustx/detail/scan/start.cuh>

#include <cuda/std/utility>

PPRIM_BEGIN_DETAIL
namespace scan {

/// A slice after its digest: final, but for the carry that its first segment lacks.
template <class Sum, class Op>
struct digested_slice {
  const Sum* sums;
  int open_items;  // those that lack `before`
  Sum before;
  bool exclusive;
  Op& op;

  /// The result for any item but the first.
  [[nodiscard]] PPRIM_DEVICE Sum later(int item, bool is_open) const {
    return is_open ? scan::add<Sum>(op, before, sums[item]) : sums[item];
  }
  [[nodiscard]] PPRIM_DEVICE Sum at(int item) const {
    return exclusive && item == 0 ? before : later(item, item < open_items);
  }
};

/// Writes a result for each item.
template <class Out>
struct write_items {
  Out out;

  template <class Segments>
  PPRIM_DEVICE static void open(Segments& /*segments*/) {}

  template <class Segments, class Results>
  PPRIM_DEVICE void store(const slice& mine, Segments& segments, const Results& results) {
    segments.for_each_piece_to_store(mine, [&](const auto& part) {
      const auto covers = [&](int i) { return segments.covers(mine, part.begin + i); };
      int i = lane_index() - items_before_in_line(part.first, part.offset.step);
      if (i >= 0 && i < part.count && covers(i)) part.at(out, i) = results.at(part.begin + i);
      i += warp_size;
      PPRIM_UNROLL(sizeof(results.before) <= 16 ? 6 : 1)
      for (int open = results.open_items - part.begin - i; i < part.count;
           i += warp_size, open -= warp_size) {
        if (covers(i)) part.at(out, i) = results.later(part.begin + i, open > 0);
      }
    });
  }

 private:
  // A warp's first store leaves out this many lanes, so that all further ones start on a line of the cache.
  [[nodiscard]] PPRIM_DEVICE int items_before_in_line([[maybe_unused]] std::ptrdiff_t position,
                                                      [[maybe_unused]] int step) const {
    if constexpr (std::is_pointer_v<Out>) {
      const std::size_t item =
          detail::address_of(const_cast<const value_of<Out>*>(out) + position) / sizeof(*out);
      return static_cast<int>((step > 0 ? item : ~item) % warp_size);
    } else {
      return 0;
    }
  }
};

template <class Writer>
inline constexpr bool writes_items_v = false;
template <class Out>
inline constexpr bool writes_items_v<write_items<Out>> = true;

/// Writes `op(init, sum)` for each segment, and `init` for an empty one.
template <class Out, class Sum, class Init>
struct write_totals {
  Out out;
  start<Sum, Init> seed;

  template <class Segments>
  PPRIM_DEVICE void open(Segments& segments) {
    for_each_in_grid<tuning::threads<Sum>>(0, segments.list.segments(), [&](std::size_t segment) {
      if (segments.list.at(segment).size() == 0) out[segment] = seed.init();
    });
  }

  template <class Segments, class Results>
  PPRIM_DEVICE void store(const slice& mine, Segments& segments, const Results& results) {
    segments.for_each_end(mine, [&](std::size_t segment, int item) {
      out[segment] = scan::add<Sum>(results.op, seed.init(), results.at(item));
    });
  }
};

template <class Sum, class Segments, class In, class Writer, class Op>
struct running_sums {
  using item = Sum;
  using carry = scan::carry<Sum, Segments::has_tails>;
  static constexpr int most_per_thread = Segments::has_tails ? 32 : 128;  // a thread's tails fit one word
  static constexpr int notes = Segments::notes + 1;  // the last one counts the open items
  static constexpr bool reports_total = false;
  static constexpr bool has_tails = Segments::has_tails;
  static constexpr bool knows_length = Segments::knows_length;
  static constexpr bool loads_plainly = staged_input<Sum, In>::is_raw && Segments::loads_plainly;
  static constexpr bool can_be_short =
      Segments::tests_items && writes_items_v<Writer> && sizeof(Sum) <= tuning::largest_short_item_bytes;

  Segments segments;
  staged_input<Sum, In> input;
  Writer writer;
  Op op;
  start<Sum> seed;

  PPRIM_DEVICE walk open() {
    writer.open(segments);
    return segments.open();
  }

  PPRIM_DEVICE void request(const tile& next) { input.request(next, segments); }

  PPRIM_DEVICE carry digest(const slice& mine) {
    const int first = lane_index() * mine.per_thread;
    const int count = clamp(mine.count - first, 0, mine.per_thread);
    const u32 tails = segments.tails(mine) & low_bits(min(count, warp_size));
    input.fill(mine, segments);
    Sum* const own = input.items(mine, segments) + first;

    const carry through = join_lanes(op, carry_of(own, count, tails));
    const carry before = detail::shuffle_up(through, 1);
    sum_in_place(own, count, tails, lane_index() == 0 ? carry{} : before);

    if constexpr (Segments::has_tails) {
      const u32 open_items = hw::warp_min(tails != 0 ? first + lowest_bit(tails) + 1 : mine.count);
      if (lane_index() == 0) mine.notes[notes - 1] = open_items;
    }
    return through;
  }

  PPRIM_DEVICE void store(const slice& mine, carry before) {
    before = with_init(before);
    const int open_items = Segments::has_tails ? static_cast<int>(mine.notes[notes - 1]) : mine.count;
    writer.store(mine, segments,
                 digested_slice<Sum, Op>{input.items(mine, segments), before.is_filled() ? open_items : 0,
                                         before.sum, seed.exclusive, op});
  }

  PPRIM_DEVICE carry with_init(carry from_head) {
    from_head.state &= carry::filled;
    return seed.has_init ? scan::join(op, carry{seed.init(), carry::filled}, from_head) : from_head;
  }

 private:
  static constexpr int unrolled = sizeof(Sum) <= 16 ? 6 : 1;

  PPRIM_DEVICE carry carry_of(const Sum* own, int count, u32 tails) {
    const int head = bit_length(tails);
    const u32 cut = tails != 0 ? carry::cut : 0;
    if (head == count) return {Sum{}, cut};
    Sum total = own[head];
    PPRIM_UNROLL(unrolled)
    for (int i = head + 1; i < count; ++i) total = scan::add<Sum>(op, total, own[i]);
    return {total, cut | carry::filled};
  }

  // Replaces the thread's items by their results, counted from the segment's head or else the slice's start.
  PPRIM_DEVICE void sum_in_place(Sum* own, int count, u32 tails, carry before) {
    if (count == 0) return;
    if (before.is_cut()) before = with_init(before);
    const auto next_is_tail = [&] {
      return Segments::has_tails && (::cuda::std::exchange(tails, tails >> 1) & 1) != 0;
    };
    if (seed.exclusive) {
      // A tail's own item is never added: in a gap it is padding.
      Sum running = next_is_tail()       ? seed.init()
                    : before.is_filled() ? scan::add<Sum>(op, before.sum, own[0])
                                         : own[0];
      own[0] = before.sum;
      PPRIM_UNROLL(unrolled)
      for (int i = 1; i < count; ++i) {
        const Sum loaded = own[i];
        own[i] = running;
        running = next_is_tail() ? seed.init() : scan::add<Sum>(op, running, loaded);
      }
    } else {
      Sum running = before.is_filled() ? scan::add<Sum>(op, before.sum, own[0]) : own[0];
      own[0] = running;
      PPRIM_UNROLL(unrolled)
      for (int i = 1; i < count; ++i) {
        running = next_is_tail() ? own[i] : scan::add<Sum>(op, running, own[i]);
        own[i] = running;
      }
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
