// The rows many/<call>/<layout>: segments in one call, and lengths that only the device knows.
#include "many/segmented_measure.hpp"

#include <string>
#include <vector>

namespace bench {
namespace {

constexpr std::size_t items_in_rows = 240'000'000;
constexpr u32 pitch_unit = 128;  // 512 bytes, as from cudaMallocPitch

void add_rows(row_list& rows, bool full) {
  const auto add_sort = [&](const std::string& name, const segment_mix& mix,
                            const speed_target& target = {1.5}) {
    rows.push_back({"many/sort/" + name, [=] { return measure_segmented_sort(mix, {}, target); }});
  };
  add_sort("1024_small", small_arrays);
  add_sort("1000000_tiny", {1'000'000, 4, 70});
  add_sort("20000_mixed", {20'000, 16, 33'000});
  add_sort("7_huge", {7, 1'000'000, 8'000'000});
  add_sort("40_short", {40, 2, 100}, no_cliff);
  add_sort("400_short", {400, 5, 40}, no_cliff);
  add_sort("150_medium", {150, 500, 2700}, no_cliff);
  add_sort("10_long", {10, 10'000, 200'000}, no_cliff);
  add_sort("5000000_of_four", {5'000'000, 4, 4}, no_cliff);
  add_sort("10000000_of_two", {10'000'000, 2, 2}, no_cliff);
  add_sort("4000000_mostly_empty", {4'000'000, 1, 4, 80}, no_cliff);
  add_sort("1000_padded_to_10000000", {10'000'000, 100, 400, 1, 9'999'000}, no_cliff);
  add_sort("10000000_sparse", {10'000'000, 19, 81, 780}, no_cliff);
  const auto add_crowded = [&](const std::string& name, const segment_mix& mix) {
    const key_mix keys{key_shape::any_width, 27};
    rows.push_back(
        {"many/sort/" + name + "_crowded", [=] { return measure_segmented_sort(mix, keys, {0.8}); }});
  };
  add_crowded("50", {50, 3000, 4500});
  add_crowded("150000", {150'000, 50, 90});
  add_crowded("2000000", {2'000'000, 9, 18});

  const auto add_scan = [&](const std::string& name, row_layout layout, u32 length, u32 pitch) {
    const speed_target target{0, layout == row_layout::rows ? 0.9 : 0.85};
    rows.push_back({"many/" + name + "/" + std::to_string(length), [=] {
                      return measure_scan_rows(layout, items_in_rows / length, length, pitch, target);
                    }});
  };
  for (const std::size_t length :
       sizes({24, 33, 100, 1000, 4097, 100'000, 60'000'000}, full, 24, 100'000'000))
    add_scan("scan_rows", row_layout::rows, static_cast<u32>(length), static_cast<u32>(length));
  for (const u32 length : {100, 301, 1000, 4097, 100'001}) {
    const u32 pitch = (length + pitch_unit - 1) / pitch_unit * pitch_unit;
    add_scan("scan_padded_rows", row_layout::rows, length, pitch);
    add_scan("scan_ranges", row_layout::ranges, length, pitch);
  }

  const std::vector<std::size_t> counts =
      sizes({300, 4000, 60'000, 1'000'000, 20'000'000}, full, 100, 20'000'000);
  for (const std::size_t n : counts)
    rows.push_back(
        {"many/counted_scan/" + std::to_string(n), [n] { return measure_counted_scan(n, 10 * n); }});
  for (const std::size_t n : counts)
    rows.push_back(
        {"many/counted_sort/" + std::to_string(n), [n] { return measure_counted_sort({}, n, 10 * n); }});
  for (const std::size_t n : {60'000, 3'000'000}) {
    rows.push_back({"many/counted_sort_in_100/" + std::to_string(n),
                    [n] { return measure_counted_sort({key_shape::giant_bucket}, n, 100 * n); }});
  }
  rows.push_back({"many/counted_sort_in_1/100000000",
                  [] { return measure_counted_sort({key_shape::morton}, 100'000'000, 100'000'000); }});
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
