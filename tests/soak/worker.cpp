#include "worker.hpp"

#include <mutex>
#include <numeric>
#include <optional>
#include <stdexcept>

namespace soak {
namespace {

using support::check;

constexpr std::size_t margin_items = (2 * guard_items) + misalignments;
constexpr u64 graph_replays = 2;

template <class T>
device_memory<T> allocate(std::size_t size) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, size * sizeof(T)));
  return device_memory<T>(static_cast<T*>(memory));
}

template <class T>
void upload(const std::vector<T>& from, void* to, cudaStream_t stream) {
  if (from.empty()) return;
  check(cudaMemcpyAsync(to, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice, stream));
}

}  // namespace

worker::worker(shared_card& card, tally& counts, u32 most_items)
    : card_(card),
      counts_(counts),
      shaped_keys_(allocate<u64>(most_items)),
      offsets_(allocate<u32>(most_segments + 1)),
      keys_(allocate<u32>(most_items + margin_items)),
      wide_keys_(allocate<u64>(most_items + margin_items)),
      values_(allocate<u32>(most_items + margin_items)),
      out_(allocate<u32>(most_items + margin_items)),
      kept_(allocate<u32>(1)),
      verdicts_(allocate<verdict>(most_calls)),
      workspace_bytes_(workspace_bytes(most_items)),
      workspace_(allocate<std::byte>(workspace_bytes_)) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  round_ended_.reset(event);
}

job worker::job_of(const round& drawn, std::size_t index) const {
  const call& own = drawn.calls[index];
  const u32 start = guard_items + own.misalignment;
  return {own,
          static_cast<int>(drawn.size),
          static_cast<int>(drawn.segments),
          shaped_keys_.get(),
          offsets_.get(),
          keys_.get() + start,
          wide_keys_.get() + start,
          values_.get() + start,
          out_.get() + guard_items + (3 * own.misalignment % misalignments),
          kept_.get(),
          verdicts_.get() + index};
}

bool worker::enqueue_call(const job& work, cudaStream_t stream) {
  fill_arrays(work, stream);
  const u64 edges = card_.shortage_edges;
  bool was_refused = false;
  try {
    make_call(work, {&card_.pool, {workspace_.get(), workspace_bytes_}}, stream);
  } catch (const std::bad_alloc& refusal) {
    if (edges % 2 == 0 && edges == card_.shortage_edges) {
      throw std::runtime_error(describe(work.drawn) + " was refused with no shortage: " + refusal.what());
    }
    was_refused = true;
    ++counts_.refusals;
  }
  if (const cudaError_t pending = cudaGetLastError(); pending != cudaSuccess) {
    throw std::runtime_error(describe(work.drawn) + " left an error pending: " + cudaGetErrorName(pending));
  }
  if (!was_refused && edges % 2 == 1) ++counts_.calls_in_shortages;
  check_arrays(work, was_refused, stream);
  return !was_refused;
}

void worker::play(const round& drawn) {
  const std::vector<std::uint64_t> keys =
      support::shaped_words(drawn.shape, drawn.size, drawn.key_bits, drawn.seed);
  const std::vector<u32> offsets = draw_offsets(drawn);

  route way = drawn.way;
  std::shared_lock<std::shared_mutex> no_shortage(card_.no_shortage, std::defer_lock);
  if (way == route::graph || way == route::brief_stream) {
    if (card_.shortage_edges % 2 == 1 || !no_shortage.try_lock()) way = route::own_stream;
  }
  std::optional<support::stream> brief;
  cudaStream_t stream = stream_.get();
  if (way == route::shared_stream) stream = card_.stream.get();
  if (way == route::per_thread_stream) stream = cudaStreamPerThread;
  if (way == route::legacy_stream) stream = cudaStreamLegacy;
  if (way == route::brief_stream) stream = brief.emplace().get();

  upload(keys, shaped_keys_.get(), stream);
  upload(offsets, offsets_.get(), stream);
  check(cudaMemsetAsync(verdicts_.get(), 0, most_calls * sizeof(verdict), stream));

  std::vector<algorithm> served;
  const auto enqueue_calls = [&] {
    for (std::size_t i = 0; i < drawn.calls.size(); ++i) {
      if (enqueue_call(job_of(drawn, i), stream)) served.push_back(drawn.calls[i].what);
    }
  };
  std::optional<support::graph> graph;
  if (way == route::graph) {
    const support::graph& captured = graph.emplace(stream_, enqueue_calls);
    for (u64 i = 0; i < graph_replays; ++i) captured.replay(stream_);
  } else {
    enqueue_calls();
  }
  check(cudaEventRecord(round_ended_.get(), stream));
  brief.reset();
  judge(drawn);

  const u64 times = graph ? graph_replays : 1;
  for (const algorithm what : served) counts_.calls_by_algorithm.at(static_cast<std::size_t>(what)) += times;
  counts_.calls_by_route.at(static_cast<std::size_t>(way)) += times * served.size();
  counts_.items += times * served.size() * drawn.size;
}

void worker::judge(const round& drawn) {
  std::vector<verdict> verdicts(drawn.calls.size());
  check(cudaEventSynchronize(round_ended_.get()));
  check(cudaMemcpyAsync(verdicts.data(), verdicts_.get(), verdicts.size() * sizeof(verdict),
                        cudaMemcpyDeviceToHost, stream_.get()));
  stream_.wait();
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const verdict& found = verdicts[i];
    const std::string name = "call " + std::to_string(i);
    if (found.is_wrong != 0) {
      throw std::runtime_error(name + " is wrong at position " + std::to_string(found.wrong_position));
    }
    if (std::accumulate(std::begin(found.balance), std::end(found.balance), u64{0}) != 0) {
      throw std::runtime_error(name + " lost items or made them up");
    }
  }
}

}  // namespace soak
