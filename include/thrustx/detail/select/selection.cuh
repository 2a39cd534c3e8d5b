// The job of selections and partitions: a scan of how many items are kept.
#pragma once

#include <thrustx/detail/scan/job.cuh>
#include <thrustx/detail/scan/segments.cuh>
#include <thrustx/detail/scan/staged_input.cuh>
#include <thrustx/detail/select/ranks.cuh>

PPRIM_BEGIN_DETAIL
namespace select {

// A test gives each lane a bit for each of its own items. It calls `fill()`, after which they are staged.

template <class Predicate>
struct item_test {
  static constexpr bool has_stencil = false;

  Predicate predicate;

  template <class Out>
  static bool is_overwritten_by(Out /*out*/, std::size_t /*n*/) {
    return false;
  }
  PPRIM_DEVICE static void request(const scan::tile& /*next*/) {}

  template <class Item, class Fill>
  PPRIM_DEVICE u32 passes(const scan::warp_tile& mine, Item* own, Fill fill) {
    fill();
    const int count = mine.own_count();
    u32 bits = 0;
    PPRIM_UNROLL(sizeof(Item) <= scan::tuning::largest_register_item_bytes ? 4 : 1)
    for (int i = 0; i < count; ++i) bits |= u32{static_cast<bool>(predicate(own[i]))} << i;
    return bits;
  }
};

struct is_nonzero {
  template <class Flag>
  PPRIM_DEVICE bool operator()(Flag& flag) const {
    return static_cast<bool>(flag);
  }
};

template <class Stencil, class Predicate>
struct stencil_test {
  static constexpr bool has_stencil = true;

  Stencil stencil;
  Predicate predicate;

  template <class Out>
  [[nodiscard]] bool is_overwritten_by(Out out, std::size_t n) const {
    return scan::known_to_overlap(stencil, out, n);
  }

  PPRIM_DEVICE void request([[maybe_unused]] const scan::tile& next) const {
    if constexpr (is_plain_pointer_v<Stencil>) detail::prefetch(stencil + next.first, next.count);
  }

  template <class Item, class Fill>
  PPRIM_DEVICE u32 passes(const scan::warp_tile& mine, Item* /*own*/, Fill fill) {
    // The predicate runs on what was loaded, so once for each item, and with no load waiting for it.
    u32 column = 0;
    int next_row = 0;
    scan::for_each_loaded<sizeof(value_of<Stencil>), scan::is_plain_load_v<Stencil>>(
        mine.count,
        [&](int i) { return detail::read(stencil, static_cast<std::ptrdiff_t>(mine.first()) + i); },
        [&](int row, value_of<Stencil>& loaded, bool is_item) {
          if (is_item && row >= next_row) column |= u32{static_cast<bool>(predicate(loaded))} << row;
          next_row = max(next_row, row + 1);
        });
    const u32 bits = scan::own_bits(transpose_bits(column), mine.per_thread);
    fill();
    return bits;
  }
};

/// As the place of the rejected items: behind the kept ones. They wait in scratch until those are counted.
template <class Item>
struct behind_kept {
  std::size_t most_items;
  Item* waiting = nullptr;
};

template <class Item, bool IsInPlacePartition>
struct selection_traits
    : scan::job_traits<scan::counting<scan::carry<scan::no_sum, false>>, scan::columns<Item>> {
  static constexpr int warp_words = warp_size;  // each lane's bits
  static constexpr bool has_list = true;
  static constexpr bool has_second_pass = IsInPlacePartition;
};

/// A tile has read its items before it posts, and stores only after all tiles before it have posted. So
/// `kept` may be `in`.
template <class Extent, class In, class Test, class Kept, class Rejected, class Count>
struct selection : selection_traits<value_of<In>, std::is_same_v<Rejected, behind_kept<value_of<In>>>> {
  using item = value_of<In>;
  using carry = typename selection::carry;
  static constexpr bool knows_length = std::is_same_v<Extent, layout::whole>;

