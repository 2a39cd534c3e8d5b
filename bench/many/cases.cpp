// The search's cases of segmented and counted calls.
#include "sort/cases.hpp"
#include "many/segmented_measure.hpp"
#include "search/search.hpp"

namespace bench {
namespace {

using std::to_string;

constexpr double most_segments = 10'000'000;  // the host makes their offsets
constexpr std::size_t most_items_for_each_counted = 100;

row draw_segmented_sort(genes& choose) {
  const std::size_t n = choose.between(fewest_drawn_items, most_drawn_items);
  const auto longest = static_cast<u32>(choose.between(2, n));
  const auto shortest = static_cast<u32>(choose.between(1, longest));
  const auto filled_in = static_cast<u32>(choose.none_or_up_to(1000) + 1);
  const double mean = (longest + 1.0 - shortest) / std::log((longest + 1.0) / shortest);
  const double segments = std::clamp(static_cast<double>(n) / mean * filled_in, 1.0, most_segments);
  const segment_mix mix{static_cast<u32>(segments), shortest, longest, filled_in};
  const key_mix keys = draw_keys(choose, 32);
  return {describe(keys) + "/" + to_string(shortest) + "_to_" + to_string(longest) + ",1_in_" +
              to_string(filled_in) + "_filled/" + to_string(mix.segments),
          [=] { return measure_segmented_sort(mix, keys, no_cliff); }};
}

row draw_scan_rows(genes& choose) {
  const std::size_t n = choose.between(fewest_drawn_items, most_drawn_items);
  const auto length = static_cast<u32>(choose.between(1, n));
  const auto pitch = static_cast<u32>(length + choose.none_or_up_to(length));
  const row_layout layout = choose.below(2) == 0 ? row_layout::rows : row_layout::ranges;
  return {(layout == row_layout::rows ? "" : "ranges/") + to_string(length) + "_of_" + to_string(pitch) +
              "/" + to_string(n / length),
          [=] { return measure_scan_rows(layout, n / length, length, pitch, no_cliff); }};
}

row draw_counted(genes& choose) {
  const bool sorts = choose.below(4) > 0;
  const std::size_t n = choose.between(fewest_drawn_items, most_drawn_items / 10);
  const std::size_t array_size = n * choose.between(1, most_items_for_each_counted);
  const key_mix keys = draw_keys(choose, 32);
  return {(sorts ? "sort/" + describe(keys) : "scan") + "/" + to_string(n) + "_of_" + to_string(array_size),
          [=] {
            return sorts ? measure_counted_sort(keys, n, array_size) : measure_counted_scan(n, array_size);
          }};
}

const case_family segments("segments", draw_segmented_sort);
const case_family rows("rows", draw_scan_rows);
const case_family counted("counted", draw_counted);

}  // namespace
}  // namespace bench
