// One thread's arrays, and how it plays a round on them.
#pragma once

#include "device_work.hpp"
#include "neighbours.hpp"

namespace soak {

/// What has been checked and found right, by all threads. Each replay of a graph counts.
struct tally {
  std::array<std::atomic<u64>, algorithm_names.size()> calls_by_algorithm{};
  std::array<std::atomic<u64>, route_names.size()> calls_by_route{};
  std::atomic<u64> items{0};
  std::atomic<u64> calls_in_shortages{0};
  std::atomic<u64> refusals{0};
};

class worker {
 public:
  /// An upper bound of the device memory that a worker and its calls take for each item.
  static constexpr std::size_t bytes_per_item = 128;

  worker(shared_card& card, tally& counts, u32 most_items);

  /// Throws if a call fails, or if its result is wrong.
  void play(const round& drawn);

 private:
  struct event_destroy {
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  };

  [[nodiscard]] job job_of(const round& drawn, std::size_t index) const;
  /// Returns whether the call got its memory.
  bool enqueue_call(const job& work, cudaStream_t stream);
  void judge(const round& drawn);

  shared_card& card_;
  tally& counts_;
  support::stream stream_;
  std::unique_ptr<CUevent_st, event_destroy> round_ended_;
  device_memory<u64> shaped_keys_;
  device_memory<u32> offsets_;
  device_memory<u32> keys_;
  device_memory<u64> wide_keys_;
  device_memory<u32> values_;
  device_memory<u32> out_;
  device_memory<u32> kept_;
  device_memory<verdict> verdicts_;
  std::size_t workspace_bytes_;
  device_memory<std::byte> workspace_;
};

}  // namespace soak
