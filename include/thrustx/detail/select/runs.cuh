// The job of the calls on runs: a scan that counts the runs, and writes the first key and one value of each.
//
// Like a scan by key, it finds runs by their last items. A tile learns from its carry whether its first item
// begins a run, so it never reads a key that a tile before it may overwrite, and outputs may lie over inputs.
#pragma once

#include <thrustx/detail/scan/initial_value.cuh>
#include <thrustx/detail/scan/job.cuh>
#include <thrustx/detail/scan/segments.cuh>
#include <thrustx/detail/scan/staged_input.cuh>
#include <thrustx/detail/select/ranks.cuh>

PPRIM_BEGIN_DETAIL
namespace select {

/// The runs that meet a warp's items. Rank 0 is the run of its first item.
struct warp_runs {
  const scan::warp_tile& mine;  // its list has the tails
  u64 first;                    // the number of the run of rank 0
  int tails;
  bool begins_open;  // whether that run began before

  /// Writes the first item of each run that begins here.
  template <class Out, class Item>
  PPRIM_DEVICE void write_heads(Out& out, const Item* staged) const {
    const bool ends_open = tails == 0 || mine.list[tails - 1] + 1 < mine.count;
    select::write_ranks(
        out, first, begins_open ? 1 : 0, tails + (ends_open ? 1 : 0),
        [&](int rank) -> const Item& { return staged[rank == 0 ? 0 : mine.list[rank - 1] + 1]; });
  }
};

using dense = scan::gapless;

/// A column of which each run's first item is kept.
template <class In, class Out, std::size_t BytesBefore = 0>
struct first_items {
  using sum_type = scan::no_sum;

  scan::staged_input<value_of<In>, In, BytesBefore> input;
  Out out;

  [[nodiscard]] bool overwrites_input(std::size_t n, bool may_be_in_place) const {
    return may_be_in_place ? scan::may_overlap(input.in, out, n) : scan::known_to_overlap(input.in, out, n);
  }

  PPRIM_DEVICE void prefetch(const scan::tile& next) const { input.prefetch(next); }
  PPRIM_DEVICE void request(const scan::tile& next) { input.request(next, dense()); }
  PPRIM_DEVICE void fill(const scan::warp_tile& mine) { input.fill(mine, dense()); }

  template <class... Ignored>
  PPRIM_DEVICE void store(const warp_runs& runs, Ignored&... /*sums*/) {
    runs.write_heads(out, input.items(runs.mine, dense()));
  }
};

// Where runs end. `tails` gives each lane a bit for each of its own items, but for the very last one.

template <class Keys, class Out, class Equal>
struct equal_keys : first_items<Keys, Out> {
  using key = value_of<Keys>;

  Equal equal;

  PPRIM_DEVICE u32 tails(const scan::warp_tile& mine) {
    const int count = mine.own_count();
    const int tested = clamp(scan::items_to_test(mine) - mine.own_first(), 0, count);
    // The key after the warp's last is not staged, or not by this warp.
    const bool looks_ahead = tested > 0 && mine.own_first() + tested == mine.count;
    key ahead = key();
    if (looks_ahead)
      ahead = detail::read(this->input.in, static_cast<std::ptrdiff_t>(mine.first()) + mine.count);
    this->fill(mine);

    if (tested == 0) return 0;
    const key* const own = this->input.items(mine, dense()) + mine.own_first();
    key earlier = own[0];
    u32 bits = 0;
    PPRIM_UNROLL(sizeof(key) <= scan::tuning::largest_register_item_bytes ? 4 : 1)
    for (int i = 1; i < tested; ++i) {
      key later = own[i];
      bits |= u32{!static_cast<bool>(equal(earlier, later))} << i;
      earlier = later;
    }
    if (!looks_ahead) ahead = own[tested];
    return bits >> 1 | u32{!static_cast<bool>(equal(earlier, ahead))} << (tested - 1);
  }
};

template <class Flags, class Extent>
struct flagged_heads {
  scan::flagged_segments<Flags, Extent> segments;

  static bool overwrites_input(std::size_t /*n*/, bool /*may_be_in_place*/) { return false; }

  PPRIM_DEVICE static void prefetch(const scan::tile& /*next*/) {}
  PPRIM_DEVICE void request([[maybe_unused]] const scan::tile& next) const {
    if constexpr (is_plain_pointer_v<Flags>) detail::prefetch(segments.heads.flags + next.first, next.count);
  }
  PPRIM_DEVICE u32 tails(const scan::warp_tile& mine) { return segments.tails(mine); }
  PPRIM_DEVICE static void store(const warp_runs& /*runs*/) {}
};

// What else is written for each run: nothing, `first_items`, or the sum of its values.

struct no_values {
  using sum_type = scan::no_sum;

  static bool overwrites_input(std::size_t /*n*/, bool /*may_be_in_place*/) { return false; }
  PPRIM_DEVICE static void prefetch(const scan::tile& /*next*/) {}
  PPRIM_DEVICE static void request(const scan::tile& /*next*/) {}
  PPRIM_DEVICE static void fill(const scan::warp_tile& /*mine*/) {}
  PPRIM_DEVICE static void store(const warp_runs& /*runs*/, scan::no_sum /*op*/, scan::no_sum /*before*/) {}
};

/// With an `Init`, that comes first in each sum.
template <class Sum, class In, class Out, std::size_t BytesBefore, class Init = no_output>
struct summed_values {
  using sum_type = Sum;
  using carry = scan::carry<Sum, true>;

