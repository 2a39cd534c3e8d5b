#include "harness/measure.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace bench {
namespace {

// A call is repeated until it has used its time, within these bounds. Long calls vary little.
constexpr double microseconds_for_each_call = 8000;
constexpr std::size_t fewest_samples = 3;
constexpr std::size_t most_samples = 75;

// A peer is cut short when even its best sample is this much slower than another peer's median.
constexpr double clearly_slower = 1.2;
constexpr std::size_t samples_of_a_short_loser = 7;

double time_once(const workload& work, const contender& timed) {
  work.prepare();
  wait();
  const auto start = std::chrono::steady_clock::now();
  timed.call();
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  if (timed.collect) timed.collect();
  if (!work.is_right()) throw std::runtime_error("wrong result from " + timed.name);
  return elapsed.count();
}

}  // namespace

const timing& comparison::best_peer() const {
  return *std::min_element(peers.begin(), peers.end(),
                           [](const timing& a, const timing& b) { return a.microseconds < b.microseconds; });
}

double median_time(const workload& work, const contender& timed, double time_to_beat) {
  time_once(work, timed);  // loads the kernels, and fills the pool or the arena

  std::vector<double> samples;
  double spent = 0.0;
  while (samples.size() < most_samples) {
    const double sample = time_once(work, timed);
    samples.insert(std::upper_bound(samples.begin(), samples.end(), sample), sample);
    spent += sample;
    const bool out_of_time = spent >= microseconds_for_each_call;
    const bool losing = samples.front() > clearly_slower * time_to_beat;
    if (out_of_time && (losing || samples.size() >= fewest_samples)) break;
    if (losing && samples.size() >= samples_of_a_short_loser) break;
  }
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

comparison compare(const workload& work, const contender& ours, const std::vector<contender>& peers) {
  comparison result{{ours.name, median_time(work, ours)}, {}};
  double time_to_beat = std::numeric_limits<double>::infinity();
  for (const contender& peer : peers) {
    result.peers.push_back({peer.name, median_time(work, peer, time_to_beat)});
    time_to_beat = result.best_peer().microseconds;
  }
  return result;
}

}  // namespace bench
