// Compact, sort and scan, captured once as one graph, and replayed on events of changing length.
//
// Each event is a list of hits in a detector. The graph keeps the good ones, orders them by time, and sums up
// their charge. The host never learns how many were kept, and does not wait between events.
#include "example_support.hpp"

#include <thrustx/pprim.cuh>

#include <thrust/device_vector.h>

#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

namespace {

using example::check;
using device_array = thrust::device_vector<unsigned>;

constexpr std::size_t most_hits = example::is_simulated ? 12'000 : 200'000;

// One array holds an event, so that one copy moves it. These are the places of its parts.
constexpr std::size_t times_at = 0;
constexpr std::size_t charges_at = most_hits;
constexpr std::size_t good_at = 2 * most_hits;
constexpr std::size_t count_at = 3 * most_hits;
constexpr std::size_t event_size = count_at + 1;

// Queues the work for whatever event `in` holds when it runs.
void queue_pipeline(cudaStream_t stream, pprim::workspace scratch, const unsigned* in, unsigned* out) {
  const auto policy = pprim::par_nosync(scratch).on(stream);
  const auto all = pprim::counted(in + count_at, most_hits);
  const auto kept = pprim::counted(out + count_at, most_hits);

  pprim::compact(policy, all, in + times_at, in + good_at, out + times_at, out + count_at);
  pprim::compact(policy, all, in + charges_at, in + good_at, out + charges_at, out + count_at);
  pprim::segmented_sort_by_key(policy, kept, out + times_at, out + charges_at);
  pprim::segmented_inclusive_scan(policy, kept, out + charges_at, out + charges_at);
}

std::vector<unsigned> random_event(std::size_t hits) {
  std::mt19937 random(hits);
  std::vector<unsigned> event(event_size);
  for (std::size_t i = 0; i < most_hits; ++i) {
    event[times_at + i] = random() % 100'000;
    event[charges_at + i] = random() % 100;
    event[good_at + i] = random() % 4 == 0 ? 0 : 1;
  }
  event[count_at] = static_cast<unsigned>(hits);
  return event;
}

// The same work on the CPU. Returns the number of hits kept.
std::size_t check_result(const std::vector<unsigned>& event, const std::vector<unsigned>& result) {
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < event[count_at]; ++i) {
    if (event[good_at + i] != 0) kept.push_back(i);
  }
  std::stable_sort(kept.begin(), kept.end(),
                   [&](std::size_t a, std::size_t b) { return event[times_at + a] < event[times_at + b]; });
  example::require(result[count_at] == kept.size(), "the count is wrong");
  unsigned charge = 0;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    charge += event[charges_at + kept[i]];
    example::require(result[times_at + i] == event[times_at + kept[i]], "a time is wrong");
    example::require(result[charges_at + i] == charge, "a sum is wrong");
  }
  return kept.size();
}

void replay_events(cudaStream_t stream) {
  // With a workspace, the graph allocates nothing.
  thrust::device_vector<char> scratch(std::max(pprim::sort_workspace_bytes<unsigned, unsigned>(most_hits),
                                               pprim::scan_workspace_bytes<unsigned>(most_hits)));
  device_array in(event_size);
  device_array out(event_size);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t pipeline = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  queue_pipeline(stream, {scratch.data().get(), scratch.size()}, in.data().get(), out.data().get());
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&pipeline, graph, 0));

  // Each array holds an event first, and that event's result afterwards.
  const std::vector<std::size_t> lengths = {most_hits / 3, 7, most_hits, 0, most_hits / 10};
  std::vector<device_array> events;
  events.reserve(lengths.size());
  for (const std::size_t hits : lengths) events.emplace_back(random_event(hits));

  constexpr std::size_t bytes = event_size * sizeof(unsigned);
  for (device_array& event : events) {
    check(cudaMemcpyAsync(in.data().get(), event.data().get(), bytes, cudaMemcpyDeviceToDevice, stream));
    check(cudaGraphLaunch(pipeline, stream));
    check(cudaMemcpyAsync(event.data().get(), out.data().get(), bytes, cudaMemcpyDeviceToDevice, stream));
  }
  check(cudaStreamSynchronize(stream));
  check(cudaGraphExecDestroy(pipeline));
  check(cudaGraphDestroy(graph));

  std::vector<unsigned> result(event_size);
  for (std::size_t i = 0; i < events.size(); ++i) {
    thrust::copy(events[i].begin(), events[i].end(), result.begin());
    const std::size_t kept = check_result(random_event(lengths[i]), result);
    std::printf("Event %zu: kept, sorted and summed %zu of %zu hits.\n", i, kept, lengths[i]);
  }
}

}  // namespace

int main() { return example::run(replay_events); }
