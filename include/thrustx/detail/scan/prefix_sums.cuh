// The job of all scans: prefix sums within segments.
#pragma once

#include <thrustx/detail/scan/initial_value.cuh>
#include <thrustx/detail/scan/job.cuh>
#include <thrustx/detail/scan/segments.cuh>
#include <thrustx/detail/scan/staged_input.cuh>

#include <cuda/std/utility>

PPRIM_BEGIN_DETAIL
namespace scan {

template <class Sum, bool HasTails>
struct prefix_sums_traits : job_traits<carry<Sum, HasTails>, columns<slot_of<Sum>>> {
  static constexpr bool is_wide = is_wide_v<Sum>;
  static constexpr int most_per_thread = HasTails ? warp_size : tuning::most_bytes_per_thread;
  static constexpr bool can_be_short = sizeof(Sum) <= tuning::largest_register_item_bytes;
};

template <class Sum, class Segments, class In, class Out, class Op>
struct prefix_sums : prefix_sums_traits<Sum, Segments::has_tails> {
  using carry = scan::carry<Sum, Segments::has_tails>;
  static constexpr int warp_words = Segments::warp_words + 1;  // the last one counts the open items
  static constexpr bool knows_length = Segments::knows_length;
  static constexpr bool loads_plainly = is_plain_load_v<In, Sum> && Segments::loads_plainly;
  static constexpr bool can_be_short =
      Segments::tests_items && prefix_sums_traits<Sum, Segments::has_tails>::can_be_short;

  Segments segments;
  staged_input<Sum, In, 0, slot_of<Sum>> input;
  Out out;
  Op op;
  initial_value<Sum> seed;

  /// A tile stores over its own items only.
  [[nodiscard]] bool overwrites_input() const {
    return reads_init_v<In> || segments.may_be_overwritten_by(out);
  }

  PPRIM_DEVICE traversal open() { return segments.open(); }

  // A warp's items, in shared memory.

  PPRIM_DEVICE void request(const tile& next) { input.request(next, segments); }

  /// Leaves the results final, but for the carry that the open items lack: those of the first segment.
  PPRIM_DEVICE carry scan(const warp_tile& mine) {
    const int count = mine.own_count();
    const u32 tails = segments.tails(mine) & low_bits(min(count, warp_size));
    input.fill(mine, segments);
    const auto own = input.items(mine, segments) + mine.own_first();

    const carry through = scan::join_lanes(op, carry_of(own, count, tails));
    const carry before = detail::shuffle_up(through, 1);
    sum_in_place(own, count, tails, lane_index() == 0 ? carry() : before);

    if constexpr (Segments::has_tails) {
      const u32 open_items = hw::warp_min(tails != 0 ? mine.own_first() + lowest_bit(tails) + 1 : mine.count);
      if (lane_index() == 0) mine.words[warp_words - 1] = open_items;
    }
    return through;
  }

  PPRIM_DEVICE void store(const warp_tile& mine, carry before) {
    before = with_init(before);
    const int first_segment = Segments::has_tails ? static_cast<int>(mine.words[warp_words - 1]) : mine.count;
    const int open_items = before.is_filled() ? first_segment : 0;
    if constexpr (moves_words_v<Sum, Out>) {
      store_words(mine, before, open_items);
    } else {
      store_items(mine, before, open_items);
    }
  }

  // A thread's items, in registers.

  /// Aligned for the widest access that their size allows.
  static constexpr std::size_t thread_bytes = sizeof(Sum) * thread_tile::size;
  struct alignas(max<std::size_t>(min<std::size_t>(thread_bytes&(0 - thread_bytes), 16),
                                  alignof(Sum))) thread_sums {
    Sum item[thread_tile::size];
  };

  template <class Marks>
  struct thread_items {
    thread_sums sums;
    Marks marks;
    bool tails[thread_tile::size];
  };

  PPRIM_DEVICE auto load(const thread_tile& mine) {
    thread_items<decltype(segments.load_marks(mine))> own;
    const auto item_at = [&](int index) {
      return static_cast<Sum>(detail::read(input.in, mine.items.position(index)));
    };
    // Without a check for each, the loads of the caller's iterator overlap too.
    if (!is_plain_load_v<In, Sum> && mine.first + thread_tile::size <= mine.length()) {
      PPRIM_UNROLL()
      for (int i = 0; i < thread_tile::size; ++i) own.sums.item[i] = item_at(mine.first + i);
    } else {
      PPRIM_UNROLL()
      for (int i = 0; i < thread_tile::size; ++i) {
        own.sums.item[i] = Sum();
        load_up_to<is_plain_load_v<In, Sum>>(own.sums.item[i], mine.first + i, mine.length() - 1, item_at);
      }
    }
    if (mine.last_tested >= 0) own.marks = segments.load_marks(mine);
    return own;
  }

