// The rows many/<call>/<layout>: segments in one call, and lengths that only the device knows.
#include "harness/contenders.hpp"
#include "harness/row.hpp"
#include "many/offsets.hpp"
#include "many/segmented_job.hpp"
#include "scan/data.hpp"
#include "sort/data.hpp"

#include <string>
#include <vector>

namespace bench {
namespace {

// A call for each segment stands a chance only where there are few.
constexpr u32 most_segments_for_plain_calls = 100;

constexpr std::size_t items_in_rows = 240'000'000;
constexpr u32 pitch_unit = 128;  // 512 bytes, as from cudaMallocPitch

constexpr std::size_t array_size_for_each_counted = 10;
constexpr speed_target counted_target{1 / 1.3, 0, 10};

speed_result measure_segmented_sort(const segment_mix& mix) {
  const std::vector<u32> offsets = mix.offsets();
  const sort_data data(offsets);
  const device_offsets layout{data.offsets(), mix.segments};

  std::vector<sort_job> in_spare;
  const auto collect = [&] {
    for (const sort_job& each : in_spare) data.copy_back(each);
  };
  const auto by_cub = [&](void* storage, std::size_t& bytes) {
    in_spare.clear();
    if (cub_segmented_sort(data.job(), layout, storage, bytes)) in_spare.push_back(data.job());
  };
  const auto each_by_cub = [&](void* storage, std::size_t& bytes) {
    in_spare.clear();
    if (storage == nullptr) {
      cub_sort(data.job(), storage, bytes, main_stream());  // enough for any part
      return;
    }
    for (u32 i = 0; i < mix.segments; ++i) {
      const sort_job part = data.part(offsets[i], offsets[i + 1]);
      if (cub_sort(part, storage, bytes, main_stream())) in_spare.push_back(part);
    }
  };
  const auto each_by_thrust = [&](const policy_choice& choice) {
    for (u32 i = 0; i < mix.segments; ++i) thrust_sort(data.part(offsets[i], offsets[i + 1]), choice);
  };

  std::vector<contender> peers;
  if (mix.segments <= most_segments_for_plain_calls) {
    peers = four_peers(cub_contender(each_by_cub, collect), each_by_thrust);
  }
  peers.push_back(cub_contender(by_cub, collect));
  peers.back().name = "cub_segmented";
  return {compare(data.work(), {"pprim", [&] { pprim_segmented_sort(data.job(), layout); }}, peers), {1.5}};
}

// The peers cannot skip the padding, so they scan it too.
speed_result measure_scan_rows(u32 row_length, u32 pitch) {
  const scan_data data({scan_kind::sum_u32, placement::aligned, pitch, pitch - row_length},
                       items_in_rows / row_length * pitch);
  const scan_job& job = data.job();
  const auto by_thrust = [&](const policy_choice& choice) { thrust_scan_rows(job, pitch, choice); };
  const auto by_cub = [&](void* storage, std::size_t& bytes) { cub_scan_rows(job, pitch, storage, bytes); };
  return {compare(data.work(), {"pprim", [&] { pprim_scan_rows(job, row_length, pitch); }},
                  four_peers(cub_contender(by_cub), by_thrust)),
          {0, 0.9},
          data.bytes_moved()};
}

// The peer of a counted call is pprim's plain call, which is told the length.
template <class Data, class Counted, class Plain>
speed_result measure_counted(const Data& data, Counted counted_call, Plain plain_call) {
  const std::size_t n = data.job().n;
  const buffer count(std::vector<u32>{static_cast<u32>(n)});
  const device_count layout{count.data<u32>(), array_size_for_each_counted * n};
  return {compare(data.work(), {"pprim", [&] { counted_call(data.job(), layout); }},
                  {{"pprim_plain", [&] { plain_call(data.job(), policy_choice{}); }}}),
          counted_target};
}

void add_rows(row_list& rows, bool full) {
  const auto add_sort = [&](const std::string& name, const segment_mix& mix) {
    rows.push_back({"many/sort/" + name, [mix] { return measure_segmented_sort(mix); }});
  };
  add_sort("1024_small", small_arrays);
  add_sort("1000000_tiny", {1'000'000, 4, 70});
  add_sort("20000_mixed", {20'000, 16, 33'000});
  add_sort("7_huge", {7, 1'000'000, 8'000'000});

  for (const std::size_t length :
       sizes({24, 33, 100, 1000, 4097, 100'000, 60'000'000}, full, 24, 100'000'000)) {
    rows.push_back({"many/scan_rows/" + std::to_string(length),
                    [row = static_cast<u32>(length)] { return measure_scan_rows(row, row); }});
  }
  for (const u32 length : {100, 301, 1000, 4097, 100'001}) {
    const u32 pitch = (length + pitch_unit - 1) / pitch_unit * pitch_unit;
    rows.push_back({"many/scan_padded_rows/" + std::to_string(length),
                    [=] { return measure_scan_rows(length, pitch); }});
  }

  const std::vector<std::size_t> counts =
      sizes({300, 4000, 60'000, 1'000'000, 20'000'000}, full, 100, 20'000'000);
  for (const std::size_t n : counts) {
    rows.push_back({"many/counted_scan/" + std::to_string(n), [n] {
                      const scan_data data({scan_kind::sum_u32}, n, array_size_for_each_counted * n);
                      return measure_counted(data, pprim_counted_scan, pprim_scan);
                    }});
  }
  for (const std::size_t n : counts) {
    rows.push_back({"many/counted_sort/" + std::to_string(n), [n] {
                      const sort_data data(sort_kind::pairs_u32, key_shape::uniform, n,
                                           array_size_for_each_counted * n);
                      return measure_counted(data, pprim_counted_sort, pprim_sort);
                    }});
  }
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
