// What the pool assumes of the real driver: how its memory pools grow and shrink, and what breaks a capture.
// The tests take leases directly, so that they decide the sizes.
#include <support/card_test.hpp>

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/memory/scratch_lease.hpp>
#include <thrustx/pprim.cuh>

#include <chrono>
#include <future>
#include <list>
#include <thread>

namespace support {
namespace {

PPRIM_CARD_SUITE(real_pool);

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr std::size_t large = 200 * mebibyte;
constexpr std::size_t driver_step = 32 * mebibyte;  // the most that the driver rounds a pool's size up by

template <class Policy>
void use_scratch(const Policy& policy, std::size_t bytes) {
  const auto call = pprim::detail::context_of(policy);
  pprim::detail::scratch_lease lease(call, {1, 1, bytes});
  check(cudaMemsetAsync(lease.bytes(), 1, bytes, call.stream));
  lease.finish();
}

TEST_P(real_pool, does_not_grow_in_warm_calls_of_any_order) {
  pprim::pool memory(0);
  const auto run_all = [&](const auto& policy) {
    for (const std::size_t bytes : {large, mebibyte, 60 * mebibyte, 7 * mebibyte, large - 1}) {
      use_scratch(policy(memory).on(test_stream().get()), bytes);
    }
  };
  run_all(pprim::par);
  const pprim::pool_stats warm = memory.stats();
  EXPECT_GT(warm.misses, 0U);
  for (int round = 0; round < 10; ++round) {
    run_all(pprim::par_nosync);
    run_all(pprim::par);
  }
  EXPECT_EQ(memory.stats().misses, warm.misses);
  EXPECT_EQ(memory.stats().held, warm.held);
}

TEST_P(real_pool, holds_at_most_twice_the_largest_of_growing_sizes) {
  const auto grow = [&](const auto& policy, std::size_t percent) {
    pprim::pool memory(0);
    std::size_t largest = 0;
    // Calls that do not wait then pile up, and none of their memory is idle while the pool grows.
    const auto pause = [](void* /*unused*/) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
    check(cudaLaunchHostFunc(test_stream().get(), pause, nullptr));
    for (std::size_t bytes = mebibyte; bytes < 5 * large; bytes += bytes * percent / 100) {
      use_scratch(policy(memory).on(test_stream().get()), largest = bytes);
    }
    test_stream().wait();
    EXPECT_LE(memory.stats().held, 2 * largest) << "in steps of " << percent << "%";
  };
  for (const std::size_t percent : {10, 50, 100}) {
    grow(pprim::par, percent);
    grow(pprim::par_nosync, percent);
  }
}

TEST_P(real_pool, keeps_little_for_ten_thousand_short_lived_streams) {
  pprim::pool memory(0);
  for (int i = 0; i < 10'000; ++i) {
    const stream brief;
    use_scratch(pprim::par_nosync(memory).on(brief.get()), (1 + i % 3) * mebibyte / 2);
  }
  check(cudaDeviceSynchronize());
  EXPECT_LE(memory.stats().held, 128 * mebibyte);
  memory.trim();
  EXPECT_EQ(memory.stats().held, 0U);
}

TEST_P(real_pool, serves_first_calls_from_a_reservation) {
  pprim::pool memory(0);
  memory.reserve(large);
  EXPECT_GE(memory.stats().held, large);
  const std::list<stream> streams(4);
  for (const stream& each : streams) {
    for (const std::size_t bytes : {large, mebibyte}) use_scratch(pprim::par(memory).on(each.get()), bytes);
  }
  EXPECT_EQ(memory.stats().misses, 0U);
}

TEST_P(real_pool, shrinks_when_trimmed_or_limited) {
  pprim::pool memory(0);
  const auto policy = pprim::par(memory).on(test_stream().get());
  use_scratch(policy, 3 * large);
  memory.trim(large);
  EXPECT_LE(memory.stats().held, large + driver_step);
  memory.trim();
  EXPECT_EQ(memory.stats().held, 0U);
  for (const std::size_t limit : {8 * driver_step, driver_step, std::size_t{0}}) {
    memory.set_limit(limit);
    use_scratch(policy, 3 * large);
    EXPECT_LE(memory.stats().held, limit);
    thrust::return_temporary_buffer(policy, thrust::get_temporary_buffer<char>(policy, 3 * large).first,
                                    3 * large);
    EXPECT_LE(memory.stats().held, limit) << "after a temporary";
  }
}

TEST_P(real_pool, recovers_from_a_lack_of_memory) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  pprim::pool memory(0);
  EXPECT_THROW(use_scratch(pprim::par(memory), total + large), std::bad_alloc);
  EXPECT_THROW(use_scratch(pprim::par(memory), 1000 * total), std::bad_alloc);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
  use_scratch(pprim::par(memory), large);
  EXPECT_LE(memory.stats().held, large + 2 * driver_step);
}

TEST_P(real_pool, leaves_an_older_error_pending) {
  pprim::pool memory(0);
  ASSERT_EQ(cudaSetDevice(-1), cudaErrorInvalidDevice);
  use_scratch(pprim::par(memory).on(test_stream().get()), mebibyte);
  use_scratch(pprim::par_nosync(memory).on(test_stream().get()), large);
  memory.trim();
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
}

TEST_P(real_pool, breaks_no_capture_from_a_new_thread) {
  const stream other;
  const auto disturb = [&] {
    pprim::pool memory(0);
    use_scratch(pprim::par(memory).on(other.get()), mebibyte);
    memory.reserve(large);
    use_scratch(pprim::par_nosync(memory).on(other.get()), 2 * large);
    memory.trim();
    memory.set_limit(0);
    return memory.stats().peak;
  };
  const graph captured(test_stream(), [&] {
    use_scratch(pprim::par_nosync.on(test_stream().get()), mebibyte);
    EXPECT_GE(std::async(std::launch::async, disturb).get(), 2 * large);
  });
  captured.replay(test_stream());
  test_stream().wait();
}

}  // namespace
}  // namespace support