  /// Leaves sums that reach back to the thread's first item, or to a tail.
  template <class Marks>
  PPRIM_DEVICE carry scan(const thread_tile& mine, thread_items<Marks>& own) {
    Sum* const sums = own.sums.item;
    carry total{sums[0], 0};
    PPRIM_UNROLL()
    for (int i = 0; i < thread_tile::size; ++i) {
      own.tails[i] = false;
      if constexpr (Segments::has_tails)
        own.tails[i] = mine.first + i <= mine.last_tested && segments.is_tail(own.marks, i);
      if (i > 0 && mine.first + i < mine.length() && !own.tails[i - 1])
        sums[i] = scan::add(op, sums[i - 1], sums[i]);
      total = {sums[i], own.tails[i] ? carry::cut : total.state | carry::filled};
    }
    return total;
  }

  template <class Marks>
  PPRIM_DEVICE void store(const thread_tile& mine, thread_items<Marks>& own, carry before,
                          std::byte* exchange) {
    before = with_init(before);
    Sum* const sums = own.sums.item;
    Sum previous = before.sum;
    PPRIM_UNROLL()
    for (int i = 0; i < thread_tile::size; ++i) {
      const bool adds = before.is_filled() && mine.first + i < mine.length();
      const Sum through = adds ? scan::add(op, before.sum, sums[i]) : sums[i];
      sums[i] = seed.exclusive ? previous : through;
      if (own.tails[i]) before = with_init(carry());
      previous = own.tails[i] ? before.sum : through;
    }

    // Through shared memory, so that the lanes write side by side.
    detail::construct(reinterpret_cast<thread_sums*>(exchange) + lane_index(), own.sums);
    hw::sync_warp();
    PPRIM_UNROLL()
    for (int row = 0; row < thread_tile::size; ++row) {
      const int item = row * warp_size + lane_index();
      const int index = mine.first - lane_index() * thread_tile::size + item;
      if (index < mine.length())
        detail::assign(out[mine.items.position(index)], reinterpret_cast<Sum*>(exchange)[item]);
    }
  }

 private:
  static constexpr int unrolled =
      sizeof(Sum) <= tuning::largest_register_item_bytes ? tuning::unrolled_items : 1;

  PPRIM_DEVICE carry with_init(carry from_head) {
    from_head.state &= carry::filled;
    return seed.has_init ? scan::join(op, carry{seed.init(), carry::filled}, from_head) : from_head;
  }

  PPRIM_DEVICE void store_items(const warp_tile& mine, const carry& before, int open_items) {
    const auto sums = input.items(mine, segments);
    const auto result = [&](const Sum& own, bool is_open) {
      return is_open ? scan::add<Sum>(op, before.sum, own) : own;
    };
    segments.template for_each_chunk<true>(mine, [&](const auto& part) {
      const int lead = lane_index() - items_before_in_line(part.first, part.step);
      const int item = part.begin + lead;
      if (lead >= 0 && lead < part.count && segments.coverage(mine, item).next()) {
        detail::assign(part.in(out)[part.offset(lead)],
                       seed.exclusive && item == 0 ? before.sum : result(sums[item], item < open_items));
      }
      auto coverage = segments.coverage(mine, item + warp_size);
      auto own = sums + (item + warp_size);
      int open = open_items - (item + warp_size);
      part.template for_column<unrolled>(out, lead + warp_size, [&](const auto& base, int offset) {
        if (coverage.next()) detail::assign(base[offset], result(own[0], open > 0));
        own = own + warp_size;
        open -= warp_size;
      });
    });
  }

  PPRIM_DEVICE void store_words(const warp_tile& mine, const carry& before, int open_items) {
    hw::mark<branch::store_words>();
    const auto sums = input.items(mine, segments);
    if (seed.exclusive && lane_index() == 0) sums[0] = before.sum;
    PPRIM_UNROLL(1)
    for (int item = lane_index(); item < open_items; item += warp_size) {
      if (segments.coverage(mine, item).next() && !(seed.exclusive && item == 0))
        sums[item] = scan::add<Sum>(op, before.sum, sums[item]);
    }
    hw::sync_warp();
    segments.template for_each_chunk<true>(mine, [&](const auto& part) {
      scan::copy_words<Sum>(
          part.count, [&](int i) { return segments.coverage(mine, part.begin + i).next(); },
          [&](int i) { return static_cast<Sum*>(sums + (part.begin + i)); },
          [&](int i) { return out + part.first + part.offset(i); });
    });
  }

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

  template <class Items>
  PPRIM_DEVICE carry carry_of(Items own, int count, u32 tails) {
    const int head = bit_length(tails);
    const u32 cut = tails != 0 ? carry::cut : 0;
    if (head == count) return {Sum(), cut};
    Sum total = own[head];
    PPRIM_UNROLL(unrolled)
    for (int i = head + 1; i < count; ++i) total = scan::add<Sum>(op, total, own[i]);
    return {total, cut | carry::filled};
  }

  // Replaces the thread's items by their results, counted from the segment's head or else the warp tile's
  // start.
  template <class Items>
  PPRIM_DEVICE void sum_in_place(Items own, int count, u32 tails, carry before) {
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
