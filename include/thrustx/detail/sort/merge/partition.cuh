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

/// How many of `most` items, `step` apart from `first` on, come before the sample at `own`. Of equal keys,
/// that of the earlier run does. Items from `end` on do not count.
template <class Pairs, class Less>
PPRIM_DEVICE std::size_t count_before(const Pairs& from, const Less& less, std::size_t own, std::size_t first,
                                      u32 step, std::size_t most, std::size_t end) {
  using key = std::decay_t<decltype(from.key_at(0))>;
  const bool is_later = first > own;
  const auto count_by = [&](auto is_less) {
    return sort::partition_point(std::size_t{0}, most, [&](std::size_t index) {
      const std::size_t other = first + index * step;
      return other < end && is_less(other) == is_later;
    });
  };
  if constexpr (fits_registers_v<key>) {
    const key sample = from.key_at(own);
    return count_by([&](std::size_t other) {
      const key its = from.key_at(other);
      return less(sort::either(is_later, its, sample), sort::either(is_later, sample, its));
    });
  } else {
    return count_by([&](std::size_t other) {
      return less(from.key_at(is_later ? other : own), from.key_at(is_later ? own : other));
    });
  }
}

/// For whole warps, with a lane for each run and sample: ranks the tile's samples from `first_sample` on.
/// `cuts` holds a word for each run and tile of the group.
template <class Pairs, class Less>
PPRIM_DEVICE void find_cuts(const merge_shape& shape, const run_group& runs, int first_sample,
                            const Pairs& from, const Less& less, u64* cuts) {
  const int way = lane_index() & (shape.ways() - 1);
  const auto own_way = static_cast<int>(runs.tile >> runs.run_bits);
  const auto stride = static_cast<u32>(shape.stride());
  const std::size_t sample = (std::size_t{runs.tile & low_bits(runs.run_bits)} << shape.sample_bits) +
                             first_sample + (lane_index() >> shape.way_bits);
  const bool is_sample = sample * stride < runs.length_of(own_way);
  const std::size_t own = runs.begin_of(own_way) + sample * stride;
  const std::size_t begin = runs.begin_of(way);
  const std::size_t end = begin + runs.length_of(way);
  const bool searches = is_sample && way != own_way && begin < end;

  std::size_t before = way == own_way ? sample : 0;
  if (searches) {
    before = sort::count_before(from, less, own, begin, stride,
                                std::size_t{1} << (runs.run_bits + shape.sample_bits), end);
  }
  std::size_t rank = before;
  PPRIM_UNROLL(1)
  for (int lanes = 1; lanes < shape.ways(); lanes *= 2) rank += shuffle(rank, lane_index() ^ lanes);
  if (!is_sample || (rank & low_bits(shape.sample_bits)) != 0) return;

  std::size_t cut = before * stride;
  if (searches && before > 0) {
    cut -= stride - 1;
    cut += sort::count_before(from, less, own, begin + cut, 1, stride - 1, end);
  }
  // Under a broken comparator, two samples may claim one rank.
  hw::post(cuts + (rank >> shape.sample_bits << shape.way_bits) + way, u64{cut});
}

}  // namespace sort
PPRIM_END_DETAIL
