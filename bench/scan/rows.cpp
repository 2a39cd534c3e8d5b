// The rows scan/<what>/<items>.
#include "scan/measure.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace bench {
namespace {

constexpr std::size_t most_bytes = 4'000'000'000;  // of an array in the full sweep

struct scan_case {
  const char* name;
  scan_input input;
  double large_copy_fraction;  // the target from 100 million items; 0 if it only has to match the peer there
  policy_kind policy = policy_kind::par;
};

speed_target target_of(const scan_case& measured, std::size_t n) {
  if (is_fancy(measured.input.kind) || measured.policy == policy_kind::with_arena) return {1.0};
  if (n <= 250'000) return {1.35};
  if (n < 100'000'000) return {1.2, 0.9};
  if (measured.large_copy_fraction == 0) return {1.0};
  return {0, measured.large_copy_fraction};
}

void add_rows(row_list& rows, bool full) {
  const auto add = [&](const scan_case& measured, const std::vector<std::size_t>& usual) {
    for (const std::size_t n :
         sizes(usual, full, 1000,
               std::min<std::size_t>(250'000'000, most_bytes / item_bytes_of(measured.input.kind)))) {
      rows.push_back({std::string("scan/") + measured.name + "/" + std::to_string(n), [=] {
                        return measure_scan(measured.input, measured.policy, n, target_of(measured, n));
                      }});
    }
  };
  const std::vector<std::size_t> every_range = {1000,       4000,       10'000,      30'000,     100'000,
                                                250'000,    400'000,    1'000'000,   3'000'000,  7'000'000,
                                                16'000'000, 45'000'000, 100'000'000, 250'000'000};
  const std::vector<std::size_t> some = {3000, 60'000, 250'000, 1'500'000, 16'000'000, 250'000'000};
  const std::vector<std::size_t> few = {60'000, 5'000'000, 250'000'000};

  add({"u32", {scan_kind::sum_u32}, 0.95}, every_range);
  add({"u8", {scan_kind::sum_u8}, 0}, some);
  add({"u16", {scan_kind::sum_u16}, 0.85}, some);
  add({"u64", {scan_kind::sum_u64}, 0.95}, some);
  add({"f32", {scan_kind::sum_f32}, 0.95}, some);
  add({"f64", {scan_kind::sum_f64}, 0.95}, few);
  add({"by_key_short", {scan_kind::by_key, placement::aligned, 8}, 0.92}, some);
  add({"by_key_long", {scan_kind::by_key, placement::aligned, 100'000}, 0.92}, some);
  add({"by_key_in_place", {scan_kind::by_key, placement::in_place, 100}, 0.92}, few);
  add({"off_alignment", {scan_kind::sum_u32, placement::off_alignment}, 0.9}, few);
  add({"output_off_alignment", {scan_kind::sum_u32, placement::output_off_alignment}, 0.9}, few);
  add({"in_place", {scan_kind::sum_u32, placement::in_place}, 0.95}, few);
  add({"device_vector", {scan_kind::vector_iterators}, 0.95}, few);
  add({"transform", {scan_kind::transformed}, 0}, some);
  add({"zip", {scan_kind::zipped}, 0}, some);
  add({"struct16", {scan_kind::affine_maps}, 0}, {3000, 60'000, 1'500'000, 16'000'000, 100'000'000});
  add({"struct64", {scan_kind::words_16}, 0}, {3000, 60'000, 1'500'000, 16'000'000});
  add({"struct128", {scan_kind::words_32}, 0}, {3000, 60'000, 1'500'000});
  add({"struct256", {scan_kind::words_64}, 0}, {3000, 60'000, 1'500'000});
  add({"allocator", {scan_kind::sum_u32}, 0, policy_kind::with_arena}, few);
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
