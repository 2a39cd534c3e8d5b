// The rows cudpp/: what libcudpp costs over the same C++ calls with a workspace.
#include "harness/row.hpp"
#include "many/offsets.hpp"
#include "scan/data.hpp"
#include "sort/data.hpp"

#include <cudpp.h>
#include <thrustx/pprim.cuh>

#include <array>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

constexpr std::size_t stream_count = 16;

void check_result(CUDPPResult result) {
  if (result == CUDPP_ERROR_INSUFFICIENT_RESOURCES) throw std::bad_alloc();
  if (result != CUDPP_SUCCESS) throw std::runtime_error("CUDPPResult " + std::to_string(result));
}

/// An exclusive sum or a sort of pairs, on one stream, in both interfaces.
class both_ways {
 public:
  both_ways(CUDPPAlgorithm algorithm, std::size_t n, cudaStream_t stream)
      : stream_(stream),
        memory_(algorithm == CUDPP_SCAN ? pprim::scan_workspace_bytes<u32>(n)
                                        : pprim::sort_workspace_bytes<u32, u32>(n)) {
    const CUDPPConfiguration config{algorithm, CUDPP_ADD, CUDPP_UINT,
                                    CUDPP_OPTION_EXCLUSIVE | CUDPP_OPTION_KEY_VALUE_PAIRS,
                                    CUDPP_DEFAULT_BUCKET_MAPPER};
    check_result(cudppPlan(&plan_, config, n, 1, 0));
    check_result(cudppSetStream(plan_, stream));
  }
  ~both_ways() { cudppDestroyPlan(plan_); }
  both_ways(const both_ways&) = delete;
  both_ways& operator=(const both_ways&) = delete;

  void run(const scan_job& job, bool by_plan) const {
    if (by_plan) return check_result(cudppScan(plan_, job.out, job.in, job.n));
    const auto* const in = static_cast<const u32*>(job.in);
    thrust::exclusive_scan(pprim::par_nosync(workspace()).on(stream_), in, in + job.n,
                           static_cast<u32*>(job.out));
  }

  void run(const sort_job& job, bool by_plan) const {
    if (by_plan) return check_result(cudppRadixSort(plan_, job.keys, job.values, job.n));
    auto* const keys = static_cast<u32*>(job.keys);
    thrust::sort_by_key(pprim::par_nosync(workspace()).on(stream_), keys, keys + job.n,
                        static_cast<u32*>(job.values));
  }

 private:
  [[nodiscard]] pprim::workspace workspace() const { return {memory_.data(), memory_.size()}; }

  cudaStream_t stream_;
  buffer memory_;
  CUDPPHandle plan_ = CUDPP_INVALID_HANDLE;
};

/// The plans may take 1 microsecond more for each call, or 3% more, whichever is the larger.
speed_result judged(const workload& work, std::size_t calls, const std::function<void(bool by_plan)>& run) {
  const comparison times = compare(work, {"cudpp", [&] { run(true); }}, {{"workspace", [&] { run(false); }}});
  constexpr double extra_fraction = 0.03;
  const auto extra_microseconds = static_cast<double>(calls);
  if (extra_fraction * times.best_peer().microseconds < extra_microseconds) {
    return {times, {1.0, 0.0, extra_microseconds}};
  }
  return {times, {1 / (1 + extra_fraction)}};
}

template <class Data>
speed_result measure_one_call(CUDPPAlgorithm algorithm, const Data& data) {
  const both_ways call(algorithm, data.job().n, main_stream());
  return judged(data.work(), 1, [&](bool by_plan) {
    call.run(data.job(), by_plan);
    wait();
  });
}

speed_result measure_many_plans() {
  const std::vector<u32> offsets = small_arrays.offsets();
  const sort_data data(offsets);
  struct lane {
    owned_stream stream = new_stream();
    both_ways sort{CUDPP_SORT_RADIX, small_arrays.longest, stream.get()};
  };
  const std::array<lane, stream_count> lanes;
  return judged(data.work(), small_arrays.segments, [&](bool by_plan) {
    for (std::size_t i = 0; i < small_arrays.segments; ++i) {
      lanes[i % stream_count].sort.run(data.part(offsets[i], offsets[i + 1]), by_plan);
    }
    check(cudaDeviceSynchronize());
  });
}

void add_rows(row_list& rows, bool full) {
  for (const std::size_t n : sizes({1000, 60'000, 16'000'000}, full, 1000, 100'000'000)) {
    rows.push_back(
        {"cudpp/scan/" + std::to_string(n), [n] { return measure_one_call(CUDPP_SCAN, scan_data({}, n)); }});
    rows.push_back({"cudpp/sort/" + std::to_string(n), [n] {
                      return measure_one_call(CUDPP_SORT_RADIX, sort_data(sort_kind::pairs_u32, {}, n));
                    }});
  }
  rows.push_back({"cudpp/streams/" + std::to_string(small_arrays.segments), measure_many_plans});
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
