// The rows memory/<what>: how much scratch memory calls take, as a new pool counts it.
#include "harness/own_pool.hpp"
#include "harness/row.hpp"
#include "scan/data.hpp"
#include "sort/data.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

void call(const scan_job& job, const policy_choice& choice) { pprim_scan(job, choice); }
void call(const sort_job& job, const policy_choice& choice) { pprim_sort(job, choice); }

void require_right_result(const workload& work) {
  if (!work.is_right()) throw std::runtime_error("wrong result from pprim");
}

// One checked call. Returns the pool's figures after it.
template <class Data>
pprim::pool_stats run(const Data& data, own_pool& memory) {
  const workload work = data.work();
  work.prepare();
  call(data.job(), {policy_kind::par_nosync, main_stream(), nullptr, &memory});
  require_right_result(work);
  return memory.pool.stats();
}

template <class Data>
std::size_t scratch_of(const Data& data) {
  own_pool memory;
  return run(data, memory).peak;
}

memory_result scan_scratch(const scan_input& input, std::size_t n, std::size_t item_bytes) {
  return {scratch_of(scan_data(input, n)), n * item_bytes / 100 + mebibyte};
}

memory_result sort_scratch(sort_kind kind, std::size_t n) {
  const sort_data data(kind, {}, n);
  const std::size_t copy = n * (data.format().key_bytes + data.format().value_bytes);
  return {scratch_of(data), std::max(copy * 115 / 100, std::min(8 * copy + mebibyte, 64 * mebibyte))};
}

// How far the pool rises above what it held after the first call.
template <class Data>
memory_result warm_growth(const Data& data) {
  own_pool memory;
  const std::size_t first = run(data, memory).held;
  std::size_t most = first;
  for (int repeat = 0; repeat < 5; ++repeat) most = std::max(most, run(data, memory).held);
  return {most - first, 0};
}

memory_result growing_sizes() {
  own_pool memory;
  pprim::pool_stats last{};
  for (std::size_t n = 1000; n < 60'000'000; n += n / 4) {
    last = run(sort_data(sort_kind::pairs_u32, {}, n), memory);
  }
  return {last.held, 2 * last.peak};
}

// Every stream writes the same results to the same output, so they need no order among them.
memory_result short_lived_streams(std::size_t streams) {
  const scan_data data({scan_kind::sum_u32}, 200'000);
  const workload work = data.work();
  own_pool memory;
  const std::size_t before = run(data, memory).held;
  work.prepare();
  wait();
  for (std::size_t i = 0; i < streams; ++i) {
    const owned_stream stream = new_stream();
    pprim_scan(data.job(), {policy_kind::par_nosync, stream.get(), nullptr, &memory});
  }
  check(cudaDeviceSynchronize());
  require_right_result(work);
  return {std::max(memory.pool.stats().held, before) - before, 128 * mebibyte};
}

void add_rows(row_list& rows, bool full) {
  const auto add = [&](const std::string& name, const std::vector<std::size_t>& usual, auto measure) {
    for (const std::size_t n : sizes(usual, full, 1000, 100'000'000)) {
      rows.push_back({"memory/" + name + "/" + std::to_string(n), [measure, n] { return measure(n); }});
    }
  };
  const std::vector<std::size_t> for_scans = {1'000'000, 100'000'000};
  const std::vector<std::size_t> for_sorts = {6000, 60'000, 1'000'000, 2'000'000, 7'500'000, 60'000'000};

  add("scan_u8", for_scans, [](std::size_t n) { return scan_scratch({scan_kind::sum_u8}, n, 1); });
  add("scan_u32", for_scans, [](std::size_t n) { return scan_scratch({scan_kind::sum_u32}, n, 4); });
  add("scan_by_key", for_scans, [](std::size_t n) {
    return scan_scratch({scan_kind::by_key, placement::aligned, 8}, n, 8);
  });
  add("sort_32", for_sorts, [](std::size_t n) { return sort_scratch(sort_kind::pairs_u32, n); });
  add("sort_64", for_sorts, [](std::size_t n) { return sort_scratch(sort_kind::pairs_u64, n); });
  add("sort_8", {60'000, 60'000'000}, [](std::size_t n) { return sort_scratch(sort_kind::pairs_u8, n); });
  add("sort_32_keys_alone", {60'000, 60'000'000},
      [](std::size_t n) { return sort_scratch(sort_kind::keys_u32, n); });
  add("warm_growth_scan", {16'000'000},
      [](std::size_t n) { return warm_growth(scan_data({scan_kind::sum_u32}, n)); });
  add("warm_growth_sort", {60'000, 20'000'000},
      [](std::size_t n) { return warm_growth(sort_data(sort_kind::pairs_u32, {}, n)); });
  rows.push_back({"memory/growing_sizes", growing_sizes});
  rows.push_back({"memory/short_lived_streams/10000", [] { return short_lived_streams(10'000); }});
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
