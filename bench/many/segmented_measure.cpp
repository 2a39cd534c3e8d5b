#include "many/segmented_measure.hpp"

#include "harness/contenders.hpp"
#include "many/segmented_job.hpp"
#include "scan/data.hpp"
#include "sort/data.hpp"

#include <vector>

namespace bench {
namespace {

// A call for each segment stands a chance only where there are few.
constexpr u32 most_segments_for_plain_calls = 100;

constexpr speed_target counted_target{1 / 1.3, 0, 10};

template <class Data, class Counted, class Plain>
speed_result measure_counted(const Data& data, std::size_t array_size, Counted counted_call,
                             Plain plain_call) {
  const buffer count(std::vector<u32>{static_cast<u32>(data.job().n)});
  const device_count layout{count.data<u32>(), array_size};
  return {compare(data.work(), {"pprim", [&] { counted_call(data.job(), layout); }},
                  {{"pprim_plain", [&] { plain_call(data.job(), policy_choice{}); }}}),
          counted_target};
}

}  // namespace

speed_result measure_segmented_sort(const segment_mix& mix, const key_mix& keys, const speed_target& target) {
  const std::vector<u32> offsets = mix.offsets();
  const sort_data data(offsets, keys);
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
  return {compare(data.work(), {"pprim", [&] { pprim_segmented_sort(data.job(), layout); }}, peers), target};
}

speed_result measure_scan_rows(row_layout layout, std::size_t rows, u32 row_length, u32 pitch,
                               const speed_target& target) {
  const scan_data data({scan_kind::sum_u32, placement::aligned, pitch, pitch - row_length}, rows * pitch);
  const scan_job& job = data.job();
  const auto by_thrust = [&](const policy_choice& choice) { thrust_scan_rows(job, pitch, choice); };
  const auto by_cub = [&](void* storage, std::size_t& bytes) { cub_scan_rows(job, pitch, storage, bytes); };

  const std::size_t listed = layout == row_layout::ranges ? rows : 0;
  std::vector<u32> bounds(2 * listed + 1);
  for (u32 row = 0; row < listed; ++row) {
    bounds[row] = row * pitch;
    bounds[listed + row] = row * pitch + row_length;
  }
  const buffer on_device(bounds);
  const auto by_pprim = [&] {
    if (listed == 0) return pprim_scan_rows(job, row_length, pitch);
    pprim_scan_ranges(job, {on_device.data<u32>(), on_device.data<u32>() + listed, listed});
  };
  return {compare(data.work(), {"pprim", by_pprim}, four_peers(cub_contender(by_cub), by_thrust)), target,
          data.bytes_moved()};
}

speed_result measure_counted_scan(std::size_t n, std::size_t array_size) {
  return measure_counted(scan_data({scan_kind::sum_u32}, n, array_size), array_size, pprim_counted_scan,
                         pprim_scan);
}

speed_result measure_counted_sort(const key_mix& keys, std::size_t n, std::size_t array_size) {
  return measure_counted(sort_data(sort_kind::pairs_u32, keys, n, array_size), array_size, pprim_counted_sort,
                         pprim_sort);
}

}  // namespace bench
