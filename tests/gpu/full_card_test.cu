// What only a real card can show: more than 2^32 items, a card that is busy, and true concurrency.
#include <algorithms/sort_then_scan.hpp>
#include <support/card_test.hpp>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <future>
#include <list>
#include <thread>

namespace support {
namespace {

// More than 2^32 items. They are made and checked on the device.

PPRIM_CARD_SUITE(huge);

constexpr std::size_t huge_rows = 4301;
constexpr std::size_t huge_row_length = 1'000'003;
constexpr std::size_t huge_size = huge_rows * huge_row_length;
static_assert(huge_size > std::size_t{1} << 32U);
constexpr unsigned sweep_blocks = 2048;
constexpr unsigned sweep_threads = 256;
using counter = unsigned long long;

/// Depends on all bits of the position, so one that was cut to 32 bits shows.
__device__ u8 item_at(std::size_t position) {
  const u64 mixed = (position ^ (position >> 29U)) * 0x9E3779B97F4A7C15;
  return static_cast<u8>(mixed >> 56U);
}

template <class Visit>
__device__ void sweep(Visit visit) {
  for (std::size_t i = (blockIdx.x * sweep_threads) + threadIdx.x; i < huge_size;
       i += std::size_t{sweep_blocks} * sweep_threads) {
    visit(i);
  }
}

__global__ void fill(u8* items) {
  sweep([=](std::size_t i) { items[i] = item_at(i); });
}

__global__ void count_wrong_sums(const u8* sums, std::size_t row_length, counter* wrong) {
  counter mine = 0;
  sweep([&](std::size_t i) {
    const u8 before = i % row_length == 0 ? 0 : sums[i - 1];
    if (sums[i] != static_cast<u8>(before + item_at(i))) ++mine;
  });
  atomicAdd(wrong, mine);
}

/// Counts each of the 256 keys, and after them how often a key is below the one before.
__global__ void take_census(const u8* keys, counter* census) {
  __shared__ unsigned counts[sweep_threads];
  counts[threadIdx.x] = 0;
  __syncthreads();
  counter descents = 0;
  sweep([&](std::size_t i) {
    atomicAdd(&counts[keys[i]], 1U);
    if (i > 0 && keys[i] < keys[i - 1]) ++descents;
  });
  __syncthreads();
  atomicAdd(&census[threadIdx.x], counter{counts[threadIdx.x]});
  atomicAdd(&census[sweep_threads], descents);
}

std::vector<counter> census_of(const device_array<u8>& keys) {
  const device_array<counter> census(std::vector<counter>(sweep_threads + 1, 0));
  take_census<<<sweep_blocks, sweep_threads>>>(keys.begin(), census.begin());
  return census.read();
}

counter wrong_sums(const device_array<u8>& sums, std::size_t row_length) {
  const device_array<counter> wrong(std::vector<counter>(1, 0));
  count_wrong_sums<<<sweep_blocks, sweep_threads>>>(sums.begin(), row_length, wrong.begin());
  return wrong.read()[0];
}

bool has_room_for(std::size_t bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free > bytes + (std::size_t{1} << 30U);
}

TEST_P(huge, scan) {
  if (!has_room_for(huge_size)) GTEST_SKIP() << "the card has too little free memory";
  const device_array<u8> data(huge_size, {1});
  fill<<<sweep_blocks, sweep_threads>>>(data.begin());
  ASSERT_GT(wrong_sums(data, huge_size), 0U);
  EXPECT_EQ(thrust::inclusive_scan(pprim::par, data.begin(), data.end(), data.begin()), data.end());
  EXPECT_EQ(wrong_sums(data, huge_size), 0U);

  fill<<<sweep_blocks, sweep_threads>>>(data.begin());
  pprim::segmented_inclusive_scan(pprim::par, pprim::rows(huge_rows, huge_row_length, huge_row_length),
                                  data.begin(), data.begin());
  EXPECT_EQ(wrong_sums(data, huge_row_length), 0U) << "in rows";
}

struct own_less {
  __device__ bool operator()(u8 a, u8 b) const { return a < b; }
};

TEST_P(huge, sort) {
  if (!has_room_for(huge_size + pprim::sort_workspace_bytes<u8>(huge_size))) {
    GTEST_SKIP() << "the card has too little free memory";
  }
  const device_array<u8> keys(huge_size);
  fill<<<sweep_blocks, sweep_threads>>>(keys.begin());
  std::vector<counter> expected = census_of(keys);
  ASSERT_GT(expected.back(), 0U);
  expected.back() = 0;

  thrust::sort(pprim::par, keys.begin(), keys.end());
  EXPECT_EQ(census_of(keys), expected);

  fill<<<sweep_blocks, sweep_threads>>>(keys.begin());
  thrust::sort(pprim::par, keys.begin(), keys.end(), own_less{});
  EXPECT_EQ(census_of(keys), expected) << "by a comparator";
  pprim::default_pool().trim();
}

struct parity {
  __host__ __device__ u8 operator()(std::size_t position) const { return position % 2; }
};

/// The even positions must come first, then the odd ones.
struct check_index {
  __device__ void operator()(std::ptrdiff_t position, std::size_t index) const {
    constexpr std::size_t evens = (huge_size + 1) / 2;
    const auto rank = static_cast<std::size_t>(position);
    if (index != (rank < evens ? 2 * rank : (2 * (rank - evens)) + 1)) tally[0] = 1;
    if (rank == huge_size - 1) tally[1] = index;
  }

