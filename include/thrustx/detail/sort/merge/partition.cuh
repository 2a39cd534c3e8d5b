// Cuts a group of sorted runs into tiles that can be merged apart, by regular sampling.
//
// Each sample finds its rank among the samples of all runs. Those whose rank begins a tile then find their
// exact place in each run. That place is less than a stride from what the samples tell, so no keys, equal
// ones either, can make a tile longer than `merge_shape::most_items`.
#pragma once

#include <thrustx/detail/sort/block/merge_path.cuh>
#include <thrustx/detail/sort/merge/tiles.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// How many of `count` keys from `first` on come before the one at `own`. Of equal keys, that of the earlier
/// run does. It loads `Probes` small keys at once.
template <int Probes, class Keys, class Less, class Position>
PPRIM_DEVICE u32 count_before(const Keys& from, const Less& less, Position own, Position first, u32 count) {
  using key = std::decay_t<decltype(from.key_at(0))>;
  const bool is_later = first > own;
  if constexpr (fits_registers_v<key>) {
    const key sample = from.key_at(own);
    const auto key_at = [&](u32 index) -> key { return from.key_at(first + index); };
    const auto is_before = [&](const key& its) {
      return less(sort::either(is_later, its, sample), sort::either(is_later, sample, its)) == is_later;
    };
    if constexpr (Probes == 1)
      return sort::partition_point(0U, count, [&](u32 at) { return is_before(key_at(at)); });
    u32 low = 0;
    PPRIM_UNROLL(1)
    while (low < count) {
      const u32 step = (count - low + Probes) / (Probes + 1);
      u32 passed = 0;
      sort::fetch_then_use(
          low + step - 1, step, count - 1, key_at,
          [&](u32 /*at*/, const key& its) { passed += is_before(its) ? step : 0; },
          std::make_index_sequence<Probes>());
      low += passed;
      count = min(count, low + step - (passed < Probes * step ? 1 : 0));
    }
    return low;
  } else {
    return sort::partition_point(0U, count, [&](u32 index) {
      const Position other = first + index;
      return less(from.key_at(is_later ? other : own), from.key_at(is_later ? own : other)) == is_later;
    });
  }
}

/// For whole warps, with a lane for each run and sample: ranks the tile's samples from `first_sample` on.
/// `samples` and `cuts` are those of the group. The cuts are a word for each run and tile.
template <class Types>
PPRIM_DEVICE void find_cuts(const merge_shape& shape, const run_group& runs, int first_sample,
                            typename Types::key* samples, const compared_sides<Types>& sides, u32 side,
                            const typename Types::codec& less, u64* cuts) {
  const int way = lane_index() & (shape.ways() - 1);
  const auto own_way = static_cast<int>(runs.tile >> runs.run_bits);
  const u32 own = (runs.tile << shape.sample_bits) + first_sample + (lane_index() >> shape.way_bits);
  const u32 first = runs.first_sample_of(way);
  const bool is_sample = own < runs.samples;

  u32 before = own - first;
  if (is_sample && way != own_way) {
    const pairs<key_and_value<typename Types::key, no_values>> keys{samples, {}};
    before = sort::count_before<1>(keys, less, own, first, runs.first_sample_of(way + 1) - first);
  }
  u32 rank = before;
  PPRIM_UNROLL(1)
  for (int lanes = 1; lanes < shape.ways(); lanes *= 2) rank += shuffle(rank, lane_index() ^ lanes);
  if (!is_sample || (rank & low_bits(shape.sample_bits)) != 0) return;

  const auto stride = static_cast<std::size_t>(shape.stride());
  std::size_t cut = before * stride;
  if (way != own_way && before > 0) {
    cut -= stride - 1;
    sides.with(side, [&](const auto& from) {
      cut += sort::count_before<tuning::probes_of_cut>(
          from, less, runs.begin + own * stride, runs.begin_of(way) + cut,
          count_from(cut, runs.length_of(way), shape.stride() - 1));
    });
  }
  // Under a broken comparator, two samples may claim one rank.
  hw::post(cuts + (std::size_t{rank >> shape.sample_bits} << shape.way_bits) + way, u64{cut});
}

}  // namespace sort
PPRIM_END_DETAIL
