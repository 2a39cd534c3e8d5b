// The job of scans and reductions: running sums within segments.
#pragma once

#include <thrustx/detail/scan/carry.cuh>
#include <thrustx/detail/scan/segments.cuh>
#include <thrustx/detail/scan/staged_input.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// How each segment's sum starts. An exclusive scan has an init; an inclusive one only if it has no segments.
template <class Sum>
struct start {
  bool exclusive;
  bool has_init;
  Sum init{};
};

/// A slice after its digest: final, but for the carry that its first segment lacks.
template <class Sum, class Op>
struct digested_slice {
  const Sum* sums;
  int open_items;  // those that lack `before`
  Sum before;
  bool exclusive;
  Op& op;

  /// The result for any item but the first.
  [[nodiscard]] PPRIM_DEVICE Sum later(int item) const {
    return item < open_items ? scan::add<Sum>(op, before, sums[item]) : sums[item];
  }
  [[nodiscard]] PPRIM_DEVICE Sum at(int item) const { return exclusive && item == 0 ? before : later(item); }
};

/// Writes a result for each item.
template <class Out>
struct write_items {
  Out out;

  template <class Segments>
  PPRIM_DEVICE static void open(Segments& /*segments*/) {}

  template <class Segments, class Results>
  PPRIM_DEVICE void store(const slice& mine, Segments& segments, const Results& results) {
    if constexpr (std::is_same_v<Segments, row_segments>) {
      if (segments.is_dense()) return store_at(gapless::positions(mine), mine, segments, results);
    }
    store_at(segments.positions(mine), mine, segments, results);
  }

  template <class Position, class Segments, class Results>
  PPRIM_DEVICE void store_at(Position position, const slice& mine, Segments& segments,
                             const Results& results) {
    int item = lane_index();
    // A short first row lets all further rows start on a line of the cache.
    if constexpr (std::is_pointer_v<Out>) {
      item -= static_cast<int>(detail::address_of(const_cast<const value_of<Out>*>(out) + position(0)) /
                               sizeof(*out) % warp_size);
    }
    if (item >= 0 && item < mine.count && segments.covers(mine, item)) out[position(item)] = results.at(item);
    PPRIM_UNROLL(sizeof(results.before) <= 16 ? 6 : 1)
    for (item += warp_size; item < mine.count; item += warp_size) {
      if (segments.covers(mine, item)) out[position(item)] = results.later(item);
    }
  }
};

template <class Writer>
inline constexpr bool writes_items_v = false;
template <class Out>
inline constexpr bool writes_items_v<write_items<Out>> = true;

/// Writes `op(init, sum)` for each segment, and `init` for an empty one.
template <class Out, class Sum>
struct write_totals {
  Out out;
  Sum init;

  template <class Segments>
  PPRIM_DEVICE void open(Segments& segments) {
    constexpr std::size_t threads = tuning::threads<Sum>;
    for (std::size_t segment = hw::block_index() * threads + hw::thread_index();
         segment < segments.list.segments(); segment += hw::grid_blocks() * threads) {
      if (segments.list.at(segment).size() == 0) out[segment] = init;
    }
  }

  template <class Segments, class Results>
  PPRIM_DEVICE void store(const slice& mine, Segments& segments, const Results& results) {
    segments.for_each_end(mine, [&](std::size_t segment, int item) {
      out[segment] = scan::add<Sum>(results.op, init, results.at(item));
    });
  }
};

template <class Sum, class Segments, class In, class Writer, class Op>
struct running_sums {
  using item = Sum;
  using sum = Sum;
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

  PPRIM_DEVICE void request(const tile& next) {
    input.request(next, segments);
    segments.request(next);
  }

  PPRIM_DEVICE carry<Sum> digest(const slice& mine) {
    const int first = lane_index() * mine.per_thread;
    const int count = clamp(mine.count - first, 0, mine.per_thread);
    const u32 tails = segments.tails(mine) & low_bits(lesser(count, warp_size));
    input.fill(mine, segments);
    Sum* const own = input.items(mine, segments) + first;

    const carry<Sum> through = join_lanes(op, carry_of(own, count, tails));
    const carry<Sum> before = detail::shuffle_up(through, 1);
    sum_in_place(own, count, tails, lane_index() == 0 ? carry<Sum>{} : before);

    if constexpr (Segments::has_tails) {
      const u32 open_items = hw::warp_min(tails != 0 ? first + lowest_bit(tails) + 1 : mine.count);
      if (lane_index() == 0) mine.notes[notes - 1] = open_items;
    }
    return through;
  }

  PPRIM_DEVICE void store(const slice& mine, carry<Sum> before) {
    before = with_init(before);
    const int open_items = Segments::has_tails ? static_cast<int>(mine.notes[notes - 1]) : mine.count;
    writer.store(mine, segments,
                 digested_slice<Sum, Op>{input.items(mine, segments), before.is_filled() ? open_items : 0,
                                         before.sum, seed.exclusive, op});
  }

  PPRIM_DEVICE carry<Sum> with_init(carry<Sum> from_head) {
    from_head.state &= carry<Sum>::filled;
    return seed.has_init ? scan::join(op, carry<Sum>{seed.init, carry<Sum>::filled}, from_head) : from_head;
  }

 private:
  static constexpr int unrolled = sizeof(Sum) <= 16 ? 6 : 1;

  PPRIM_DEVICE carry<Sum> carry_of(const Sum* own, int count, u32 tails) {
    const int head = bit_length(tails);
    const u32 cut = tails != 0 ? carry<Sum>::cut : 0;
    if (head == count) return {Sum{}, cut};
    Sum total = own[head];
    PPRIM_UNROLL(unrolled)
    for (int i = head + 1; i < count; ++i) total = scan::add<Sum>(op, total, own[i]);
    return {total, cut | carry<Sum>::filled};
  }

  // Replaces the thread's items by their results, counted from the segment's head or else the slice's start.
  PPRIM_DEVICE void sum_in_place(Sum* own, int count, u32 tails, carry<Sum> before) {
    if (count == 0) return;
    if (before.is_cut()) before = with_init(before);
    const auto is_tail = [&](int i) { return Segments::has_tails && (tails >> i & 1) != 0; };
    if (seed.exclusive) {
      // A tail's own item is never added: in a gap it is padding.
      Sum running = is_tail(0)           ? seed.init
                    : before.is_filled() ? scan::add<Sum>(op, before.sum, own[0])
                                         : own[0];
      own[0] = before.sum;
      PPRIM_UNROLL(unrolled)
      for (int i = 1; i < count; ++i) {
        const Sum next = is_tail(i) ? seed.init : scan::add<Sum>(op, running, own[i]);
        own[i] = running;
        running = next;
      }
    } else {
      Sum running = before.is_filled() ? scan::add<Sum>(op, before.sum, own[0]) : own[0];
      own[0] = running;
      PPRIM_UNROLL(unrolled)
      for (int i = 1; i < count; ++i) {
        running = is_tail(i - 1) ? own[i] : scan::add<Sum>(op, running, own[i]);
        own[i] = running;
      }
    }
  }
};

}  // namespace scan
PPRIM_END_DETAIL
