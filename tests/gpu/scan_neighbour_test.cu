// Small calls of the scan's kernel, the reduction and the search start beside a kernel that waits for them.
#include <algorithms/items.hpp>
#include <support/card_test.hpp>

#include <thrustx/pprim.cuh>

#include <thread>

namespace support {
namespace {

PPRIM_CARD_SUITE(scan_neighbour);

/// In host memory that the card can see.
struct signals {
  volatile int all_started;
  volatile int released;
  volatile int gave_up;
};

__global__ void consumer(signals* shared, unsigned* started) {
  if (threadIdx.x == 0) {
    if (atomicAdd(started, 1U) == gridDim.x - 1) shared->all_started = 1;
    // About two seconds, after which a call that cannot start fails its test rather than hangs.
    const long long deadline = clock64() + 4'000'000'000LL;
    while (shared->released == 0 && clock64() < deadline) __nanosleep(10'000);
    if (shared->released == 0) shared->gave_up = 1;
  }
  __syncthreads();
}

/// Whether `calls` end while 256 threads and 32 KiB of each multiprocessor are taken.
bool end_beside_a_consumer(const std::function<void()>& calls) {
  calls();  // loading a kernel may wait for the card
  const stream beside;
  const device_array<unsigned> started(std::vector<unsigned>{0});
  signals* shared = nullptr;
  check(cudaHostAlloc(&shared, sizeof(signals), cudaHostAllocMapped));
  new (shared) signals{};
  consumer<<<static_cast<unsigned>(multiprocessors()), 256, 32 << 10, beside.get()>>>(shared,
                                                                                      started.begin());
  while (shared->all_started == 0 && cudaStreamQuery(beside.get()) == cudaErrorNotReady)
    std::this_thread::yield();
  calls();
  shared->released = 1;
  beside.wait();
  const bool ended = shared->gave_up == 0;
  check(cudaFreeHost(shared));
  return ended;
}

TEST_P(scan_neighbour, lets_calls_of_100000_items_start) {
  const auto policy = pprim::par.on(test_stream().get());
  if (is_small_card()) GTEST_SKIP() << "a tool may run kernels one at a time";
  constexpr std::size_t n = 100'000;
  const device_array<u32> words(positions<u32>(n));
  // The first takes the most registers, and the second the most shared memory.
  const device_array<record<u64, 14>> wide(n);
  const device_array<record<u64, 88>> widest(n);
  EXPECT_TRUE(end_beside_a_consumer([&] {
    thrust::inclusive_scan(policy, wide.begin(), wide.end(), wide.begin(), add_words{});
    thrust::inclusive_scan(policy, widest.begin(), widest.end(), widest.begin(), add_words{});
    thrust::reduce(policy, wide.begin(), wide.end(), record<u64, 14>{}, add_words{});
    thrust::reduce_by_key(policy, words.begin(), words.end(), words.begin(), words.begin(), words.begin());
    thrust::lower_bound(policy, words.begin(), words.end(), words.begin(), words.end(),
                        reinterpret_cast<u32*>(wide.begin()));
  }));
}

}  // namespace
}  // namespace support
