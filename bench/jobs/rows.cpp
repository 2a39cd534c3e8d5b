// The rows jobs/<way>/<job>/<items>, where the job `mean` is the geometric mean of all, and
// arrays/buffer/<bytes>.
#include "harness/row.hpp"
#include "jobs/job.hpp"

#include <thrustx/buffer.cuh>

#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

const std::map<job_kind, std::string> job_names = {{job_kind::sparse_matrix, "sparse_matrix"},
                                                   {job_kind::point_cloud, "point_cloud"},
                                                   {job_kind::table, "table"},
                                                   {job_kind::graph, "graph"},
                                                   {job_kind::leaves, "leaves"}};

using times_by_way = std::map<std::string, double>;

/// Each timed result is compared with that of plain Thrust.
times_by_way measure_all_ways(job_kind kind, int items) {
  const buffer input(items * job_input_words * sizeof(u32));
  const buffer output(items * job_output_words * sizeof(u32));
  const whole_job job{kind, items, input.data<u32>(), output.data<u32>()};
  const auto clear = [&] { check(cudaMemsetAsync(output.data(), 0, output.size(), main_stream())); };
  make_input(kind, items, input.data<u32>());
  clear();
  wait();
  const int expected_results = plain_job(job);
  const u64 expected_hash = hash_of_output(job);

  int results = 0;
  const workload work{
      clear,
      [&] { return results > 0 && results == expected_results && hash_of_output(job) == expected_hash; }};
  arena memory;
  times_by_way times;
  for (const contender& way : {contender{"thrust_par", [&] { results = plain_job(job); }},
                               contender{"thrust_arena", [&] { results = arena_job(job, memory); }},
                               contender{"everywhere", [&] { results = everywhere_job(job); }},
                               contender{"vector", [&] { results = vector_job(job); }},
                               contender{"buffer", [&] { results = buffer_job(job); }}}) {
    times[way.name] = median_time(work, way);
  }
  pprim::default_pool().trim();
  return times;
}

/// The rows of a job, and the means, all show one measurement.
const times_by_way& times_of(job_kind kind, int items) {
  static std::map<std::pair<job_kind, int>, times_by_way> measured;
  const auto known = measured.find({kind, items});
  if (known != measured.end()) return known->second;
  return measured.emplace(std::pair(kind, items), measure_all_ways(kind, items)).first->second;
}

times_by_way mean_times(int items) {
  times_by_way means;
  for (const auto& job : job_names) {
    for (const auto& [way, time] : times_of(job.first, items)) {
      means.try_emplace(way, 1.0).first->second *=
          std::pow(time, 1.0 / static_cast<double>(job_names.size()));
    }
  }
  return means;
}

struct way_target {
  std::string way;
  std::vector<std::string> peers;
  double for_each_job;
  double for_mean;
};

speed_result result_of(const way_target& target, const times_by_way& times, double speedup) {
  comparison compared{{"pprim", times.at(target.way)}, {}};
  for (const std::string& peer : target.peers) compared.peers.push_back({peer, times.at(peer)});
  return {compared, {speedup}};
}

/// The host's time for making and destroying one, beside the driver's stream-ordered allocation.
speed_result measure_buffer(std::size_t bytes) {
  constexpr int repeats = 100;
  const void* last = nullptr;
  const auto ours = [&] {
    for (int i = 0; i < repeats; ++i) last = pprim::buffer<char>(bytes, main_stream()).data();
  };
  const auto drivers = [&] {
    for (int i = 0; i < repeats; ++i) {
      void* data = nullptr;
      check(cudaMallocAsync(&data, bytes, main_stream()));
      check(cudaFreeAsync(data, main_stream()));
      last = data;
    }
  };
  const buffer keeps_the_drivers_pool_warm(bytes);
  comparison times = compare({[&] { last = nullptr; }, [&] { return last != nullptr; }}, {"pprim", ours},
                             {{"malloc_async", drivers}});
  times.ours.microseconds /= repeats;
  times.peers.front().microseconds /= repeats;
  return {times, {std::numeric_limits<double>::infinity(), 0, 1}};  // 1 us, whatever the peer takes
}

void add_rows(row_list& rows, bool full) {
  const std::vector<way_target> targets = {{"buffer", {"thrust_arena", "thrust_par"}, 1.2, 1.8},
                                           {"everywhere", {"thrust_par"}, 0.95, 1.5},
                                           {"vector", {"thrust_par"}, 0.95, 1.5}};
  for (const std::size_t size : sizes({50'000, 1'000'000, 30'000'000}, full, 10'000, 50'000'000)) {
    const auto items = static_cast<int>(size);
    for (const way_target& target : targets) {
      const auto name = [&](const std::string& job) {
        return "jobs/" + target.way + "/" + job + "/" + std::to_string(items);
      };
      for (const auto& job : job_names) {
        rows.push_back({name(job.second), [target, kind = job.first, items] {
                          return result_of(target, times_of(kind, items), target.for_each_job);
                        }});
      }
      rows.push_back(
          {name("mean"), [target, items] { return result_of(target, mean_times(items), target.for_mean); }});
    }
  }
  for (const std::size_t bytes : {std::size_t{1000}, std::size_t{64} << 20U}) {
    rows.push_back({"arrays/buffer/" + std::to_string(bytes), [bytes] { return measure_buffer(bytes); }});
  }
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