  scan::staged_input<Sum, In, BytesBefore> input;
  Out out;
  Init seed{};

  [[nodiscard]] bool overwrites_input(std::size_t n, bool /*may_be_in_place*/) const {
    return scan::known_to_overlap(input.in, out, n);
  }

  PPRIM_DEVICE void prefetch(const scan::tile& next) const { input.prefetch(next); }
  PPRIM_DEVICE void request(const scan::tile& next) { input.request(next, dense()); }
  PPRIM_DEVICE void fill(const scan::warp_tile& mine) { input.fill(mine, dense()); }

  /// Leaves at each tail the sum of its run, as far as that lies in the warp's items.
  template <class Op>
  PPRIM_DEVICE carry sum_runs(const scan::warp_tile& mine, u32 tails, Op& op) {
    Sum* const own = input.items(mine, dense()) + mine.own_first();
    const int count = mine.own_count();
    carry of_lane;
    if (count > 0) {
      Sum running = own[0];
      u32 bits = tails;
      PPRIM_UNROLL(sizeof(Sum) <= scan::tuning::largest_register_item_bytes ? 4 : 1)
      for (int i = 1; i < count; ++i, bits >>= 1) {
        const Sum item = own[i];
        running = (bits & 1) != 0 ? item : scan::add<Sum>(op, running, item);
        if ((bits & 2) != 0) own[i] = running;
      }
      of_lane = {running, (tails != 0 ? carry::cut : 0) | (bits == 0 ? carry::filled : 0)};
    }
    const carry through = scan::join_lanes(op, of_lane);
    const carry before = detail::shuffle_up(through, 1);
    if (tails != 0 && lane_index() > 0 && before.is_filled()) {
      Sum& first = own[lowest_bit(tails)];
      first = scan::add<Sum>(op, before.sum, first);
    }
    return through;
  }

  template <class Op>
  PPRIM_DEVICE void store(const warp_runs& runs, Op& op, const Sum& before) {
    const Sum* const sums = input.items(runs.mine, dense());
    select::write_ranks(out, runs.first, 0, runs.tails, [&](int rank) {
      const Sum& here = sums[runs.mine.list[rank]];
      const Sum total = rank == 0 && runs.begins_open ? scan::add<Sum>(op, before, here) : here;
      if constexpr (is_output_v<Init>) {
        return scan::add<Sum>(op, seed.init(), total);
      } else {
        return total;
      }
    });
  }
};

template <class Sum, class Columns>
struct runs_traits : scan::job_traits<scan::counting<scan::carry<Sum, true>>, Columns> {
  static constexpr int warp_words = warp_size;  // each lane's tails
  static constexpr bool has_list = true;
};

/// `Columns` names what `Ends` and `Values` stage.
template <class Extent, class Columns, class Ends, class Values, class Op, class Count>
struct runs : runs_traits<typename Values::sum_type, Columns> {
  using carry = typename runs::carry;
  // Without a count to report, it does not matter.
  static constexpr bool knows_length = std::is_same_v<Extent, layout::whole> || !is_output_v<Count>;

  scan::one_segment<Extent, false> segments;
  Ends ends;
  Values values;
  Op op;
  Count count;
  bool may_be_in_place;

  [[nodiscard]] bool overwrites_input() const {
    const std::size_t n = segments.most_items();
    return ends.overwrites_input(n, may_be_in_place) || values.overwrites_input(n, may_be_in_place);
  }

  PPRIM_DEVICE scan::traversal open() { return segments.open(); }

  PPRIM_DEVICE void prefetch(const scan::tile& next) const {
    ends.prefetch(next);
    values.prefetch(next);
  }

  PPRIM_DEVICE void request(const scan::tile& next) {
    ends.request(next);
    values.request(next);
  }

  PPRIM_DEVICE carry scan(const scan::warp_tile& mine) {
    u32 tails = ends.tails(mine);
    const int own_count = mine.own_count();
    const bool has_last = own_count > 0 && mine.own_first() + own_count == mine.count;
    const u32 last = has_last ? 1U << (own_count - 1) : 0;
    if (mine.ends_all()) tails |= last;
    mine.words[lane_index()] = tails;
    values.fill(mine);

    const u32 ended = hw::warp_add(static_cast<u32>(count_bits(tails)));
    if constexpr (std::is_same_v<typename Values::sum_type, scan::no_sum>) {
      const bool ends_open = hw::ballot((tails & last) != 0) == 0;
      return {{{}, (ended != 0 ? carry::cut : 0) | (ends_open ? carry::filled : 0)}, ended};
    } else {
      return {values.sum_runs(mine, tails, op), ended};
    }
  }

  PPRIM_DEVICE void store(const scan::warp_tile& mine, const carry& before) {
    const warp_runs here{mine, before.count, list_items(mine, mine.words[lane_index()]), before.is_filled()};
    ends.store(here);
    values.store(here, op, before.sum);
  }

  PPRIM_DEVICE void report([[maybe_unused]] u64 all_runs) {
    if constexpr (is_output_v<Count>) detail::assign(count[0], all_runs);
  }
};

}  // namespace select
PPRIM_END_DETAIL
