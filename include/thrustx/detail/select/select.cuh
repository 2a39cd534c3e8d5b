// Selections, partitions and the calls on runs, as algorithms for `run_call`. Each is a job of the scan
// kernel, takes unwrapped iterators, and writes its number of outputs to `count[0]`.
#pragma once

#include <thrustx/detail/scan/scan.cuh>
#include <thrustx/detail/select/runs.cuh>
#include <thrustx/detail/select/selection.cuh>

PPRIM_BEGIN_DETAIL
namespace select {

/// Which items a selection keeps, and whether its contract lets their output be the input.
struct keeping {
  bool passing;
  bool may_be_in_place;
};

/// `rejected` is an iterator, `no_output` or `behind_kept`.
template <class Extent, class In, class Test, class Kept, class Rejected, class Count>
auto of_items(const device_info& device, const Extent& extent, In in, Test test, keeping keeps, Kept kept,
              Rejected rejected, Count count) {
  using job = selection<Extent, In, Test, Kept, Rejected, Count>;
  return scan::chained_scan<job>(
      device,
      job{{}, {{}, extent, false}, {in}, test, keeps.passing, keeps.may_be_in_place, kept, rejected, count},
      extent.array_size());
}

/// The first key of each run, and what `values` makes of it.
template <class... Value, class Keys, class KeysOut, class Equal, class Values, class Op, class Count>
auto of_runs(const device_info& device, std::size_t n, Keys keys, KeysOut keys_out, Equal equal,
             Values values, Op op, bool may_be_in_place, Count count) {
  using job = runs<layout::whole, scan::columns<value_of<Keys>, Value...>, equal_keys<Keys, KeysOut, Equal>,
                   Values, Op, Count>;
  return scan::chained_scan<job>(
      device, job{{}, {{}, {n}, false}, {{{keys}, keys_out}, equal}, values, op, count, may_be_in_place}, n);
}

template <class Keys, class KeysOut, class Equal, class Count>
auto of_unique_keys(const device_info& device, std::size_t n, Keys keys, KeysOut keys_out, Equal equal,
                    bool in_place, Count count) {
  return select::of_runs(device, n, keys, keys_out, equal, no_values(), scan::no_sum(), in_place, count);
}

template <class Keys, class In, class KeysOut, class Out, class Equal, class Count>
auto of_unique_pairs(const device_info& device, std::size_t n, Keys keys, In in, KeysOut keys_out, Out out,
                     Equal equal, bool in_place, Count count) {
  const first_items<In, Out, sizeof(value_of<Keys>)> values{{in}, out};
  return select::of_runs<value_of<In>>(device, n, keys, keys_out, equal, values, scan::no_sum(), in_place,
                                       count);
}

template <class Keys, class In, class KeysOut, class Out, class Equal, class Op, class Count>
auto of_sums_by_key(const device_info& device, std::size_t n, Keys keys, In in, KeysOut keys_out, Out out,
                    Equal equal, Op op, Count count) {
  const summed_values<value_of<In>, In, Out, sizeof(value_of<Keys>)> values{{in}, out};
  return select::of_runs<value_of<In>>(device, n, keys, keys_out, equal, values, op, false, count);
}

/// Nothing tells a segment's number but the heads before it, so this reduction is a scan.
template <class Flags, class Extent, class In, class Out, class Sum, class Init, class Op>
auto of_flagged_sums(const device_info& device, const layout::head_flags<Flags, Extent>& heads, In in,
                     Out out, const scan::initial_value<Sum, Init>& seed, Op op) {
  using job = runs<Extent, scan::columns<Sum>, flagged_heads<Flags, Extent>,
                   summed_values<Sum, In, Out, 0, scan::initial_value<Sum, Init>>, Op, no_output>;
  return scan::chained_scan<job>(
      device, job{{}, {{}, heads.extent, false}, {{{}, heads, false}}, {{in}, out, seed}, op, {}, false},
      heads.extent.array_size());
}

/// Bounds the scratch of every job here, for items, keys and values of at most this size. It holds on any
/// card.
template <class Item>
std::size_t most_workspace_bytes(std::size_t most_items) {
  // A partition's rejected items wait in scratch. That room also holds the wide sums of runs.
  scratch_plan scratch;
  scratch.take<Item>(most_items);
  scratch.take_counters(3);
  // A tile has an item for each thread, or more.
  const std::size_t tiles = divide_up(most_items, scan::tuning::threads_for(2 * sizeof(Item)));
  constexpr std::size_t most_words = scan::tuning::largest_register_item_bytes / sizeof(u32) + 1;
  scratch.take_tagged_words(round_up(tiles, scan::tuning::tiles_per_group) *
                            min<std::size_t>(words_of<Item>::count + 1, most_words));
  return detail::workspace_bytes(scratch.need());
}

}  // namespace select
PPRIM_END_DETAIL
