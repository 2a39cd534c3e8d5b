// Calls of up to 100,000 items start beside a kernel that waits for them.
#include <algorithms/items.hpp>
#include <support/card_test.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/iterator/zip_iterator.h>

#include <thread>

namespace support {
namespace {

PPRIM_CARD_SUITE(neighbour);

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

constexpr std::size_t most_items = 100'000;

TEST_P(neighbour, lets_scans_reductions_and_searches_start) {
  if (is_small_card()) GTEST_SKIP() << "a tool may run kernels one at a time";
  const auto policy = pprim::par.on(test_stream().get());
  const device_array<u32> words(positions<u32>(most_items));
  const device_array<u32> out(most_items);
  // The first takes the most registers, and the second the most shared memory.
  const device_array<record<u64, 14>> wide(most_items);
  const device_array<record<u64, 88>> widest(most_items);
  EXPECT_TRUE(end_beside_a_consumer(
      [&] { thrust::inclusive_scan(policy, wide.begin(), wide.end(), wide.begin(), add_words{}); }));
  EXPECT_TRUE(end_beside_a_consumer(
      [&] { thrust::inclusive_scan(policy, widest.begin(), widest.end(), widest.begin(), add_words{}); }));
  EXPECT_TRUE(end_beside_a_consumer(
      [&] { thrust::reduce(policy, wide.begin(), wide.end(), record<u64, 14>{}, add_words{}); }));
  EXPECT_TRUE(end_beside_a_consumer([&] {
    thrust::reduce_by_key(policy, words.begin(), words.end(), words.begin(), words.begin(), out.begin());
  }));
  EXPECT_TRUE(end_beside_a_consumer([&] {
    thrust::lower_bound(policy, words.begin(), words.end(), words.begin(), words.end(), out.begin());
  }));
}

struct by_low_byte {
  __device__ bool operator()(u32 a, u32 b) const { return a % 256 < b % 256; }
};

TEST_P(neighbour, lets_sorts_start) {
  if (is_small_card()) GTEST_SKIP() << "a tool may run kernels one at a time";
  const auto policy = pprim::par.on(test_stream().get());
  for (const std::size_t n : {std::size_t{100}, std::size_t{6000}, std::size_t{30'000}, most_items}) {
    const device_array<u32> keys(random_bits<u32>(n, 1));
    const device_array<u32> values(random_bits<u32>(n, 2));
    const auto fields = thrust::make_zip_iterator(values.begin(), keys.begin());
    EXPECT_TRUE(end_beside_a_consumer([&] {
      thrust::sort_by_key(policy, keys.begin(), keys.end(), values.begin());
    })) << n;
    EXPECT_TRUE(end_beside_a_consumer([&] {
      thrust::sort(policy, fields, fields + static_cast<std::ptrdiff_t>(n));
    })) << n;
    EXPECT_TRUE(end_beside_a_consumer([&] {
      thrust::sort_by_key(policy, keys.begin(), keys.end(), values.begin(), by_low_byte{});
    })) << n;
    EXPECT_TRUE(end_beside_a_consumer([&] {
      pprim::segmented_sort_by_key(policy, pprim::rows(2, n / 2, n / 2), keys.begin(), values.begin());
    })) << n;
  }
}

}  // namespace
}  // namespace support