  counter* tally;  // whether an index was wrong, and the last index
};

TEST_P(huge, argsort) {
  if (!has_room_for(huge_size * 37 / 2)) GTEST_SKIP() << "the card has too little free memory";
  const auto keys = thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0), parity{});
  const device_array<counter> tally(std::vector<counter>{0, 0});
  pprim::argsort(pprim::par, keys, keys + huge_size,
                 thrust::make_tabulate_output_iterator(check_index{tally.begin()}));
  EXPECT_EQ(tally.read(), (std::vector<counter>{0, (huge_size / 2 * 2) - 1}));
  pprim::default_pool().trim();
}

// A busy card.

PPRIM_CARD_SUITE(concurrency);

/// In host memory that the card can see.
struct hog_signals {
  volatile int all_started;
  volatile int released;
  volatile int gave_up;
};

__global__ void hog(hog_signals* signals, unsigned* started) {
  if (threadIdx.x == 0) {
    if (atomicAdd(started, 1U) == gridDim.x - 1) signals->all_started = 1;
    __threadfence_system();
    // Some ten seconds, after which a call that waits for this kernel fails its test rather than hangs.
    const long long deadline = clock64() + 20'000'000'000LL;
    while (signals->released == 0 && clock64() < deadline) __nanosleep(100'000);
    if (signals->released == 0) signals->gave_up = 1;
  }
  __syncthreads();
}

/// Holds all but two multiprocessors, by their shared memory, for as long as it lives.
class busy_card {
 public:
  busy_card() {
    int device = 0;
    int shared_bytes = 0;
    check(cudaGetDevice(&device));
    check(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
    check(cudaFuncSetAttribute(hog, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    check(cudaHostAlloc(&signals_, sizeof(hog_signals), cudaHostAllocMapped));
    new (signals_) hog_signals{};
    const auto blocks = static_cast<unsigned>(std::max<std::size_t>(multiprocessors(), 3) - 2);
    hog<<<blocks, 1024, static_cast<std::size_t>(shared_bytes), stream_.get()>>>(signals_, started_.begin());
    check(cudaGetLastError());
    while (signals_->all_started == 0 && cudaStreamQuery(stream_.get()) == cudaErrorNotReady) {
      std::this_thread::yield();
    }
  }
  busy_card(const busy_card&) = delete;
  busy_card& operator=(const busy_card&) = delete;
  ~busy_card() {
    signals_->released = 1;
    cudaStreamSynchronize(stream_.get());
    cudaFreeHost(signals_);
  }

  [[nodiscard]] bool is_still_busy() const { return signals_->all_started != 0 && signals_->gave_up == 0; }

 private:
  stream stream_;
  device_array<unsigned> started_{std::vector<unsigned>{0}};
  hog_signals* signals_ = nullptr;
};

__global__ void do_nothing() {}

bool kernels_overlap(const stream& beside) {
  do_nothing<<<1, 1, 0, beside.get()>>>();  // loading it may wait for the card
  const busy_card busy;
  do_nothing<<<1, 1, 0, beside.get()>>>();
  beside.wait();
  return busy.is_still_busy();
}

TEST_P(concurrency, warm_calls_end_while_another_stream_holds_the_card) {
  if (!kernels_overlap(test_stream())) GTEST_SKIP() << "kernels run one at a time here, as under a sanitizer";
  const auto policy = pprim::par.on(test_stream().get());
  for (const sort_method method : sort_methods) {
    sort_then_scan job(method);
    job.run(policy);
    for (const key_shape shape : {key_shape::uniform, key_shape::giant_bucket}) {
      job.refill(shape, 1);
      {
        const busy_card busy;
        job.run(policy);
        ASSERT_TRUE(busy.is_still_busy()) << "the calls waited for the other stream";
      }
      EXPECT_TRUE(job.is_done()) << job.size() << " keys, " << shape;
    }
  }
}

// Threads and streams.

/// Eight threads each queue jobs of many sizes through `enqueue`.
void check_threads(const std::function<void(const sort_then_scan&)>& enqueue) {
  constexpr std::size_t threads = 8;
  std::vector<std::list<sort_then_scan>> jobs(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    for (std::size_t n = 100 + (37 * thread); n < 400'000; n *= 2) jobs[thread].emplace_back(n, thread);
    if (thread % 4 == 0) jobs[thread].emplace_back(sort_method::radix_sort, thread);
  }

  std::vector<std::future<void>> running;
  running.reserve(threads);
  for (const std::list<sort_then_scan>& own : jobs) {
    running.push_back(
        std::async(std::launch::async, [&] { std::for_each(own.begin(), own.end(), enqueue); }));
  }
  for (std::future<void>& thread : running) thread.get();
  check(cudaDeviceSynchronize());

  for (const std::list<sort_then_scan>& own : jobs) {
    for (const sort_then_scan& job : own) EXPECT_TRUE(job.is_done()) << job.size() << " keys";
  }
}

TEST_P(concurrency, threads_share_one_stream) {
  check_threads([&](const sort_then_scan& job) { job.run(pprim::par_nosync.on(test_stream().get())); });
}

TEST_P(concurrency, threads_use_their_per_thread_streams) {
  check_threads([](const sort_then_scan& job) { job.run(pprim::par_nosync.on(cudaStreamPerThread)); });
}

TEST_P(concurrency, threads_wait_for_their_calls) {
  check_threads([](const sort_then_scan& job) { job.run(pprim::par.on(cudaStreamPerThread)); });
}

TEST_P(concurrency, threads_destroy_their_streams_while_busy) {
  check_threads([](const sort_then_scan& job) {
    const stream brief;
    job.run(pprim::par_nosync.on(brief.get()));
  });
}

}  // namespace
}  // namespace support
