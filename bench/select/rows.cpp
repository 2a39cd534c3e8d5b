// The rows reduce/, select/ and search/, each <call>/<items>.
#include "harness/contenders.hpp"
#include "harness/row.hpp"
#include "select/data.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

namespace bench {
namespace {

/// Against Thrust with an arena, or a copy with the call's traffic. The easier counts.
speed_target target_of(const select_input& input, std::size_t n) {
  const select_kind kind = input.kind;
  const int range = n <= 2'000'000 ? 0 : n < 100'000'000 ? 1 : 2;
  const auto by_range = [&](speed_target small, speed_target medium, speed_target large) {
    return range == 0 ? small : range == 1 ? medium : large;
  };
  if (kind >= select_kind::sum_offsets) return {};
  if (kind == select_kind::lower_bound)
    return input.sorts_needles && input.shape >= 1024 / 8 ? by_range({0.95}, {1.4}, {1.8})
                                                          : speed_target{0.95};
  if (kind > select_kind::lower_bound || kind == select_kind::inner_product)
    return by_range({1.6}, {1.1, 0.9}, {1.1, 0.9});
  if (kind <= select_kind::count_if) return by_range({1.6}, {1.3, 0.9}, {0, 0.95});
  return by_range({1.6}, {1.4, 0.85}, {1.8, 0.85});
}

constexpr double share_of_cub = 0.95;

double time_of_copy(std::size_t bytes_moved) {
  const buffer memory(bytes_moved);
  const auto copy = [&] {
    copy_bytes(memory.data(), memory.data() + (bytes_moved / 2), bytes_moved / 2);
    wait();
  };
  return median_time({[] {}, [] { return true; }}, {"copy", copy});
}

speed_result measure(const select_input& input, std::size_t n) {
  const select_data data(input, n);
  const select_job& job = data.job();
  u64 result = 0;
  std::vector<contender> peers;
  if (input.kind < select_kind::sum_offsets) {
    peers.push_back(thrust_contender(
        [&](const policy_choice& choice) { result = thrust_select(job, choice); }, policy_kind::with_arena));
    // A call with a result has waited already.
    if (input.kind != select_kind::lower_bound) {
      peers.back().call = [&, memory = std::make_shared<arena>()] {
        result = thrust_select(job, {policy_kind::with_arena, main_stream(), memory.get()});
      };
    }
  }
  if (cub_has(input.kind)) {
    peers.push_back(cub_contender([&](void* storage, std::size_t& bytes) { cub_select(job, storage, bytes); },
                                  [&] { result = cub_result(input.kind); }));
  }
  contender ours = pprim_contender([&](const policy_choice& choice) { result = pprim_select(job, choice); });
  if (input.kind == select_kind::compact) {
    ours.collect = [&] {
      copy_bytes(&result, job.second_out, sizeof(u32));
      wait();
    };
  }

  // The first peer says what is right.
  data.prepare();
  peers.front().call();
  const u64 expected = data.digest(result);
  const std::size_t bytes_moved = data.bytes_moved(result);
  const workload work{[&] { data.prepare(); }, [&] { return data.digest(result) == expected; }};
  const comparison times = compare(work, ours, peers);

  const speed_target target = target_of(input, n);
  double allowed = target.speedup > 0 ? times.peers.front().microseconds / target.speedup : 0;
  if (target.copy_fraction > 0) allowed = std::max(allowed, time_of_copy(bytes_moved) / target.copy_fraction);
  if (cub_has(input.kind)) {
    const double by_cub = times.peers.back().microseconds / share_of_cub;
    allowed = allowed > 0 ? std::min(allowed, by_cub) : by_cub;
  }
  return {times, {times.best_peer().microseconds / allowed}, bytes_moved};
}

void add_rows(row_list& rows, bool full) {
  const auto add = [&](const std::string& name, const select_input& input,
                       const std::vector<std::size_t>& usual) {
    for (const std::size_t n : sizes(usual, full, 1000, usual.back()))
      rows.push_back({name + "/" + std::to_string(n), [input, n] { return measure(input, n); }});
  };
  const std::vector<std::size_t> every_range = {3000, 60'000, 2'000'000, 5'000'000, 30'000'000, 200'000'000};
  const std::vector<std::size_t> few = {2'000'000, 30'000'000, 200'000'000};
  const std::vector<std::size_t> wide = {60'000, 2'000'000, 30'000'000};

  add("reduce/sum", {select_kind::reduce}, every_range);
  add("reduce/count_if", {select_kind::count_if, 50}, every_range);
  add("reduce/min_element", {select_kind::min_element}, few);
  add("reduce/minmax_element", {select_kind::minmax_element}, every_range);
  add("reduce/inner_product", {select_kind::inner_product}, wide);
  add("reduce/sum_u64", {select_kind::reduce_u64}, wide);
  add("reduce/bounding_box", {select_kind::bounding_box}, wide);
  for (const u32 length : {5, 24, 100, 700, 100'000})
    add("reduce/offsets_" + std::to_string(length), {select_kind::sum_offsets, length},
        {1'000'000, 200'000'000});
  add("reduce/head_flags_100", {select_kind::sum_head_flags, 100}, {1'000'000, 200'000'000});
  add("reduce/ranges_100000", {select_kind::sum_ranges, 100'000}, {200'000'000});
  add("reduce/ranges_100_of_5000", {select_kind::sum_ranges, 100, 5000}, {200'000'000});
  add("reduce/ranges_100000_of_2000000", {select_kind::sum_ranges, 100'000, 2'000'000}, {200'000'000});

  const auto add_shapes = [&](const std::string& name, select_kind kind, const std::vector<u32>& shapes) {
    for (const u32 shape : shapes)
      add("select/" + name + "_" + std::to_string(shape), {kind, shape},
          shape == shapes[1] ? every_range : few);
  };
  const std::vector<u32> percent_kept = {1, 50, 99};
  const std::vector<u32> run_lengths = {1, 5, 3000};
  add_shapes("copy_if", select_kind::copy_if, percent_kept);
  add_shapes("copy_if_stencil", select_kind::copy_if_stencil, percent_kept);
  add_shapes("remove_if", select_kind::remove_if, percent_kept);
  add_shapes("stable_partition", select_kind::stable_partition, percent_kept);
  add("select/partition_copy_50", {select_kind::partition_copy, 50}, few);
  add("select/compact_50", {select_kind::compact, 50}, few);
  add_shapes("unique", select_kind::unique, run_lengths);
  add_shapes("reduce_by_key", select_kind::reduce_by_key, run_lengths);
  add("select/unique_copy_5", {select_kind::unique_copy, 5}, few);
  add("select/unique_by_key_copy_5", {select_kind::unique_by_key_copy, 5}, few);
  add("select/copy_if_u64_50", {select_kind::copy_if_u64, 50}, wide);
  add("select/copy_if_zip_50", {select_kind::copy_if_zip, 50}, wide);
  add("select/reduce_points_by_key_5", {select_kind::reduce_points_by_key, 5}, wide);

  add("search/sorted_1_of_8", {select_kind::lower_bound, 128}, every_range);
  add("search/sorted_1_of_1", {select_kind::lower_bound, 1024}, every_range);
  add("search/sorted_8_of_1", {select_kind::lower_bound, 8192}, {60'000, 2'000'000, 30'000'000});
  add("search/sorted_1_of_32", {select_kind::lower_bound, 32}, few);
  add("search/sorted_1_of_1024", {select_kind::lower_bound, 1}, few);
  add("search/random_1_of_1", {select_kind::lower_bound, 1024, 0, false},
      {3000, 60'000, 2'000'000, 30'000'000});
  add("search/random_1_of_1024", {select_kind::lower_bound, 1, 0, false}, few);
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