  scan::one_segment<Extent, false> segments;
  scan::staged_input<item, In> input;
  Test test;
  bool keeps_passing;  // or else the items that fail the test
  bool may_be_in_place;
  Kept kept;
  Rejected rejected;
  Count count;
  scan::no_sum op{};

  [[nodiscard]] bool overwrites_input() const {
    const std::size_t n = segments.most_items();
    return (may_be_in_place ? scan::may_overlap(input.in, kept, n)
                            : scan::known_to_overlap(input.in, kept, n)) ||
           scan::known_to_overlap(input.in, rejected, n) || test.is_overwritten_by(kept, n);
  }

  void lay_out([[maybe_unused]] scratch_plan& scratch) {
    if constexpr (selection::has_second_pass) rejected.waiting = scratch.take<item>(rejected.most_items);
  }

  PPRIM_DEVICE scan::traversal open() { return segments.open(); }

  /// A stencil is prefetched with the request, which keeps the memory as busy.
  PPRIM_DEVICE void prefetch(const scan::tile& next) const {
    if (!Test::has_stencil) input.prefetch(next);
  }

  PPRIM_DEVICE void request(const scan::tile& next) {
    test.request(next);
    input.request(next, segments);
  }

  PPRIM_DEVICE carry scan(const scan::warp_tile& mine) {
    const u32 passes = test.passes(mine, input.items(mine, segments) + mine.own_first(),
                                   [&] { input.fill(mine, segments); });
    const u32 keeps = keeps_passing ? passes : ~passes & low_bits(mine.own_count());
    mine.words[lane_index()] = keeps;
    return {{{}, carry::filled}, hw::warp_add(static_cast<u32>(count_bits(keeps)))};
  }

  PPRIM_DEVICE void store(const scan::warp_tile& mine, const carry& before) {
    const item* const staged = input.items(mine, segments);
    const auto listed = [&](int rank) -> const item& { return staged[mine.list[rank]]; };
    const u32 keeps = mine.words[lane_index()];
    select::write_ranks(kept, before.count, 0, list_items(mine, keeps), listed);
    if constexpr (is_output_v<Rejected>) {
      hw::sync_warp();
      const int rejects = list_items(mine, ~keeps & low_bits(mine.own_count()));
      const u64 first = mine.first() - before.count;
      if constexpr (selection::has_second_pass) {
        raw_output<item> waiting{rejected.waiting};
        select::write_ranks(waiting, first, 0, rejects, listed);
      } else {
        select::write_ranks(rejected, first, 0, rejects, listed);
      }
    }
  }

  PPRIM_DEVICE void report(u64 kept_items) { detail::assign(count[0], kept_items); }

  /// Each warp of the grid copies stretches of the rejected items, which begin on lines of an aligned output.
  /// It goes from the back, as those are still in the L2 cache.
  template <int Threads>
  PPRIM_DEVICE void finish(u64 kept_items) {
    constexpr int stretch = warp_size * scan::tuning::most_loads_in_flight;
    const std::size_t stretches = divide_up(rejected.most_items, stretch) - kept_items / stretch;
    const std::size_t warps = static_cast<std::size_t>(hw::grid_blocks()) * (Threads / warp_size);
    for (std::size_t turn = static_cast<std::size_t>(warp_index()) * hw::grid_blocks() + hw::block_index();
         turn < stretches; turn += warps) {
      const std::size_t aligned = (kept_items / stretch + stretches - 1 - turn) * stretch;
      const std::size_t first = max<std::size_t>(aligned, kept_items);
      const item* const from = rejected.waiting + (first - kept_items);
      const auto to = static_cast<std::ptrdiff_t>(first) + lane_index();
      scan::for_each_loaded<sizeof(item), scan::is_plain_load_v<const item*> && scan::only_addresses_v<Kept>>(
          count_from(first, min(aligned + stretch, rejected.most_items), stretch),
          [&](int i) { return from[i]; },
          [&](int row, const item& loaded, bool is_item) {
            if (is_item) detail::assign(kept[to + row * warp_size], loaded);
          });
    }
  }
};

}  // namespace select
PPRIM_END_DETAIL
