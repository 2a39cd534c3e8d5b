// Every kind of policy reaches our kernels, on its stream and with its memory.
#include "sort_then_scan.hpp"

#include <support/card_test.hpp>

#ifdef PPRIM_SIMULATOR
#include <simulator/simulator.hpp>
#endif

#include <thrust/adjacent_difference.h>
#include <thrust/system/cuda/execution_policy.h>

#include <list>
#include <new>

namespace support {
namespace {

PPRIM_CARD_SUITE(policy);

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device));
  return device;
}

/// Lends dirty memory between guard bands, and never reuses it, so it is stream-ordered.
class recording_allocator {
 public:
  using value_type = char;

  char* allocate(std::size_t bytes) {
    if (is_exhausted) throw std::bad_alloc();
    lent_bytes += bytes;
    return blocks.emplace_back(bytes).begin();
  }
  void deallocate(char* /*block*/, std::size_t bytes) { lent_bytes -= bytes; }

  std::list<device_array<char>> blocks;
  std::size_t lent_bytes = 0;
  bool is_exhausted = false;
};

TEST_P(policy, par_waits_for_its_stream) {
  for (const sort_method method : sort_methods) {
    const sort_then_scan job(method);
    job.run(pprim::par.on(test_stream().get()));
    EXPECT_EQ(cudaStreamQuery(test_stream().get()), cudaSuccess);
    EXPECT_TRUE(job.is_done());
  }
  expect_no_fallback();
}

TEST_P(policy, par_nosync_keeps_queued_calls_apart) {
  std::list<sort_then_scan> jobs;
  for (const sort_method method : {sort_method::sample_sort, sort_method::radix_sort,
                                   sort_method::single_block, sort_method::sample_sort}) {
    jobs.emplace_back(method, jobs.size());
  }
  for (const sort_then_scan& job : jobs) job.run(pprim::par_nosync.on(test_stream().get()));
  test_stream().wait();
  for (const sort_then_scan& job : jobs) EXPECT_TRUE(job.is_done());
}

TEST_P(policy, takes_the_legacy_and_per_thread_streams) {
  for (cudaStream_t special : {cudaStreamLegacy, cudaStreamPerThread}) {
    const sort_then_scan job(sort_method::sample_sort);
    job.run(pprim::par_nosync.on(special));
    check(cudaStreamSynchronize(special));
    EXPECT_TRUE(job.is_done());
  }
}

TEST_P(policy, keeps_its_stream_and_pool_when_copied_or_derived_from) {
  pprim::pool pool(current_device());
  using base = decltype(pprim::par(pool).on(test_stream().get()));
  struct derived : base {
    explicit derived(const base& original) : base(original) {}
  };
  const base original = pprim::par(pool).on(test_stream().get());
  const derived copy(original);

  const sort_then_scan job(sort_method::sample_sort);
  job.run(copy);
  EXPECT_TRUE(job.is_done());
  EXPECT_GT(pool.stats().misses, 0U);
  expect_no_fallback();
}

TEST_P(policy, takes_all_scratch_from_an_allocator) {
  const std::size_t pool_misses = pprim::default_pool().stats().misses;
  for (const sort_method method : {sort_method::sample_sort, sort_method::radix_sort}) {
    recording_allocator allocator;
    const sort_then_scan job(method);
    job.run(pprim::par(allocator).on(test_stream().get()));
    EXPECT_TRUE(job.is_done());
    EXPECT_EQ(allocator.blocks.size(), 2U) << "one for each call";
    EXPECT_EQ(allocator.lent_bytes, 0U);
  }
  EXPECT_EQ(pprim::default_pool().stats().misses, pool_misses);
  expect_no_fallback();
}

TEST_P(policy, changes_no_data_when_its_allocator_fails) {
  recording_allocator allocator;
  allocator.is_exhausted = true;
  for (const sort_method method : {sort_method::sample_sort, sort_method::radix_sort}) {
    const sort_then_scan job(method);
    EXPECT_THROW(job.run(pprim::par(allocator)), std::bad_alloc);
    EXPECT_TRUE(job.is_untouched());
  }
}

TEST_P(policy, needs_no_scratch_for_one_block) {
  recording_allocator allocator;
  allocator.is_exhausted = true;
  const sort_then_scan job(500);
  job.run(pprim::par(allocator));
  EXPECT_TRUE(job.is_done());
}

TEST_P(policy, of_thrust_serves_the_segmented_calls) {
  recording_allocator allocator;
  const std::size_t n = several_scan_tiles(sizeof(u32));
  const std::vector<u32> items = random_bits<u32>(n, 1);
  const device_array<u32> data(items);
  pprim::segmented_inclusive_scan(thrust::cuda::par(allocator).on(test_stream().get()), pprim::rows(1, n, n),
                                  data.begin(), data.begin());
  EXPECT_TRUE(holds(data, reference::inclusive_scan(whole(n), items)));
  EXPECT_EQ(allocator.blocks.size(), 1U);
  EXPECT_EQ(allocator.lent_bytes, 0U);
}

TEST_P(policy, lends_its_pool_to_other_algorithms) {
  pprim::pool pool(current_device());
  const device_array<u32> data(std::vector<u32>{1, 4, 9, 16});
  thrust::adjacent_difference(pprim::par(pool).on(test_stream().get()), data.begin(), data.end(),
                              data.begin());
  EXPECT_TRUE(holds(data, {1, 3, 5, 7}));
  EXPECT_GT(pool.stats().peak, 0U);
  EXPECT_EQ(pool.stats().in_use, 0U);
}

TEST_P(policy, is_warm_whether_or_not_the_call_before_waited) {
  for (const sort_method method :
       {sort_method::rank_sort, sort_method::single_block, sort_method::sample_sort}) {
    for (const bool waits_first : {false, true}) {
      pprim::pool pool(current_device());
      const device_array<u32> keys(random_bits<u32>(sort_size(method, sizeof(u32), 0), 1));
      const auto sort_under = [&](const auto& policy) { thrust::sort(policy, keys.begin(), keys.end()); };
      waits_first ? sort_under(pprim::par(pool)) : sort_under(pprim::par_nosync(pool));
      const std::size_t misses = pool.stats().misses;
      waits_first ? sort_under(pprim::par_nosync(pool)) : sort_under(pprim::par(pool));
      EXPECT_EQ(pool.stats().misses, misses);
    }
  }
}

TEST_P(policy, allocates_nothing_in_a_warm_call) {
  for (const sort_method method : sort_methods) {
    pprim::pool pool(current_device());
    const auto cached = pprim::par_nosync(pool).on(test_stream().get());
    sort_then_scan job(method);
    job.run(cached);
    test_stream().wait();
    const pprim::pool_stats warm = pool.stats();
    EXPECT_TRUE(method <= sort_method::single_block || warm.misses > 0)
        << "the cold call must have used the pool";

    job.refill(key_shape::giant_bucket, 1);
    forget_what_ran();
    job.run(cached);
#ifdef PPRIM_SIMULATOR
    EXPECT_EQ(simulator::counts().driver_allocations, 0U);
    EXPECT_EQ(simulator::counts().host_waits, 0U);
#endif
    test_stream().wait();
    EXPECT_TRUE(job.is_done());
    EXPECT_EQ(pool.stats().misses, warm.misses);
    EXPECT_EQ(pool.stats().held, warm.held);
  }
}

}  // namespace
}  // namespace support
